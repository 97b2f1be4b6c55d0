// Small questions that several dangers ask of a commit.
import { listSome } from '../../../base/text';
import { isJob } from '../../../manifest/kinds';
import { logicalIdentity } from '../../../manifest/logical-name';
import { describe, isKind, type KubeObject } from '../../../manifest/object';
import { startsPods } from '../../../manifest/pods';
import type { Entry } from '../../../output/read/snapshot';
import type { Difference } from '../difference';
import { oncePer } from '../once';
import { pruneTime } from '../prune-order';
import type { DangerContext } from './danger';

const MOST_NAMED = 5;

const differencesByKey = oncePer(
  ({ differences }: DangerContext) => new Map(differences.map((each) => [each.after?.key, each])),
);

/** The old version of what is deleted for good, with or without a Job or a revision in its place. */
export function prunedIn({ change, before }: Difference): Entry | undefined {
  const isPruned = change.action === 'prune' || change.previous?.fate === 'pruned';
  return isPruned && !change.wiring ? before : undefined;
}

export function prunedEntries({ differences }: DangerContext): Entry[] {
  return differences.flatMap((difference) => prunedIn(difference) ?? []);
}

export function createdEntries({ differences }: DangerContext): Entry[] {
  return differences.flatMap(({ before, after }) => (after && !before && !after.position.wiring ? after : []));
}

/** Objects that leave the output and stay in the cluster. */
export function leftEntries({ differences }: DangerContext): Entry[] {
  return differences.flatMap(({ change, before }) => (before && change.action === 'leave' ? before : []));
}

/** Whether its pods are meant to keep running. */
export function isLongRunning(object: KubeObject): boolean {
  return startsPods(object) && !isJob(object) && !isKind(object, 'Pod');
}

/** Whether the engine has replaced all of a workload's pods by the time that it deletes `pruned`. */
export function rollsBeforePruning(workload: Entry, pruned: Entry, context: DangerContext): boolean {
  const { change, after } = differencesByKey(context).get(workload.key) ?? {};
  return after !== undefined && change?.restarts !== undefined && pruneTime(pruned, after, context) === 'after';
}

export function listEntries(entries: readonly Entry[]): string {
  const names = entries.map(({ object }) => describe(logicalIdentity(object)));
  return listSome(names, MOST_NAMED);
}
