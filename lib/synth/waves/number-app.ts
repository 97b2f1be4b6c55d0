import { getOrAdd } from '../../base/collections';
import type { Lock } from '../../lock/lock';
import type { OutsideReason, ReleaseInput } from '../model';
import { type ReleaseEdges, releaseOf, splitByRelease } from './between';
import type { Edge } from './edge';
import { isTooDeep, type Numbering, numberWaves, reasonOf } from './number';
import type { AppGraph, ResourcesByKey } from './settle';
import { releasesInCycles, untanglingEdges } from './untangle';

/** Both by release. */
export interface AppNumbering {
  readonly numberings: ReadonlyMap<string, Numbering>;
  readonly reasonsByRelease: ReadonlyMap<string, readonly OutsideReason[]>;
}

/** Numbers every release, such that the waves form no cycle. `edges` must form none that has a wait in it. */
export function numberApp(edges: readonly Edge[], app: AppGraph, lock: Lock): AppNumbering {
  const result = numberReleases(edges, app, lock);
  if (![...result.numberings.values()].some(({ waves }) => isTooDeep(waves))) return result;

  // A guess about another release costs waves where it closes a cycle of them, and it must never be an error.
  const firm = edges.filter(({ from, to, guess }) => !guess || releaseOf(from, app) === releaseOf(to, app));
  return numberReleases(firm, app, lock);
}

/**
 * Numbers each release by itself. Objects that share a wave wait together, so the waves may then form a cycle where
 * the objects form none. Only the releases on such a cycle are numbered again, with those objects apart.
 */
function numberReleases(edges: readonly Edge[], app: AppGraph, lock: Lock): AppNumbering {
  const edgesByRelease = splitByRelease(edges, app);
  const numberings = new Map<string, Numbering>();
  const number = (release: ReleaseInput, added: readonly Edge[]): void => {
    const { name } = release;
    const { inside, awaited } = edgesByRelease.get(name) as ReleaseEdges;
    const members = app.members.get(name) as ResourcesByKey;
    numberings.set(name, numberWaves(release, members, [...inside, ...added], awaited, lock.releases.get(name)));
  };
  for (const release of app.releases) number(release, []);

  const untangled = new Set<ReleaseInput>();
  let untangling: ReadonlyMap<string, readonly Edge[]> | undefined;
  for (;;) {
    const reasonsByRelease = outsideReasons(edgesByRelease, numberings, app);
    const tangled = releasesInCycles(reasonsByRelease, numberings, app);
    if (tangled.length === 0) return { numberings, reasonsByRelease };
    const remaining = tangled.filter((release) => !untangled.has(release));
    if (remaining.length === 0) throw new Error(`the waves of ${tangled[0].name} still form a cycle`);

    untangling ??= untanglingEdges(edges, edgesByRelease, app);
    for (const release of remaining) {
      untangled.add(release);
      number(release, untangling.get(release.name) ?? []);
    }
  }
}

/** For each release, what its objects need of others, with the wave that completes each need. */
function outsideReasons(
  edgesByRelease: ReadonlyMap<string, ReleaseEdges>,
  numberings: AppNumbering['numberings'],
  app: AppGraph,
): Map<string, OutsideReason[]> {
  const latestWaves = new Map<readonly string[], number>();
  const toReason = (edge: Edge): OutsideReason => {
    const release = releaseOf(edge.to, app);
    const { waves } = numberings.get(release) as Numbering;
    const wave = getOrAdd(latestWaves, edge.to, () => latestWave(edge.to, waves));
    return { ...reasonOf(edge), release, wave };
  };
  return new Map([...edgesByRelease].map(([name, { outward }]) => [name, outward.map(toReason)]));
}

function latestWave(keys: readonly string[], waves: Numbering['waves']): number {
  return keys.reduce((latest, key) => Math.max(latest, waves.get(key) as number), -Infinity);
}
