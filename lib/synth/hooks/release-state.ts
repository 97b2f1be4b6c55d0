import type { Report } from '../../base/report';
import type { Tracked } from '../../lock/hooks';
import type { Lock, ReleaseLock } from '../../lock/lock';
import { annotation, HOOKLESS } from '../../manifest/annotations';
import { contentHash } from '../../manifest/hash';
import { isTest } from '../../manifest/hooks';
import { isClaim } from '../../manifest/kinds';
import { logicalKey } from '../../manifest/logical-name';
import type { KubeObject } from '../../manifest/object';
import type { Resource } from '../model';
import { hookDigest, isScheduledHook } from './digests';

/** What this synth is to one release, as Helm would see it: an install, an upgrade, or neither. */
export class ReleaseState {
  /** The release's entry in the lock, unless that is a draft. */
  public readonly before: ReleaseLock | undefined;
  /** The user says that the release is installed. */
  public readonly isMarkedInstalled: boolean;
  public readonly isInstall: boolean;
  /** A workload, its config or a hook differs from what the lock has. */
  public readonly isUpgrade: boolean;
  public readonly hasNewWorkloads: boolean;
  /** Every request so far, those of this synth included. */
  public readonly requests: Set<string>;

  /** `members` are the release's objects, and `workloads` their digests. */
  public constructor(
    members: readonly Resource[],
    private readonly workloads: ReadonlyMap<string, string>,
    lock: Lock,
    report: Report,
  ) {
    const entry = lock.releases.get(members[0].release);
    this.before = entry?.draft ? undefined : entry;
    const hooks = members.filter(({ object }) => isScheduledHook(object));
    const jobs = hooks.map(({ object }) => object);
    this.isMarkedInstalled = jobs.some((job) => annotation(job, HOOKLESS.installed) === 'true');
    this.requests = new Set([...(this.before?.hooks?.requests ?? []), ...jobs.flatMap(requestsOf)]);

    const saysFirstInstall = hooks.find(({ object }) => this.hasNewFirstInstall(object));
    if (saysFirstInstall && this.isMarkedInstalled) {
      report.errors.push({
        place: saysFirstInstall.place,
        message: 'the release is marked as installed, and has a new token for a first install',
        fix: 'remove the one that is not true: --installed or --first-install (installed or firstInstall in HelmChart)',
      });
    }
    const isNew = !this.before && !ranUnderAnotherName(members, workloads, lock);
    this.isInstall = !this.isMarkedInstalled && (isNew || saysFirstInstall !== undefined);
    this.hasNewWorkloads = this.differsInWorkloads();
    // Taking a release over from Helm is an upgrade, as is each stream of one that is installed.
    this.isUpgrade = !this.isInstall && (isNew || this.hasNewWorkloads || jobs.some((job) => this.isNewHook(job)));
  }

  /** Whether the last output had the object. */
  public hasInOutput(key: string): boolean {
    const entry = this.before?.objects.get(key);
    return entry !== undefined && !entry.gone;
  }

  public recordOf(key: string): Tracked | undefined {
    return this.before?.hooks?.tracked[key];
  }

  /** Whether the last output had the Job, from a time when the lock knew nothing of hooks. */
  public predatesRecords(job: KubeObject): boolean {
    return this.before?.hooks === undefined && this.hasInOutput(logicalKey(job));
  }

  /** Whether the Job has a `rerun` token that was never acted on. */
  public isRequested(job: KubeObject): boolean {
    const request = rerunRequestOf(job);
    if (request === undefined || this.predatesRecords(job)) return false;
    return !this.before?.hooks?.requests.includes(request);
  }

  /**
   * A token reaches the lock only on a hook for installs or for upgrades. While there was none, it may have stood in
   * the source all along, and must not start one that a later chart brings.
   */
  private hasNewFirstInstall(job: KubeObject): boolean {
    const request = firstInstallRequestOf(job);
    const hooks = this.before?.hooks;
    if (request === undefined || !hooks || hooks.requests.includes(request)) return false;
    return Object.values(hooks.tracked).some(({ runsAt }) => runsAt === 'install' || runsAt === 'upgrade');
  }

  /** An object that was there without a record is no change: an earlier library did not count it as a workload. */
  private differsInWorkloads(): boolean {
    const tracked = this.before?.hooks?.tracked;
    if (!tracked) return false;
    for (const [key, digest] of this.workloads) {
      const record = this.recordOf(key);
      if (record ? record.digest !== digest : !this.hasInOutput(key)) return true;
    }
    return Object.entries(tracked).some(([key, { runsAt }]) => !runsAt && !this.workloads.has(key));
  }

  private isNewHook(job: KubeObject): boolean {
    const { before } = this;
    if (!before || before.removed || before.fromFormat1 || isTest(job) || this.predatesRecords(job)) return false;
    return this.recordOf(logicalKey(job))?.digest !== hookDigest(job);
  }
}

/** A release that is renamed, or taken out of another, has its data already. */
function ranUnderAnotherName(
  members: readonly Resource[],
  workloads: ReadonlyMap<string, string>,
  lock: Lock,
): boolean {
  const keys = members
    .map(({ object }) => object)
    .filter((object) => isClaim(object) || workloads.has(logicalKey(object)))
    .filter(({ kind }) => kind !== 'ConfigMap')
    .map(logicalKey);
  const deployed = [...lock.releases.values()].filter(({ draft }) => !draft);
  return keys.some((key) => lock.plainObjects.has(key) || deployed.some(({ objects }) => objects.has(key)));
}

function requestsOf(job: KubeObject): string[] {
  return [rerunRequestOf(job), firstInstallRequestOf(job)].filter((request) => request !== undefined);
}

function rerunRequestOf(job: KubeObject): string | undefined {
  const token = annotation(job, HOOKLESS.rerunToken);
  return token === undefined ? undefined : contentHash([logicalKey(job), token]);
}

function firstInstallRequestOf(job: KubeObject): string | undefined {
  const token = annotation(job, HOOKLESS.firstInstall);
  return token === undefined ? undefined : contentHash([HOOKLESS.firstInstall, token]);
}
