import { getOrAdd, groupBy } from '../../base/collections';
import { logicalKey } from '../../manifest/logical-name';
import type { Resource } from '../model';
import { type Cause, type Edge, YIELDS } from './edge';

/** A guess that fits objects in more releases than this says too little to make one release wait for them all. */
const MAX_RELEASES_PER_GUESS = 5;

/** Collects edges between objects. Each end of an edge lies within one release. */
export class EdgeList {
  public readonly edges: Edge[] = [];
  private readonly keysByTargets = new Map<readonly Resource[], Map<string, string[]>>();

  /** Calls that share their `targets` array share the edges' `to`. */
  public add(sources: readonly Resource[], targets: readonly Resource[], cause: Cause): void {
    if (targets.length === 0) return;
    const targetKeys = this.sharedKeysOf(targets);
    const isAmbiguous = cause.guess === true && targetKeys.size > MAX_RELEASES_PER_GUESS;
    for (const [release, from] of keysByRelease(sources)) {
      const own = targetKeys.get(release);
      if (own) this.pushWithinRelease(from, own, cause);
      if (isAmbiguous) continue;
      for (const to of targetKeys.values()) if (to !== own) this.pushBetweenReleases(from, to, cause);
    }
  }

  /** The same, but without the targets in other releases. */
  public addWithinRelease(source: Resource, targets: readonly Resource[], cause: Cause): void {
    const to = targets.length > 0 ? this.sharedKeysOf(targets).get(source.release) : undefined;
    if (to) this.pushWithinRelease([logicalKey(source.object)], to, cause);
  }

  private pushWithinRelease(from: string[], to: string[], cause: Cause): void {
    const { needs, why, yields, guess } = cause;
    this.edges.push({ from, to, needs, why, yields, guess });
    // Where the target cannot be ready first, it should still come no later.
    const fallback = yieldsToExist(cause);
    if (fallback !== undefined) this.edges.push({ from, to, needs: 'exist', why, yields: fallback, guess });
  }

  /** Between releases there is only one way to wait, so one edge stands for both. */
  private pushBetweenReleases(from: string[], to: string[], cause: Cause): void {
    const { needs, why, guess } = cause;
    const yields = yieldsToExist(cause) ?? cause.yields;
    this.edges.push({ from, to, needs, why, yields, guess, crossesReleases: guess });
  }

  private sharedKeysOf(targets: readonly Resource[]): Map<string, string[]> {
    if (targets.length === 1) return keysByRelease(targets);
    return getOrAdd(this.keysByTargets, targets, () => keysByRelease(targets));
  }
}

/** Leaves out each `exist` edge that only stands behind a `ready` one, since that says it all. */
export function withoutFallbacks(edges: readonly Edge[]): Edge[] {
  const waiting = new Map<readonly string[], Set<string>>();
  for (const edge of edges) {
    if (yieldsToExist(edge) === undefined) continue;
    const sources = getOrAdd(waiting, edge.to, () => new Set());
    for (const key of edge.from) sources.add(key);
  }
  return edges.filter(({ from, to, needs }) => needs === 'ready' || !from.every((key) => waiting.get(to)?.has(key)));
}

/** How firm the lesser need behind a `ready` edge is, if it has one. A webhook is better late than unready. */
function yieldsToExist({ needs, yields, guess }: Cause): number | undefined {
  const mayGiveWay = guess === true || yields === YIELDS.named;
  if (needs !== 'ready' || !mayGiveWay || yields === YIELDS.intercepted) return undefined;
  return Math.min(yields, YIELDS.likely);
}

function keysByRelease(resources: readonly Resource[]): Map<string, string[]> {
  if (resources.length === 1) return new Map([[resources[0].release, [logicalKey(resources[0].object)]]]);
  const keys = new Map<string, string[]>();
  for (const [release, members] of groupBy(resources, (resource) => resource.release)) {
    keys.set(release, [...new Set(members.map(({ object }) => logicalKey(object)))]);
  }
  return keys;
}
