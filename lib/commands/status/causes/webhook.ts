import {
  describe,
  fieldsAt,
  type Identity,
  identityOf,
  type KubeObject,
  listAt,
  stringAt,
} from '../../../manifest/object';
import { selects } from '../../../manifest/pods';
import { type Finding, stuck, unknown } from '../finding';
import type { ClusterView } from '../model';
import { isTrue } from './conditions';
import { type Inquiry, reachedThrough } from './inquiry';

const ID = 'webhook-unavailable';
const GROUP = 'admissionregistration.k8s.io';
const CONFIGURATIONS = ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration'];
const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet'];

/** Why the API server gets no answer from the admission webhook of this name. It always gives a cause. */
export async function explainWebhook(name: string, inquiry: Inquiry): Promise<Finding[]> {
  const lists = await Promise.all(CONFIGURATIONS.map((kind) => inquiry.cluster.list({ group: GROUP, kind }, '')));
  for (const configuration of lists.flatMap((read) => (read.ok ? read.value : []))) {
    const webhook = listAt(configuration, 'webhooks').find((entry) => stringAt(entry, 'name') === name);
    if (webhook) return explainBackend(name, configuration, fieldsAt(webhook, 'clientConfig'), inquiry);
  }
  const evidence = lists.flatMap((read) => (read.ok ? [] : read.message));
  const isGone = evidence.length === 0;
  return [
    unknown(
      ID,
      { group: GROUP, kind: 'Webhook', namespace: '', name },
      {
        message: `the webhook ${name} did not answer, and its configuration ${isGone ? 'has gone since' : 'could not be read'}`,
        evidence,
        fix: isGone ? 'wait for the next attempt' : 'check the pods of the Service that the error names',
      },
    ),
  ];
}

async function explainBackend(
  name: string,
  configuration: KubeObject,
  client: unknown,
  inquiry: Inquiry,
): Promise<Finding[]> {
  const silent = `the webhook ${name} does not answer`;
  const down = (why: string, fix: string, waitsFor?: Identity): Finding[] => [
    stuck(ID, configuration, { message: `${silent}${why}`, fix, waitsFor }),
  ];
  const url = stringAt(client, 'url');
  if (url) return down(` at ${url}`, 'bring that server back, or let the API server reach it');

  const namespace = stringAt(client, 'service', 'namespace') ?? '';
  const service = { group: '', kind: 'Service', namespace, name: stringAt(client, 'service', 'name') ?? '' };
  const [read, pods] = await Promise.all([
    inquiry.cluster.get(service),
    inquiry.cluster.list({ group: '', kind: 'Pod' }, namespace),
  ]);
  if (read.ok && !read.value) {
    return down(
      `: ${describe(service)} does not exist`,
      `install what serves it, or delete ${describe(configuration)} if that was uninstalled`,
      service,
    );
  }
  if (!read.ok || !pods.ok)
    return down(`, and ${describe(service)} or its pods could not be read`, 'ask someone who may read them');

  const matchLabels = fieldsAt(read.value, 'spec', 'selector');
  if (Object.keys(matchLabels).length === 0)
    return down('', `check the EndpointSlices of ${describe(service)}, which has no selector`);
  if (pods.value.some((pod) => selects({ matchLabels }, pod.metadata.labels ?? {}) && isTrue(pod, 'Ready'))) {
    const fix =
      "if they have only just started, wait; else check its caBundle, the Service's port, and firewalls and NetworkPolicies between the API server and the pods";
    return down(`, though ${describe(service)} has ready pods`, fix);
  }

  for (const workload of await workloadsWith(matchLabels, namespace, inquiry.cluster)) {
    const link = `${silent}: ${describe(workload)}, behind ${describe(service)}, has no ready pod`;
    const findings = await inquiry.follow(workload);
    if (findings.length > 0) return findings.map((finding) => reachedThrough(finding, link, identityOf(workload)));
  }
  const fix =
    'start its pods; if the webhook is asked about those too, leave their namespace out with its namespaceSelector';
  return down(`: ${describe(service)} has no ready pod`, fix);
}

async function workloadsWith(matchLabels: object, namespace: string, cluster: ClusterView): Promise<KubeObject[]> {
  const lists = await Promise.all(WORKLOADS.map((kind) => cluster.list({ group: 'apps', kind }, namespace)));
  return lists
    .flatMap((read) => (read.ok ? read.value : []))
    .filter((workload) => selects({ matchLabels }, fieldsAt(workload, 'spec', 'template', 'metadata', 'labels')));
}
