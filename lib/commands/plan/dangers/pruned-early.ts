import { isDeepStrictEqual } from 'node:util';
import { sortedUnique } from '../../../base/collections';
import { parseImage } from '../../../manifest/image';
import { describe, identityOf, isKind, type KubeObject, stringAt } from '../../../manifest/object';
import { containersOf, podSpecsOf } from '../../../manifest/pods';
import type { Entry } from '../../../output/read/snapshot';
import { describePosition } from '../model';
import { pruneTime } from '../prune-order';
import { isBehind } from './addresses';
import { createdEntries, isLongRunning, listEntries, prunedEntries } from './commit';
import type { DangerContext, FoundDanger } from './danger';

/** A renamed workload is down from when the old one is pruned, for as long as anything holds up the new one. */
export function* prunedBeforeSuccessor(context: DangerContext): Iterable<FoundDanger> {
  const created = createdEntries(context).filter(({ object }) => isLongRunning(object));
  for (const pruned of prunedEntries(context)) {
    const { object } = pruned;
    if (!isLongRunning(object)) continue;
    const neighbours = created.filter((entry) => entry.object.metadata.namespace === object.metadata.namespace);
    if (neighbours.length === 0) continue;

    const services = servicesOf(object, context);
    const successors = neighbours.filter((entry) => isSuccessor(entry.object, object, services));
    const isGap = successors.every((successor) => pruneTime(pruned, successor, context) === 'before');
    if (successors.length === 0 || !isGap) continue;

    const [successor] = successors;
    const start = `${describe(successor.object)} starts in ${describePosition(successor.position)}`;
    const outage = services.length > 0 ? `${listEntries(services)} has no pods` : 'nothing does its work';
    yield {
      kind: 'pruned-early',
      subject: identityOf(object),
      message: `${describe(object)} is deleted without waiting until ${start}; meanwhile ${outage}, for as long as any wave before that takes or fails`,
      fix: 'keep its name, or keep it beside the new one for this commit and remove it in the next',
    };
  }
}

/** The Services that select its pods, in their new version if they have one. */
function servicesOf(workload: KubeObject, { before, after }: DangerContext): Entry[] {
  const neighbours = before.inNamespace(workload.metadata.namespace ?? '');
  const services = neighbours.filter(({ object }) => isKind(object, 'Service') && isBehind(object, workload));
  return services.map((service) => after.get(service.key) ?? service);
}

/** It takes over a Service, or runs the same images. */
function isSuccessor(candidate: KubeObject, workload: KubeObject, services: readonly Entry[]): boolean {
  if (services.some(({ object }) => isBehind(object, candidate))) return true;
  return isDeepStrictEqual(repositoriesOf(candidate), repositoriesOf(workload));
}

function repositoriesOf(workload: KubeObject): string[] {
  const containers = podSpecsOf(workload).flatMap(({ spec }) => containersOf(spec, ['containers']));
  return sortedUnique(containers.map(({ container }) => parseImage(stringAt(container, 'image') ?? '').repository));
}
