import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, type KubeObject } from '../../../lib/manifest/object';
import { blockingDependency, isReady, specFault } from '../../support/flux-rules';
import { ignoring, type LiveObject, type Ref, ref } from './api';
import { fluxBuild, kustomizeBuild } from './build';
import type { Cluster } from './cluster';
import { ControlLoop } from './control-loop';
import type { Commit, Engine } from './flux';
import { applyAll, entryOf, type InventoryEntry, prune } from './flux-apply';
import { decrypt } from './flux-decrypt';
import { conditionOf, healthOf } from './flux-health';

const FINALIZER = 'hookless.dev/test-applier';

// A Kustomization with any other field fails: ignoring one would prove nothing about it.
const KNOWN_FIELDS = new Set([
  'decryption',
  'deletionPolicy',
  'dependsOn',
  'force',
  'healthCheckExprs',
  'healthChecks',
  'interval',
  'path',
  'postBuild',
  'prune',
  'retryInterval',
  'sourceRef',
  'suspend',
  'timeout',
  'wait',
]);

class BuildError extends Error {}

/**
 * Stands in for kustomize-controller: real `kustomize build`, then apply, prune and health check, in the order of `dependsOn`.
 * It keeps its state where Flux does, in each Kustomization's status. It has no timeouts and does not retry a failed apply.
 */
export class Applier implements Engine {
  private commit?: Commit;
  private readonly builds = new Map<string, KubeObject[]>();
  /** By Kustomization UID: what was last tried, and the objects whose health is awaited. */
  private readonly attempts = new Map<string, { key: string; awaited?: KubeObject[] }>();
  private readonly loop: ControlLoop;

  public constructor(
    private readonly cluster: Cluster,
    private readonly pollMs: number,
    private readonly source: Ref,
  ) {
    this.loop = new ControlLoop(cluster, () => this.pass());
  }

  public start() {
    return this.loop.start(['Kustomization']);
  }

  public async offer(commit: Commit) {
    const digest = `sha256:${'0'.repeat(64)}`;
    const artifact = { path: '', url: '', digest, revision: commit.revision, lastUpdateTime: new Date().toISOString() };
    await this.cluster.api.setStatus(this.source, { artifact });
    this.commit = commit;
    this.loop.wake();
  }

  private async pass() {
    const { commit } = this;
    if (!commit) return;
    const all = await this.cluster.api.list(ref('Kustomization'));
    // The worst order that Flux allows: waves see a commit before the Kustomization that holds their specs.
    const depth = ({ spec }: LiveObject) => posix.normalize(spec.path ?? '.').split('/').length;
    for (const { metadata } of all.filter((each) => this.hasWork(each, commit)).sort((a, b) => depth(b) - depth(a))) {
      // An earlier step of this pass may have changed it.
      const kustomization = await this.cluster.api.find(ref('Kustomization', metadata.namespace, metadata.name));
      if (kustomization) await this.reconcile(kustomization, commit, all).catch(ignoring(404));
    }
    if (all.some(({ metadata }) => this.attempts.get(metadata.uid)?.awaited)) {
      await sleep(this.pollMs);
      this.loop.wake();
    }
  }

  private hasWork({ metadata, spec, status }: LiveObject, commit: Commit) {
    if (metadata.deletionTimestamp || !metadata.finalizers) return true;
    const attempt = this.attempts.get(metadata.uid);
    if (spec.suspend) return isReady({ status }) && status.observedGeneration !== metadata.generation;
    return attempt?.key !== `${commit.revision}/${metadata.generation}` || attempt.awaited !== undefined;
  }

  private async reconcile(kustomization: LiveObject, commit: Commit, all: readonly LiveObject[]) {
    const { metadata, spec } = kustomization;
    if (metadata.deletionTimestamp) return this.finalize(kustomization);
    if (!metadata.finalizers) await this.cluster.api.patch(kustomization, { metadata: { finalizers: [FINALIZER] } });
    if (spec.suspend) return this.skip(kustomization);

    const key = `${commit.revision}/${metadata.generation}`;
    if (this.attempts.get(metadata.uid)?.key !== key) {
      this.attempts.delete(metadata.uid);
      const fault = specFault(spec);
      if (fault) return this.stall(kustomization, key, fault);
      const blocker = blockingDependency(kustomization, commit.revision, (namespace, name) =>
        all.find((other) => other.metadata.namespace === namespace && other.metadata.name === name),
      );
      if (blocker)
        return this.report(kustomization, 'False', 'DependencyNotReady', `dependency ${blocker} is not ready`);
      this.attempts.set(metadata.uid, { key });
      try {
        this.attempts.set(metadata.uid, { key, awaited: await this.applyAndPrune(kustomization, commit) });
      } catch (error) {
        const reason = error instanceof BuildError ? 'BuildFailed' : 'ReconciliationFailed';
        return this.report(kustomization, 'False', reason, (error as Error).message, {
          lastAttemptedRevision: commit.revision,
        });
      }
    }
    return this.checkHealth(kustomization, commit, key);
  }

  /** Flux records the generation whenever it leaves a Kustomization Ready, even one that it has not applied. */
  private async skip(kustomization: LiveObject) {
    if (!isReady(kustomization)) return;
    await this.cluster.api.setStatus(kustomization, { observedGeneration: kustomization.metadata.generation });
  }

  private async stall(kustomization: LiveObject, key: string, message: string) {
    const { uid, generation } = kustomization.metadata;
    this.attempts.set(uid, { key });
    const cause = { reason: 'InvalidCELExpression', message, lastTransitionTime: new Date().toISOString() };
    const conditions = [
      { type: 'Ready', status: 'False', ...cause },
      { type: 'Stalled', status: 'True', ...cause },
    ];
    await this.cluster.api.setStatus(kustomization, { conditions, observedGeneration: generation });
  }

  private async applyAndPrune(kustomization: LiveObject, commit: Commit): Promise<KubeObject[]> {
    const { spec, status } = kustomization;
    const unknown = Object.keys(spec).filter((name) => !KNOWN_FIELDS.has(name));
    if (unknown.length > 0 || spec.force) throw new Error(`the applier does not model spec.${unknown[0] ?? 'force'}`);
    await this.cluster.api.get(
      ref(spec.sourceRef.kind, spec.sourceRef.namespace ?? kustomization.metadata.namespace, spec.sourceRef.name),
    );

    const building = spec.postBuild
      ? fluxBuild(commit.dir, kustomization)
      : this.build(commit, posix.normalize(spec.path ?? '.'));
    const objects = await building.catch((error) => Promise.reject(new BuildError(error.message)));
    const applied = await applyAll(this.cluster, kustomization, await decrypt(this.cluster, kustomization, objects));
    const entries = objects.map(entryOf);
    const kept = new Set(entries.map(({ id }) => id));
    const stale = (status?.inventory?.entries ?? []).filter(({ id }: InventoryEntry) => !kept.has(id));
    if (spec.prune) await prune(this.cluster, kustomization, stale);
    await this.report(kustomization, 'Unknown', 'Progressing', 'applied', {
      inventory: { entries },
      lastAttemptedRevision: commit.revision,
    });
    if (spec.wait) return applied;
    return (spec.healthChecks ?? []).map(({ apiVersion, kind, ...metadata }: KubeObject) => ({
      apiVersion,
      kind,
      metadata,
    }));
  }

  private async build(commit: Commit, path: string) {
    const folder = join(commit.dir, path);
    const own = Object.entries(commit.files).filter(([name]) => join(commit.dir, name).startsWith(join(folder, '/')));
    const reachesOut = readFileSync(join(folder, 'kustomization.yaml'), 'utf8').includes('..');
    const key = JSON.stringify([path, reachesOut ? commit.revision : own]);
    if (!this.builds.has(key)) this.builds.set(key, await kustomizeBuild(folder));
    return this.builds.get(key)!;
  }

  private async checkHealth(kustomization: LiveObject, commit: Commit, key: string) {
    const { metadata, spec } = kustomization;
    const judged = await Promise.all(
      (this.attempts.get(metadata.uid)!.awaited ?? []).map(async (object) => {
        const live = await this.cluster.api.find(object);
        return { object, health: live ? healthOf(live, spec.healthCheckExprs) : 'waiting' };
      }),
    );
    const failed = judged.find(({ health }) => health === 'failed');
    const awaited = judged.filter(({ health }) => health === 'waiting').map(({ object }) => object);
    this.attempts.set(metadata.uid, { key, awaited: !failed && awaited.length > 0 ? awaited : undefined });
    if (failed) return this.report(kustomization, 'False', 'HealthCheckFailed', `${describe(failed.object)} failed`);
    if (awaited.length > 0)
      return this.report(kustomization, 'Unknown', 'Progressing', `waiting for ${awaited.map(describe).join(', ')}`);
    const done = { lastAppliedRevision: commit.revision, observedGeneration: metadata.generation };
    return this.report(kustomization, 'True', 'ReconciliationSucceeded', 'healthy', done);
  }

  private async finalize(kustomization: LiveObject) {
    const { metadata, spec, status } = kustomization;
    const policy = spec.deletionPolicy ?? 'MirrorPrune';
    const deletes = policy === 'MirrorPrune' ? spec.prune : policy !== 'Orphan';
    if (deletes && !spec.suspend) await prune(this.cluster, kustomization, status?.inventory?.entries ?? []);
    this.attempts.delete(metadata.uid);
    await this.cluster.api.patch(kustomization, { metadata: { finalizers: null } });
  }

  private async report(kustomization: LiveObject, status: string, reason: string, message: string, fields?: object) {
    if (!fields && conditionOf(kustomization, 'Ready')?.message === message) return;
    const ready = {
      type: 'Ready',
      status,
      reason,
      message: message.slice(0, 4000),
      lastTransitionTime: new Date().toISOString(),
    };
    await this.cluster.api.setStatus(kustomization, { ...fields, conditions: [ready] });
  }
}
