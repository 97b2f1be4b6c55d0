#!/bin/bash
# Stands in for the images' `puppetserver` and `puppetdb` commands, and starts Debian's jars.
set -euo pipefail

name=${0##*/}
if [[ $1 == ca ]]; then
  exec /usr/share/puppetserver/cli/apps/ca "${@:2}"
fi

JAVA_ARGS='' USER=''
# shellcheck source=/dev/null
source "/etc/default/$name"
if [[ -n $USER && $(id -u) != "$(id -u "$USER")" ]]; then
  echo "this image's launcher runs only as $USER" >&2
  exit 1
fi
data=/opt/puppetlabs/server/data/$name
if [[ -e /docker-entrypoint.sh && ! -e $data/restartcounter ]]; then
  install --directory --owner="$USER" --group="$USER" --mode=755 "$data"
fi

read -ra flags <<<"$JAVA_ARGS"
# These servers live for a minute: start fast, rather than run fast.
flags+=(-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -Djruby.compile.mode=OFF)
[[ $JAVA_ARGS == *GC* ]] || flags+=(-XX:+UseSerialGC)
etc=/etc/puppetlabs/$name
cd "/opt/puppetlabs/server/apps/$name"
if [[ $name == puppetserver ]]; then
  exec java "${flags[@]}" -Djruby.lib=/usr/share/jruby/lib -jar /usr/share/puppetserver/puppetserver.jar \
    --config "$etc/conf.d" --bootstrap-config "$etc/services.d,$PWD/config/services.d"
fi
exec java "${flags[@]}" -cp /usr/share/puppetdb/puppetdb.jar clojure.main -m puppetlabs.puppetdb.core services \
  --config "$etc/conf.d" --bootstrap-config "$etc/bootstrap.cfg"
