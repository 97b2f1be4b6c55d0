import { groupBy } from '../../../base/collections';
import { annotationList, ARGO } from '../../../manifest/annotations';
import {
  describe,
  field,
  type Identity,
  identityOf,
  isFields,
  keyOf,
  type KubeObject,
  listAt,
  stringAt,
} from '../../../manifest/object';
import { ARGO_CD_FOLDER, releaseFolder } from '../../../output/layout';
import { type Commits, shortRevision } from '../commits';
import { type Finding, stuck } from '../finding';
import type { ClusterView } from '../model';
import type { Difference } from '../objects/differences';
import { compareObject, type Examined, isOutdated, outdatedLines } from '../objects/examine';
import type { ClusterOutput, Order, Stage } from '../stages';
import { judgeObjects } from './objects-alone';
import type { Engine, Verdict } from './engine';
import { entryNamedIn, refusedApply } from './refusal';
import { otherRevision, reconciling } from './revision';

/** What an error of the server-side diff says when the API server refuses the dry run. */
const REFUSED_DRY_RUN = /dry.?run|serverSideDiff|server side (?:diff|apply)/i;
const TRACKING_LABEL = 'app.kubernetes.io/instance';
const OWN_CLUSTER = ['https://kubernetes.default.svc', 'in-cluster'];

/** A stage that is not what the output says, and its live Application. */
interface Lag {
  readonly stage: Stage;
  readonly application: KubeObject;
  readonly evidence: readonly string[];
  /** The paths that it differs in, if the Application's revision is the cause. */
  readonly paths: readonly string[];
}

export class ArgoCd implements Engine {
  public readonly name = 'argo-cd';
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
    const application = wiring.live;
    if (!application) {
      const causes = wiring.isAbsent ? [applicationNotApplied(stage, this.output, [])] : wiring.findings;
      return { isPending: true, outdated: objects.filter(isOutdated), causes };
    }

    const revision = stringAt(application, 'status', 'sync', 'revision');
    const match = this.commits.compare(revision, stage.paths);
    const syncStates = syncStatesOf(application);
    const hasSynced = this.commits.compare(operationOf(application).revision, stage.paths) === 'same';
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
  private async errors(stage: Stage, application: KubeObject): Promise<Finding[]> {
    const errors = listAt(application, 'status', 'conditions').filter((condition) =>
      ['ComparisonError', 'InvalidSpecError', 'UnknownError'].includes(stringAt(condition, 'type') ?? ''),
    );
    if (errors.length === 0) return [];
    const messages = errors.map((condition) => stringAt(condition, 'message') ?? '');
    const refusal = messages.find((message) => REFUSED_DRY_RUN.test(message));
    if (refusal !== undefined) return this.refused(refusal, stage, application);

    const isAboutSource = messages.some((message) => message.includes('Failed to load target state'));
    const cause = stuck(isAboutSource ? 'source-failing' : 'engine-failed', application, {
      message: `Argo CD cannot ${isAboutSource ? 'fetch or render' : 'compare'} ${describe(application)}`,
      evidence: messages,
      fix: isAboutSource
        ? "check the app's argoCd.repoURL, targetRevision and path, Argo CD's credentials, and that the output is pushed"
        : "check the app's argoCd.project and destination against Argo CD's settings",
    });
    return [cause];
  }

  private refused(message: string, stage: Stage, application: KubeObject): Promise<Finding[]> {
    const entries = this.stagesOf(stage).flatMap((each) => this.output.entriesOf(each));
    return refusedApply(message, entryNamedIn(message, entries), application, this.cluster);
  }

  /** What keeps the output from the cluster, whatever the earlier waves do. */
  private async obstacles(lag: Lag, wiring: Examined): Promise<Finding[]> {
    const { stage, application, paths } = lag;
    const elsewhere = wiring.differences.filter(({ path }) => ['source', 'destination'].includes(String(path[1])));
    if (elsewhere.length > 0) {
      return [applicationNotApplied(stage, this.output, outdatedLines([{ ...wiring, differences: elsewhere }]))];
    }
    const revision = stringAt(application, 'status', 'sync', 'revision');
    if (this.commits.compare(revision, paths) === 'differs') return [this.stale(lag)];

    const { phase, revision: syncing, results } = operationOf(application);
    if (phase !== 'Running' && !isAutomated(application) && !isAllSynced(application)) return [syncOff(application)];
    if (syncing !== revision) return [];
    const failed = results.filter((result) => stringAt(result, 'status') === 'SyncFailed');
    const causes = failed.map((result) => {
      const entry = this.output.snapshot.get(keyOf(identityIn(result)));
      return refusedApply(stringAt(result, 'message') ?? '', entry, application, this.cluster);
    });
    return (await Promise.all(causes)).flat();
  }

  /** Why a stage is not synced although every wave before it is live. */
  private delay(lag: Lag): Finding {
    const { application, evidence, paths } = lag;
    const { name } = application.metadata;
    const revision = stringAt(application, 'status', 'sync', 'revision');
    const { phase, message, revision: syncing } = operationOf(application);

    const isRetrying = message?.includes('Retrying attempt') === true;
    if (phase === 'Running' && !isRetrying && syncing && revision && syncing !== revision) {
      return stuck('sync-held', application, {
        message: `a sync of the older commit ${shortRevision(syncing)} still runs, and ${shortRevision(revision)} waits behind it`,
        evidence: [message],
        fix: `end it with \`argocd app terminate-op ${name}\`; controller.sync.timeout.seconds ends such syncs by itself`,
      });
    }
    if ((phase === 'Failed' || phase === 'Error' || isRetrying) && syncing === revision) {
      return stuck('sync-failed', application, {
        message: `the sync of ${describe(application)} has failed`,
        evidence: [message],
        fix: isRetrying
          ? 'mend what the message names; Argo CD tries again'
          : `mend what the message names, then push a commit or run \`argocd app sync ${name}\``,
      });
    }
    if (isAllSynced(application) && phase !== 'Running') {
      if (this.hub === this.cluster && !isForOwnCluster(application)) return otherCluster(application, evidence);
      if (this.commits.compare(revision, paths) !== 'same') return this.stale(lag);
      return stuck('synced-but-differs', application, {
        message: `${describe(application)} says Synced at your commit, but the objects are not the output's`,
        evidence,
        fix: `run \`argocd app get ${name} --hard-refresh\`, since it may have compared from its cache`,
      });
    }
    return reconciling(application, `Argo CD has yet to sync ${describe(application)}`, [message, ...evidence]);
  }

  /** What is left to say of an Application when a stage's objects are the output's. */
  private unfinished(application: KubeObject): Finding[] {
    const name = describe(application);
    if (stringAt(application, 'status', 'sync', 'revision') === undefined) {
      return [reconciling(application, `Argo CD has yet to look at ${name}`, [])];
    }
    if (!isAutomated(application)) this.notes.add(`${name} does not sync by itself`);
    return [];
  }

  private stale({ application, paths, evidence }: Lag): Finding {
    const fetched = {
      holder: identityOf(application),
      revision: stringAt(application, 'status', 'sync', 'revision') ?? 'no revision',
      refresh: `argocd app get ${application.metadata.name} --refresh`,
    };
    return otherRevision(fetched, paths, this.commits, evidence);
  }

  /** What the Application has, and the output does not. A protected object stays for good, and does not count. */
  private async leftOver(application: KubeObject): Promise<Identity[]> {
    const identities = listAt(application, 'status', 'resources').map(identityIn);
    const others = identities.filter((identity) => !this.output.snapshot.get(keyOf(identity)));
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

export function applicationNotApplied(stage: Stage, { prefix }: ClusterOutput, differences: string[]): Finding {
  const { object } = stage.application!;
  return stuck('application-not-applied', object, {
    message: `${describe(object)} ${differences.length > 0 ? "is not the output's" : 'is not in the cluster'}`,
    evidence: differences,
    fix: `sync your app of apps, or run \`kubectl apply --server-side -k ${prefix}${ARGO_CD_FOLDER}\``,
  });
}

function syncOff(application: KubeObject): Finding {
  return stuck('sync-off', application, {
    message: `automated sync is turned off for ${describe(application)}`,
    fix: `run \`argocd app sync ${application.metadata.name}\`, or apply the output's Application to turn it on again`,
  });
}

function otherCluster(application: KubeObject, evidence: readonly string[]): Finding {
  return stuck('other-cluster', application, {
    message: `${describe(application)} is Synced, but deploys to another cluster than the one that has it`,
    evidence,
    fix: 'give that cluster as --context, and this one as --argo-cd-context',
  });
}

interface Operation {
  readonly phase?: string;
  readonly message?: string;
  readonly revision?: string;
  readonly results: readonly unknown[];
}

/** The sync that runs, or else the last one. */
function operationOf(application: KubeObject): Operation {
  const state = field(application, 'status', 'operationState');
  return {
    phase: stringAt(state, 'phase'),
    message: stringAt(state, 'message'),
    revision: stringAt(state, 'syncResult', 'revision') ?? stringAt(state, 'operation', 'sync', 'revision'),
    results: listAt(state, 'syncResult', 'resources'),
  };
}

function identityIn(resource: unknown): Identity {
  const text = (key: string): string => stringAt(resource, key) ?? '';
  return { group: text('group'), kind: text('kind'), namespace: text('namespace'), name: text('name') };
}

function syncStatesOf(application: KubeObject): Map<string, string | undefined> {
  const resources = listAt(application, 'status', 'resources');
  return new Map(resources.map((resource) => [keyOf(identityIn(resource)), stringAt(resource, 'status')]));
}

function outOfSyncLines(objects: readonly Examined[], states: ReadonlyMap<string, string | undefined>): string[] {
  const outOfSync = objects.filter(({ entry }) => states.get(entry.key) === 'OutOfSync');
  return outOfSync.map(({ entry }) => `${describe(entry.object)} is OutOfSync`);
}

function isAllSynced(application: KubeObject): boolean {
  return stringAt(application, 'status', 'sync', 'status') === 'Synced';
}

function isAutomated(application: KubeObject): boolean {
  const automated = field(application, 'spec', 'syncPolicy', 'automated');
  return isFields(automated) && automated.enabled !== false;
}

function isForOwnCluster(application: KubeObject): boolean {
  return ['server', 'name'].some((key) =>
    OWN_CLUSTER.includes(stringAt(application, 'spec', 'destination', key) ?? ''),
  );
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
