import { randomUUID } from 'node:crypto';
import { type Api, ref } from '../../real/support/api';
import type { Cluster } from '../../real/support/cluster';
import { waitFor } from '../../real/support/processes';
import { NODE_NAME } from './addresses';

export const SPARE_NODE = 'spare';

/**
 * Adds a Node with no kubelet, in the same zone, which the scheduler prefers to the real one. So a pod lands on the
 * real node only if its spec holds it there. It lasts until the returned function is called.
 */
export async function addSpareNode({ api }: Cluster) {
  const real = await api.get(ref('Node', '', NODE_NAME));
  const labels = { ...real.metadata.labels, 'kubernetes.io/hostname': SPARE_NODE };
  const spare = await api.create({ ...ref('Node'), metadata: { name: SPARE_NODE, labels }, status: real.status });
  // Admission taints a new node as not ready.
  await api.patch(spare, { spec: { taints: null } });
  await api.patch(real, { spec: { taints: [{ key: 'example.com/avoid', effect: 'PreferNoSchedule' }] } });
  await untilSchedulerSeesNodes(api);
  return async () => {
    await api.patch(ref('Node', '', NODE_NAME), { spec: { taints: null } });
    await api.delete(spare);
    await untilSchedulerSeesNodes(api);
  };
}

/**
 * The scheduler watches nodes and pods apart, so it may place a new pod by the nodes as they were.
 * It sees changes to nodes in order: once it has placed a pod by a new label, it has seen all before that.
 */
async function untilSchedulerSeesNodes(api: Api) {
  const labels = { 'example.com/last-change': randomUUID() };
  await api.patch(ref('Node', '', NODE_NAME), { metadata: { labels } });
  const securityContext = {
    runAsNonRoot: true,
    seccompProfile: { type: 'RuntimeDefault' },
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
  };
  const pod = await api.create({
    ...ref('Pod', 'default', 'probe'),
    spec: { nodeSelector: labels, containers: [{ name: 'probe', image: 'example.com/none:1', securityContext }] },
  });
  await waitFor('the scheduler to see the nodes', async () => (await api.get(pod)).spec.nodeName);
  await api.delete(pod, { gracePeriodSeconds: 0 });
}
