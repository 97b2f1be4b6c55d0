import type { KindFacts, Project } from './model';

type KindsByGroup = Readonly<Record<string, readonly string[]>>;

/** Databases, queues, volumes and machines: what they hold is not in git. */
const WITH_DATA: KindsByGroup = {
  'acid.zalan.do': ['postgresql'],
  'cdi.kubevirt.io': ['DataVolume'],
  'ceph.rook.io': ['CephCluster', 'CephBlockPool', 'CephFilesystem', 'CephObjectStore'],
  'clickhouse.altinity.com': ['ClickHouseInstallation'],
  'cluster.x-k8s.io': ['Cluster'],
  'elasticsearch.k8s.elastic.co': ['Elasticsearch'],
  'k8s.mariadb.com': ['MariaDB', 'Database'],
  'kafka.strimzi.io': ['Kafka', 'KafkaNodePool', 'KafkaTopic'],
  'kubevirt.io': ['VirtualMachine'],
  'longhorn.io': ['Volume'],
  'minio.min.io': ['Tenant'],
  'mongodbcommunity.mongodb.com': ['MongoDBCommunity'],
  'mysql.oracle.com': ['InnoDBCluster'],
  'objectbucket.io': ['ObjectBucketClaim'],
  'pgv2.percona.com': ['PerconaPGCluster'],
  'postgres-operator.crunchydata.com': ['PostgresCluster'],
  'psmdb.percona.com': ['PerconaServerMongoDB'],
  'pxc.percona.com': ['PerconaXtraDBCluster'],
  'rabbitmq.com': ['RabbitmqCluster', 'Queue', 'Vhost'],
  'snapshot.storage.k8s.io': ['VolumeSnapshot', 'VolumeSnapshotContent'],
};

/** Settings, rules and routes: to apply one again brings all of it back. */
const WITHOUT_DATA: KindsByGroup = {
  'argoproj.io': ['AnalysisTemplate', 'ClusterAnalysisTemplate', 'WorkflowTemplate', 'ClusterWorkflowTemplate'],
  'cilium.io': ['CiliumNetworkPolicy', 'CiliumClusterwideNetworkPolicy'],
  'crd.projectcalico.org': ['NetworkPolicy', 'GlobalNetworkPolicy'],
  'gateway.envoyproxy.io': ['BackendTrafficPolicy', 'ClientTrafficPolicy', 'SecurityPolicy'],
  'grafana.integreatly.org': ['GrafanaDashboard', 'GrafanaDatasource'],
  'hookless.dev': ['ConfigRevision'],
  'keda.sh': ['TriggerAuthentication', 'ClusterTriggerAuthentication'],
  'litmuschaos.io': ['ChaosExperiment'],
  'networking.istio.io': ['DestinationRule', 'EnvoyFilter', 'Gateway', 'ServiceEntry', 'Sidecar', 'VirtualService'],
  'notification.toolkit.fluxcd.io': ['Alert', 'Provider', 'Receiver'],
  'security.istio.io': ['AuthorizationPolicy', 'PeerAuthentication', 'RequestAuthentication'],
  'security.openshift.io': ['SecurityContextConstraints'],
  'snapshot.storage.k8s.io': ['VolumeSnapshotClass'],
  'source.toolkit.fluxcd.io': ['GitRepository', 'HelmRepository', 'OCIRepository'],
  'traefik.io': ['IngressRoute', 'IngressRouteTCP', 'IngressRouteUDP', 'Middleware', 'ServersTransport', 'TLSOption'],
};

function entries(kindsByGroup: KindsByGroup, holdsData: boolean): KindFacts[] {
  return Object.entries(kindsByGroup).flatMap(([group, kinds]) => kinds.map((kind) => ({ group, kind, holdsData })));
}

/** Kinds of many projects, for which this says only whether they hold data. */
export const DATA: Project = {
  name: 'Data',
  kinds: [...entries(WITH_DATA, true), ...entries(WITHOUT_DATA, false)],
};
