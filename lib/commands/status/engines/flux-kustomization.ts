import { describe, field, type Identity, keyOf, type KubeObject, listAt, stringAt } from '../../../manifest/object';
import type { Entry } from '../../../output/read/snapshot';
import { type Finding, stuck } from '../finding';
import type { ClusterView } from '../model';
import { conditionOf } from '../causes/conditions';
import { entryNamedIn, refusedApply } from './refusal';

/** The steps of a pass before its health checks, as the Reconciling condition names them. */
const STILL_APPLYING = /^(?:Fetching manifests|Building manifests|Detecting drift)/;
/** `<namespace>_<name>_<group>_<kind>`, with `__` for a colon in the name. */
const INVENTORY_ID = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/;

/** A live Flux Kustomization. */
export class LiveKustomization {
  public constructor(public readonly object: KubeObject) {}

  public get isSuspended(): boolean {
    return field(this.object, 'spec', 'suspend') === true;
  }

  public get message(): string | undefined {
    return conditionOf(this.object, 'Ready')?.message;
  }

  public get reason(): string | undefined {
    return conditionOf(this.object, 'Ready')?.reason;
  }

  public get appliedRevision(): string | undefined {
    return stringAt(this.object, 'status', 'lastAppliedRevision');
  }

  public get attemptedRevision(): string | undefined {
    return stringAt(this.object, 'status', 'lastAttemptedRevision') ?? this.appliedRevision;
  }

  /** Whether it has had a healthy pass with its present spec, at whichever commit. */
  public get hasPassed(): boolean {
    const observed = field(this.object, 'status', 'observedGeneration');
    return observed === this.object.metadata.generation && this.appliedRevision !== undefined;
  }

  public get isReady(): boolean {
    return this.hasPassed && conditionOf(this.object, 'Ready')?.status === 'True';
  }

  /** Whether it has applied this revision, healthy or not. */
  public hasApplied(revision: string | undefined): boolean {
    if (revision === undefined || this.attemptedRevision !== revision || !this.isAboutThisSpec()) return false;
    if (this.isReady || this.reason === 'HealthCheckFailed') return true;
    return (
      this.reason === 'Progressing' && !STILL_APPLYING.test(conditionOf(this.object, 'Reconciling')?.message ?? '')
    );
  }

  /** Whether the objects are from the revision that it tried last. That may be older than the source's. */
  public isDoneWith(sourceRevision: string | undefined): boolean {
    return this.hasApplied(sourceRevision) || (this.hasPassed && this.appliedRevision === this.attemptedRevision);
  }

  /** What it has applied, and the output does not have. */
  public leftOver(keys: ReadonlySet<string>): Identity[] {
    if (field(this.object, 'spec', 'prune') !== true) return [];
    const identities = listAt(this.object, 'status', 'inventory', 'entries').flatMap((entry) => {
      const [, namespace, name, group, kind] = INVENTORY_ID.exec(stringAt(entry, 'id') ?? '') ?? [];
      return kind ? { group, kind, namespace, name: name.replaceAll('__', ':') } : [];
    });
    return identities.filter((identity) => !keys.has(keyOf(identity)));
  }

  public command(verb: string): string {
    const { name, namespace } = this.object.metadata;
    return `flux ${verb} kustomization ${name} -n ${namespace}`;
  }

  public suspension(isInOutput: boolean): Finding {
    return stuck('suspended', this.object, {
      message: `${describe(this.object)} is suspended, so it applies nothing, and what depends on it waits`,
      fix: isInOutput ? "take suspend out of the release's flux prop" : `run \`${this.command('resume')}\``,
    });
  }

  /** Why its pass at this revision failed before the health checks, if it did. `entries` are what it applies. */
  public async failure(
    revision: string | undefined,
    entries: readonly Entry[],
    cluster: ClusterView,
  ): Promise<Finding[]> {
    const { object, reason, message = '' } = this;
    if (conditionOf(object, 'Ready')?.status !== 'False' || !this.isAboutThisSpec()) return [];
    if (['DependencyNotReady', 'HealthCheckFailed', 'HealthCheckCanceled'].includes(reason ?? '')) return [];
    const isAboutFiles = ['ReconciliationFailed', 'BuildFailed', 'PruneFailed'].includes(reason ?? '');
    if (isAboutFiles && this.attemptedRevision !== revision) return [];
    if (reason === 'ReconciliationFailed') {
      return refusedApply(message, entryNamedIn(message, entries), object, cluster);
    }

    const failure = FAILURES[reason ?? ''] ?? OTHER_FAILURE;
    const details = { message: `${describe(object)} ${failure.what}`, evidence: [`${reason}: ${message}`] };
    return [stuck(failure.id, object, { ...details, fix: failure.fix })];
  }

  /** A condition may date from before the last edit of the spec. */
  private isAboutThisSpec(): boolean {
    const ready = listAt(this.object, 'status', 'conditions').find((each) => stringAt(each, 'type') === 'Ready');
    const { generation } = this.object.metadata;
    return (field(ready, 'observedGeneration') ?? generation) === generation;
  }
}

interface Failure {
  readonly id: string;
  readonly what: string;
  readonly fix: string;
}

const FAILURES: Readonly<Record<string, Failure>> = {
  ArtifactFailed: {
    id: 'source-failing',
    what: 'cannot get its files from the source',
    fix: "check that the app's flux.path is where the output lies in the repository, and that all of it is committed",
  },
  BuildFailed: {
    id: 'build-failed',
    what: 'cannot build its folder',
    fix: 'commit all that synth writes; for a SOPS file or a variable, check the Secret or ConfigMap that it names',
  },
  PruneFailed: {
    id: 'prune-failed',
    what: 'cannot delete what has left the output',
    fix: 'lift what refuses the deletion, or delete the object by hand',
  },
};

const OTHER_FAILURE: Failure = {
  id: 'engine-failed',
  what: 'fails',
  fix: "check the app's flux props against your version of Flux, and read kustomize-controller's log",
};
