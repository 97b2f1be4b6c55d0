import type { IServiceMonitor } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/ServiceMonitor';
import type { INetworkPolicyPeer } from 'kubernetes-models/networking.k8s.io/v1/NetworkPolicyPeer';
import type { IResourceRequirements } from 'kubernetes-models/v1/ResourceRequirements';
import type { PuppetImage, PuppetImageContainerOptions, PuppetTextMap } from './common';

/**
 * The fields of the monitor's endpoint, such as `interval` (30s) and `honorLabels` (true), and where the monitor goes.
 */
export interface PuppetServiceMonitor extends Readonly<
  Omit<NonNullable<IServiceMonitor['spec']['endpoints']>[number], 'port' | 'targetPort'>
> {
  /**
   * The namespace that the ServiceMonitor goes in, such as that of your Prometheus.
   * @default - the stack's
   */
  readonly namespace?: string;
  /**
   * Labels on the ServiceMonitor, by which your Prometheus selects it.
   * @default - none
   */
  readonly labels?: PuppetTextMap;
  /**
   * The label of the Service whose value becomes the metrics' `job` label.
   * @default - none: the job is named after the Service
   */
  readonly jobLabel?: string;
}

export interface PuppetExporterProps extends PuppetImageContainerOptions {
  /**
   * The port that the exporter serves its metrics on.
   * @default - `5556` for JMX, `9635` for PuppetDB
   */
  readonly port?: number;
  /**
   * How Prometheus scrapes the exporter. Give `false` in a cluster without the Prometheus operator.
   * @default - a ServiceMonitor
   */
  readonly serviceMonitor?: PuppetServiceMonitor | false;
}

export interface PuppetJmxExporterProps extends PuppetExporterProps {
  /**
   * The exporter's config file. The servers' JMX port is `localhost:31000`.
   * @default - the servers' HTTP, JRuby and compiler metrics
   */
  readonly config?: string;
}

export interface PuppetDbExporterProps extends PuppetExporterProps {
  /**
   * How often the exporter queries PuppetDB.
   * @default '30s'
   */
  readonly interval?: string;
}

export interface PuppetStatusExporterProps {
  /**
   * The Node.js image that runs the exporter.
   * @default - see [Images](puppet.md#images)
   */
  readonly image?: PuppetImage;
  /**
   * The requests and limits of the exporter's container in each pod.
   * @default - small requests
   */
  readonly resources?: IResourceRequirements;
  /**
   * The port that the exporter serves its metrics on.
   * @default 9141
   */
  readonly port?: number;
  /**
   * How Prometheus scrapes the exporter, or `false` if you scrape it another way. The alerts need the target labels
   * `namespace`, `service` and `pod`.
   * @default - a ServiceMonitor, with the namespace and labels of `alerts`
   */
  readonly serviceMonitor?: PuppetServiceMonitor | false;
  /**
   * Who may reach its port, where a pod has a network policy.
   * @default - any pod of the cluster
   */
  readonly scrapers?: readonly INetworkPolicyPeer[];
}

/** The name of one of the stack's Prometheus alerts. */
export type PuppetAlertName =
  | 'PuppetStatusMissing'
  | 'PuppetCacheFlushFailed'
  | 'PuppetCodeDeployFailed'
  | 'PuppetEnvironmentDeployFailed'
  | 'PuppetCodeUnavailable'
  | 'PuppetGemsMissing'
  | 'PuppetBackupFailed'
  | 'PuppetBackupTooOld'
  | 'PuppetBackupMissing'
  | 'PuppetCaExpiring'
  | 'PuppetCertificateExpiring';

export interface PuppetAlertsProps {
  /**
   * Where the PrometheusRule goes.
   * @default - the stack's
   */
  readonly namespace?: string;
  /**
   * Labels on the PrometheusRule, for Prometheus' `ruleSelector`.
   * @default - none
   */
  readonly labels?: PuppetTextMap;
  /**
   * Labels on every alert, for routing. They replace ours of the same name.
   * @default - only `severity` and `stack`
   */
  readonly alertLabels?: PuppetTextMap;
  /**
   * Alerts to leave out.
   * @default - none
   */
  readonly without?: readonly PuppetAlertName[];
  /**
   * How many days before its end the CA raises an alert, but never before the last tenth of its life.
   * @default 180
   */
  readonly caDays?: number;
  /**
   * Like `caDays`, for the certificates of the servers and of PuppetDB.
   * @default 30
   */
  readonly certificateDays?: number;
}

export interface PuppetMetricsProps {
  /**
   * A PrometheusRule on deploys, cache flushes, backups and certificates. It switches `status` on.
   * @default - none
   */
  readonly alerts?: PuppetAlertsProps;
  /**
   * Adds an exporter of deploys, cache flushes, backups and certificates to each server, r10k's own pod and PuppetDB.
   * @default - none without `alerts`
   */
  readonly status?: PuppetStatusExporterProps;
  /**
   * Adds an exporter of HTTP, JRuby and compiler metrics to each server.
   * @default - none
   */
  readonly jmx?: PuppetJmxExporterProps;
  /**
   * An exporter of nodes' report status, beside PuppetDB.
   * @default - none
   */
  readonly puppetDb?: PuppetDbExporterProps;
}
