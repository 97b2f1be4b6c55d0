import type { Report } from '../../base/report';
import type { ReleaseLock } from '../../lock/lock';
import { FIRST_WAVE, LAST_WAVE } from '../../lock/wave-numbers';
import { isClaim } from '../../manifest/kinds';
import type { Reason, ReleaseInput, Resource } from '../model';
import { YIELDS_FIRST } from './arrange';
import type { Edge } from './edge';
import { withoutFallbacks } from './edge-list';
import type { WaveGraph } from './graph';
import { graphOf, type ResourcesByKey } from './settle';

const MOST_WAVES = LAST_WAVE - FIRST_WAVE + 1;

export interface Numbering {
  /** By logical key. */
  readonly waves: ReadonlyMap<string, number>;
  /** What they would be after `resetWaves`. */
  readonly wavesWithoutLock: ReadonlyMap<string, number>;
  readonly reasons: readonly Reason[];
  /** The objects that would be in a later wave without the lock. */
  readonly heldByLock: readonly string[];
}

/**
 * Puts each object of a release in the latest wave that its dependents allow, and no later than the lock remembers.
 * Flux would prune an object that moves to a later wave. `awaited` has the objects that other releases wait for.
 */
export function numberWaves(
  release: ReleaseInput,
  resources: ResourcesByKey,
  edges: readonly Edge[],
  awaited: ReadonlySet<string>,
  lock: ReleaseLock | undefined,
): Numbering {
  const latestAllowed = (key: string): number => {
    if (release.resetWaves) return LAST_WAVE;
    // A PersistentVolumeClaim must follow its first pod even to a later wave. That is safe, since it is never pruned.
    if (isClaim((resources.get(key) as Resource).object) && !awaited.has(key)) return LAST_WAVE;
    return lock?.objects.get(key)?.wave ?? LAST_WAVE;
  };
  const numberBy = (graph: WaveGraph): Numbering => {
    const waves = graph.latestNumbers(latestAllowed, 1);
    const wavesWithoutLock = lock ? graph.latestNumbers(() => LAST_WAVE, 1) : waves;
    const heldByLock = [...waves.keys()].filter((key) => waves.get(key) !== wavesWithoutLock.get(key));
    return { waves, wavesWithoutLock, reasons: withoutFallbacks(graph.keptEdges()).map(reasonOf), heldByLock };
  };

  const numbering = numberBy(graphOf(resources.keys(), edges));
  if (!isTooDeep(numbering.waves)) return numbering;

  const needs = edges.filter(({ yields }) => yields !== YIELDS_FIRST);
  const graph = graphOf(resources.keys(), needs);
  graph.fitGuesses(latestAllowed, FIRST_WAVE);
  return numberBy(graph);
}

export function reasonOf({ from, to, needs, why, guess }: Edge): Reason {
  return { from, to, needs, why, guess };
}

export function checkDepth(release: ReleaseInput, { waves, wavesWithoutLock }: Numbering, report: Report): void {
  if (!isTooDeep(waves)) return;
  const isDueToLock = !isTooDeep(wavesWithoutLock);
  report.errors.push({
    place: release.place,
    message: `the release needs ${depthOf(waves)} waves, and the limit on dependency depth is ${MOST_WAVES}`,
    fix: isDueToLock
      ? 'the lock remembers dependencies that are gone: hand the release over, then set resetWaves'
      : 'shorten the longest chain of dependencies, or split the release',
  });
}

export function isTooDeep(waves: Numbering['waves']): boolean {
  return depthOf(waves) > MOST_WAVES;
}

function depthOf(waves: Numbering['waves']): number {
  let earliest = LAST_WAVE;
  for (const wave of waves.values()) earliest = Math.min(earliest, wave);
  return LAST_WAVE - earliest + 1;
}
