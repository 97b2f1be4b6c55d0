import { append } from '../base/collections';
import { didYouMean } from '../base/problems';
import type { Report } from '../base/report';
import { listSome } from '../base/text';
import type { Lock, ObjectLock, Removal } from '../lock/lock';
import { describeKey } from '../manifest/object';
import type { ReleaseInput } from './model';

/** The user deletes what stays in the cluster by hand, and so needs more than a sample of it. */
export const MOST_LEFT_BEHIND = 50;

/** Where a lock says that an object is now. Without a release, it is in a plain chart. */
export interface Deployed extends Partial<ObjectLock> {
  readonly release?: string;
}

/** By logical key. */
export function deployedObjects(lock: Lock): Map<string, Deployed> {
  const deployed = new Map<string, Deployed>();
  for (const [key, isProtected] of lock.plainObjects) deployed.set(key, { protected: isProtected });
  for (const [release, { objects }] of lock.releases) {
    for (const [key, entry] of objects) {
      if (!entry.gone) deployed.set(key, { ...entry, release });
    }
  }
  return deployed;
}

/**
 * Refuses each move between Kustomizations that Flux would carry out by deleting the object.
 * An object that the deployed output already protects may go anywhere.
 */
export function checkMoves(
  before: Lock,
  after: Lock,
  placeOf: (key: string) => string,
  resetReleases: ReadonlySet<string>,
  report: Report,
): void {
  const objectsAfter = deployedObjects(after);
  const formerFluxNamespace = before.fluxNamespace === after.fluxNamespace ? undefined : before.fluxNamespace;

  const keysByMove = new Map<string, string[]>();
  for (const [key, from] of deployedObjects(before)) {
    const to = objectsAfter.get(key);
    if (!to || from.protected) continue;
    const move = describeUnsafeMove(from, to, formerFluxNamespace, resetReleases);
    if (move) append(keysByMove, move, key);
  }

  if (formerFluxNamespace !== undefined) checkOrphans(before, after, formerFluxNamespace, report);

  for (const [move, keys] of keysByMove) {
    const pronoun = keys.length > 1 ? 'them' : 'it';
    report.errors.push({
      place: placeOf(keys[0]),
      message: `${listObjects(keys)} would move ${move}, and Flux would delete and recreate ${pronoun}`,
      fix: 'undo the move, call handOver(construct) where it is now, and let that commit deploy; then move it in the next',
    });
  }
}

/** It is a release's own Kustomizations that are told to let go, so they must still be where they were. */
function checkOrphans(before: Lock, after: Lock, formerFluxNamespace: string, report: Report): void {
  for (const [name, { objects }] of before.releases) {
    if (after.releases.get(name)?.removed !== 'orphan') continue;
    const prunable = [...objects].filter(([, entry]) => !entry.gone && !entry.protected).map(([key]) => key);
    if (prunable.length === 0) continue;
    report.errors.push({
      place: name,
      message: `the release is orphaned as its Kustomizations leave ${formerFluxNamespace}, so Flux would delete ${listObjects(prunable)}`,
      fix: "orphan the release, and let that commit deploy; then change Flux's namespace in the next",
    });
  }
}

/** Completes "would move ...". Undefined if the object stays, or only goes to an earlier wave by itself. */
function describeUnsafeMove(
  from: Deployed,
  to: Deployed,
  formerFluxNamespace: string | undefined,
  resetReleases: ReadonlySet<string>,
): string | undefined {
  if (from.release !== to.release) return `from ${describeOwner(from)} to ${describeOwner(to)}`;
  // The user's own Kustomization applies a plain chart.
  if (to.release === undefined) return undefined;
  if (formerFluxNamespace !== undefined) return `out of the Flux Kustomizations in ${formerFluxNamespace}`;
  if (resetReleases.has(to.release) && from.wave !== to.wave) {
    return `to another wave of ${describeOwner(to)}, whose waves are reset`;
  }
  return undefined;
}

export function describeOwner({ release }: { readonly release?: string }): string {
  return release === undefined ? 'a plain chart' : `the release ${release}`;
}

/** A release may leave the app only by `removeRelease`. Without that, a slip or a rename would delete its objects. */
export function checkRemovals(
  releases: readonly ReleaseInput[],
  removals: ReadonlyMap<string, Removal>,
  lock: Lock,
  report: Report,
): void {
  const inApp = new Set(releases.map(({ name }) => name));
  checkMissingReleases(inApp, removals, lock, report);
  checkRemoveReleaseCalls(inApp, removals, lock, report);
}

function checkMissingReleases(
  inApp: ReadonlySet<string>,
  removals: ReadonlyMap<string, Removal>,
  lock: Lock,
  report: Report,
): void {
  for (const [name, release] of lock.releases) {
    // The shared release comes and goes by itself, and a draft was never deployed.
    if (inApp.has(name) || release.shared || release.draft) continue;

    const removal = removals.get(name);
    if (!removal && !release.removed) {
      report.errors.push({
        place: name,
        message: `the lock has the release ${name}, and the app does not`,
        fix: `call app.removeRelease('${name}', 'prune') to delete its objects, or 'orphan' to leave them; to rename it, hand it over first`,
      });
      continue;
    }

    const deployedKeys = [...release.objects].filter(([, { gone }]) => !gone).map(([key]) => key);
    if (removal === 'orphan' && deployedKeys.length > 0) {
      report.warnings.push({
        place: name,
        message: `the release is orphaned, and these stay in the cluster: ${listObjects(deployedKeys, MOST_LEFT_BEHIND)}`,
        fix: 'keep the removeRelease call until this commit has deployed',
      });
    }
  }
}

function checkRemoveReleaseCalls(
  inApp: ReadonlySet<string>,
  removals: ReadonlyMap<string, Removal>,
  lock: Lock,
  report: Report,
): void {
  for (const name of removals.keys()) {
    if (inApp.has(name)) {
      report.errors.push({
        place: name,
        message: `the release ${name} is both in the app and declared removed`,
        fix: 'drop one of the two',
      });
    } else if (!lock.releases.has(name)) {
      report.warnings.push({
        place: name,
        message: `the release ${name} is declared removed, but the lock has never had it`,
        fix: `${didYouMean(name, [...lock.releases.keys()])}correct or drop the removeRelease call`,
      });
    }
  }
}

function listObjects(keys: readonly string[], most?: number): string {
  return listSome(keys.map(describeKey), most);
}
