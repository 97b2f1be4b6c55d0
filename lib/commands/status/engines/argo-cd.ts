import { groupBy } from '../../../base/collections';
import { annotationList, ARGO } from '../../../manifest/annotations';
import { describe, type Identity, identityOf, keyOf, type KubeObject } from '../../../manifest/object';
import { releaseFolder } from '../../../output/layout';
import type { Commits } from '../commits';
import type { Finding } from '../finding';
import type { ClusterView } from '../model';
import type { Difference } from '../objects/differences';
import { compareObject, type Examined, isOutdated, outdatedLines } from '../objects/examine';
import type { ClusterOutput, Order, Stage } from '../stages';
import { LiveApplication } from './argo-cd-application';
import {
  applicationNotApplied,
  cannotCompare,
  otherCluster,
  syncedButDiffers,
  syncFault,
  syncOff,
} from './argo-cd-findings';
import type { Engine, Verdict } from './engine';
import { judgeObjects } from './objects-alone';
import { entryNamedIn, refusedApply } from './refusal';
import { otherRevision, reconciling } from './revision';

/** What an error of the server-side diff says when the API server refuses the dry run. */
const REFUSED_DRY_RUN = /dry.?run|serverSideDiff|server side (?:diff|apply)/i;
const TRACKING_LABEL = 'app.kubernetes.io/instance';

/** A stage that is not what the output says, and its live Application. */
interface Lag {
  readonly stage: Stage;
  readonly application: LiveApplication;
  readonly evidence: readonly string[];
  /** The paths that it differs in, if the Application's revision is the cause. */
  readonly paths: readonly string[];
}

export class ArgoCd implements Engine {
  public readonly name = 'argocd';
  public readonly notes = new Set<string>();
  public readonly order: Order;
  private readonly stagesByApplication: Map<string | undefined, Stage[]>;

  /** `hub` is the cluster that has the Applications, which may be the one that has the objects. */
  public constructor(
    private readonly output: ClusterOutput,
    private readonly cluster: ClusterView,
    private readonly hub: ClusterView,
    private readonly commits: Commits,
  ) {
    this.order = output.syncWaveOrder();
    this.stagesByApplication = groupBy(output.stages, ({ application }) => application?.key);
  }

  public async judge(stage: Stage, objects: readonly Examined[]): Promise<Verdict> {
    if (!stage.application) return judgeObjects(stage, objects, this.output);
    const wiring = await compareObject(stage.application, this.hub);
    if (!wiring.live) {
      const causes = wiring.isAbsent ? [applicationNotApplied(stage, this.output, [])] : wiring.findings;
      return { isPending: true, outdated: objects.filter(isOutdated), causes };
    }

    const application = new LiveApplication(wiring.live);
    const { revision } = application;
    const match = this.commits.compare(revision, stage.paths);
    const syncStates = application.syncStates();
    const hasSynced = this.commits.compare(application.operation.revision, stage.paths) === 'same';
    const excused = (object: Examined): Examined => {
      const isSynced = match === 'same' && syncStates.get(object.entry.key) === 'Synced';
      const differences = object.differences.filter((each) => !isExcused(each, isSynced, hasSynced));
      return { ...object, differences };
    };
    const outdated = objects.map(excused).filter(isOutdated);
    const evidence = outdatedLines(outdated);
    if (evidence.length === 0 && match === 'same') evidence.push(...outOfSyncLines(objects, syncStates));
    const lastStage = this.stagesOf(stage).findLast(hasObjects) ?? stage;
    const leftOver = lastStage === stage ? await this.leftOver(application) : [];
    evidence.push(...leftOver.map((identity) => `${describe(identity)} has left the output, and is not pruned`));
    if (evidence.length === 0 && match === 'differs') {
      evidence.push(`${this.output.prefix}${stage.paths[0]} differs from what Argo CD has fetched`);
    }

    const known = { outdated, revision, isPending: evidence.length > 0 };
    const errors = await this.errors(stage, application);
    if (errors.length > 0) return { ...known, isPending: true, causes: errors };
    if (evidence.length === 0) return { ...known, otherwise: this.unfinished(application) };

    const paths = leftOver.length > 0 ? this.pathsOf(stage) : stage.paths;
    const lag = { stage, application, evidence, paths };
    const causes = await this.obstacles(lag, wiring);
    return { ...known, causes, otherwise: [this.delay(lag)] };
  }

  /** Argo CD cannot render or compare the Application. */
  private async errors(stage: Stage, application: LiveApplication): Promise<Finding[]> {
    const { errors, object } = application;
    if (errors.length === 0) return [];
    const refusal = errors.find((message) => REFUSED_DRY_RUN.test(message));
    if (refusal === undefined) return [cannotCompare(application)];
    const entries = this.stagesOf(stage).flatMap((each) => this.output.entriesOf(each));
    return refusedApply(refusal, entryNamedIn(refusal, entries), object, this.cluster);
  }

  /** What keeps the output from the cluster, whatever the earlier waves do. */
  private async obstacles(lag: Lag, wiring: Examined): Promise<Finding[]> {
    const { stage, application, paths } = lag;
    const elsewhere = wiring.differences.filter(({ path }) => ['source', 'destination'].includes(String(path[1])));
    if (elsewhere.length > 0) {
      return [applicationNotApplied(stage, this.output, outdatedLines([{ ...wiring, differences: elsewhere }]))];
    }
    if (this.commits.compare(application.revision, paths) === 'differs') return [this.stale(lag)];

    const { phase, revision, refusals } = application.operation;
    if (phase !== 'Running' && !application.isAutomated && !application.isSynced) return [syncOff(application)];
    if (revision !== application.revision) return [];
    const causes = refusals.map(({ key, message }) =>
      refusedApply(message, this.output.snapshot.get(key), application.object, this.cluster),
    );
    return (await Promise.all(causes)).flat();
  }

  /** Why a stage is not synced although every wave before it is live. */
  private delay(lag: Lag): Finding {
    const { application, evidence, paths } = lag;
    const fault = syncFault(application);
    if (fault) return fault;
    const { object, description, operation } = application;
    const isRunning = operation.phase === 'Running';
    if (!application.isSynced || isRunning) {
      // A finished sync's message says nothing about the next one.
      const progress = isRunning ? operation.message : undefined;
      return reconciling(object, `Argo CD has yet to sync ${description}`, [progress, ...evidence]);
    }
    if (this.hub === this.cluster && !application.isForOwnCluster) return otherCluster(application, evidence);
    if (this.commits.compare(application.revision, paths) !== 'same') return this.stale(lag);
    return syncedButDiffers(application, evidence);
  }

  /** What is left to say of an Application when a stage's objects are the output's. */
  private unfinished({ object, description, revision, isAutomated }: LiveApplication): Finding[] {
    if (revision === undefined) return [reconciling(object, `Argo CD has yet to look at ${description}`, [])];
    if (!isAutomated) this.notes.add(`${description} does not sync by itself`);
    return [];
  }

  private stale({ application, paths, evidence }: Lag): Finding {
    const fetched = {
      holder: identityOf(application.object),
      revision: application.revision ?? 'no revision',
      refresh: `${application.command('get')} --refresh`,
    };
    return otherRevision(fetched, paths, this.commits, evidence);
  }

  /** What the Application has, and the output does not. A protected object stays for good, and does not count. */
  private async leftOver(application: LiveApplication): Promise<Identity[]> {
    const others = application.resources.filter((identity) => !this.output.snapshot.get(keyOf(identity)));
    const reads = await Promise.all(others.map((identity) => this.cluster.get(identity)));
    return others.filter((_, index) => {
      const read = reads[index];
      if (!read.ok) return read.reason !== 'no-such-kind';
      return read.value !== undefined && !isKept(read.value);
    });
  }

  private stagesOf({ application }: Stage): Stage[] {
    return this.stagesByApplication.get(application?.key)!;
  }

  private pathsOf(stage: Stage): string[] {
    return this.stagesOf(stage).map(({ release }) => releaseFolder(release));
  }
}

function outOfSyncLines(objects: readonly Examined[], states: ReadonlyMap<string, string | undefined>): string[] {
  const outOfSync = objects.filter(({ entry }) => states.get(entry.key) === 'OutOfSync');
  return outOfSync.map(({ entry }) => `${describe(entry.object)} is OutOfSync`);
}

/**
 * Argo CD knows of webhooks and of `ignoreDifferences`. But `Synced` alone proves nothing: after a failed comparison it
 * may come from the diff of the commit before. `hasSynced`: its last sync was of the output's files.
 */
function isExcused({ path, isApplied, changedBy }: Difference, isSynced: boolean, hasSynced: boolean): boolean {
  // Argo CD may be set to track objects by this label, and then overwrites it.
  if (path.length === 3 && path[2] === TRACKING_LABEL) return true;
  return isSynced && (changedBy !== undefined || (isApplied && hasSynced));
}

function isKept(object: KubeObject): boolean {
  if (annotationList(object, ARGO.options).includes('Prune=false')) return true;
  return annotationList(object, ARGO.compareOptions).includes('IgnoreExtraneous');
}

function hasObjects({ files }: Stage): boolean {
  return files.length > 0;
}
