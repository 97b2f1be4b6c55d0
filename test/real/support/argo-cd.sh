#!/bin/sh
# Runs Argo CD in a network namespace that has only loopback: its controller's metrics port cannot be bound to one
# address. The API server is reached through a socket file.
set -eu
"$SOCAT" "TCP-LISTEN:$API_PORT,bind=127.0.0.1,fork,reuseaddr" UNIX-CONNECT:api.sock &
"$REDIS" --bind 127.0.0.1 --save '' --loglevel warning &
ARGOCD_BINARY_NAME=argocd-repo-server "$ARGOCD" --address 127.0.0.1 --redis 127.0.0.1:6379 --disable-tls \
  --loglevel warn --revision-cache-expiration 1s &
export ARGOCD_BINARY_NAME=argocd-application-controller
# The controller caches the answer to its own patch, even over a newer edit, and only a resync mends that.
exec "$ARGOCD" --namespace argocd --redis 127.0.0.1:6379 --repo-server 127.0.0.1:8081 --repo-server-plaintext \
  --app-resync 3 --app-resync-jitter 0 --loglevel warn "$@"
