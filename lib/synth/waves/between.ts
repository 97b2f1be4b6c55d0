import { getOrAdd } from '../../base/collections';
import { isTest } from '../../manifest/hooks';
import type { Resource } from '../model';
import type { Edge } from './edge';
import type { AppGraph } from './settle';

/** The edges that concern one release. */
export interface ReleaseEdges {
  readonly inside: readonly Edge[];
  /** From its objects to those of other releases. */
  readonly outward: readonly Edge[];
  /** Keys of its objects that other releases wait for. */
  readonly awaited: ReadonlySet<string>;
}

/** The release at one end of an edge. */
export function releaseOf(keys: readonly string[], { resources }: AppGraph): string {
  return (resources.get(keys[0]) as Resource).release;
}

/**
 * Fits the edges between releases to what a Kustomization can wait for: a whole wave of another release, ready.
 * Those that a dependency on the whole release covers are left out.
 */
export function adaptToReleases(
  edges: readonly Edge[],
  app: AppGraph,
  claimConsumers: ReadonlyMap<string, readonly string[]>,
): Edge[] {
  const dependsOn = new Map(app.releases.map((release) => [release.name, new Set(release.dependsOn)]));
  // Edges that share their targets still do afterwards.
  const awaitedByTargets = new Map<readonly string[], readonly string[]>();
  const awaitedFor = (targets: readonly string[]): readonly string[] => {
    const withoutTests = targets.filter((key) => !isTest((app.resources.get(key) as Resource).object));
    // A PersistentVolumeClaim may bind only once a pod mounts it, so it must never go ahead of that pod.
    return [...new Set(withoutTests.map((key) => claimConsumers.get(key)?.[0] ?? key))];
  };

  const adapted: Edge[] = [];
  for (const edge of edges) {
    const source = releaseOf(edge.from, app);
    const target = releaseOf(edge.to, app);
    if (source === target) {
      adapted.push(edge);
      continue;
    }
    if (dependsOn.get(source)?.has(target)) continue;

    const to = getOrAdd(awaitedByTargets, edge.to, () => awaitedFor(edge.to));
    const why = edge.to.length === 1 && claimConsumers.has(edge.to[0]) ? 'waits for the claim of' : edge.why;
    if (to.length > 0) adapted.push({ ...edge, to, why, needs: 'ready' });
  }
  return adapted;
}

export function splitByRelease(edges: readonly Edge[], app: AppGraph): Map<string, ReleaseEdges> {
  const byRelease = new Map<string, { inside: Edge[]; outward: Edge[]; awaited: Set<string> }>();
  for (const { name } of app.releases) byRelease.set(name, { inside: [], outward: [], awaited: new Set() });

  const awaitedGroups = new Set<readonly string[]>();
  for (const edge of edges) {
    const source = releaseOf(edge.from, app);
    if (source === releaseOf(edge.to, app)) {
      byRelease.get(source)?.inside.push(edge);
      continue;
    }
    byRelease.get(source)?.outward.push(edge);
    awaitedGroups.add(edge.to);
  }
  for (const group of awaitedGroups) {
    const awaited = byRelease.get(releaseOf(group, app))?.awaited;
    for (const key of group) awaited?.add(key);
  }
  return byRelease;
}
