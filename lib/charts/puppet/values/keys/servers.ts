/* eslint-disable @typescript-eslint/explicit-function-return-type -- the inferred types are the schema */
import type { IServicePort } from 'kubernetes-models/v1/ServicePort';
import { key } from '../../../../chart-kit';
import type { Flavor } from '../flavors';
import * as common from './common';

const positive = (chartDefault: number, description: string) => key.integer(chartDefault, description, { min: 1 });
const ports = (chartDefault: Record<string, IServicePort>, description: string) =>
  key.mapOf(key.checkedBy('v1/ServicePort', key.object<IServicePort>({} as IServicePort)), chartDefault, description);

function probes(startupPeriod: number) {
  const timing = (chartDefault: number) =>
    positive(chartDefault, "Changing any timing of a probe gives it all of the chart's.");
  return {
    readinessProbePeriodSeconds: timing(60),
    readinessProbeTimeout: timing(20),
    readinessProbeFailureThreshold: timing(3),
    readinessProbeSuccessThreshold: timing(1),
    readinessProbeScheme: key.noEffect('HTTPS', 'the server speaks only HTTPS', common.REMOVE),
    livenessProbePeriodSeconds: timing(30),
    livenessProbeTimeout: timing(10),
    livenessProbeFailureThreshold: timing(3),
    livenessProbeSuccessThreshold: key.noEffect(1, 'Kubernetes allows only 1', common.REMOVE),
    startupProbePeriodSeconds: timing(startupPeriod),
    startupProbeFailureThreshold: timing(30),
  };
}

function utilization() {
  return {
    cpuUtilizationPercentage: common.limit(75, 'Percent of the CPU request; `null` for none.'),
    memoryUtilizationPercentage: common.limit(75, 'Percent of the memory request; `null` for none.'),
  };
}

/** What masters and compilers have in common. */
export function pool(startupPeriod: number) {
  return {
    resources: common.resources(),
    ...common.environment(),
    ...common.workloadMetadata(),
    extraContainers: common.containers('More containers.'),
    updateStrategy: common.updateStrategy('RollingUpdate'),
    podAntiAffinity: key.flag(false, 'Keeps the pods on different nodes.'),
    podDisruptionBudget: {
      enabled: key.flag(false, 'Makes a PodDisruptionBudget, where there can be more than one pod.'),
      minAvailable: key.text('1', 'A number or a percentage.'),
      maxUnavailable: key.text('', 'In place of `minAvailable`.'),
    },
    networkPolicy: common.networkPolicy(8140),
    ...probes(startupPeriod),
    fqdns: common.fqdns("the servers' certificates"),
    service: {
      ...common.service(),
      ports: ports(
        { puppetserver: { port: 8140 } },
        'Ports by name. `puppetserver` takes `port` and `nodePort`, and leads to 8140.',
      ),
    },
    ingress: common.ingress(),
  };
}

function backup(flavor: Flavor) {
  const inline = (name: string) =>
    key.secret('', `Not written: it becomes the key \`${name}\` of the Secret \`<full name>-restic-backup-creds\`.`);
  const { accountName, ...serviceAccount } = common.serviceAccount();
  return {
    enabled: key.flag(false, 'Backs the CA up with restic.'),
    schedule: key.text('@every 12h', "The CronJob's schedule."),
    ...common.image({ image: 'restic/restic', tag: flavor.resticTag }),
    pullPolicy: common.pullPolicy(),
    resources: common.resources(),
    failedJobsHistoryLimit: key.integer(5, 'How many failed Jobs are kept.'),
    successfulJobsHistoryLimit: key.integer(2, 'How many finished Jobs are kept.'),
    caConfigMap: common.objectName('A ConfigMap whose `ca-certificates.crt` is trusted for the repository.'),
    serviceAccount,
    restic: {
      repository: key.text('', 'Where snapshots go.'),
      keep_last: positive(90, 'How many snapshots are kept.'),
      existingSecret: common.objectName("A Secret of restic's variables, `RESTIC_PASSWORD` among them."),
      password: inline('restic_password'),
      access_key_id: inline('access_key_id'),
      secret_access_key: inline('secret_access_key'),
    },
  };
}

function masters(flavor: Flavor) {
  return {
    ...pool(60),
    multiMasters: {
      enabled: key.flag(false, 'Allows more than one master. They share the CA PersistentVolumeClaim.'),
      manualScaling: { masters: key.integer(1, 'How many.') },
      autoScaling: {
        enabled: key.flag(false, 'Makes a HorizontalPodAutoscaler.'),
        minMasters: positive(1, 'The fewest.'),
        maxMasters: positive(3, 'The most.'),
        ...utilization(),
      },
    },
    backup: backup(flavor),
  };
}

function compilers() {
  const shared = pool(15);
  return {
    enabled: key.flag(false, 'Runs compilers. The masters then get no code.'),
    kind: key.oneOf(['StatefulSet', 'Deployment'], 'StatefulSet', 'The kind of workload.'),
    podManagementPolicy: key.oneOf(['OrderedReady', 'Parallel'], 'OrderedReady', 'For a StatefulSet.'),
    manualScaling: { compilers: key.integer(1, 'How many.') },
    autoScaling: {
      enabled: key.flag(false, 'Makes a HorizontalPodAutoscaler.'),
      minCompilers: positive(1, 'The fewest.'),
      maxCompilers: positive(3, 'The most.'),
      ...utilization(),
    },
    ...shared,
    service: {
      ...shared.service,
      headless: {
        ports: ports(
          { https: { port: 443, targetPort: 8140, protocol: 'TCP' } },
          "The headless Service's ports, by name.",
        ),
        annotations: key.textMap({}, 'Annotations on the headless Service.'),
        labels: key.textMap({}, 'Labels on the headless Service.'),
      },
    },
  };
}

function persistence(flavor: Flavor) {
  const fresh = 'config comes from the image and from customconfigs at every start, and needs no PersistentVolumeClaim';
  const drop = 'remove it, and move edits made on that volume to puppetserver.customconfigs';
  return {
    ca: common.claim(),
    code: common.claim(),
    data: {
      enabled: key.flag(
        flavor.dataClaim,
        "Keeps the masters' filebucket and stored reports on a PersistentVolumeClaim.",
      ),
      ...common.claim(),
    },
    confd: {
      enabled: common.anyDefault(key.noEffect(flavor.dataClaim, fresh, drop), [true, false]),
      ...unusedClaim(fresh, drop),
    },
    server: key.noEffect({}, fresh, drop),
    puppet: key.noEffect(
      {},
      'each pod builds its /etc/puppetlabs/puppet at every start, and needs no PersistentVolumeClaim',
      'remove it, and move edits made on that volume to puppetserver.customentrypoints',
    ),
  };
}

function unusedClaim(why: string, fix: string) {
  return Object.fromEntries(Object.keys(common.claim()).map((name) => [name, key.noEffect('', why, fix)]));
}

export function serverKeys(flavor: Flavor) {
  return {
    name: key.text('puppetserver', "The component label in the servers' selectors."),
    ...common.image(flavor.server),
    pullPolicy: common.pullPolicy(),
    puppeturl: key.text(
      '',
      'The control repository. A login in the URL is not written: see [Secrets](puppet-values.md#secrets).',
    ),
    puppetbasedir: key.text('/etc/puppetlabs/code/environments', 'Where r10k puts its environments.'),
    customconfigs: common.customFiles('Files for `conf.d`, by name.'),
    customentrypoints: common.customFiles('Scripts by name. They run at every start.'),
    extraSecrets: key.listOf(
      { name: common.objectName() },
      [],
      'Secrets, as `name: x`. Each is mounted at `/etc/puppetlabs/secrets/<name>`.',
    ),
    extraInitArgs: key.text('', 'Shell text that runs before the server, no longer as root.'),
    preGeneratedCertsJob: {
      enabled: key.flag(false, 'Fills an empty CA PersistentVolumeClaim from the Secret `<full name>-ca-import`.'),
      importPuppetdb: common.anyDefault(
        key.noEffect(true, "PuppetDB's certificate is issued from the imported CA", common.REMOVE),
        [false],
      ),
      jobDeadline: key.noEffect(300, 'there is no Job: the master imports the CA as it starts', common.REMOVE),
    },
    serviceAccount: common.serviceAccount(),
    ...common.podSecurityPolicy(),
    securityContext: common.rootContext(['CHOWN', 'SETUID', 'SETGID', 'DAC_OVERRIDE', 'AUDIT_WRITE', 'FOWNER']),
    persistence: persistence(flavor),
    masters: masters(flavor),
    compilers: compilers(),
  };
}
