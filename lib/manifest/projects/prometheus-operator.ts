import { naming } from './fields';
import type { KindFacts, Project, ReferenceField } from './model';

const group = 'monitoring.coreos.com';

/** Credentials in these kinds are a name and a key, which is found by its shape. */
const OF_PODS: readonly ReferenceField[] = [
  { path: 'spec.serviceAccountName', kind: 'ServiceAccount' },
  { path: 'spec.imagePullSecrets.*.name', kind: 'Secret' },
  { path: 'spec.priorityClassName', kind: 'PriorityClass', group: 'scheduling.k8s.io' },
  { path: 'spec.storage.volumeClaimTemplate.spec.storageClassName', kind: 'StorageClass', group: 'storage.k8s.io' },
];
const MOUNTS = [...naming('Secret', ['spec.secrets.*']), ...naming('ConfigMap', ['spec.configMaps.*'])];

const SCRAPE_CONFIGS: ReferenceField = { path: 'spec.additionalScrapeConfigs.name', kind: 'Secret' };
/** By their names these would be ConfigMaps. */
const CONFIG_SECRETS = [
  SCRAPE_CONFIGS,
  ...naming('Secret', [
    'spec.additionalAlertManagerConfigs.name',
    'spec.additionalAlertRelabelConfigs.name',
    'spec.thanos.objectStorageConfig.name',
    'spec.thanos.tracingConfig.name',
  ]),
];

function server(kind: string, references: readonly ReferenceField[]): KindFacts {
  // Without a volume, any restart loses as much.
  const holdsData = { when: [{ path: 'spec.storage.volumeClaimTemplate' }] };
  return { group, kind, references: [...OF_PODS, ...references], holdsData };
}

export const PROMETHEUS_OPERATOR: Project = {
  name: 'Prometheus operator',
  kinds: [
    server('Prometheus', [...MOUNTS, ...CONFIG_SECRETS]),
    server('PrometheusAgent', [...MOUNTS, SCRAPE_CONFIGS]),
    server(
      'ThanosRuler',
      naming('Secret', [
        'spec.objectStorageConfig.name',
        'spec.queryConfig.name',
        'spec.alertmanagersConfig.name',
        'spec.alertRelabelConfigs.name',
        'spec.tracingConfig.name',
      ]),
    ),
    server('Alertmanager', [
      ...MOUNTS,
      // Without it, Alertmanager starts with a configuration that sends nothing.
      { path: 'spec.configSecret', kind: 'Secret', need: 'optional' },
      { path: 'spec.alertmanagerConfiguration.name', kind: 'AlertmanagerConfig', group },
    ]),
    { group, kind: 'AlertmanagerConfig', holdsData: false },
    ...['ServiceMonitor', 'PodMonitor', 'Probe', 'ScrapeConfig', 'PrometheusRule'].map((kind): KindFacts => ({
      group,
      kind,
      holdsData: false,
      order: 'last',
    })),
  ],
};
