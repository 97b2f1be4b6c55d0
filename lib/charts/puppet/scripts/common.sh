# shellcheck shell=sh
# What every script uses. Plain sh, since the r10k and restic images have no bash.

say() {
  printf '%s\n' "$*" >&2
}

# stop CAUSE FIX. Kubernetes shows the end of the log as the reason why the container failed.
stop() {
  say "error: $1"
  say "  fix: $2"
  exit 1
}

# need_programs NAME... Each file lists those that it runs, since images differ, and a missing one would otherwise look
# like a bad certificate or a server that is not up yet.
need_programs() {
  need_missing=''
  for need_name; do
    command -v -- "$need_name" >/dev/null || need_missing="$need_missing $need_name"
  done
  [ -z "$need_missing" ] || stop "this container's image lacks programs that ${0##*/} runs:$need_missing" \
    'use an image that has them, such as the default one; slim and Alpine variants leave programs out'
}

need_programs cat chmod cmp cp id mv od rm sleep

# A shell that is process 1 ignores SIGTERM unless it has a trap, and runs a trap only between commands.
end_on_signal() {
  trap 'exit 143' TERM INT
}

pause() {
  sleep "$1" &
  wait $!
}

# wait_for WHAT COMMAND...
wait_for() {
  wait_what=$1
  wait_tries=0
  shift
  until "$@"; do
    [ $((wait_tries % 30)) -ne 0 ] || say "waiting for $wait_what"
    wait_tries=$((wait_tries + 1))
    pause 2
  done
}

# A number from 0 to $1.
random_up_to() {
  echo $(($(od -An -N4 -tu4 /dev/urandom) % ($1 + 1)))
}

# iso_time 'Mar  9 04:05:00 2031 GMT' prints 2031-03-09T04:05:00. Not every image's `date` reads OpenSSL's format.
iso_time() {
  read -r iso_month iso_day iso_clock iso_year _ <<TIME
$1
TIME
  iso_months=JanFebMarAprMayJunJulAugSepOctNovDec
  iso_earlier=${iso_months%%"$iso_month"*}
  printf '%s-%02d-%02dT%s' "$iso_year" $((${#iso_earlier} / 3 + 1)) "$iso_day" "$iso_clock"
}

# put FILE MODE writes standard input to FILE in one step, and leaves FILE alone if it holds that already.
put() {
  # The mode comes before the content, which may be a key.
  rm -f "$1.new" && (umask 077 && : >"$1.new") && chmod "$2" "$1.new" && cat >"$1.new" || return 1
  if cmp -s "$1.new" "$1"; then rm "$1.new"; else mv -f "$1.new" "$1"; fi
}

# The images make custom entrypoints executable, which fails on a ConfigMap's own files.
copy_entrypoints() {
  [ -d /hookless/files/entrypoints ] || return 0
  rm -rf /hookless/work/entrypoints
  cp -RL /hookless/files/entrypoints /hookless/work/entrypoints
  chmod -R u+rwx /hookless/work/entrypoints
}

need_writable() {
  [ -w "$1" ] || stop "user $(id -u), in the groups $(id -G), cannot write to $1" \
    "this volume's driver ignores fsGroup: set runAs to the volume's owner, or make the volume writable for one of those groups"
}
