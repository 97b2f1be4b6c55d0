import { append } from '../base/collections';
import type { Report } from '../base/report';
import { listSome } from '../base/text';
import type { Lock, ObjectLock } from '../lock/lock';
import { describeKey } from '../manifest/object';
import { deployedObjects, MOST_LEFT_BEHIND } from './moves';

/**
 * Marks in the lock the objects that have left the output while protected, and warns of those that leave now.
 * The mark tells `plan` that the user expects one to stay, which it does only if its protection was deployed.
 * `isNeeded` says which of them the app still uses.
 */
export function withObjectsLeftBehind(
  before: Lock,
  after: Lock,
  report: Report,
  isNeeded: (key: string) => boolean = () => false,
): Lock {
  const objectsAfter = deployedObjects(after);
  const releases = new Map(after.releases);
  for (const [name, { objects, hooks }] of before.releases) {
    const release = after.releases.get(name);
    const left = [...objects].filter(([key, entry]) => isMeantToStay(entry) && !objectsAfter.has(key));
    if (!release || left.length === 0) continue;

    const marked = new Map(release.objects);
    for (const [key, { wave }] of left) marked.set(key, { wave, ...marked.get(key), gone: true, left: true });
    releases.set(name, { ...release, objects: marked });
    // The objects of an orphaned release have a warning of their own.
    if (release.removed === 'orphan') continue;
    // The warning advises deletion, and an install-only Job that is deleted before this commit deploys runs again.
    const mustStay = (key: string): boolean => hooks?.tracked[key]?.runsAt === 'install' || isNeeded(key);
    const toWarnOf = left.filter(([key, entry]) => !(entry.protected && mustStay(key)));
    warn(name, toWarnOf, report);
  }
  return { ...after, releases };
}

function isMeantToStay(entry: ObjectLock): boolean {
  return Boolean(entry.protected || entry.protectedInDraft || entry.left);
}

function warn(release: string, left: readonly [string, ObjectLock][], report: Report): void {
  const objectsByFate = new Map<'stays' | 'deleted', string[]>();
  for (const [key, entry] of left) {
    if (!entry.gone) append(objectsByFate, entry.protected ? 'stays' : 'deleted', describeKey(key));
  }

  const staying = objectsByFate.get('stays');
  if (staying) {
    report.warnings.push({
      place: release,
      message: `no longer in the output, but protected and so left in the cluster if that protection has deployed: ${listSome(staying, MOST_LEFT_BEHIND)}`,
      fix: '`hookless plan` says whether it has; delete each by hand once you are sure; a claim under a new name starts empty',
    });
  }
  const deleted = objectsByFate.get('deleted');
  if (deleted) {
    report.warnings.push({
      place: release,
      message: `no longer in the output, and not yet protected in the base, so the merge deletes: ${listSome(deleted, MOST_LEFT_BEHIND)}`,
      fix: 'keep each in the app, protected, and let that deploy; remove it in a later merge',
    });
  }
}
