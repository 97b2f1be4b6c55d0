import { GeneratedSecret, type Release } from '../../../lib';
import { deployment, mounts, object } from '../../support/objects';
import type { Cluster } from '../support/cluster';
import type { Installation } from './support';

export function webhook(release: Release, resources = ['widgets'], apiGroups = ['example.com']) {
  const { namespace } = release;
  const tls = new GeneratedSecret(release, 'tls', {
    name: 'tls',
    certificate: { dnsNames: [`hook.${namespace}.svc`] },
  });
  release.addExisting('Service', 'hook');
  deployment(release, 'hook', mounts.secret('tls'));
  const hook = {
    name: 'check.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 1,
    // Nothing serves it, so whatever it is asked about is refused.
    clientConfig: { service: { namespace, name: 'hook' } },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    rules: [{ apiGroups, apiVersions: ['*'], operations: ['*'], resources, scope: 'Namespaced' }],
  };
  tls.fillCaBundle(
    object(release, 'admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', namespace!, {
      webhooks: [hook],
    }),
  );
}

const webhookRef = (name: string) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name },
});

export async function bundleOf(cluster: Cluster, { namespace }: Installation) {
  const { webhooks } = (await cluster.api.get(webhookRef(namespace))) as any;
  return atob(webhooks[0].clientConfig.caBundle ?? '');
}
