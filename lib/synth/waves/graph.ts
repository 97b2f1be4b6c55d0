import { append, groupBy } from '../../base/collections';
import { stronglyConnectedComponents } from './components';
import { type Arc, type BrokenCycles, tanglesAmong, untangle } from './cycles';
import { type Edge, YIELDS } from './edge';

export type { Arc, BrokenCycles };

/** The members of a group give way one by one if they are few, or if that takes few arcs. Otherwise together. */
const FEW_MEMBERS = 8;
const FEW_ARCS = 10_000;

/**
 * The order among objects. An edge to several objects goes through one extra node that stands for them all, so that it
 * takes as many arcs as the sum of its two ends, and not their product.
 */
export class WaveGraph {
  /** By node. A node that stands for a group has no key. */
  private readonly keys: (string | undefined)[] = [];
  /** By the node that they start at. */
  private arcs: Arc[][] = [];
  private readonly objectNodes = new Map<string, number>();
  private readonly groupNodes = new Map<readonly string[], number>();
  /** In the order in which they were added, the parts of split ones included. */
  private readonly edges: Edge[] = [];
  private hasLostArcs = false;

  public constructor(keys: Iterable<string>) {
    for (const key of keys) this.objectNodes.set(key, this.addNode(key));
  }

  public add(edge: Edge): void {
    this.edges.push(edge);
    for (const key of edge.from) this.addArc(this.nodeOf(key), edge);
  }

  /** Drops arcs that yield until no cycle has a strict arc. The objects of any other cycle share a wave. */
  public breakCycles(): BrokenCycles {
    const result: BrokenCycles = { dropped: [], contested: [], cycles: [] };
    const tangles = this.tangles();
    if (tangles.length === 0) return result;

    this.remove(tangles.flatMap((tangle) => this.splitGroupsIn(tangle)));
    for (const tangle of this.tangles()) untangle(tangle, result);
    this.remove(result.dropped);
    return result;
  }

  /** Drops the guesses that would put an object before `firstWave`: first those that cost a wave, then any. */
  public fitGuesses(limitOf: (key: string) => number, firstWave: number): void {
    const fits = (): boolean => this.numberNodes(limitOf, 1).every((number) => number >= firstWave);
    const isGuess = ({ edge, yields }: Arc): boolean => edge.guess === true && yields !== YIELDS.never;
    const isStrictGuess = (arc: Arc): boolean => arc.strict && isGuess(arc);

    for (const mayGo of [isStrictGuess, isGuess]) {
      if (fits()) return;
      const wavesBelow = wavesBelowEach(this.arcs.map((arcs) => arcs.filter((arc) => !mayGo(arc))));
      const tooDeep: Arc[] = [];
      this.numberNodes(limitOf, 1, (arc, limit) => {
        const isTooDeep = mayGo(arc) && limit - wavesBelow[arc.to] < firstWave;
        if (isTooDeep) tooDeep.push(arc);
        return !isTooDeep;
      });
      this.remove(tooDeep);
    }
    // Guesses may still tie an early object to one with a long chain below it, in a cycle that shares a wave.
    if (!fits()) this.remove(this.arcs.flat().filter(isGuess));
  }

  /**
   * The highest number that each object can have. That is at most `limitOf` it, at most the number of anything that
   * needs it, and `strictGap` less than that where it must be ready first.
   */
  public latestNumbers(limitOf: (key: string) => number, strictGap: number): Map<string, number> {
    const numbers = this.numberNodes(limitOf, strictGap);
    return new Map([...this.objectNodes].map(([key, node]) => [key, numbers[node]]));
  }

  /** The edges without the parts that gave way. One that lost nothing is the same object as before. */
  public keptEdges(): Edge[] {
    if (!this.hasLostArcs) return this.edges;
    const sources = new Map<Edge, string[]>();
    for (const [key, node] of this.objectNodes) {
      for (const { edge } of this.arcs[node]) append(sources, edge, key);
    }
    return this.edges.flatMap((edge) => {
      const from = sources.get(edge);
      if (!from) return [];
      return from.length === edge.from.length ? edge : { ...edge, from };
    });
  }

  /** The object at a node; nothing for a group. */
  public keyAt(node: number): string | undefined {
    return this.keys[node];
  }

  private numberNodes(
    limitOf: (key: string) => number,
    strictGap: number,
    follows?: (arc: Arc, limit: number) => boolean,
  ): number[] {
    const numbers = this.keys.map((key) => (key === undefined ? Infinity : limitOf(key)));
    const dependentsFirst = stronglyConnectedComponents(this.arcs).reverse();
    for (const members of dependentsFirst) {
      const shared = members.reduce((lowest, node) => Math.min(lowest, numbers[node]), Infinity);
      for (const node of members) {
        for (const arc of this.arcs[node]) {
          const limit = arc.strict ? shared - strictGap : shared;
          if (!follows || follows(arc, limit)) numbers[arc.to] = Math.min(numbers[arc.to], limit);
        }
      }
      for (const node of members) numbers[node] = shared;
    }
    return numbers;
  }

  private tangles(): Arc[][] {
    const inCycles = stronglyConnectedComponents(this.arcs).filter((members) => members.length > 1);
    const nodes = inCycles.flat().sort((a, b) => a - b);
    return tanglesAmong(nodes.flatMap((node) => this.arcs[node]));
  }

  /**
   * One member of a group must not cost an object its need of all the others. So each arc that may give way, and leads
   * to a group in this tangle, is replaced by arcs to the group's parts. Returns the arcs that were replaced.
   */
  private splitGroupsIn(tangle: readonly Arc[]): Arc[] {
    const tangled = new Set(tangle.map(({ from }) => this.keys[from]));
    const toGroups = tangle.filter(({ to, yields }) => this.keys[to] === undefined && yields !== YIELDS.never);
    for (const arcsToGroup of groupBy(toGroups, ({ to }) => to).values()) {
      const parts = partsOf(arcsToGroup[0].edge.to, tangled, arcsToGroup.length);
      for (const [edge, arcs] of groupBy(arcsToGroup, (arc) => arc.edge)) {
        const from = arcs.map((arc) => this.keys[arc.from] as string);
        for (const to of parts) this.add({ ...edge, from, to });
      }
    }
    return toGroups;
  }

  private remove(arcs: readonly Arc[]): void {
    const removed = new Set(arcs);
    if (removed.size === 0) return;
    this.arcs = this.arcs.map((own) => own.filter((arc) => !removed.has(arc)));
    this.hasLostArcs = true;
  }

  private addArc(from: number, edge: Edge): void {
    const to = edge.to.length === 1 ? this.nodeOf(edge.to[0]) : this.groupNodeOf(edge);
    if (from !== to) this.arcs[from].push({ from, to, strict: edge.needs === 'ready', yields: edge.yields, edge });
  }

  private addNode(key?: string): number {
    this.keys.push(key);
    this.arcs.push([]);
    return this.keys.length - 1;
  }

  private nodeOf(key: string): number {
    return this.objectNodes.get(key) as number;
  }

  /** Edges that share their `to` array share the node. */
  private groupNodeOf(edge: Edge): number {
    const known = this.groupNodes.get(edge.to);
    if (known !== undefined) return known;

    const group = this.addNode();
    this.groupNodes.set(edge.to, group);
    for (const key of edge.to) {
      this.arcs[group].push({ from: group, to: this.nodeOf(key), strict: false, yields: YIELDS.never, edge });
    }
    return group;
  }
}

/** The members outside the tangle stay together, since they close no cycle. */
function partsOf(members: readonly string[], tangled: ReadonlySet<string | undefined>, sources: number): string[][] {
  const inside = members.filter((key) => tangled.has(key));
  const outside = members.filter((key) => !tangled.has(key));
  const isOneByOne = inside.length <= FEW_MEMBERS || inside.length * sources <= FEW_ARCS;
  const parts = isOneByOne ? inside.map((key) => [key]) : [inside];
  return outside.length > 0 ? [...parts, outside] : parts;
}

/** For each node, how many waves must come before its own. */
function wavesBelowEach(arcs: readonly (readonly Arc[])[]): number[] {
  const wavesBelow = arcs.map(() => 0);
  for (const members of stronglyConnectedComponents(arcs)) {
    const own = members.flatMap((node) => arcs[node]);
    const most = own.reduce((waves, { to, strict }) => Math.max(waves, wavesBelow[to] + Number(strict)), 0);
    for (const node of members) wavesBelow[node] = most;
  }
  return wavesBelow;
}
