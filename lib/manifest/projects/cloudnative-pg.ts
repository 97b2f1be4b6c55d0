import { naming } from './fields';
import type { Conditional, KindFacts, Project, ReferenceField } from './model';

const group = 'postgresql.cnpg.io';
const BARMAN_GROUP = 'barmancloud.cnpg.io';

const OF_CLUSTER: ReferenceField = { path: 'spec.cluster.name', kind: 'Cluster', group };

const CLUSTER: KindFacts = {
  group,
  kind: 'Cluster',
  references: [
    ...naming('Secret', [
      'spec.bootstrap.*.secret.name',
      'spec.bootstrap.initdb.*.secretRefs.*.name',
      'spec.superuserSecret.name',
      'spec.managed.roles.*.passwordSecret.name',
      'spec.imagePullSecrets.*.name',
      'spec.certificates.serverCASecret',
      'spec.certificates.serverTLSSecret',
      'spec.certificates.clientCASecret',
      'spec.certificates.replicationTLSSecret',
    ]),
    ...naming('ConfigMap', [
      'spec.bootstrap.initdb.*.configMapRefs.*.name',
      'spec.monitoring.customQueriesConfigMap.*.name',
    ]),
    ...naming('StorageClass', ['spec.storage.storageClass', 'spec.walStorage.storageClass'], 'storage.k8s.io'),
    { path: 'spec.serviceAccountName', kind: 'ServiceAccount' },
    { path: 'spec.priorityClassName', kind: 'PriorityClass', group: 'scheduling.k8s.io' },
    { path: 'spec.imageCatalogRef.name', kind: 'ImageCatalog', group },
    { path: 'spec.bootstrap.recovery.backup.name', kind: 'Backup', group },
    { path: 'spec.**.parameters.barmanObjectName', kind: 'ObjectStore', group: BARMAN_GROUP },
  ],
  makes: [
    { kind: 'Secret', suffix: '-app', unless: [{ path: 'spec.bootstrap.*.secret.name' }] },
    {
      kind: 'Secret',
      suffix: '-superuser',
      when: [{ path: 'spec.enableSuperuserAccess', values: [true] }],
      unless: [{ path: 'spec.superuserSecret.name' }],
    },
    { kind: 'Secret', suffix: '-ca', unless: [{ path: 'spec.certificates.clientCASecret' }] },
    { kind: 'Secret', suffix: '-ca', unless: [{ path: 'spec.certificates.serverCASecret' }] },
    { kind: 'Secret', suffix: '-server', unless: [{ path: 'spec.certificates.serverTLSSecret' }] },
    { kind: 'Secret', suffix: '-replication', unless: [{ path: 'spec.certificates.replicationTLSSecret' }] },
    { kind: 'Service', suffix: '-rw' },
    ...['ro', 'r'].map((service) => ({
      kind: 'Service',
      suffix: `-${service}`,
      unless: [{ path: 'spec.managed.services.disabledDefaultServices.*', values: [service] }],
    })),
    { kind: 'Service', nameAt: ['spec.managed.services.additional.*.serviceTemplate.metadata.name'] },
    { kind: 'ServiceAccount', how: 'if-missing', unless: [{ path: 'spec.serviceAccountName' }] },
  ],
  ready: {
    condition: 'Ready',
    // Both stop PostgreSQL on purpose.
    unless: [{ annotation: 'cnpg.io/hibernation', values: ['on'] }, { annotation: 'cnpg.io/fencedInstances' }],
  },
  holdsData: true,
};

/** By default, PostgreSQL keeps what such an object stood for. */
function reclaimedBy(policy: string): Conditional {
  return { when: [{ path: `spec.${policy}`, values: ['delete'] }] };
}

export const CLOUDNATIVE_PG: Project = {
  name: 'CloudNativePG',
  kinds: [
    CLUSTER,
    {
      group,
      kind: 'Pooler',
      references: [OF_CLUSTER, { path: 'spec.pgbouncer.*.name', kind: 'Secret' }],
      makes: [{ kind: 'Service', how: 'eventually' }],
      holdsData: false,
    },
    {
      group,
      kind: 'DatabaseRole',
      references: [OF_CLUSTER, { path: 'spec.passwordSecret.name', kind: 'Secret' }],
      makes: [
        {
          kind: 'Secret',
          suffix: '-client-cert',
          how: 'eventually',
          when: [{ path: 'spec.clientCertificate' }],
          unless: [{ path: 'spec.clientCertificate.enabled', values: [false] }],
        },
      ],
      holdsData: reclaimedBy('databaseRoleReclaimPolicy'),
    },
    ...['Database', 'Publication', 'Subscription'].map((kind) => ({
      group,
      kind,
      references: [OF_CLUSTER],
      holdsData: reclaimedBy(`${kind.toLowerCase()}ReclaimPolicy`),
    })),
    { group, kind: 'Backup', references: [OF_CLUSTER], holdsData: true },
    {
      group,
      kind: 'ScheduledBackup',
      references: [OF_CLUSTER],
      holdsData: { when: [{ path: 'spec.backupOwnerReference', values: ['self'] }] },
    },
    { group, kind: 'ImageCatalog', holdsData: false },
    { group, kind: 'ClusterImageCatalog', clusterScoped: true, holdsData: false },
  ],
};
