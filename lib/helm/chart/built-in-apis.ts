import type { ChartFiles } from './files';

// `helm install` asks the cluster for its APIs. `helm template` has a list of its own, with no kinds in it and without
// apiregistration.k8s.io. A chart that tests for one of those then falls back to a version that no cluster serves.

/** The stable APIs that took the place of a dropped beta, by the minor version of Kubernetes that brought them. */
const SUCCESSORS: Readonly<Record<number, readonly string[]>> = {
  8: [
    'networking.k8s.io/v1/NetworkPolicy',
    'rbac.authorization.k8s.io/v1/ClusterRole',
    'rbac.authorization.k8s.io/v1/ClusterRoleBinding',
    'rbac.authorization.k8s.io/v1/Role',
    'rbac.authorization.k8s.io/v1/RoleBinding',
    'storage.k8s.io/v1/StorageClass',
  ],
  9: ['apps/v1/DaemonSet', 'apps/v1/Deployment', 'apps/v1/ReplicaSet', 'apps/v1/StatefulSet'],
  10: ['apiregistration.k8s.io/v1', 'apiregistration.k8s.io/v1/APIService'],
  14: ['coordination.k8s.io/v1/Lease', 'scheduling.k8s.io/v1/PriorityClass'],
  16: [
    'admissionregistration.k8s.io/v1/MutatingWebhookConfiguration',
    'admissionregistration.k8s.io/v1/ValidatingWebhookConfiguration',
    'apiextensions.k8s.io/v1/CustomResourceDefinition',
  ],
  18: ['storage.k8s.io/v1/CSIDriver'],
  19: [
    'certificates.k8s.io/v1/CertificateSigningRequest',
    'networking.k8s.io/v1/Ingress',
    'networking.k8s.io/v1/IngressClass',
  ],
  20: ['node.k8s.io/v1/RuntimeClass'],
  21: ['batch/v1/CronJob', 'discovery.k8s.io/v1/EndpointSlice', 'policy/v1/PodDisruptionBudget'],
  23: ['autoscaling/v2/HorizontalPodAutoscaler'],
  24: ['storage.k8s.io/v1/CSIStorageCapacity'],
  29: ['flowcontrol.apiserver.k8s.io/v1/FlowSchema', 'flowcontrol.apiserver.k8s.io/v1/PriorityLevelConfiguration'],
};

const QUOTED_API = /["`][a-z\d.]+\/v\d+(?:\/[A-Za-z]+)?["`]/g;
const KUBE_VERSION = /^--kube-version=v?1\.(\d+)/;

/** The `--api-versions` flags to add to `flags`, for the APIs of Kubernetes itself that the templates name. */
export function builtInApiFlags(files: ChartFiles, flags: readonly string[]): string[] {
  const named = apisNamedIn(files);
  const minor = minorVersionIn(flags);
  return Object.entries(SUCCESSORS)
    .filter(([since]) => Number(since) <= minor)
    .flatMap(([, apis]) => apis)
    .filter((api) => named.has(api))
    .map((api) => `--api-versions=${api}`);
}

/** The test itself may be in a helper, far from the name. */
function apisNamedIn(files: ChartFiles): Set<string> {
  const templates = [...files].filter(([path]) => path.includes('templates/')).map(([, bytes]) => bytes);
  if (!templates.some((bytes) => bytes.includes('APIVersions'))) return new Set();
  const quoted = templates.flatMap((bytes) => bytes.toString().match(QUOTED_API) ?? []);
  return new Set(quoted.map((text) => text.slice(1, -1)));
}

/** Helm takes the last one, and without any assumes a current cluster. */
function minorVersionIn(flags: readonly string[]): number {
  const minor = flags.map((flag) => KUBE_VERSION.exec(flag)?.[1]).findLast(Boolean);
  return minor === undefined ? Infinity : Number(minor);
}
