import { quoteLines } from '../../base/problems';
import type { Report } from '../../base/report';
import { printable } from '../../base/text';
import { describeKey, type KubeObject } from '../../manifest/object';
import type { ReleaseInput, Resource } from '../model';
import { type Edge, YIELDS } from './edge';
import { type Arc, WaveGraph } from './graph';

/** By logical key. */
export type ResourcesByKey = ReadonlyMap<string, Resource>;

export function objectAt(key: string, resources: ResourcesByKey): KubeObject {
  return (resources.get(key) as Resource).object;
}

/** Dependencies on whole releases, as edges through nodes that stand for a release's start and its end. */
export interface ExplicitOrder {
  /** Each is named by the words that show it in a cycle. */
  readonly nodes: readonly string[];
  readonly edges: readonly Edge[];
}

/** What there is to order. */
export interface AppGraph {
  readonly releases: readonly ReleaseInput[];
  readonly resources: ResourcesByKey;
  /** The resources of each release. */
  readonly members: ReadonlyMap<string, ResourcesByKey>;
  readonly explicitOrder: ExplicitOrder;
}

export function graphOf(keys: Iterable<string>, edges: readonly Edge[]): WaveGraph {
  const graph = new WaveGraph(keys);
  for (const edge of edges) graph.add(edge);
  return graph;
}

/** One graph of all releases, since a cycle may lead through several. */
export function graphOfApp(edges: readonly Edge[], { resources, explicitOrder }: AppGraph): WaveGraph {
  return graphOf([...resources.keys(), ...explicitOrder.nodes], [...edges, ...explicitOrder.edges]);
}

/** The edges, without the parts that give way in a cycle. Undefined once a cycle is reported in which none could. */
export function settle(edges: readonly Edge[], app: AppGraph, report: Report): readonly Edge[] | undefined {
  const graph = graphOfApp(edges, app);
  const { dropped, contested, cycles } = graph.breakCycles();
  for (const cycle of cycles) reportCycle(cycle, graph, app.resources, report);
  if (cycles.length > 0) return undefined;
  warnOfLateBindings(dropped, app.resources, report);
  warnOfContestedGuesses(contested, graph, app.resources, report);
  const betweenReleases = new Set(app.explicitOrder.edges.map(({ to }) => to));
  return graph.keptEdges().filter(({ to }) => !betweenReleases.has(to));
}

function warnOfLateBindings(dropped: readonly Arc[], resources: ResourcesByKey, report: Report): void {
  for (const { edge, yields } of dropped) {
    if (yields !== YIELDS.rights) continue;
    const [workload] = edge.from;
    const [binding] = edge.to;
    report.warnings.push({
      place: (resources.get(workload) as Resource).place,
      message: `${describeKey(workload)} will start before ${describeKey(binding)}, which grants its account rights`,
      fix: 'if the pod needs those rights to turn ready, remove the dependency that holds the binding back',
    });
  }
}

/** One warning for each release and the release that it may need. */
function warnOfContestedGuesses(
  arcs: readonly Arc[],
  graph: WaveGraph,
  resources: ResourcesByKey,
  report: Report,
): void {
  const warnedPairs = new Set<string>();
  for (const { from, edge } of arcs) {
    const sourceKey = graph.keyAt(from) as string;
    const [targetKey] = edge.to;
    const source = resources.get(sourceKey) as Resource;
    const { release } = resources.get(targetKey) as Resource;
    const pair = `${source.release} ${release}`;
    if (warnedPairs.has(pair)) continue;
    warnedPairs.add(pair);
    const guess = printable(`${describeKey(sourceKey)} ${edge.why} ${describeKey(targetKey)}`);
    report.warnings.push({
      place: source.place,
      message: `${guess} of the release ${release}, but does not wait for it, since other guesses contradict that: if the need is real, an empty cluster may hang`,
      fix: 'if it is real, state it with node.addDependency; if not, drop it with dropDependency',
    });
  }
}

function reportCycle(cycle: readonly Arc[], graph: WaveGraph, resources: ResourcesByKey, report: Report): void {
  const steps: { key: string; why: string }[] = [];
  for (const { from, edge } of cycle) {
    const key = graph.keyAt(from);
    if (key !== undefined) steps.push({ key, why: edge.why });
  }
  // It is shown from an object, and not from the start or end of a release.
  const firstObject = steps.findIndex(({ key }) => resources.has(key));
  steps.push(...steps.splice(0, firstObject));

  const lines = steps.map(({ key, why }) => {
    const resource = resources.get(key);
    return resource ? `${describeKey(key)} (${resource.place}) ${why}` : `${key} ${why}`;
  });
  const start = steps[0].key;
  lines.push(describeKey(start));
  const releases = new Set(steps.flatMap(({ key }) => resources.get(key)?.release ?? []));
  const title = releases.size > 1 ? 'a dependency cycle between releases' : 'a dependency cycle';
  report.errors.push({
    place: (resources.get(start) as Resource).place,
    message: `${title}:${quoteLines(lines.map(printable).join('\n'))}`,
    fix: 'remove one of these dependencies, depend on a smaller construct, or drop an inferred one',
  });
}
