import { describe, field, identityOf, keyOf, type KubeObject, listAt, stringAt } from '../../../manifest/object';
import { withoutDigest } from '../../../output/flux/digest';
import { WAVES_FOLDER } from '../../../output/layout';
import type { Entry } from '../../../output/read/snapshot';
import type { Commits, Match } from '../commits';
import { cannotRead, type Finding, progressing, stuck } from '../finding';
import type { ClusterView } from '../model';
import type { Difference } from '../objects/differences';
import { compareObject, type Examined, isOutdated, isUnready, outdatedLines } from '../objects/examine';
import type { ClusterOutput, Order, Stage } from '../stages';
import { judgeObjects } from './objects-alone';
import type { Engine, Verdict } from './engine';
import { entryNotApplied, entryOfOtherCluster } from './flux-entry';
import { LiveKustomization } from './flux-kustomization';
import { type Source, sourceOf } from './flux-source';
import { drift, otherRevision, reconciling } from './revision';

const DECISIVE_FIELDS = ['path', 'sourceRef', 'dependsOn', 'healthCheckExprs', 'suspend', 'prune'];

/** All that is known of one Kustomization of the output. */
interface Pass {
  readonly wiring: Examined;
  readonly live?: LiveKustomization;
  readonly source: Source;
  /** Its own file, and the folder that it applies. */
  readonly paths: readonly string[];
  readonly entries: readonly Entry[];
  readonly outdated: readonly Examined[];
  /** How the cluster is not what the output says. Empty if it is. */
  readonly evidence: readonly string[];
  /** The revision that it has tried is known to have the output's files. */
  readonly hasOutput: boolean;
}

export class Flux implements Engine {
  public readonly name = 'flux';
  public readonly notes = new Set<string>();
  public readonly order: Order;
  private entryPass?: Promise<Pass>;

  public constructor(
    private readonly output: ClusterOutput,
    private readonly cluster: ClusterView,
    private readonly commits: Commits,
  ) {
    this.order = output.fluxOrder();
  }

  public async judge(stage: Stage, objects: readonly Examined[]): Promise<Verdict> {
    const { kustomization } = stage;
    if (!kustomization) return judgeObjects(stage, objects, this.output);
    const isEntry = kustomization === this.output.fluxEntry;
    const entries = objects.map(({ entry }) => entry);
    const pass = await (isEntry ? this.entry() : this.read(kustomization, stage.paths, entries, objects));
    const known = { outdated: pass.outdated, revision: pass.live?.appliedRevision };

    const causes = await this.obstacles(pass);
    if (causes.length > 0) return { ...known, isPending: true, causes };
    const { live, source, evidence } = pass;
    if (live!.isSuspended) {
      // Its conditions are those of the moment that it stopped, and say nothing of now.
      this.notes.add(`${describe(live!.object)} is suspended, as the output says`);
      return { ...known, isPending: false };
    }
    const isQueued = live!.reason === 'DependencyNotReady';
    const isPending = evidence.length > 0 || isQueued || !(live!.hasPassed || live!.hasApplied(source.revision));
    const otherwise = isQueued ? await this.unmetDependencies(pass) : [];
    // Flux's own wait for the objects would only repeat their causes.
    const awaitsObjects = evidence.length === 0 && objects.some(isUnready);
    if (otherwise.length === 0 && !awaitsObjects) otherwise.push(...this.unfinished(pass));
    return { ...known, isPending, otherwise };
  }

  private entry(): Promise<Pass> {
    if (this.entryPass) return this.entryPass;
    const { fluxEntry, stages } = this.output;
    const waves = stages.flatMap(({ kustomization }) => kustomization ?? []).filter((each) => each !== fluxEntry);
    this.entryPass = this.read(fluxEntry!, [WAVES_FOLDER], waves, []);
    return this.entryPass;
  }

  private async read(
    wanted: Entry,
    folders: readonly string[],
    entries: readonly Entry[],
    objects: readonly Examined[],
  ): Promise<Pass> {
    const compared = await compareObject(wanted, this.cluster);
    const live = compared.live && new LiveKustomization(compared.live);
    const source = await sourceOf(compared.live ?? wanted.object, this.cluster);
    const wiring = withoutPatches(compared, this.commits.compare(source.revision, [wanted.file]));
    const paths = [wanted.file, ...folders];
    const match = this.commits.compare(live?.attemptedRevision, folders);
    const hasDigest = JSON.stringify(withoutDigest(wanted.object)) !== JSON.stringify(wanted.object);
    const hasOutput = match === 'same' || (match === 'unknown' && hasDigest && !isOutdated(wiring));

    // What Flux itself wrote from these very files is right, whatever a webhook or a patch has made of it.
    const isTrusted = hasOutput && live !== undefined && live.isDoneWith(source.revision);
    const checked = isTrusted ? objects.map(withoutOwnDifferences) : objects;
    const outdated = checked.filter(isOutdated);
    const evidence = outdatedLines(outdated);
    const leftOver = isTrusted ? [] : (live?.leftOver(new Set(entries.map(({ key }) => key))) ?? []);
    evidence.push(...leftOver.map((identity) => `${describe(identity)} has left the output, and is not pruned`));
    // Its digest would only repeat the lines above.
    if (evidence.length === 0) evidence.push(...outdatedLines([wiring]));
    if (evidence.length === 0 && match === 'differs' && objects.length > 0) {
      evidence.push(`${this.output.prefix}${folders[0]} differs from what Flux has applied`);
    }
    return { wiring, live, source, paths, entries, outdated, evidence, hasOutput };
  }

  /** What keeps the output from a Kustomization, or makes it fail, whatever the waves before it do. */
  private async obstacles(pass: Pass): Promise<readonly Finding[]> {
    const { wiring, live, source, paths, evidence } = pass;
    const mixUp = entryOfOtherCluster((await this.entry()).wiring);
    if (mixUp) return [mixUp];
    if (wiring.findings.length > 0) return wiring.findings;
    const isEntry = wiring.entry === this.output.fluxEntry;
    if (isEntry && !live) return [entryNotApplied(this.output, [])];

    if (live?.isSuspended) {
      const isInOutput = field(wiring.entry.object, 'spec', 'suspend') === true;
      return !isInOutput || evidence.length > 0 ? [live.suspension(isInOutput)] : [];
    }
    if (source.revision === undefined && source.fault?.health !== 'unknown') return [source.fault!];
    if (evidence.length > 0 && this.commits.compare(source.revision, paths) === 'differs') return [this.stale(pass)];
    if (!live || isOutdated(wiring)) {
      return isEntry ? [entryNotApplied(this.output, outdatedLines([wiring]))] : this.unwired(pass);
    }
    return live.failure(source.revision, pass.entries, this.cluster);
  }

  /** Why a wave's Kustomization is missing, or is not the output's. */
  private async unwired(pass: Pass): Promise<readonly Finding[]> {
    const ofEntry = await this.entryCauses();
    if (ofEntry.length > 0) return ofEntry;
    const entry = await this.entry();
    const isFetched = this.commits.compare(pass.source.revision, pass.paths) === 'same';
    if (!isFetched && !wasEdited(pass.wiring)) return [this.stale(pass)];
    return [drift([pass.wiring], `run \`${entry.live!.command('reconcile')}\``)];
  }

  /** Why the entry has not applied the source's revision. Every wave waits for that. */
  private async entryCauses(): Promise<readonly Finding[]> {
    const pass = await this.entry();
    const obstacles = await this.obstacles(pass);
    if (obstacles.length > 0) return obstacles;
    const live = pass.live!;
    if (live.isReady && live.appliedRevision === pass.source.revision) return [];
    return [reconciling(live.object, 'Flux has yet to apply the entry, which every wave waits for', [live.message])];
  }

  /** Dependencies that hold a wave up although no wave is to blame. */
  private async unmetDependencies({ live }: Pass): Promise<Finding[]> {
    const ofEntry = await this.entryCauses();
    if (ofEntry.some(({ health }) => health !== 'progressing')) return [...ofEntry];
    const dependencies = listAt(live!.object, 'spec', 'dependsOn');
    const causes = await Promise.all(dependencies.map((each) => this.unmetDependency(live!.object, each)));
    return causes.flat();
  }

  private async unmetDependency(dependent: KubeObject, dependency: unknown): Promise<Finding[]> {
    const own = identityOf(dependent);
    const name = stringAt(dependency, 'name') ?? '';
    const identity = { ...own, name, namespace: stringAt(dependency, 'namespace') ?? own.namespace };
    const read = await this.cluster.get(identity, dependent.apiVersion);
    if (!read.ok) return [cannotRead(identity, read)];

    const live = read.value && new LiveKustomization(read.value);
    const wanted = this.output.snapshot.get(keyOf(identity));
    if (live?.isSuspended) return [live.suspension(field(wanted?.object, 'spec', 'suspend') === true)];
    if (live?.isReady || wanted?.position.wiring) return [];
    const make = live?.reason === 'Progressing' ? progressing : stuck;
    const cause = make('dependency-not-ready', identity, {
      message: `${describe(identity)}, which the release's flux.dependsOn names, ${live ? 'is not ready' : 'does not exist'}`,
      evidence: [live?.message],
      fix: live ? 'mend that Kustomization' : 'create it, or correct the name',
    });
    return [cause];
  }

  /** What is left to say of a Kustomization that nothing holds up. */
  private unfinished(pass: Pass): Finding[] {
    const { source, evidence, outdated } = pass;
    const live = pass.live!;
    const name = describe(live.object);
    if (evidence.length > 0) {
      if (!live.hasApplied(source.revision)) {
        return [reconciling(live.object, `${name} has yet to apply the source's revision`, [live.message])];
      }
      const isEdited = outdated.length > 0 && (pass.hasOutput || outdated.every(wasEdited));
      if (!isEdited) return [this.stale(pass)];
      return [drift(outdated, `put the change in the source, or undo it with \`${live.command('reconcile')}\``)];
    }
    if (live.reason === 'HealthCheckFailed') {
      const cause = progressing('engine-unhealthy', live.object, {
        message: `the objects look ready, but the last health check of ${name} failed`,
        evidence: [live.message],
        fix: `wait for its next try, or run \`${live.command('reconcile')}\``,
      });
      return [cause];
    }
    if (!live.hasPassed) return [reconciling(live.object, `${name} has yet to turn Ready`, [live.message])];
    if (source.fault?.health === 'unknown') return [source.fault];
    if (source.fault) this.notes.add(source.fault.message);
    return [];
  }

  /** Why the source does not have the output. */
  private stale({ source, paths, evidence }: Pass): Finding {
    if (source.fault && !this.commits.isUncommitted(paths)) return source.fault;
    return otherRevision({ ...source, revision: source.revision ?? 'no revision' }, paths, this.commits, evidence);
  }
}

function withoutOwnDifferences(object: Examined): Examined {
  return { ...object, differences: object.differences.filter(({ isByEngine }) => !isByEngine) };
}

/**
 * A Kustomization of the user's may patch the wiring, to add a ServiceAccount, say. `match` is that of its file in the
 * source. The fields that say what is applied, and when, always count.
 */
function withoutPatches(wiring: Examined, match: Match): Examined {
  const isPatch = ({ path, isApplied, isExtra }: Difference): boolean => {
    if (!isApplied || DECISIVE_FIELDS.includes(String(path[1]))) return false;
    return match === 'same' || (match === 'unknown' && isExtra === true);
  };
  return { ...wiring, differences: wiring.differences.filter((difference) => !isPatch(difference)) };
}

function wasEdited({ differences }: Examined): boolean {
  return differences.length > 0 && differences.every(({ changedBy }) => changedBy !== undefined);
}
