import { groupBy } from '../../base/collections';
import { isTest } from '../../manifest/hooks';
import type { OutsideReason, ReleaseInput } from '../model';
import type { ReleaseEdges } from './between';
import { stronglyConnectedComponents } from './components';
import { type Edge, YIELDS } from './edge';
import type { Numbering } from './number';
import { type AppGraph, graphOfApp, type ResourcesByKey } from './settle';

/** The releases with a wave that would wait for itself, by way of other releases. */
export function releasesInCycles(
  reasons: ReadonlyMap<string, readonly OutsideReason[]>,
  numberings: ReadonlyMap<string, Numbering>,
  app: AppGraph,
): ReleaseInput[] {
  const graph = new WaitGraph();
  // Where releases depend on each other in a circle, that is already reported.
  const isExplicitOrderKept = app.explicitOrder.edges.length > 0;
  for (const { name, dependsOn = [] } of app.releases) {
    const { waves } = numberings.get(name) as Numbering;
    const members = [...(app.members.get(name) as ResourcesByKey)];
    const testWaves = new Set(members.filter(([, { object }]) => isTest(object)).map(([key]) => waves.get(key)));
    const stages: Stage[] = ['start', ...[...new Set(waves.values())].sort((a, b) => a - b)];
    for (const [index, stage] of stages.slice(1).entries()) graph.add(name, stage, name, stages[index]);

    const firstTest = stages.findIndex((stage) => testWaves.has(stage as number));
    graph.add(name, 'end', name, stages[(firstTest < 0 ? stages.length : firstTest) - 1]);
    for (const other of isExplicitOrderKept ? dependsOn : []) graph.add(name, 'start', other, 'end');

    for (const { from, release, wave } of reasons.get(name) ?? []) {
      for (const key of from) graph.add(name, waves.get(key) as number, release, wave);
    }
  }
  const names = graph.releasesInCycles();
  return app.releases.filter(({ name }) => names.has(name));
}

/** A wave, or one end of a release. */
type Stage = number | 'start' | 'end';

/** Which waves wait for which. */
class WaitGraph {
  private readonly nodes = new Map<string, number>();
  /** By node. */
  private readonly releases: string[] = [];
  private readonly arcs: { to: number }[][] = [];

  public add(release: string, stage: Stage, awaitedRelease: string, awaitedStage: Stage): void {
    const from = this.nodeOf(release, stage);
    const to = this.nodeOf(awaitedRelease, awaitedStage);
    this.arcs[from].push({ to });
  }

  public releasesInCycles(): Set<string> {
    const cycles = stronglyConnectedComponents(this.arcs).filter((nodes) => nodes.length > 1);
    return new Set(cycles.flat().map((node) => this.releases[node]));
  }

  private nodeOf(release: string, stage: Stage): number {
    const id = `${release} ${stage}`;
    const known = this.nodes.get(id);
    if (known !== undefined) return known;
    this.nodes.set(id, this.arcs.length);
    this.releases.push(release);
    this.arcs.push([]);
    return this.arcs.length - 1;
  }
}

/**
 * For each release, edges with which its waves can be on no cycle, whatever their numbers.
 *
 * The objects of the whole app form no cycle, so they can be ranked such that each wait between releases leads to a
 * lower rank. A path of waves enters a release at an awaited object, and leaves at a waiting one in the same wave or
 * an earlier one. These edges put every waiting object behind the awaited ones of a lower rank. So the rank never
 * rises along a path and falls at each step between releases, and no path returns to its start.
 */
export function untanglingEdges(
  edges: readonly Edge[],
  edgesByRelease: ReadonlyMap<string, ReleaseEdges>,
  app: AppGraph,
): Map<string, Edge[]> {
  const ranks = graphOfApp(edges, app).latestNumbers(() => 0, 1);
  const rankOf = (key: string): number => ranks.get(key) as number;
  return new Map([...edgesByRelease].map(([name, own]) => [name, waitingBehindAwaited(own, rankOf)]));
}

function waitingBehindAwaited({ outward, awaited }: ReleaseEdges, rankOf: (key: string) => number): Edge[] {
  const waitingByRank = groupBy(new Set(outward.flatMap(({ from }) => from)), rankOf);
  const awaitedByRank = groupBy(awaited, rankOf);
  const ranks = [...new Set([...waitingByRank.keys(), ...awaitedByRank.keys()])].sort((a, b) => a - b);

  const edges: Edge[] = [];
  const lower: string[] = [];
  let to: readonly string[] = [];
  for (const rank of ranks) {
    const from = waitingByRank.get(rank);
    if (from && lower.length > 0) {
      // Edges share their targets for as long as there are no new ones.
      if (to.length < lower.length) to = [...lower];
      const why = 'waits for another release, and to avoid a cycle follows';
      edges.push({ from, to, needs: 'ready', why, yields: YIELDS.never });
    }
    for (const key of awaitedByRank.get(rank) ?? []) lower.push(key);
  }
  return edges;
}
