#!/bin/sh
# Runs a program until standard input closes, so that a killed test leaves no server behind.
# The caller gives this script a process group of its own, which is all that `kill 0` reaches.
exec 3<&0
(read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 &
exec "$@" </dev/null 3<&-
