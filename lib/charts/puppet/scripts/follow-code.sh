#!/bin/bash
# follow-code.sh wait REPOSITORY...     waits until r10k's own pod has deployed each
# follow-code.sh prepare REPOSITORY...  lets the pod flush its server's cache, and holds back catalogs that lack Hiera data
# follow-code.sh flush FOLDER...        empties this server's environment cache when its code changes. A deploy
#                                       announces changes to these folders, and all others are searched for changes.
#   ENVIRONMENT_FOLDER  that of the default environment
#   NEEDS_DEFAULT  set if only that environment counts as code
#   SCAN_SECONDS  the least time between two searches
# r10k does not flush the cache itself: it runs code from git, and so gets no certificate.
set -euo pipefail
source "${0%/*}/common.sh"
source "${0%/*}/code-volume.sh"
need_programs cat curl date find grep hocon mv openssl rm sed sha256sum sort stat
end_on_signal

puppet=/etc/puppetlabs/puppet
certificate=$puppet/ssl/certs/server.crt
rule_name='00 hookless: a server flushes its own cache'
held=hiera_repository_is_not_deployed_yet

# The first rule that matches a request decides it. Only we send this parameter, so the image's and the user's rules
# still hold for everyone else. The brackets hide the path from the images' entrypoint, which adds its own rule only if
# no other names that path.
rule_for() {
  cat <<RULE
{
  "name": "$rule_name",
  "sort-order": 1,
  "match-request": {
    "type": "regex",
    "path": "^/puppet-admin[-]api/v1/environment-cache\$",
    "method": "delete",
    "query-params": { "hookless": "flush" }
  },
  "allow": "/^$1\$/"
}
RULE
}

# The server knows a client by its certificate's CN, which with an external CA need not be the certname. Any
# character that a pattern or JSON would have to escape becomes "no letter or digit".
own_name_pattern() {
  openssl x509 -in $certificate -noout -subject -nameopt multiline,utf8,-esc_msb |
    sed -n -e '/^ *commonName *= /!d' -e 's///' -e 's/[^-_.a-zA-Z0-9]\{1,\}/ /g' -e 's/\./[.]/g' -e 's/ /[^a-zA-Z0-9]+/g' -e p -e q
}

allow_flush() {
  local name file rules
  name=$(own_name_pattern) && [[ -n $name ]] || return 1
  for file in /etc/puppetlabs/puppetserver/conf.d/{auth.conf,*.conf}; do
    grep -qs authorization "$file" || continue
    ! grep -qF "$rule_name" "$file" || return 0
    rules=$(hocon -f "$file" --json get authorization.rules) || continue
    [[ $rules == \[* ]] || continue
    hocon -f "$file" set authorization.rules "[$(rule_for "$name"),${rules#\[}"
    return
  done
  return 1
}

# Without its data a class would silently take its defaults. With this config every lookup fails.
hold_hiera() {
  ! grep -qs $held $puppet/hiera.yaml || return 0
  [[ ! -e $puppet/hiera.yaml ]] || mv $puppet/hiera.yaml $puppet/hiera.yaml.held
  printf 'version: 5\nhierarchy:\n  - name: none\n    data_hash: %s\n' $held >$puppet/hiera.yaml
  say 'catalogs that look up Hiera data will fail until hiera.repository is deployed'
}

release_hiera() {
  [[ -e $state/deployed-hiera ]] && grep -qs $held $puppet/hiera.yaml || return 0
  if [[ -e $puppet/hiera.yaml.held ]]; then mv $puppet/hiera.yaml.held $puppet/hiera.yaml; else rm $puppet/hiera.yaml; fi
  flushed=''
}

# Leaves out what a run of git or r10k rewrites when it finds nothing new.
scan() {
  local folder skipped=()
  for folder in "$state" "$code/r10k_cache" "$code/lost+found" "$@"; do skipped+=(-o -path "$folder"); done
  { find "$code" \( -name .git -o -name '.r10k-deploy.json*' "${skipped[@]}" \) -prune \
    -o ! -type d -exec stat -c '%n %s %i %y' {} + 2>/dev/null || true; } | sort | sha256sum
}

flush() {
  curl --silent --show-error --fail --insecure --noproxy '*' --max-time 60 --request DELETE --cert $certificate \
    --key $puppet/ssl/private_keys/server.key 'https://127.0.0.1:8140/puppet-admin-api/v1/environment-cache?hookless=flush' 2>&1
}

report() {
  printf 'puppet_code_flush_success %s\npuppet_code_flush_timestamp_seconds %s\n' "$1" "$flushed_at" | put "$status/flush.prom" 644
}

try_flush() {
  local answer has_code=''
  [[ ! -d $ENVIRONMENT_FOLDER ]] || is_placeholder "$ENVIRONMENT_FOLDER" || has_code=yes
  [[ -n $has_code ]] || rm -f "$replaced${ENVIRONMENT_FOLDER##*/}"
  if answer=$(flush); then
    flushed="$versions $files" complaint='' flushed_at=$(date +%s)
    [[ -z $has_code ]] || : >"$replaced${ENVIRONMENT_FOLDER##*/}"
    report 1
    say 'flushed the environment cache'
    put "$status/flushed" 644 <<<"$versions"
    return
  fi
  # Until the server has taken one, a flush is due whatever the files go back to.
  flushed=''
  report 0
  [[ ${answer:0:10} == "$complaint" ]] || say "waiting for the server to flush its environment cache: $answer"
  complaint=${answer:0:10}
}

follow() {
  local next_scan=0 started
  flushed='' flushed_at=0 complaint=''
  while true; do
    if ((SECONDS >= next_scan)); then
      started=$SECONDS
      files=$(scan "$@")
      # A large volume is searched less often.
      next_scan=$((SECONDS + ${SCAN_SECONDS:-10} + (SECONDS - started) * 10))
    fi
    versions=$(cat "$state"/version-{code,hiera} 2>/dev/null || true)
    # After the versions, so that no later deploy counts as served while Hiera is held.
    release_hiera
    [[ "$versions $files" == "$flushed" ]] || try_flush
    pause 2
  done
}

case $1 in
wait)
  for repository in "${@:2}"; do
    wait_for "r10k's pod to deploy $repository" test -e "$state/deployed-$repository"
  done
  wait_for "r10k's pod to deploy the environment ${ENVIRONMENT_FOLDER##*/}" has_named_default "$ENVIRONMENT_FOLDER"
  ;;
prepare)
  allow_flush || say "no rule lets this server flush its own cache: its certificate needs a CN, and its auth.conf the list authorization.rules"
  [[ " ${*:2} " != *' hiera '* || -e $state/deployed-hiera ]] || hold_hiera
  ;;
flush) follow "${@:2}" ;;
esac
