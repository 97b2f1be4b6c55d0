#!/bin/bash
# Stands in for the official PostgreSQL image's entrypoint: a folder without PG_VERSION gets a new database.
set -euo pipefail

if [[ $1 == -* ]]; then
  set -- postgres "$@"
fi
[[ $1 == postgres ]] || exec "$@"

mkdir -p "$PGDATA"
chmod 00700 "$PGDATA" || true
if [[ ! -s $PGDATA/PG_VERSION ]]; then
  password=${POSTGRES_PASSWORD:-$(<"$POSTGRES_PASSWORD_FILE")}
  export PGUSER=${POSTGRES_USER:-postgres} PGDATABASE=${POSTGRES_DB:-$POSTGRES_USER}
  read -ra options <<<"${POSTGRES_INITDB_ARGS-}"
  initdb --no-sync --username "$PGUSER" --pwfile <(echo "${password:?}") "${options[@]}"
  echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
  pg_ctl --wait --options="-c listen_addresses=''" start
  createdb --maintenance-db postgres "$PGDATABASE"
  for file in /docker-entrypoint-initdb.d/*; do
    case $file in
      *.sql) psql --set ON_ERROR_STOP=1 --file "$file" ;;
      *.sh) bash "$file" ;;
    esac
  done
  pg_ctl --wait --mode fast stop
fi
exec "$@"
