/* eslint-disable @typescript-eslint/explicit-function-return-type -- the inferred types are the schema */
import { key } from '../../../../chart-kit';
import type { ChartImage, Flavor } from '../flavors';
import * as common from './common';

export function puppetDbKeys(flavor: Flavor) {
  return {
    enabled: key.flag(true, 'With `false` there is no PuppetDB and no PostgreSQL, and the servers use neither.'),
    name: key.text('puppetdb', "The component label in PuppetDB's selector."),
    ...common.image(flavor.puppetDb),
    pullPolicy: common.pullPolicy(),
    resources: common.resources(),
    ...common.environment({ PUPPETDB_JAVA_ARGS: '' }),
    ...common.workloadMetadata(),
    extraContainers: common.containers('More containers.'),
    extraInitContainers: common.containers('More init containers.'),
    updateStrategy: common.updateStrategy('Recreate'),
    service: { ...common.service(), clusterIP: key.text('', "The Service's address.") },
    networkPolicy: common.networkPolicy(9090),
    fqdns: common.fqdns("PuppetDB's certificate"),
    customconfigs: common.customFiles('Files for `conf.d`, by name.'),
    metrics: { enabled: key.flag(false, 'Lets clients with a certificate read `/metrics/v2`.') },
    persistence: common.claim(),
    serviceAccount: common.serviceAccount(),
    ...common.podSecurityPolicy(),
    securityContext: common.rootContext(['FOWNER', 'CHOWN', 'SETUID', 'SETGID', 'DAC_OVERRIDE']),
  };
}

export function databaseLoginKeys() {
  return {
    database: key.text('puppetdb', 'The database. Unlike in the chart, PuppetDB is told.'),
    username: key.text('puppetdb', "The database's user."),
    password: key.secret(
      'unbreakablePassword',
      'Not written: it becomes the key `password` of the Secret `<full name>-puppetdb-postgresql`. The default is never used.',
    ),
    postgresPassword: key.noEffect(
      'unbreakableAdminPassword',
      'the bundled database has no second account',
      common.REMOVE,
    ),
    existingSecret: common.objectName("A Secret with the user's name and password."),
    secretKeys: {
      usernameKey: key.text('username', 'The key of the name in that Secret.'),
      userPasswordKey: key.text('password', 'The key of the password in that Secret.'),
      adminPasswordKey: key.noEffect('', 'the bundled database has no second account', common.REMOVE),
    },
  };
}

/** The keys of Bitnami's chart that mean something on the official image. */
export function postgresqlKeys() {
  const { annotations, ...claim } = common.claimSettings('10Gi', ['ReadWriteOnce']);
  return {
    enabled: key.flag(true, 'Runs PostgreSQL: see [The database](puppet-values.md#the-database).'),
    architecture: key.oneOf(
      ['standalone', 'replication'],
      'standalone',
      "Only finds the chart's PersistentVolumeClaim: the bundled database is one pod.",
    ),
    nameOverride: key.text('', "Only finds the chart's PersistentVolumeClaim."),
    fullnameOverride: key.text('', "Only finds the chart's PersistentVolumeClaim."),
    image: key.noEffect(
      { repository: 'bitnamilegacy/postgresql' },
      "the bundled database runs the official image, not Bitnami's",
      'to choose its version or registry, use `hookless import` and set postgres.image',
    ),
    auth: key.noEffect({}, 'global.postgresql.auth overrules it, as in the chart', 'move it to global.postgresql.auth'),
    networkPolicy: {
      enabled: key.flag(true, 'Allows the policy below.'),
      egressRules: {
        denyConnectionsToExternal: key.flag(true, 'Makes a NetworkPolicy that stops connections from the database.'),
      },
    },
    primary: {
      resources: common.resources(),
      nodeSelector: key.textMap({}, 'Added to the top-level `nodeSelector`.'),
      affinity: key.affinity('In place of the top-level `affinity`.'),
      tolerations: key.tolerations('In place of the top-level `tolerations`.'),
      priorityClassName: key.text('', 'In place of the top-level `priorityClassName`.'),
      podLabels: key.textMap({}, 'Labels on the objects and the pod.'),
      podAnnotations: key.textMap({}, 'Annotations on the pod.'),
      initdb: key.noEffect(
        { scriptsConfigMap: 'postgresql-custom-extensions' },
        'the extensions that PuppetDB needs are made for you',
        'run other scripts with psql once the database is up',
      ),
      persistence: {
        enabled: key.flag(true, 'With `false` the data lasts as long as the pod.'),
        existingClaim: common.objectName('A PersistentVolumeClaim to use in place of making one.'),
        ...claim,
        annotations: key.textMap({ 'helm.sh/resource-policy': 'keep' }, annotations.description),
      },
    },
  };
}

export function dashboardKeys(name: string, chartImage: ChartImage, port: number) {
  return {
    enabled: key.flag(false, "Runs the dashboard in PuppetDB's pod. It has no login."),
    name: common.unusedLabel(name),
    ...common.image(chartImage),
    pullPolicy: common.pullPolicy(),
    port: common.port(port, "Its port, in the pod and on PuppetDB's Service."),
    service: {
      targetPort: key.noEffect(
        name,
        "the Service always leads to the dashboard's port",
        'remove it; to put a proxy in front, give that a Service of its own',
      ),
    },
    resources: common.resources(),
    ...common.environment(),
    securityContext: common.restricted(common.UNPRIVILEGED),
    ingress: common.ingress(),
  };
}

export function openvoxViewKeys() {
  return {
    ...dashboardKeys('openvoxview', { image: 'ghcr.io/voxpupuli/openvoxview', tag: 'v1.7.0' }, 5000),
    enabled: key.flag(false, "Runs OpenVox View in PuppetDB's pod. It has no login."),
    customconfigs: key.noEffect(
      {},
      'OpenVox View gets no config file, so it has no saved queries',
      'remove it, or use `hookless import` and mount the file with patch()',
    ),
  };
}
