import { writeFileSync } from 'node:fs';
import { RECORDING } from '../../commands/status/causes/recorded-view';
import type { RealNode } from '../support/node';

const KINDS = 'deployments,replicasets,statefulsets,daemonsets,jobs,pods,persistentvolumeclaims,services,events';

/** Keeps what the real controllers and the kubelet wrote, for the unit tests. An object or a log a line. */
export async function record({ cluster }: RealNode, namespaces: readonly string[]) {
  const { items } = JSON.parse(await cluster.kubectl(['get', KINDS, '--all-namespaces', '--output=json']));
  const objects = items.filter(({ metadata }) => namespaces.includes(metadata.namespace));
  const lines = objects.filter(
    ({ kind, reason }) => kind !== 'Event' || !/^(Scheduled|Created|ScalingReplicaSet)$/.test(reason),
  );

  for (const pod of objects.filter(({ kind }) => kind === 'Pod')) {
    const { initContainerStatuses = [], containerStatuses = [] } = pod.status;
    for (const { name: container, containerID } of [...initContainerStatuses, ...containerStatuses]) {
      if (!containerID) continue;
      const { namespace, name } = pod.metadata;
      for (const previous of [false, true]) {
        const path = `${await cluster.api.pathOf(pod)}/log?container=${container}&previous=${previous}`;
        const text = await cluster.api.request('GET', path).catch(() => undefined);
        if (text) lines.push({ kind: 'log', namespace, pod: name, container, previous, text });
      }
    }
  }
  writeFileSync(RECORDING, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
}
