import { isDeepStrictEqual } from 'node:util';
import { blockingDependency, isReady, isReadyAt, specFault } from '../support/flux-rules';

export const ENTRY = 'hookless';

/** What matters to Flux of one commit. */
export interface FluxCommit {
  readonly revision: string;
  /** The specs that the entry applies, by name. */
  readonly specs: ReadonlyMap<string, any>;
  /** What each Kustomization applies, with its variables filled in. One that is not in `specs` is the user's own. */
  readonly contents: ReadonlyMap<string, string>;
  /** For each Kustomization, all that must be healthy before it. */
  readonly earlier: ReadonlyMap<string, ReadonlySet<string>>;
}

interface Kustomization {
  readonly metadata: { readonly name: string; readonly namespace: string; generation: number };
  spec: any;
  readonly status: { observedGeneration: number; lastAppliedRevision?: string; conditions: object[] };
}

/** A pass that has begun. The entry's has specs left to apply; any other waits for health. */
interface Pass {
  readonly commit: FluxCommit;
  readonly generation: number;
  readonly unapplied: string[];
}

/**
 * kustomize-controller's bookkeeping, one step at a time, so that a test chooses how passes and commits interleave.
 * It notes each time that a wave is applied while an earlier one is not yet healthy with that commit's content.
 */
export class FluxModel {
  public readonly violations: string[] = [];
  private readonly objects = new Map<string, Kustomization>();
  private readonly passes = new Map<string, Pass>();
  private readonly live = new Map<string, { content: string; wasHealthy: boolean }>();
  private readonly suspendedByHand = new Set<string>();

  public constructor(public commit: FluxCommit) {
    const usersOwn = [...commit.contents.keys()].filter((name) => !commit.specs.has(name));
    for (const name of [ENTRY, ...usersOwn]) this.setSpec(name, {});
  }

  public names() {
    return [...this.objects.keys()];
  }

  /** Whether a Kustomization has had a healthy pass at the present commit. */
  public isDone(name: string) {
    return this.objects.has(name) && isReadyAt(this.objects.get(name), this.commit.revision);
  }

  /** Begins a pass, or takes the one under way a step further. */
  public step(name: string, outcome: 'succeeds' | 'fails' = 'succeeds') {
    const object = this.objects.get(name)!;
    const pass = this.passes.get(name);
    if (!pass) return this.begin(object, outcome);
    const next = pass.unapplied.shift();
    if (next !== undefined && outcome === 'succeeds') return this.setSpec(next, pass.commit.specs.get(next));

    this.passes.delete(name);
    if (outcome === 'fails') return setReady(object, 'False');
    setReady(object, 'True');
    object.status.observedGeneration = pass.generation;
    object.status.lastAppliedRevision = pass.commit.revision;
    if (name === ENTRY) this.prune(pass.commit);
    else this.live.get(name)!.wasHealthy = true;
  }

  /** One whole pass, after any that is under way. */
  public reconcile(name: string) {
    while (this.passes.has(name)) this.step(name);
    do this.step(name);
    while (this.passes.has(name));
  }

  /** As `flux suspend` and `flux resume` do. The entry leaves that field alone. */
  public suspend(name: string, isSuspended: boolean) {
    if (isSuspended) this.suspendedByHand.add(name);
    else this.suspendedByHand.delete(name);
    this.setSpec(name, { ...this.objects.get(name)!.spec, suspend: undefined });
  }

  private prune({ contents }: FluxCommit) {
    for (const name of this.names().filter((each) => each !== ENTRY && !contents.has(each))) {
      for (const state of [this.objects, this.passes, this.live, this.suspendedByHand]) state.delete(name);
    }
  }

  private setSpec(name: string, given: any) {
    const spec = { ...given, suspend: this.suspendedByHand.has(name) || given.suspend === true };
    const object = this.objects.get(name);
    if (!object) {
      const metadata = { name, namespace: 'flux-system', generation: 1 };
      this.objects.set(name, { metadata, spec, status: { observedGeneration: -1, conditions: [] } });
    } else if (!isDeepStrictEqual(object.spec, spec)) {
      object.spec = spec;
      object.metadata.generation++;
    }
  }

  private begin(object: Kustomization, outcome: 'succeeds' | 'fails') {
    const { commit } = this;
    const { metadata, spec, status } = object;
    const { name, generation } = metadata;
    if (spec.suspend) {
      if (isReady(object)) status.observedGeneration = generation;
      return;
    }
    if (specFault(spec)) {
      status.conditions = [
        { type: 'Ready', status: 'False' },
        { type: 'Stalled', status: 'True' },
      ];
      status.observedGeneration = generation;
      return;
    }
    if (blockingDependency(object, commit.revision, (_, other) => this.objects.get(other))) {
      return setReady(object, 'False');
    }

    status.conditions = [{ type: 'Ready', status: 'Unknown' }];
    if (name !== ENTRY) this.apply(name, outcome);
    if (outcome === 'fails') return setReady(object, 'False');
    this.passes.set(name, { commit, generation, unapplied: name === ENTRY ? [...commit.specs.keys()] : [] });
  }

  private apply(name: string, outcome: 'succeeds' | 'fails') {
    const { revision, contents, earlier } = this.commit;
    for (const other of earlier.get(name) ?? []) {
      const live = this.live.get(other);
      const isHealthy = live !== undefined && live.wasHealthy && live.content === contents.get(other);
      if (!isHealthy) this.violations.push(`at ${revision}, ${name} is applied before ${other} is healthy`);
    }
    const content = contents.get(name)!;
    if (this.live.get(name)?.content === content) return;
    this.live.set(name, { content: outcome === 'fails' ? 'half applied' : content, wasHealthy: false });
  }
}

function setReady({ status }: Kustomization, value: string) {
  const others = status.conditions.filter(({ type }: any) => type !== 'Ready');
  status.conditions = [{ type: 'Ready', status: value }, ...others];
}
