import { describe, type KubeObject } from '../manifest/object';
import type { Rule } from './rule';

/** By API version, or version and kind: the release of Kubernetes that dropped it. */
const REMOVED = new Map(
  Object.entries({
    1.16: [
      'apps/v1beta1',
      'apps/v1beta2',
      ...['DaemonSet', 'Deployment', 'ReplicaSet', 'NetworkPolicy', 'PodSecurityPolicy'].map(
        (kind) => `extensions/v1beta1 ${kind}`,
      ),
    ],
    1.22: [
      'extensions/v1beta1',
      'admissionregistration.k8s.io/v1beta1 MutatingWebhookConfiguration',
      'admissionregistration.k8s.io/v1beta1 ValidatingWebhookConfiguration',
      'apiextensions.k8s.io/v1beta1',
      'apiregistration.k8s.io/v1beta1',
      'certificates.k8s.io/v1beta1 CertificateSigningRequest',
      'coordination.k8s.io/v1beta1 Lease',
      'networking.k8s.io/v1beta1 Ingress',
      'networking.k8s.io/v1beta1 IngressClass',
      'rbac.authorization.k8s.io/v1beta1',
      'scheduling.k8s.io/v1beta1 PriorityClass',
      ...['StorageClass', 'CSIDriver', 'CSINode', 'VolumeAttachment'].map((kind) => `storage.k8s.io/v1beta1 ${kind}`),
    ],
    1.25: [
      'autoscaling/v2beta1',
      'batch/v1beta1',
      'discovery.k8s.io/v1beta1',
      'events.k8s.io/v1beta1',
      'node.k8s.io/v1beta1',
      'policy/v1beta1',
    ],
    1.26: ['autoscaling/v2beta2', 'flowcontrol.apiserver.k8s.io/v1beta1'],
    1.27: ['storage.k8s.io/v1beta1 CSIStorageCapacity'],
    1.29: ['flowcontrol.apiserver.k8s.io/v1beta2'],
    1.32: ['flowcontrol.apiserver.k8s.io/v1beta3'],
  }).flatMap(([release, apis]) => apis.map((api) => [api, release])),
);

/** The groups that have no alpha or beta version left. In the others, a new kind may start as one. */
const SETTLED_PRE_RELEASE =
  /^(?:apps|autoscaling|batch|extensions|policy|(?:apiextensions|apiregistration|discovery|events|flowcontrol\.apiserver|node|rbac\.authorization)\.k8s\.io)\/v\d+(?:alpha|beta)\d+$/;

function whyNotServed({ apiVersion, kind }: KubeObject): string | undefined {
  const release = REMOVED.get(`${apiVersion} ${kind}`) ?? REMOVED.get(apiVersion);
  if (release !== undefined) return `which no cluster serves since Kubernetes ${release}`;
  return SETTLED_PRE_RELEASE.test(apiVersion) ? 'which no current cluster serves' : undefined;
}

function fixFor({ kind }: KubeObject): string {
  if (kind === 'PodSecurityPolicy') return "switch it off in the chart's values: the kind has no later version";
  return `use the current version; tell a chart that the cluster has it, with --api-versions GROUP/VERSION/${kind} (apiVersions in HelmChart)`;
}

export const removedApi: Rule = {
  id: 'removed-api',
  summary:
    'An API version that Kubernetes has dropped. Charts fall back to one when `helm template` has no cluster to ask.',
  *check({ subjects }) {
    for (const subject of subjects) {
      const { object } = subject;
      const cause = whyNotServed(object);
      if (cause === undefined) continue;
      yield {
        subject,
        path: ['apiVersion'],
        severity: 'warning',
        message: `${describe(object)} uses ${object.apiVersion}, ${cause}`,
        fix: fixFor(object),
      };
    }
  },
};
