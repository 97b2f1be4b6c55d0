import { annotation, annotationList, HOOKLESS } from '../../manifest/annotations';
import { contentHash } from '../../manifest/hash';
import { runsAt } from '../../manifest/hooks';
import { isJob } from '../../manifest/kinds';
import { logicalKey } from '../../manifest/logical-name';
import type { KubeObject } from '../../manifest/object';
import { hasFixedName, specHash } from '../job-names';
import { hookDigest } from './digests';
import type { ReleaseState } from './release-state';

/** What becomes of one hook in this synth. A Job runs when the output gains its name. */
export interface Run {
  readonly isInOutput: boolean;
  /** What follows its name, now or when it last was in the output. Empty for none, undefined if it never was. */
  readonly hash?: string;
}

export interface Release {
  readonly state: ReleaseState;
  readonly hooks: readonly KubeObject[];
  /** One digest of all its workloads. */
  readonly workloads: string;
}

export function runOf(job: KubeObject, release: Release): Run {
  if (runsAt(job) === 'install') return installRun(job, release);
  const { state } = release;
  const hasBegun = state.isUpgrade || (!state.isInstall && state.hasInOutput(logicalKey(job)));
  const isWaiting = runsAt(job) === 'upgrade' && !hasBegun && !state.isRequested(job);
  return isWaiting ? { isInOutput: false } : { isInOutput: true, hash: repeatedHash(job, release) };
}

/**
 * Its name never follows its content, so that no edit can run it. It leaves the output at the first upgrade, since an
 * engine would run it again if it were deleted or the cluster rebuilt.
 */
function installRun(job: KubeObject, { state, hooks }: Release): Run {
  const key = logicalKey(job);
  const token = annotation(job, HOOKLESS.rerunToken);
  const requestedHash = token === undefined ? '' : contentHash(token);
  if (state.isRequested(job)) return { isInOutput: true, hash: requestedHash };

  const hash = state.predatesRecords(job) ? deployedHash(job, state) : state.recordOf(key)?.hash;
  if (state.isInstall) return { isInOutput: true, hash: hash ?? requestedHash };
  if (hash === undefined || !state.hasInOutput(key) || state.isUpgrade) return { isInOutput: false, hash };

  // Its text would change with the other Job's name, and a Job cannot be updated.
  const named = annotationList(job, HOOKLESS.namesJobs);
  const namesRerun = hooks.some((other) => named.includes(other.metadata.name) && state.isRequested(other));
  const isStillRequested = token !== undefined && hash === requestedHash;
  return { isInOutput: !namesRerun && (isStillRequested || !state.isMarkedInstalled), hash };
}

/** Only a Job's references are known well enough to rename it. */
function keepsName(hook: KubeObject): boolean {
  return !isJob(hook) || hasFixedName(hook);
}

/** Format 1 has no hashes. The Job may stay only if the old output has it under the very name that it would get. */
function deployedHash(job: KubeObject, { before }: ReleaseState): string | undefined {
  if (keepsName(job)) return before?.objects.get(logicalKey(job))?.hashed ? undefined : '';
  const hash = specHash(job);
  return before?.jobHashes?.includes(hash) ? hash : undefined;
}

/** A new name for each upgrade of the workloads, each edit of the hook, and each request. */
function repeatedHash(job: KubeObject, { state, workloads }: Release): string {
  if (keepsName(job)) return '';
  if (state.predatesRecords(job)) return specHash(job);
  const digest = hookDigest(job);
  const record = state.recordOf(logicalKey(job));
  const isUnchanged = record?.digest === digest && !state.hasNewWorkloads && !state.isRequested(job);
  if (isUnchanged && record.hash) return record.hash;
  return contentHash([digest, workloads, annotation(job, HOOKLESS.rerunToken)]);
}
