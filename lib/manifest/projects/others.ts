import type { KindFacts, Project } from './model';

function each(group: string, kinds: readonly string[], facts: Partial<KindFacts>): KindFacts[] {
  return kinds.map((kind) => ({ group, kind, ...facts }));
}

const CLUSTER_WIDE = { clusterScoped: true };
/** For kinds whose names suggest otherwise. */
const NAMESPACED = { clusterScoped: false };
const LAST: Partial<KindFacts> = { order: 'last', holdsData: false, makes: [] };

/** Projects of which only the scope or the place in the order is known. */
export const OTHERS: readonly Project[] = [
  { name: 'Argo', kinds: each('argoproj.io', ['ClusterWorkflowTemplate', 'ClusterAnalysisTemplate'], CLUSTER_WIDE) },
  {
    name: 'Cluster API',
    kinds: [
      ...each('cluster.x-k8s.io', ['ClusterClass'], NAMESPACED),
      ...each('addons.cluster.x-k8s.io', ['ClusterResourceSet', 'ClusterResourceSetBinding'], NAMESPACED),
    ],
  },
  {
    name: 'CSI snapshots',
    kinds: each('snapshot.storage.k8s.io', ['VolumeSnapshotClass', 'VolumeSnapshotContent'], CLUSTER_WIDE),
  },
  {
    name: 'Karpenter',
    kinds: [
      ...each('karpenter.sh', ['NodePool', 'NodeClaim'], CLUSTER_WIDE),
      ...each('karpenter.k8s.aws', ['EC2NodeClass'], CLUSTER_WIDE),
    ],
  },
  { name: 'KEDA', kinds: each('keda.sh', ['ScaledObject'], LAST) },
  { name: 'Kyverno', kinds: each('kyverno.io', ['ClusterPolicy', 'ClusterCleanupPolicy'], CLUSTER_WIDE) },
  { name: 'Logging operator', kinds: each('logging.banzaicloud.io', ['ClusterFlow', 'ClusterOutput'], NAMESPACED) },
  {
    name: 'OpenShift',
    kinds: [
      ...each('security.openshift.io', ['SecurityContextConstraints'], CLUSTER_WIDE),
      ...each('route.openshift.io', ['Route'], LAST),
    ],
  },
  { name: 'Vertical Pod Autoscaler', kinds: each('autoscaling.k8s.io', ['VerticalPodAutoscaler'], LAST) },
];
