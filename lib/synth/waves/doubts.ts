import { getOrAdd } from '../../base/collections';
import { releaseOf, splitByRelease } from './between';
import { type Edge, YIELDS } from './edge';
import type { AppGraph } from './settle';

/**
 * Guesses between releases that contradict each other all give way, yet one of them may be true. These edges keep the
 * objects at both ends clear of the waits that remain, so that such a need is met by trying again.
 */
export function doubtEdges(before: readonly Edge[], kept: readonly Edge[], app: AppGraph): Edge[] {
  const guesses = before.filter(({ crossesReleases }) => crossesReleases);
  const intact = new Set(guesses.length > 0 ? kept : []);
  const doubted = guesses.filter((edge) => !intact.has(edge));
  if (doubted.length === 0) return [];

  const sources = keysByRelease(
    doubted.map(({ from }) => from),
    app,
  );
  const targets = keysByRelease(
    doubted.map(({ to }) => to),
    app,
  );
  const edges: Edge[] = [];
  const add = (from: Iterable<string>, to: Iterable<string>, why: string): void => {
    const edge: Edge = { from: [...from], to: [...to], needs: 'ready', why, yields: YIELDS.doubt, guess: true };
    if (edge.from.length > 0 && edge.to.length > 0) edges.push(edge);
  };
  for (const [release, { outward, awaited }] of splitByRelease(kept, app)) {
    const waiting = new Set(outward.flatMap(({ from }) => from));
    add(sources.get(release) ?? [], awaited, 'may need another release, and so follows');
    add(waiting, targets.get(release) ?? [], 'waits for another release, and so follows');
  }
  return edges;
}

function keysByRelease(ends: readonly (readonly string[])[], app: AppGraph): Map<string, Set<string>> {
  const keys = new Map<string, Set<string>>();
  for (const end of new Set(ends)) {
    const ofRelease = getOrAdd(keys, releaseOf(end, app), () => new Set());
    for (const key of end) ofRelease.add(key);
  }
  return keys;
}
