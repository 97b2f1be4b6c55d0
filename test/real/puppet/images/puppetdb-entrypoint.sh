#!/bin/bash
# Stands in for the PuppetDB images' entrypoint. Where they would ask the CA for a certificate, it fails: the stack must bring one.
set -euo pipefail

if [[ $0 == /container-entrypoint.sh ]]; then
  server=OPENVOXSERVER database=OPENVOXDB
else
  server=PUPPETSERVER database=PUPPETDB
fi

within() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || return 1
    sleep 1
  done
}

listens() { : <"/dev/tcp/$1/$2"; }

within 30 listens "$(printenv ${database}_POSTGRES_HOSTNAME)" "$(printenv ${database}_POSTGRES_PORT)"

if [[ $(printenv USE_$server) == true ]]; then
  host=$(printenv ${server}_HOSTNAME || echo puppet)
  port=$(printenv ${server}_PORT || echo 8140)
  within 360 curl --silent --fail --insecure "https://$host:$port/status/v1/simple"
  test -s "$SSLDIR/certs/$CERTNAME.pem"
  ln -sf "$CERTNAME.pem" "$SSLDIR/certs/server.crt"
  ln -sf "$CERTNAME.pem" "$SSLDIR/private_keys/server.key"
  sed -i 's/^# ssl-/ssl-/' /etc/puppetlabs/puppetdb/conf.d/jetty.ini
fi

exec /opt/puppetlabs/bin/puppetdb "$@"
