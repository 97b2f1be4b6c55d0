import { groupBy } from '../base/collections';
import { type Problem, throwIfAny } from '../base/problems';
import type { Report } from '../base/report';
import { changedChart, chartLockOf } from '../lock/chart';
import type { Lock, Removal } from '../lock/lock';
import { Catalog } from '../manifest/catalog';
import { compareText } from '../manifest/kinds';
import { logicalKey } from '../manifest/logical-name';
import { identityOf, parseKey } from '../manifest/object';
import { duplicate } from '../rules/duplicate';
import { runRules, toProblem } from '../rules/run';
import { withCorrectedScope } from './correct-scope';
import { warnOfDrift } from './drift';
import { deployEditedConfig, withConfigRecords } from './existing-config';
import { scheduleHooks, withHookRecords } from './hooks/schedule';
import { applyRecipes } from './generator/apply';
import { nameJobs } from './job-names';
import { withObjectsLeftBehind } from './left-behind';
import type { PlainObject, ReleaseInput, RemovedRelease, Resource, SynthesizedRelease, SynthInput } from './model';
import { checkMoves, checkRemovals, deployedObjects } from './moves';
import { nextReleaseLocks } from './next-lock';
import { placeRelease } from './place';
import { repeatedObjects } from './repeated';
import { applyRevisions } from './revisions/apply';
import { RECORD_CRD } from './revisions/records';
import { applyScope } from './scope';
import { isSecretInUse, prunedSecretsInUse } from './secrets-in-use';
import { assignOwners, DEFAULT_SHARED_RELEASE } from './shared';
import { checkDeadlines, validate } from './validate';
import { assignWaves, type ReleaseOrder } from './waves/assign';

export interface Synthesis {
  /** By name. */
  readonly releases: readonly SynthesizedRelease[];
  /** Releases that the app declares removed. */
  readonly removed: readonly RemovedRelease[];
  /** The lock to store with this output. */
  readonly lock: Lock;
  readonly warnings: readonly Problem[];
}

const asWritten = repeatedObjects();
const asRenamed = repeatedObjects();

/**
 * From plain objects to finished ones in waves. It is a pure function, and throws every problem at once.
 *
 * scope -> recipes -> owners -> checks -> revisions -> hooks -> Job names -> waves -> annotations -> lock
 */
export function synthesize(givenInput: SynthInput, givenLock: Lock): Synthesis {
  const { input, lock } = withCorrectedScope(givenInput, givenLock);
  const report: Report = { errors: [...(input.report?.errors ?? [])], warnings: [...(input.report?.warnings ?? [])] };
  const { sharedRelease = DEFAULT_SHARED_RELEASE, removed = new Map(), plainObjects = [] } = input;

  const scoped = applyScope(input.resources, input.releases, report);
  const withConfig = deployEditedConfig(scoped, input, lock, report);
  const { resources: withGenerators, dependencies } = applyRecipes(withConfig.resources, input, report);
  const owned = resourcesWithOwners(withGenerators, input, sharedRelease, lock).map(asWritten);
  const releases = allReleases(input, owned, sharedRelease);
  validate(input, releases, owned, report);
  checkRemovals(releases, removed, lock, report);
  for (const { name, place, chart } of releases) {
    report.errors.push(...changedChart(chart, lock.releases.get(name)?.chart, place));
  }

  const revisionContext = {
    lock,
    deployed: deployedObjects(lock),
    releases: new Set(releases.map(({ name }) => name)),
    records: input.revisionRecords === true,
  };
  const { resources: withRevisions, revisions } = applyRevisions(owned, revisionContext, report);
  const schedule = scheduleHooks(withRevisions, lock, input, report);
  checkDeadlines(input, schedule.resources, report);
  const resources = nameJobs(schedule.resources, report, schedule.naming).map(asRenamed);

  const catalog = new Catalog(resources, input.existing);
  // A name with its hash may be one that another object was given.
  if (report.errors.length === 0) {
    report.errors.push(...runRules([duplicate], { subjects: resources, catalog, closed: true }).map(toProblem));
  }

  const { droppedDependencies } = input;
  const orders = assignWaves(
    { releases, resources, catalog, sharedRelease, dependencies, droppedDependencies },
    lock,
    report,
  );
  const resourcesByRelease = groupBy(resources, ({ release }) => release);
  const placed = releases.map((release) => {
    const members = resourcesByRelease.get(release.name) ?? [];
    const order = orders.get(release.name) as ReleaseOrder;
    const laidOut = placeRelease(release, members, order, catalog, lock.releases.get(release.name));
    warnOfDrift(release, laidOut, order, report);
    return { ...laidOut, chart: chartLockOf(release.chart) };
  });

  const resetReleases = new Set(releases.filter(({ resetWaves }) => resetWaves).map(({ name }) => name));
  const releaseLocks = nextReleaseLocks(placed, removed, sharedRelease, resetReleases, lock);
  const nextLock: Lock = {
    ...lock,
    fluxNamespace: input.fluxNamespace,
    releases: withConfigRecords(withHookRecords(releaseLocks, schedule, lock), withConfig),
    plainObjects: new Map(plainObjects.map((plain) => [plain.key, plain.protected])),
    revisions,
  };
  checkMoves(lock, nextLock, (key) => placeOf(key, resources, plainObjects), resetReleases, report);
  report.errors.push(...prunedSecretsInUse(lock, nextLock, resources, catalog));
  const finalLock = withObjectsLeftBehind(lock, nextLock, report, (key) => isSecretInUse(key, resources, catalog));
  throwIfAny(report.errors);

  return { releases: placed, removed: removedReleases(removed, nextLock), lock: finalLock, warnings: report.warnings };
}

/** The app's objects, each in the one release that owns it. */
function resourcesWithOwners(
  scoped: readonly Resource[],
  input: SynthInput,
  sharedRelease: string,
  lock: Lock,
): Resource[] {
  const resources = [...scoped];
  if (input.revisionRecords) {
    resources.push({ object: RECORD_CRD, release: sharedRelease, place: 'revisionRecords', implied: true });
  }
  const { existing = [], plainObjects = [] } = input;
  const outsideReleases = new Catalog([], [...existing, ...plainObjects.map(({ key }) => parseKey(key))]);
  return assignOwners(resources, sharedRelease, (object) => outsideReleases.exists(identityOf(object)), lock);
}

/** The user's releases, and the shared one if it owns anything. Sorted by name. */
function allReleases(input: SynthInput, resources: readonly Resource[], sharedRelease: string): ReleaseInput[] {
  const releases = [...input.releases];
  if (resources.some(({ release }) => release === sharedRelease)) {
    releases.unshift({ name: sharedRelease, place: 'the release for shared Namespaces and CRDs' });
  }
  return releases.sort((a, b) => compareText(a.name, b.name));
}

function placeOf(key: string, resources: readonly Resource[], plainObjects: readonly PlainObject[]): string {
  const resource = resources.find(({ object }) => logicalKey(object) === key);
  if (resource) return resource.place;
  return plainObjects.find((plain) => plain.key === key)?.place ?? key;
}

function removedReleases(removals: ReadonlyMap<string, Removal>, lock: Lock): RemovedRelease[] {
  const removed: RemovedRelease[] = [];
  for (const [name, removal] of removals) {
    const waves = lock.releases.get(name)?.waves;
    if (waves) removed.push({ name, removal, waves });
  }
  return removed.sort((a, b) => compareText(a.name, b.name));
}
