/* eslint-disable @typescript-eslint/explicit-function-return-type -- the inferred types are the schema */
import { formats, isFields, key, Key } from '../../../../chart-kit';
import type { ChartImage, Flavor } from '../flavors';
import { hieraKeys, r10kKeys } from './code';
import * as common from './common';
import { dashboardKeys, databaseLoginKeys, openvoxViewKeys, postgresqlKeys, puppetDbKeys } from './data';
import { serverKeys } from './servers';

export const CHART_JMX_EXPORTER: ChartImage = { image: 'bitnami/jmx-exporter', tag: '0.20.0-debian-12-r13' };
export const CHART_PUPPETDB_EXPORTER: ChartImage = { image: 'camptocamp/prometheus-puppetdb-exporter', tag: '1.1.0' };

const name = common.objectName();
const nameOrReference = new Key('text', '', '', (value, path, context) =>
  name.read(isFields(value) ? (value.name ?? value) : value, path, context),
);

function globalKeys(flavor: Flavor) {
  const image = (chartDefault: ChartImage) => ({ ...common.image(chartDefault), imagePullPolicy: common.pullPolicy() });
  const waiter = (repository: string, tags: readonly string[]) => {
    const unused = (chartDefault: string) =>
      key.noEffect(chartDefault, 'pods wait for each other with their own images', common.REMOVE);
    return {
      image: unused(repository),
      tag: common.anyDefault(unused(tags[0]), tags),
      imagePullPolicy: unused('IfNotPresent'),
    };
  };
  const id = (description: string) => common.anyDefault(key.integer(flavor.uids[0], description), flavor.uids);
  return {
    runAsNonRoot: common.anyDefault(key.noEffect(false, 'no pod runs as root, whatever it says', common.REMOVE), [
      true,
    ]),
    securityContext: {
      runAsUser: id(
        "The user of the servers and r10k. At its default, each image's own; `null` leaves all pods' to the platform.",
      ),
      runAsGroup: id('Their group. OpenVox images keep group 0.'),
      fsGroup: id('The group of their volumes.'),
    },
    imagePullSecrets: key.listOf(nameOrReference, [], 'Secrets, as `name: x` or `x`.'),
    ...common.environment(),
    extraLabels: key.textMap({}, 'Labels on the PersistentVolumeClaims.'),
    storageClass: key.text('', "The class of the bundled database's PersistentVolumeClaim, as in Bitnami's chart."),
    postgresql: { auth: databaseLoginKeys() },
    r10k: image(flavor.r10k),
    puppetdbexporter: image(CHART_PUPPETDB_EXPORTER),
    jmxexporter: image(CHART_JMX_EXPORTER),
    curl: waiter('curlimages/curl', flavor.curlTags),
    pgchecker: waiter('docker.io/busybox', flavor.busyboxTags),
  };
}

function singleCaKeys() {
  const sidecar = (chartDefault: unknown) =>
    key.noEffect(
      chartDefault,
      "each pod refreshes its CRL in a sidecar with the pod's own image",
      'remove it; set a proxy in global.extraEnv',
    );
  const secretKey = (chartDefault: string, what: string) => key.text(chartDefault, `The key of ${what} in its Secret.`);
  return {
    enabled: key.flag(false, 'Takes certificates from a CA elsewhere, and turns the built-in one off.'),
    certificates: {
      existingSecret: {
        puppetserver: common.objectName("A Secret with `ca.pem` and the servers' certificate and key."),
        puppetdb: common.objectName("A Secret with `ca.pem` and PuppetDB's certificate and key."),
      },
      secretKeys: {
        puppetCert: secretKey('puppet.pem', "the servers' certificate"),
        puppetKey: secretKey('puppet.key', "the servers' private key"),
        puppetdbCert: secretKey('puppetdb.pem', "PuppetDB's certificate"),
        puppetdbKey: secretKey('puppetdb.key', "PuppetDB's private key"),
        crlKey: secretKey('crl.pem', 'the first CRL'),
      },
    },
    puppetdb: { overrideHostname: key.text('', "The name in PuppetDB's certificate.") },
    config: key.text('', 'In place of `crl.url`: shell text that writes `$SSL_PATH/crl.pem`.'),
    crl: {
      url: key.text('', 'Where the CRL is published.'),
      cronJob: {
        schedule: key.text('0 * * * *', 'Becomes the time between two refreshes.'),
        failedJobsHistoryLimit: sidecar(2),
        successfulJobsHistoryLimit: sidecar(1),
      },
      asSidecar: sidecar(true),
      ...Object.fromEntries(
        Object.entries(common.templatedImage('r10k')).map(([part, { chartDefault }]) => [part, sidecar(chartDefault)]),
      ),
      resources: sidecar({}),
      extraEnv: sidecar({}),
      extraEnvSecret: sidecar(''),
      extraLabels: sidecar({}),
      securityContext: common.restricted(common.UNPRIVILEGED),
    },
  };
}

/** With Prometheus' defaults. */
export const RELABELING = {
  action: key.oneOf(
    [
      'replace',
      'keep',
      'drop',
      'hashmod',
      'labelmap',
      'labeldrop',
      'labelkeep',
      'lowercase',
      'uppercase',
      'keepequal',
      'dropequal',
      'Replace',
      'Keep',
      'Drop',
      'HashMod',
      'LabelMap',
      'LabelDrop',
      'LabelKeep',
      'Lowercase',
      'Uppercase',
      'KeepEqual',
      'DropEqual',
    ],
    'replace',
  ),
  sourceLabels: key.listOf(key.text(''), []),
  separator: key.text(';'),
  regex: key.text('(.*)'),
  modulus: key.integer(undefined),
  targetLabel: key.text(''),
  replacement: key.text('$1'),
};

function exporterKeys(imageName: string, job: string, port: number) {
  return {
    enabled: key.flag(false, 'Runs the exporter.'),
    ...common.templatedImage(imageName),
    port: common.port(port, 'Its port.'),
    resources: common.resources(),
    ...common.environment(),
    serviceMonitor: {
      enabled: key.flag(true, 'Makes a ServiceMonitor, labelled `release: kube-prometheus-stack` as in the chart.'),
      namespace: key.text('', 'Where it goes.'),
      additionalLabels: key.textMap({}, 'Labels on it.'),
      jobLabel: key.text(
        job,
        "The label of the Service that names the job. Without that label, the job is the name of the exporter's own Service, and not the chart's.",
      ),
      interval: key.text('30s', 'The time between scrapes.'),
      scrapeTimeout: key.text('', 'The longest scrape.'),
      honorLabels: key.flag(true, "Lets a metric's own labels win."),
      relabelings: key.listOf(RELABELING, [], 'Rules for targets.'),
      metricRelabelings: key.listOf(RELABELING, [], 'Rules for samples.'),
      honorTimestamps: key.flag(true, "Keeps a metric's own timestamps."),
      enableHttp2: key.flag(true, 'Lets Prometheus use HTTP/2.'),
      followRedirects: key.flag(true, 'Lets Prometheus follow redirects.'),
      namespaceSelector: key.noEffect(
        {},
        "the ServiceMonitor selects the stack's namespace, as in the chart",
        common.REMOVE,
      ),
    },
  };
}

function metricsKeys() {
  const ownPort = (chartDefault: unknown) =>
    key.noEffect(
      chartDefault,
      'each exporter brings its own Service port',
      'enable metrics.prometheus.puppetdb or metrics.prometheus.jmx',
    );
  return {
    prometheus: {
      disableAPICheck: common.anyDefault(key.noEffect(false, 'no cluster is asked for its APIs', common.REMOVE), [
        true,
      ]),
      enabled: ownPort(false),
      port: ownPort(''),
      puppetdb: {
        ...exporterKeys('puppetdbexporter', 'puppetdb', 9635),
        interval: key.text('30s', 'The time between its queries.'),
      },
      jmx: {
        ...exporterKeys('jmxexporter', 'jmx', 5556),
        config: key.text('', "The exporter's config. Otherwise the HTTP, JRuby and compiler metrics."),
      },
    },
  };
}

function generationKey(owner: string) {
  return key.oneOf(
    ['auto', 'openvox-root', 'openvox-1001', 'openvox-64604', 'voxpupuli'],
    'auto',
    `How the image of ${owner} starts, for an image or tag that we do not know.`,
  );
}

/** Choices that the charts have no key for. Helm ignores them, so one values file serves both. */
function hooklessKeys() {
  return {
    caFingerprint: key.text(
      '',
      'The SHA-256 fingerprint of the CA certificate. With it, a master starts with no other CA and never makes one.',
    ),
    newDatabase: key.flag(
      false,
      "Starts the bundled database empty even if Bitnami's data is on its PersistentVolumeClaim. That data is left as it is.",
    ),
    puppetdbReplicas: key.integer(1, '0 holds PuppetDB back while its database is restored.'),
    exposePuppetdbHttp: key.flag(
      false,
      "Puts port 8080, the whole API without authentication, on PuppetDB's Service, as the chart does.",
    ),
    mountServiceAccountToken: key.flag(
      false,
      "Gives the token of a ServiceAccount named in `serviceAccount` to all of its pods' containers, as the chart does.",
    ),
    serverGeneration: generationKey('the server'),
    puppetdbGeneration: generationKey('PuppetDB'),
    defaultEnvironment: key.text(
      'production',
      "The servers' default environment, for a repository whose main branch has another name.",
    ),
    gems: key.textMap({}, 'Gems for the servers that compile: an exact version by name, dependencies included.'),
    gemSource: key.text('https://rubygems.org', 'The repository that `hookless.gems` come from.'),
    helperResources: key.resources({}, 'For each container of ours beside a main one that has no `resources` key.'),
    notSecret: key.notSecret(),
  };
}

/** Every key of both charts, with one chart's defaults. */
export function puppetKeys(flavor: Flavor) {
  return {
    nameOverride: common.objectName('In place of `puppetserver`, in names and selectors.', formats.DNS_LABEL),
    fullnameOverride: common.objectName('The full name, which starts the name of every object.', formats.DNS_LABEL),
    kubeVersionOverride: key.noEffect('', 'only current API versions are written', common.REMOVE),
    nodeSelector: key.textMap({}, 'For every pod.'),
    affinity: key.affinity('For every pod.'),
    tolerations: key.tolerations('For every pod.'),
    priorityClassName: key.text('', 'For every pod.'),
    podAnnotations: key.textMap({}, 'For every pod.'),
    storage: common.claimSettings('400Mi', ['ReadWriteOnce']),
    global: globalKeys(flavor),
    puppetserver: serverKeys(flavor),
    r10k: r10kKeys(),
    hiera: hieraKeys(),
    puppetdb: puppetDbKeys(flavor),
    postgresql: postgresqlKeys(),
    puppetboard: dashboardKeys(
      'puppetboard',
      { image: 'ghcr.io/voxpupuli/puppetboard', tag: flavor.puppetboardTag },
      9090,
    ),
    openvoxview: openvoxViewKeys(),
    singleCA: singleCaKeys(),
    metrics: metricsKeys(),
    hookless: hooklessKeys(),
  };
}

export type PuppetKeys = ReturnType<typeof puppetKeys>;
