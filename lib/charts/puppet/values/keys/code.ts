/* eslint-disable @typescript-eslint/explicit-function-return-type -- the inferred types are the schema */
import { key } from '../../../../chart-kit';
import * as common from './common';

/** The keys of `r10k.code` and `r10k.hiera`. */
export function repository(name: 'code' | 'hiera', schedule: string) {
  const inline = (secretKey: string) => ({
    value: key.secret(
      '',
      `Not written: it becomes the key \`${secretKey}\` of the Secret \`<full name>-r10k-${name}-creds\`.`,
    ),
    existingSecret: common.objectName('One level too deep, so the chart ignores it. It is used, with a warning.'),
  });
  const successFile = key.noEffect(
    `~/.r10k_${name}_cronjob.success`,
    'the metrics and the log of r10k say how a deploy went',
    common.REMOVE,
  );
  return {
    resources: common.resources(),
    ...common.environment(),
    cronJob: {
      enabled: key.flag(true, 'With `false`, r10k runs only when the pod starts, and on demand.'),
      schedule: key.text(schedule, 'When r10k runs again.'),
      splay: key.flag(false, 'Waits for a random time before each run.'),
      splayLimit: key.integer(60, 'The longest such wait, in seconds.'),
      timeout: common.limit(0, 'Stops a run after this many seconds. Otherwise after an hour.'),
      successFile: common.anyDefault(successFile, [`/tmp/.r10k_${name}_cronjob.success`]),
    },
    extraArgs: key.listOf(
      key.text(''),
      [],
      'More arguments for r10k. They are split into words, but no shell expands them.',
    ),
    extraSettings: key.object({}, 'Top-level settings of r10k.yaml.'),
    extraRepos: key.mapOf(key.object({}), {}, 'More sources, by name.'),
    defaultRepoExtraConf: key.object({}, 'More settings for the main source.'),
    viaSsh: {
      credentials: {
        existingSecret: common.objectName('A Secret with the keys `id_rsa` and `known_hosts`.'),
        ssh: inline('id_rsa'),
        known_hosts: inline('known_hosts'),
      },
    },
    viaHttps: {
      credentials: { existingSecret: common.objectName('A Secret with the key `netrc`.'), netrc: inline('netrc') },
      customCa: {
        existingSecret: common.objectName("A Secret whose key `cert` is the git host's CA."),
        cert: inline('cert'),
      },
    },
  };
}

export function r10kKeys() {
  const ownLoop = (chartDefault: string[]) =>
    key.noEffect(
      chartDefault,
      "the chart's scripts are gone, and r10k's container runs a loop of its own",
      'use extraArgs, or `hookless import` and set code.repository.command to a program that deploys once',
    );
  return {
    name: key.text('r10k', "The component label in the r10k pod's selector."),
    ...common.templatedImage('r10k'),
    asSidecar: key.flag(
      true,
      'With `false`, r10k runs in a pod of its own and shares a PersistentVolumeClaim with the servers.',
    ),
    updateStrategy: common.updateStrategy('RollingUpdate'),
    podSecurityContext: common.restricted({ runAsNonRoot: true }),
    containerSecurityContext: common.restricted(common.UNPRIVILEGED),
    code: {
      ...repository('code', '*/5 * * * *'),
      extraLabels: key.textMap({}, 'Labels on the r10k pod.'),
      command: ownLoop(['/bin/sh', '-c']),
      args: ownLoop(['/etc/puppetlabs/puppet/r10k_code_entrypoint.sh;']),
      readinessProbe: key.noEffect([], 'the metrics and the log of r10k say how a deploy went', common.REMOVE),
    },
    hiera: {
      ...repository('hiera', '*/4 * * * *'),
      extraRepository: key.mapOf(key.object({}), {}, 'The same as `extraRepos`.'),
    },
  };
}

export function hieraKeys() {
  const inline = (name: string, secret: string) =>
    key.secret('', `Not written: it becomes the key \`${name}\` of the Secret \`<full name>-${secret}\`.`);
  return {
    name: common.unusedLabel('hiera'),
    hieradataurl: key.text('', 'A repository of Hiera data.'),
    config: key.text('', 'The text of the global hiera.yaml.'),
    eyaml: {
      existingSecret: common.objectName('A Secret with the eyaml keys. It is mounted in every pod that compiles.'),
      existingMap: common.objectName('A ConfigMap with the eyaml keys.'),
      private_key: inline('private_key.pkcs7.pem', 'eyamlpriv-secret'),
      public_key: inline('public_key.pkcs7.pem', 'eyamlpub-secret'),
    },
  };
}
