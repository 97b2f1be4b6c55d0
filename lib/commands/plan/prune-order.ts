// When each engine deletes an object, measured against the rollout of another in the same commit.
import { getOrAdd } from '../../base/collections';
import { annotation, annotationList, ARGO } from '../../manifest/annotations';
import { listAt } from '../../manifest/object';
import { kustomizationOf } from '../../output/read/kustomizations';
import type { Entry } from '../../output/read/snapshot';
import type { Difference, Sides } from './difference';
import { oncePer } from './once';
import { applicationOf, sharesApplication } from './pruning';

/** Worst first. `before`: the other object waits for something else meanwhile. `after`: it is healthy by then. */
const TIMES = ['before', 'alongside', 'after'] as const;
export type PruneTime = (typeof TIMES)[number];

interface Commit extends Sides {
  readonly differences: readonly Difference[];
}

const PRUNE_LAST = 'PruneLast=true';

/** By release. */
const leavingWaves = oncePer((_: Commit) => new Map<string | undefined, number[]>());

/** `pruned` is of the old output, and `applied` of the new. With the wiring of both engines, the worse one counts. */
export function pruneTime(pruned: Entry, applied: Entry, commit: Commit): PruneTime {
  const times: PruneTime[] = [];
  if (commit.before.usesFlux) times.push(underFlux(pruned, applied, commit));
  if (applicationOf(pruned.position, commit.before) || times.length === 0) {
    times.push(underArgoCd(pruned, applied, commit));
  }
  return TIMES.find((time) => times.includes(time))!;
}

/** A Kustomization applies, prunes, and only then checks health. It waits for the earlier waves that have objects. */
function underFlux(pruned: Entry, applied: Entry, { after }: Sides): PruneTime {
  const { release, wave = 0 } = applied.position;
  if (pruned.position.release !== release) return 'before';
  if (release === undefined) return 'alongside';

  // The entry deletes a Kustomization that has left the output, and so its objects, before any wave starts.
  const pruningWave = kustomizationOf(after, pruned.position) ? pruned.position.wave! : -Infinity;
  if (pruningWave > wave) return 'after';
  return after.wavesOf(release).some((other) => other >= pruningWave && other < wave) ? 'before' : 'alongside';
}

function underArgoCd(pruned: Entry, applied: Entry, commit: Commit): PruneTime {
  if (!isSyncedWith(pruned, applied, commit)) return 'before';
  if (isPrunedLast(pruned, commit)) return 'after';
  const gap = mirroredWave(pruned, commit) - syncWaveOf(applied);
  if (gap < 0) return 'before';
  // Without an Application of ours, it may well be another tool that applies the output.
  return gap > 0 && applicationOf(pruned.position, commit.before) ? 'after' : 'alongside';
}

function isSyncedWith(pruned: Entry, other: Entry, sides: Sides): boolean {
  return pruned.position.release === other.position.release || sharesApplication(pruned, other, sides);
}

/** An Application that is applied by hand keeps its old options, so both versions must have this one. */
function isPrunedLast({ object, position }: Entry, { before, after }: Sides): boolean {
  if (annotationList(object, ARGO.options).includes(PRUNE_LAST)) return true;
  return [before, after].every((output) => {
    const application = applicationOf(position, output)?.object;
    return listAt(application, 'spec', 'syncPolicy', 'syncOptions').includes(PRUNE_LAST);
  });
}

/** Argo CD reverses the order among only those waves that something leaves, whether or not that is protected. */
function mirroredWave(pruned: Entry, commit: Commit): number {
  const waves = getOrAdd(leavingWaves(commit), pruned.position.release, () => {
    const leaving = commit.differences.flatMap(({ before }) => (before && !commit.after.get(before.key) ? before : []));
    const together = leaving.filter((entry) => !entry.position.wiring && isSyncedWith(pruned, entry, commit));
    return [...new Set(together.map(syncWaveOf))].sort((a, b) => a - b);
  });
  return waves.toReversed()[waves.indexOf(syncWaveOf(pruned))];
}

function syncWaveOf({ object, position }: Entry): number {
  return Number(annotation(object, ARGO.wave) ?? position.wave ?? 0);
}
