import type { AgentLayout } from '../contract';
import type { Change } from './changes';
import { Conflict } from '../../../../programs/kit/api-server';
import type { Kube } from './kube';
import type { Log } from '../../../../programs/kit/log';
import { type Filled, mapValues, pendingRestarts, RESTART_PENDING } from './objects';

/** Each write names the version that was read before ChaosCenter was asked, so it can never replace a newer key. */
export async function writeChanges(kube: Kube, log: Log, changes: readonly Change[]): Promise<void> {
  for (const { object: { ref, stored }, data, annotations } of changes) {
    const base = stored ?? await kube.ensure(ref);
    if (!stored && base.data) throw new Conflict(`${ref.kind} ${ref.name} was created meanwhile`);
    const encoded = mapValues(data, (value) => (value !== null && ref.kind === 'Secret' ? Buffer.from(value).toString('base64') : value));
    await kube.patch(ref, base, { annotations, data: encoded });
    log.did(`wrote ${ref.kind} ${ref.name}: ${Object.keys(data).sort().join(', ') || 'its annotations'}`);
  }
}

/** Deletes pods, because a change to their Deployments would be undone by the next sync. */
export async function restartPods(kube: Kube, log: Log, agent: AgentLayout, objects: readonly Filled[]): Promise<void> {
  for (const component of new Set(objects.flatMap(pendingRestarts))) {
    const labels = agent.pods[component];
    for (const { metadata } of labels ? await kube.pods(labels) : []) {
      await kube.deletePod(metadata.name);
      log.did(`restarted pod ${metadata.name}`);
    }
  }
  for (const { ref, stored } of objects) {
    if (stored) await kube.patch(ref, stored, { annotations: { [RESTART_PENDING]: null } });
  }
}
