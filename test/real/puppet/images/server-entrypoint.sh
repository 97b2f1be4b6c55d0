#!/bin/bash
# Stands in for the server images' entrypoint. It reads the same variables, writes the same files and fails for the same reasons.
set -euo pipefail

if [[ $0 == /container-entrypoint.sh ]]; then
  server=OPENVOXSERVER puppet=OPENVOX database=OPENVOXDB
else
  server=PUPPETSERVER puppet=PUPPET database=PUPPETDB
fi
etc=/etc/puppetlabs
data=/opt/puppetlabs/server/data/puppetserver
confd=$etc/puppetserver/conf.d

variable() { printenv "$1" || true; }

# setting SECTION NAME VALUE. An empty value leaves the setting alone.
setting() {
  [[ -n $3 ]] || return 0
  grep -qxF "[$1]" "$config" || printf '\n[%s]\n' "$1" >>"$config"
  sed -i -e "/^\[$1\]/,/^\[/{/^$2 *=/d}" -e "/^\[$1\]/a $2 = $3" "$config"
}

for template in /var/tmp/puppet/*; do
  [[ -e $etc/puppet/${template##*/} ]] || cp -p "$template" $etc/puppet
done

if [[ $server == OPENVOXSERVER ]]; then
  touch /run/openvox/settings
else
  # These images were made to start as root.
  [[ ! -d /var/tmp/puppetserver/vendored-jruby-gems ]] || rm -r /var/tmp/puppetserver/vendored-jruby-gems
  for step in /docker-entrypoint.d/*.sh; do "$step"; done
fi

# For any user but root this is below $HOME, whatever the server reads later.
config=$(puppet config print config)
touch "$config"
if [[ $server == OPENVOXSERVER ]]; then
  setting main confdir $etc/puppet
  setting main vardir /opt/puppetlabs/puppet/cache
  setting main codedir $etc/code
  setting main manage_internal_file_permissions false
fi
setting main server "$(variable ${server}_HOSTNAME)"
setting main certname "${CERTNAME-}"
setting server environmentpath "$ENVIRONMENTPATH"
setting server hiera_config "$HIERACONFIG"
setting server autosign "$AUTOSIGN"
setting server environment_timeout "$(variable ${server}_ENVIRONMENT_TIMEOUT)"
if [[ $(variable USE_$database) == false ]]; then
  setting server reports log
  setting server storeconfigs false
else
  setting server reports "$(variable ${puppet}_REPORTS)"
  setting server storeconfigs "$(variable ${puppet}_STORECONFIGS)"
  setting server storeconfigs_backend "$(variable ${puppet}_STORECONFIGS_BACKEND)"
fi
sed -i "s|^server_urls.*|server_urls = $(variable ${database}_SERVER_URLS)|" $etc/puppet/puppetdb.conf
echo '--- {}' >$etc/puppet/csr_attributes.yaml
hocon -f $confd/webserver.conf set webserver.ssl-port "$(variable ${server}_PORT)"

if [[ $(variable ${server}_ENABLE_ENV_CACHE_DEL_API) == true ]] && ! grep -q puppet-admin-api $confd/auth.conf; then
  rule='{ name: flush, sort-order: 500, allow: "*", match-request: { type: path, method: delete, path: "/puppet-admin-api/v1/environment-cache" } },'
  sed -i "0,/rules: *\[/s||& $rule|" $confd/auth.conf
fi

ssl=$etc/puppet/ssl
certname=${CERTNAME:-$(puppet config print certname)}
if [[ $CA_ENABLED == true ]]; then
  hocon -f $confd/ca.conf set certificate-authority.allow-subject-alt-names "$CA_ALLOW_SUBJECT_ALT_NAMES"
  [[ -f $ssl/certs/$certname.pem ]] || setting main dns_alt_names "${DNS_ALT_NAMES-}"
  # The images make a new CA whenever they find none.
  [[ -f $etc/puppetserver/ca/ca_crt.pem ]] || puppetserver ca setup
else
  sed -i 's/certificate-authority-service/certificate-authority-disabled-service/g' $etc/puppetserver/services.d/ca.cfg
  for pair in cert=certs/"$certname".pem key=private_keys/"$certname".pem ca-cert=certs/ca.pem crl-path=crl.pem; do
    hocon -f $confd/webserver.conf set "webserver.ssl-${pair%%=*}" "$ssl/${pair#*=}"
  done
  [[ -f $ssl/certs/$certname.pem ]] || puppet ssl bootstrap --server "$CA_HOSTNAME" --serverport "$CA_PORT"
fi
[[ $server == OPENVOXSERVER ]] || openssl x509 -noout -subject -in "$ssl/certs/$certname.pem"
touch $data/.writable

custom=(/docker-custom-entrypoint.d/*.sh)
[[ $server != OPENVOXSERVER ]] || custom+=(/container-custom-entrypoint.d/*.sh)
for script in "${custom[@]}"; do
  [[ ! -x $script ]] || "$script"
done

exec puppetserver "$@"
