import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { writeFiles } from '../../support/files';
import { isReadyAt } from '../../support/flux-rules';
import { type LiveObject, ref } from './api';
import type { Cluster } from './cluster';
import { fluxCrds } from './crds';
import { Applier } from './flux-applier';
import { RealController } from './flux-controller';
import { conditionOf } from './flux-health';
import { waitFor } from './processes';

/** A repository's files, by path from its root. */
export type Files = Record<string, string>;

export interface Commit {
  readonly revision: string;
  readonly files: Files;
  /** Where the files are checked out. */
  readonly dir: string;
}

export interface Engine {
  start(): Promise<void>;
  offer(commit: Commit): Promise<void>;
  assertRunning?(): void;
}

const SOURCE = ref('GitRepository', 'flux-system', 'flux-system');
const FAILURES = ['BuildFailed', 'HealthCheckFailed', 'PruneFailed', 'ReconciliationFailed'];

/** How long things take on the cluster. The defaults suit the kubelet's stand-in, whose pods start at once. */
export interface Pace {
  /** The pause between two health checks. */
  readonly pollMs: number;
  /** How long a commit may take to become healthy. */
  readonly patienceMs: number;
}

/** Flux as `flux bootstrap` leaves it: our applier, or the kustomize-controller that HOOKLESS_KUSTOMIZE_CONTROLLER names. */
export async function startFlux(cluster: Cluster, pace: Pace = { pollMs: 40, patienceMs: 180_000 }): Promise<Flux> {
  await Promise.all([cluster.createNamespace('flux-system'), fluxCrds().then((crds) => cluster.installCrds(crds))]);
  await cluster.api.apply({ ...SOURCE, spec: { interval: '1h', url: 'http://127.0.0.1/never-fetched.git' } });
  const program = process.env.HOOKLESS_KUSTOMIZE_CONTROLLER;
  const engine = program ? new RealController(cluster, program, SOURCE) : new Applier(cluster, pace.pollMs, SOURCE);
  await engine.start();
  return new Flux(cluster, engine, pace.patienceMs);
}

export class Flux {
  /** Adds to the message of a timeout; `kubelet.waiting` is a good one. */
  public explain: () => string[] = () => [];
  private commits = 0;
  private commit!: Commit;

  public constructor(
    private readonly cluster: Cluster,
    private readonly engine: Engine,
    private readonly patienceMs: number,
  ) {}

  /** Creates the user's own Kustomization, which points at an app's output folder. Call it after the first `push`. */
  public async follow(path = './dist', name = 'flux-system') {
    const spec = { interval: '1h', path, prune: true, sourceRef: { kind: SOURCE.kind, name: SOURCE.metadata.name } };
    await this.cluster.api.apply({ ...ref('Kustomization', 'flux-system', name), spec });
  }

  /** Makes these files the whole repository, as a new commit, and does not wait. `id` may be that of a real commit. */
  public async push(files: Files, id = createHash('sha1').update(String(++this.commits)).digest('hex')) {
    this.commit = { revision: `main@sha1:${id}`, files, dir: join(this.cluster.dir, 'commits', id) };
    writeFiles(this.commit.dir, files);
    await this.engine.offer(this.commit);
  }

  /** Waits until every Kustomization is ready at the last commit. Throws at the first failure, even one that a retry would cure. */
  public async settled(timeoutMs = this.patienceMs) {
    let behind: LiveObject[] = [];
    const state = (each: LiveObject) => `${each.metadata.name}: ${conditionOf(each, 'Ready')?.message}`;
    await waitFor(
      () => ['Flux:', ...behind.map(state), ...this.explain()].join('\n'),
      async () => {
        this.engine.assertRunning?.();
        const all = await this.cluster.api.list(ref('Kustomization'));
        behind = all.filter(
          (each) => each.metadata.deletionTimestamp || !(each.spec.suspend || isReadyAt(each, this.commit.revision)),
        );
        const failed = behind.find(
          (each) =>
            each.status?.lastAttemptedRevision === this.commit.revision &&
            FAILURES.includes(conditionOf(each, 'Ready')?.reason ?? ''),
        );
        if (failed) throw new Error(state(failed));
        return behind.length === 0;
      },
      timeoutMs,
    );
  }

  /** `push`, then `settled`. */
  public async sync(files: Files) {
    await this.push(files);
    await this.settled();
  }

  /** Whether this Kustomization has applied and pruned for the last commit, and now waits for its objects. */
  public async isCheckingHealth(name: string) {
    const found = await this.cluster.api.find(ref('Kustomization', 'flux-system', name));
    const message = found && (conditionOf(found, 'Healthy') ?? conditionOf(found, 'Ready'))?.message;
    return (
      found?.status?.lastAttemptedRevision === this.commit.revision &&
      /^(?:Running health checks|waiting for)/.test(message ?? '')
    );
  }

  /** Whether this Kustomization has applied the last commit, healthy or not. */
  public async hasApplied(name: string) {
    const found = await this.cluster.api.find(ref('Kustomization', 'flux-system', name));
    return found?.status?.lastAttemptedRevision === this.commit.revision;
  }
}
