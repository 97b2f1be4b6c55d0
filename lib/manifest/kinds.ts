import { groupOf, isKind, type KubeObject, stringAt } from './object';
import { factsOf, factsOfKind } from './projects/table';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';
const CRD_GROUP = 'apiextensions.k8s.io';

const CLUSTER_SCOPED: Readonly<Record<string, readonly string[]>> = {
  '': ['Namespace', 'Node', 'PersistentVolume', 'ComponentStatus'],
  'admissionregistration.k8s.io': [
    'MutatingWebhookConfiguration',
    'ValidatingWebhookConfiguration',
    'ValidatingAdmissionPolicy',
    'ValidatingAdmissionPolicyBinding',
    'MutatingAdmissionPolicy',
    'MutatingAdmissionPolicyBinding',
  ],
  [CRD_GROUP]: ['CustomResourceDefinition'],
  'apiregistration.k8s.io': ['APIService'],
  'certificates.k8s.io': ['CertificateSigningRequest', 'ClusterTrustBundle'],
  'flowcontrol.apiserver.k8s.io': ['FlowSchema', 'PriorityLevelConfiguration'],
  'networking.k8s.io': ['IngressClass', 'IPAddress', 'ServiceCIDR'],
  'node.k8s.io': ['RuntimeClass'],
  policy: ['PodSecurityPolicy'],
  [RBAC_GROUP]: ['ClusterRole', 'ClusterRoleBinding'],
  'resource.k8s.io': ['DeviceClass', 'ResourceSlice'],
  'scheduling.k8s.io': ['PriorityClass'],
  'storage.k8s.io': ['StorageClass', 'CSIDriver', 'CSINode', 'VolumeAttachment', 'VolumeAttributesClass'],
};

const BUILT_IN_GROUPS = new Set([
  '',
  'apps',
  'autoscaling',
  'batch',
  'extensions',
  'policy',
  CRD_GROUP,
  RBAC_GROUP,
  ...[
    'admissionregistration',
    'apiregistration',
    'certificates',
    'coordination',
    'discovery',
    'events',
    'flowcontrol.apiserver',
    'networking',
    'node',
    'resource',
    'scheduling',
    'storage',
  ].map((name) => `${name}.k8s.io`),
]);

/** Nothing needs these to be healthy, and Argo CD would hold up later waves while one is not. */
const LAST_KINDS = new Set(['CronJob', 'Ingress', 'HorizontalPodAutoscaler']);

/** These do nothing until a pod uses them. */
const PASSIVE_KINDS = new Set([
  'Namespace',
  'CustomResourceDefinition',
  'ConfigMap',
  'Secret',
  'ServiceAccount',
  'Role',
  'RoleBinding',
  'ClusterRole',
  'ClusterRoleBinding',
  'Service',
  'NetworkPolicy',
  'PersistentVolumeClaim',
  'PersistentVolume',
  'LimitRange',
  'ResourceQuota',
]);

const APPLY_ORDER = new Map(
  [
    'CustomResourceDefinition',
    'Namespace',
    'PriorityClass',
    'StorageClass',
    'RuntimeClass',
    'IngressClass',
    'ResourceQuota',
    'LimitRange',
    'NetworkPolicy',
    'ServiceAccount',
    'ClusterRole',
    'ClusterRoleBinding',
    'Role',
    'RoleBinding',
    'Secret',
    'ConfigMap',
    'PersistentVolume',
    'PersistentVolumeClaim',
    'Service',
    'DaemonSet',
    'Deployment',
    'StatefulSet',
    'Pod',
    'Job',
    'CronJob',
    '*',
    'APIService',
    'MutatingWebhookConfiguration',
    'ValidatingWebhookConfiguration',
  ].map((kind, index) => [kind, index]),
);

/** For Kubernetes' own kinds and those in the table of projects. For any other, its CRD says. */
export function isClusterScoped(group: string, kind: string): boolean {
  if (Object.hasOwn(CLUSTER_SCOPED, group)) return CLUSTER_SCOPED[group].includes(kind);
  return factsOfKind(group, kind)?.clusterScoped === true;
}

export function isCustomResource(object: KubeObject): boolean {
  return !BUILT_IN_GROUPS.has(groupOf(object.apiVersion));
}

export function isFluxKustomization(object: KubeObject): boolean {
  return isKind(object, 'Kustomization', 'kustomize.toolkit.fluxcd.io');
}

export function isCrd(object: KubeObject): boolean {
  return isKind(object, 'CustomResourceDefinition', CRD_GROUP);
}

/** The type that a CustomResourceDefinition adds, as `typeOf` gives it for an object. */
export function typeDefinedBy(crd: KubeObject): string {
  return `${stringAt(crd, 'spec', 'names', 'kind')}.${stringAt(crd, 'spec', 'group')}`;
}

export function isClaim(object: KubeObject): boolean {
  return isKind(object, 'PersistentVolumeClaim');
}

export function isSecret(object: KubeObject): boolean {
  return isKind(object, 'Secret');
}

export function isJob(object: KubeObject): boolean {
  return isKind(object, 'Job', 'batch');
}

export function goesLast(object: KubeObject): boolean {
  return LAST_KINDS.has(object.kind) || factsOf(object)?.order === 'last';
}

export function isPassive(object: KubeObject): boolean {
  return PASSIVE_KINDS.has(object.kind) || factsOf(object)?.order === 'passive';
}

/** By code unit: `localeCompare` differs between machines. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

/** An order within one wave that also suits `kubectl apply`, which keeps it. */
export function compareForApply(a: KubeObject, b: KubeObject): number {
  const rank = ({ kind }: KubeObject): number => APPLY_ORDER.get(kind) ?? APPLY_ORDER.get('*') ?? 0;
  return (
    rank(a) - rank(b) ||
    compareText(a.kind, b.kind) ||
    compareText(a.metadata.namespace ?? '', b.metadata.namespace ?? '') ||
    compareText(a.metadata.name, b.metadata.name) ||
    compareText(a.apiVersion, b.apiVersion)
  );
}
