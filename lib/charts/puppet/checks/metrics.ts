import type { INetworkPolicyPeer } from 'kubernetes-models/networking.k8s.io/v1/NetworkPolicyPeer';
import { type FieldShapes, formats, is, type NameFormat } from '../../../chart-kit';
import type {
  PuppetAlertName,
  PuppetAlertsProps,
  PuppetDbExporterProps,
  PuppetExporterProps,
  PuppetJmxExporterProps,
  PuppetMetricsProps,
  PuppetServiceMonitor,
  PuppetStatusExporterProps,
} from '../props';
import * as common from './common';
import * as format from './formats';

const ALERT_NAMES: readonly PuppetAlertName[] = [
  'PuppetStatusMissing',
  'PuppetCacheFlushFailed',
  'PuppetCodeDeployFailed',
  'PuppetEnvironmentDeployFailed',
  'PuppetCodeUnavailable',
  'PuppetGemsMissing',
  'PuppetBackupFailed',
  'PuppetBackupTooOld',
  'PuppetBackupMissing',
  'PuppetCaExpiring',
  'PuppetCertificateExpiring',
];

const ALERT_LABEL: NameFormat = {
  pattern: /^(?!__)[A-Za-z_]\w*$/,
  max: 200,
  advice: 'a Prometheus label: letters, digits and "_", with no digit or "__" first',
};

const serviceMonitor = is.orFalse(
  is.freeForm<PuppetServiceMonitor>({ namespace: is.text, labels: is.textMap, jobLabel: is.text }),
);

const EXPORTER_FIELDS: FieldShapes<PuppetExporterProps> = {
  port: common.unprivilegedPort,
  serviceMonitor,
  ...common.IMAGE_CONTAINER_FIELDS,
};

// In a network policy, an empty list of peers would mean anyone.
const scrapers = is.where(
  is.listOf(is.freeForm<INetworkPolicyPeer>()),
  common.notEmpty("name Prometheus' pods, or remove it"),
);

const status = is.object<PuppetStatusExporterProps>({
  image: common.image,
  resources: common.CONTAINER_FIELDS.resources,
  port: common.unprivilegedPort,
  serviceMonitor,
  scrapers,
});

const alerts = is.object<PuppetAlertsProps>({
  namespace: is.named(formats.DNS_LABEL),
  labels: is.textMap,
  alertLabels: common.textsNamed(ALERT_LABEL),
  without: is.listOf(is.oneOf(ALERT_NAMES)),
  caDays: is.integer(1),
  certificateDays: is.integer(1),
});

export const metrics = is.object<PuppetMetricsProps>({
  alerts: is.orFlag(alerts),
  status: is.orFlag(status),
  jmx: is.orFlag(is.object<PuppetJmxExporterProps>({ ...EXPORTER_FIELDS, config: is.text })),
  puppetDb: is.orFlag(is.object<PuppetDbExporterProps>({ ...EXPORTER_FIELDS, interval: is.named(format.DURATION) })),
});
