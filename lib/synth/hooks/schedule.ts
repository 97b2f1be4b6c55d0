import { groupBy, sortedUnique } from '../../base/collections';
import type { Report } from '../../base/report';
import type { HooksLock, Tracked } from '../../lock/hooks';
import type { Lock, ReleaseLock } from '../../lock/lock';
import { annotation, HOOKLESS, withAnnotations } from '../../manifest/annotations';
import { contentHash } from '../../manifest/hash';
import { isAction, isTest, runsAt } from '../../manifest/hooks';
import { isJob } from '../../manifest/kinds';
import { logicalKey } from '../../manifest/logical-name';
import { isKind, type KubeObject, objectKey } from '../../manifest/object';
import type { JobNaming } from '../job-names';
import type { Resource, SynthInput } from '../model';
import { type ConfigMaps, hookDigest, isScheduledHook, workloadDigests } from './digests';
import { asInstallOnly, installOnlyWarning, neverUpgraded } from './install-only';
import { ReleaseState } from './release-state';
import { withConfigHash } from './rolls';
import { runOf } from './runs';

const IGNORE_HEALTH = 'argocd.argoproj.io/ignore-healthcheck';

export interface Schedule {
  /** Without the hooks that do not run now. */
  readonly resources: readonly Resource[];
  /** By logical key, for the Jobs that are not simply named after their spec. Those left out are here too. */
  readonly naming: ReadonlyMap<string, JobNaming>;
  /** By release, what the next lock must remember. */
  readonly records: ReadonlyMap<string, HooksLock>;
}

interface Context {
  readonly lock: Lock;
  readonly hasFluxWaves: boolean;
  readonly keepsNoLock: boolean;
  readonly configMaps: ConfigMaps;
  readonly report: Report;
}

/** Decides from the lock which former hooks are in the output, and under which names: that is, which of them run. */
export function scheduleHooks(all: readonly Resource[], lock: Lock, input: SynthInput, report: Report): Schedule {
  const naming = new Map<string, JobNaming>();
  const records = new Map<string, HooksLock>();
  const concerned = new Set(all.filter(({ object }) => needsScheduling(object)).map(({ release }) => release));
  if (concerned.size === 0) return { resources: all, naming, records };

  const configs = all.map(({ object }) => object).filter((object) => isKind(object, 'ConfigMap'));
  const configMaps = new Map(configs.map((config) => [objectKey(config), config]));
  const { fluxNamespace, keepsNoLock = false } = input;
  const context = { lock, hasFluxWaves: fluxNamespace !== undefined, keepsNoLock, configMaps, report };
  const resources = [...groupBy(all, ({ release }) => release)].flatMap(([name, members]) => {
    if (!concerned.has(name)) return members;
    const scheduled = scheduleRelease(members, context, naming);
    records.set(name, scheduled.record);
    return scheduled.resources;
  });
  return { resources, naming, records };
}

export function withHookRecords(
  releases: Lock['releases'],
  { records }: Schedule,
  lock: Lock,
): Map<string, ReleaseLock> {
  const hooksOf = (name: string): HooksLock | undefined => records.get(name) ?? spentRequests(lock.releases.get(name));
  return new Map([...releases].map(([name, release]) => [name, { ...release, hooks: hooksOf(name) }]));
}

/** Tokens outlast the hooks and the release, or a revert that brings those back would run a restore again. */
function spentRequests(before: ReleaseLock | undefined): HooksLock | undefined {
  const requests = before?.hooks?.requests ?? [];
  return requests.length > 0 && !before?.draft ? { requests, tracked: {} } : undefined;
}

function needsScheduling(object: KubeObject): boolean {
  return isScheduledHook(object) || namesOtherJobs(object) || annotation(object, HOOKLESS.rollsWith) !== undefined;
}

function namesOtherJobs(object: KubeObject): boolean {
  return isJob(object) && annotation(object, HOOKLESS.namesJobs) !== undefined;
}

/** Adds to `naming`. */
function scheduleRelease(
  given: readonly Resource[],
  { lock, hasFluxWaves, keepsNoLock, configMaps, report }: Context,
  naming: Map<string, JobNaming>,
): { resources: Resource[]; record: HooksLock } {
  const rolled = given.map(({ object, release }) => withConfigHash(object, configMaps, lock.releases.get(release)));
  const members = given.map((resource, index) => ({ ...resource, object: rolled[index].object }));
  const objects = members.map(({ object }) => object);
  const digests = workloadDigests(objects, configMaps);
  const state = new ReleaseState(members, digests, lock, report);
  const release = {
    state,
    hooks: objects.filter(isScheduledHook),
    workloads: contentHash(Object.fromEntries(digests)),
  };

  const tracked: Record<string, Tracked> = {};
  for (const [key, digest] of digests) tracked[key] = { digest };
  for (const { object, unrolled } of rolled) {
    const key = logicalKey(object);
    if (unrolled && digests.has(key)) tracked[key] = { ...tracked[key], unrolled };
  }

  const leftOut = new Set<KubeObject>();
  for (const member of members.filter(({ object }) => isScheduledHook(object))) {
    const { object } = member;
    const run = runOf(object, release);
    if (!run.isInOutput) leftOut.add(object);
    tracked[logicalKey(object)] = { digest: hookDigest(object), runsAt: runsAt(object), hash: run.hash };
    naming.set(logicalKey(object), { hash: run.hash ?? '' });
    const warning = runsAt(object) === 'install' ? installOnlyWarning(member, run, state) : undefined;
    if (warning) report.warnings.push(warning);
    if (keepsNoLock && runsAt(object) === 'upgrade' && !run.isInOutput) report.warnings.push(neverUpgraded(member));
  }

  for (const job of objects.filter(namesOtherJobs)) {
    const key = logicalKey(job);
    const record = state.recordOf(key);
    const isSameRun = record?.digest === tracked[key].digest && record.hash === tracked[key].hash;
    if (!state.predatesRecords(job) && !(isSameRun && record.literal)) continue;
    tracked[key] = { ...tracked[key], literal: true };
    naming.set(key, { ...naming.get(key), isLiteral: true });
  }

  // What Helm deleted after a hook, such as its binding, leaves with it.
  const running = new Set(release.hooks.filter((job) => !leftOut.has(job)).map(runsAt));
  const isInOutput = (object: KubeObject): boolean => {
    if (isAction(object)) return !leftOut.has(object);
    const occasion = runsAt(object);
    return (occasion !== 'install' && occasion !== 'upgrade') || running.has(occasion);
  };
  const resources = members
    .filter(({ object }) => isInOutput(object))
    .map((member) => ({ ...member, object: forEngines(member.object, hasFluxWaves) }));
  return { resources, record: { requests: sortedUnique(state.requests), tracked } };
}

function forEngines(object: KubeObject, hasFluxWaves: boolean): KubeObject {
  if (isTest(object)) return withAnnotations(object, { [IGNORE_HEALTH]: 'true' });
  return isAction(object) && runsAt(object) === 'install' ? asInstallOnly(object, hasFluxWaves) : object;
}
