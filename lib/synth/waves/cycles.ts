import { append, groupBy } from '../../base/collections';
import { stronglyConnectedComponents } from './components';
import { type Edge, YIELDS } from './edge';

/** The part of an edge between two nodes. `from` comes no earlier than `to`. */
export interface Arc {
  readonly from: number;
  readonly to: number;
  /** `to` must be ready first, so `from` comes at least one wave later. */
  readonly strict: boolean;
  readonly yields: number;
  readonly edge: Edge;
}

export interface BrokenCycles {
  /** The arcs that gave way. */
  readonly dropped: Arc[];
  /** Those of them that lead to another release, and gave way to what may itself be a false guess. */
  readonly contested: Arc[];
  /** One cycle for each group of objects in which no arc could give way. */
  readonly cycles: Arc[][];
}

/** The last arc of a path, and whether any arc of that path is strict. */
interface PathEnd {
  readonly arc: Arc;
  readonly hasStrictArc: boolean;
  readonly previous?: PathEnd;
}

/** How many arcs the searches in one tangle may visit, and how many searches it gets however large it is. */
const SEARCH_STEPS = 250_000;
const MIN_SEARCHES = 20;

/** The arcs of each strongly connected component that has a strict arc. Any other cycle can share a wave. */
export function tanglesAmong(arcs: readonly Arc[]): Arc[][] {
  const componentOf = componentsByNode(arcs);
  const inCycles = arcs.filter(({ from, to }) => componentOf.get(from) === componentOf.get(to));
  const components = groupBy(inCycles, ({ from }) => componentOf.get(from));
  return [...components.values()].filter((members) => members.some(({ strict }) => strict));
}

/** Takes the arcs from the firmest, and leaves out each that would close a cycle with a strict arc. */
export function untangle(arcs: readonly Arc[], result: BrokenCycles): void {
  const firmestFirst = [...groupBy(arcs, ({ yields }) => yields)].sort(([a], [b]) => a - b);
  let kept: Arc[] = [];
  for (const [yields, equals] of firmestFirst) {
    const candidates = [...kept, ...equals];
    const tangles = tanglesAmong(candidates);
    if (yields === YIELDS.never && tangles.length > 0) {
      result.cycles.push(cycleIn(tangles[0]));
      return;
    }
    const dropped = new Set<Arc>();
    for (const tangle of tangles) {
      const givingWay = arcsThatGiveWay(tangle, yields);
      for (const arc of givingWay) dropped.add(arc);
      for (const arc of contestedAmong(givingWay, tangle)) result.contested.push(arc);
    }
    for (const arc of dropped) result.dropped.push(arc);
    kept = candidates.filter((arc) => !dropped.has(arc));
  }
}

/** The arcs that are firmer than `yields` make no such cycle among themselves. */
function arcsThatGiveWay(tangle: readonly Arc[], yields: number): Arc[] {
  const isInDoubt = (arc: Arc): boolean => arc.yields === yields && arc.edge.crossesReleases === true;
  const dropped = tangle.filter(isInDoubt);
  const rest = tangle.filter((arc) => !isInDoubt(arc));
  const firmer = rest.filter((arc) => arc.yields < yields);
  const kept = groupBy(firmer, ({ from }) => from);
  const equals = rest.filter((arc) => arc.yields === yields);
  // An arc to a node does not change what that node reaches, so one search serves all of them.
  const batches = [
    ...byTarget(equals.filter(({ strict }) => !strict)),
    ...byTarget(equals.filter(({ strict }) => strict)),
  ];
  const searches = searchesIn(tangle);

  for (const batch of batches.slice(0, searches)) {
    const closers = strictPathsFrom(batch[0], kept);
    for (const arc of batch) {
      if (closers.has(arc.from)) dropped.push(arc);
      else append(kept, arc.from, arc);
    }
  }
  if (batches.length <= searches) return dropped;
  return [...dropped, ...arcsAgainstOrder(batches.slice(searches).flat(), [...kept.values()].flat())];
}

/** A guess that closes a cycle with facts alone is refuted. Of those that contradict each other, any may be true. */
function contestedAmong(givingWay: readonly Arc[], tangle: readonly Arc[]): Arc[] {
  const crossing = givingWay.filter(({ edge, yields }) => edge.crossesReleases && yields <= YIELDS.mentioned);
  if (crossing.length === 0) return [];
  const facts = tangle.filter(({ edge, yields }) => !edge.guess || yields === YIELDS.never);
  const factsByNode = groupBy(facts, ({ from }) => from);
  const batches = byTarget(crossing);
  if (batches.length > searchesIn(tangle)) return crossing;
  const refuted = new Set<Arc>();
  for (const batch of batches) {
    const closers = strictPathsFrom(batch[0], factsByNode);
    for (const arc of batch) if (closers.has(arc.from)) refuted.add(arc);
  }
  const stillTangled = new Set(tanglesAmong(tangle.filter((arc) => !refuted.has(arc))).flat());
  return crossing.filter((arc) => stillTangled.has(arc));
}

function searchesIn(tangle: readonly Arc[]): number {
  return Math.max(MIN_SEARCHES, Math.floor(SEARCH_STEPS / tangle.length));
}

function byTarget(arcs: readonly Arc[]): Arc[][] {
  return [...groupBy(arcs, ({ to }) => to).values()];
}

/** Without a search: arcs that agree with one order of the kept ones close no cycle. The others only might. */
function arcsAgainstOrder(arcs: readonly Arc[], kept: readonly Arc[]): Arc[] {
  const componentOf = componentsByNode(kept);
  const positionOf = (node: number): number => componentOf.get(node) ?? -1;
  return arcs.filter(({ from, to, strict }) => positionOf(from) - positionOf(to) < Number(strict));
}

/** Each node's strongly connected component, numbered so that an arc never leads to a higher one. */
function componentsByNode(arcs: readonly Arc[]): Map<number, number> {
  const nodes = [...new Set(arcs.flatMap(({ from, to }) => [from, to]))];
  const indexOf = new Map(nodes.map((node, index) => [node, index]));
  const targets = nodes.map((): { to: number }[] => []);
  for (const { from, to } of arcs) targets[indexOf.get(from) as number].push({ to: indexOf.get(to) as number });

  const componentOf = new Map<number, number>();
  for (const [component, members] of stronglyConnectedComponents(targets).entries()) {
    for (const index of members) componentOf.set(nodes[index], component);
  }
  return componentOf;
}

/** The shortest cycle through the last strict arc, so that it is shown from the dependency that closes it. */
function cycleIn(tangle: readonly Arc[]): Arc[] {
  const closing = tangle.findLast(({ strict }) => strict) as Arc;
  const arcsByNode = groupBy(tangle, ({ from }) => from);
  const cycle: Arc[] = [];
  for (let step = strictPathsFrom(closing, arcsByNode).get(closing.from); step; step = step.previous) {
    cycle.push(step.arc);
  }
  return cycle.reverse();
}

/** By the node that it ends at, the shortest path that starts with `first` and has a strict arc. */
function strictPathsFrom(first: Arc, arcs: ReadonlyMap<number, readonly Arc[]>): Map<number, PathEnd> {
  // A node is visited at most twice: by a path with a strict arc, and by one without.
  const strictPaths = new Map<number, PathEnd>();
  const loosePaths = new Map<number, PathEnd>();
  const queue: PathEnd[] = [];
  const visit = (arc: Arc, previous?: PathEnd): void => {
    const hasStrictArc = arc.strict || previous?.hasStrictArc === true;
    const paths = hasStrictArc ? strictPaths : loosePaths;
    if (paths.has(arc.to)) return;
    const end = { arc, hasStrictArc, previous };
    paths.set(arc.to, end);
    queue.push(end);
  };

  visit(first);
  for (const end of queue) {
    for (const arc of arcs.get(end.arc.to) ?? []) visit(arc, end);
  }
  return strictPaths;
}
