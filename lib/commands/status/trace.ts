import { append } from '../../base/collections';
import { keyOf } from '../../manifest/object';
import type { Entry } from '../../output/read/snapshot';
import type { Engine, Verdict } from './engines/engine';
import type { Finding } from './finding';
import type { ClusterView } from './model';
import { type Examined, examineObject } from './objects/examine';
import { type ClusterOutput, hasVariables, type Stage } from './stages';

/** A stage's wait, followed to a stage that has causes of its own. */
export interface Wait {
  readonly root: Traced;
  /** The next stage on the way there. */
  readonly via: Stage;
  /** Set if a pod waits, and not the engine. */
  readonly need?: Finding;
}

export interface Traced {
  readonly stage: Stage;
  readonly objects: readonly Examined[];
  readonly verdict: Verdict;
  /** Its own causes. A stage with neither these nor waits is live. */
  findings: readonly Finding[];
  waits: readonly Wait[];
}

/** Keeps the work linear when many releases are stuck and many wait for them. */
const MOST_ROOTS = 5;

/** Judges these stages and all that they wait for. */
export async function trace(
  wanted: readonly Stage[],
  output: ClusterOutput,
  cluster: ClusterView,
  engine: Engine,
): Promise<Map<Stage, Traced>> {
  const all = new Map<Stage, Traced>();
  const examine = async (stage: Stage): Promise<void> => {
    const entries = output.entriesOf(stage);
    const objects = await Promise.all(entries.map((entry) => examineObject(entry, cluster, hasVariables(stage))));
    all.set(stage, { stage, objects, verdict: await engine.judge(stage, objects), findings: [], waits: [] });
  };

  let next = wanted;
  while (next.length > 0) {
    const stages = [...withEarlier(next, engine.order)].filter((stage) => !all.has(stage));
    await Promise.all(stages.map(examine));
    const findings = stages.flatMap((stage) => all.get(stage)!.objects.flatMap((object) => object.findings));
    const makers = findings.flatMap((finding) => makerOf(finding, output) ?? []);
    next = makers.flatMap((maker) => output.stageOf(maker) ?? []).filter((stage) => !all.has(stage));
  }
  new Tracer(all, output, engine).run();
  return all;
}

export function isLive({ findings, waits }: Traced): boolean {
  return findings.length + waits.length === 0;
}

/** The object of the output that is, or makes, what a cause waits for. */
function makerOf({ waitsFor }: Finding, { snapshot }: ClusterOutput): Entry | undefined {
  return waitsFor && snapshot.providerOf(keyOf(waitsFor));
}

function withEarlier(stages: readonly Stage[], earlierOf: (stage: Stage) => readonly Stage[]): Set<Stage> {
  const found = new Set(stages);
  for (const stage of found) for (const earlier of earlierOf(stage)) found.add(earlier);
  return found;
}

class Tracer {
  /** Causes that only follow from an object of another stage, with that stage. */
  private readonly needs = new Map<Stage, { need: Finding; stage: Stage }[]>();
  /** Causes that only follow from an object of their own stage. */
  private readonly consequences = new Set<Finding>();
  /** For each stage, the roots among all before it, even if it is live itself. */
  private readonly upstream = new Map<Stage, readonly Wait[]>();

  public constructor(
    private readonly all: ReadonlyMap<Stage, Traced>,
    private readonly output: ClusterOutput,
    private readonly engine: Engine,
  ) {}

  public run(): void {
    for (const { stage, objects } of this.all.values()) {
      for (const finding of objects.flatMap(({ findings }) => findings)) this.follow(finding, stage);
    }
    const ordered = this.earliestFirst();
    const positions = new Map(ordered.map((stage, index) => [stage, index]));
    for (const stage of ordered) {
      // Flux's wiring may name indirect dependencies too. The latest is the direct one.
      const earlier = this.engine.order(stage).toSorted((a, b) => positions.get(b)! - positions.get(a)!);
      this.upstream.set(stage, distinct(earlier.flatMap((via) => this.waitsThrough(via))));
      this.settle(this.all.get(stage)!);
    }
  }

  private earlierOf(stage: Stage): Stage[] {
    return [...this.engine.order(stage), ...(this.needs.get(stage) ?? []).map((need) => need.stage)];
  }

  private follow(finding: Finding, stage: Stage): void {
    const maker = makerOf(finding, this.output);
    const makerStage = maker && this.output.stageOf(maker);
    if (!maker || !makerStage || maker.key === finding.entry?.key) return;
    const made = this.all.get(makerStage)!.objects.find(({ entry }) => entry.key === maker.key)!;
    const hasOwnCause = made.findings.some((each) => each.health !== 'unknown' && !this.consequences.has(each));
    if (!made.isAbsent && !hasOwnCause) return;

    if (makerStage === stage) {
      this.consequences.add(finding);
    } else if (!withEarlier([makerStage], (each) => this.earlierOf(each)).has(stage)) {
      // Otherwise the maker waits for this very stage, and the cause stands.
      this.consequences.add(finding);
      append(this.needs, stage, { need: finding, stage: makerStage });
    }
  }

  /** Without recursion, since a chain of releases may be longer than the stack is deep. */
  private earliestFirst(): Stage[] {
    const followers = new Map<Stage, Stage[]>();
    const open = new Map<Stage, number>();
    for (const stage of this.output.stages.filter((each) => this.all.has(each))) {
      const earlier = this.earlierOf(stage);
      open.set(stage, earlier.length);
      for (const each of earlier) append(followers, each, stage);
    }
    const ordered = new Set([...open.keys()].filter((stage) => open.get(stage) === 0));
    for (const stage of ordered) {
      for (const follower of followers.get(stage) ?? []) {
        open.set(follower, open.get(follower)! - 1);
        if (open.get(follower) === 0) ordered.add(follower);
      }
    }
    // A patch of the wiring may have closed a circle.
    return [...new Set([...ordered, ...open.keys()])];
  }

  private waitsThrough(via: Stage): Wait[] {
    const traced = this.all.get(via)!;
    const further = isLive(traced) ? (this.upstream.get(via) ?? []) : traced.waits;
    const roots = further.map(({ root }) => root);
    if (traced.findings.length > 0) roots.unshift(traced);
    return roots.map((root) => ({ root, via }));
  }

  private settle(traced: Traced): void {
    const { stage, objects, verdict } = traced;
    if (verdict.causes?.length) {
      traced.findings = verdict.causes;
      return;
    }
    const upstream = this.upstream.get(stage)!;
    const known = upstream.filter(({ root }) => root.findings.some(({ health }) => health !== 'unknown'));
    if (verdict.isPending && known.length > 0) {
      traced.waits = known;
      return;
    }

    // What is wrong with an old version of an object says nothing of the output's.
    const outdated = new Set(verdict.outdated.map(({ entry }) => entry));
    const ofObjects = objects.filter(({ entry }) => !outdated.has(entry)).flatMap(({ findings }) => findings);
    const isUnready = ofObjects.some(({ health }) => health !== 'unknown');
    const broken = upstream.filter(({ root }) => hasStuckObject(root));
    if (isUnready && broken.length > 0) {
      traced.waits = broken;
      return;
    }

    const needs = (this.needs.get(stage) ?? []).flatMap(({ need, stage: via }) =>
      this.waitsThrough(via).map((wait) => ({ ...wait, need })),
    );
    traced.waits = distinct(needs);
    const own = ofObjects.filter((finding) => !this.consequences.has(finding));
    const ofEngine = verdict.isPending || !isUnready ? (verdict.otherwise ?? []) : [];
    traced.findings = [...ofEngine, ...own];
    // Never live for want of a root.
    if (isLive(traced)) traced.findings = ofObjects;
  }
}

function hasStuckObject({ objects, findings }: Traced): boolean {
  return objects.some((object) => object.findings.some((each) => each.health === 'stuck' && findings.includes(each)));
}

function distinct(waits: readonly Wait[]): Wait[] {
  const byRoot = new Map<Traced, Wait>();
  for (const wait of waits) if (!byRoot.has(wait.root)) byRoot.set(wait.root, wait);
  return [...byRoot.values()].slice(0, MOST_ROOTS);
}
