import { groupBy } from '../../../base/collections';
import { describe, identityOf } from '../../../manifest/object';
import type { Entry } from '../../../output/read/snapshot';
import { describePosition } from '../model';
import { pruneTime } from '../prune-order';
import { programKeyOf } from '../renamed';
import { servicesSelecting, workloadsBehind } from './behind';
import { createdEntries, isLongRunning, listEntries, prunedEntries } from './commit';
import type { DangerContext, FoundDanger } from './danger';

/** A renamed workload is down from when the old one is pruned, for as long as anything holds up the new one. */
export function* prunedBeforeSuccessor(context: DangerContext): Iterable<FoundDanger> {
  const created = createdEntries(context).filter(({ object }) => isLongRunning(object));
  const isCreated = new Set(created);
  const namespaces = new Set(created.map(({ object }) => object.metadata.namespace));
  const programs = [...groupBy(created, ({ object }) => programKeyOf(object))];
  const byProgram = new Map(programs.map(([key, entries]) => [key, onePerPosition(entries)]));
  for (const pruned of prunedEntries(context)) {
    const { object } = pruned;
    if (!isLongRunning(object) || !namespaces.has(object.metadata.namespace)) continue;

    // A successor takes over a Service, or runs the same images.
    const services = servicesOf(pruned, context);
    const served = services.flatMap((service) => workloadsBehind(service.object, context.after));
    const successors = [
      ...served.filter((entry) => isCreated.has(entry)),
      ...(byProgram.get(programKeyOf(object)) ?? []),
    ];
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
function servicesOf(workload: Entry, { before, after }: DangerContext): Entry[] {
  return servicesSelecting(workload, before).map((service) => after.get(service.key) ?? service);
}

/** The workloads of one wave start together. */
function onePerPosition(entries: readonly Entry[]): Entry[] {
  return [...groupBy(entries, ({ position }) => describePosition(position)).values()].map(([first]) => first);
}
