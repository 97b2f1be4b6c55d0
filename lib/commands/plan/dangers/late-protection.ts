import { groupBy } from '../../../base/collections';
import { listSome } from '../../../base/text';
import type { Lock } from '../../../lock/lock';
import { parseLock } from '../../../lock/parse';
import { describe, keyOf } from '../../../manifest/object';
import type { Draft } from '../../../workspace/draft';
import { clusterOfLock, findLocks } from '../../../workspace/find-locks';
import { readLock } from '../../../workspace/read-lock';
import type { Change, Danger, Plan } from '../model';
import { toDanger } from './find';

/**
 * Objects that the user has protected and then removed, where the base never had the protection. The new output does
 * not show that, but its lock does: that of the drafts, or without any, the one on disk at or below `folder`.
 */
export function lateProtections(plan: Plan, drafts: readonly Draft[], folder: string): Danger[] {
  const dangers: Danger[] = [];
  for (const { cluster, changes } of plan.clusters) {
    const pruned = changes.filter(({ action, release }) => action === 'prune' && release !== undefined);
    if (pruned.length === 0) continue;
    const locks = drafts.length > 0 ? draftLocks(drafts, cluster) : locksOnDisk(folder, cluster);
    for (const [release, ofRelease] of groupBy(pruned, (change) => change.release!)) {
      const known = locks.find(({ releases }) => releases.has(release))?.releases.get(release);
      if (known?.removed === 'orphan') {
        dangers.push(ofOrphanedRelease(release, ofRelease, cluster));
        continue;
      }
      const subjects = ofRelease.map((change) => ({ ...change, name: change.logicalName ?? change.name }));
      const byKey = new Map(subjects.map((subject) => [keyOf(subject), subject]));
      for (const [key, subject] of byKey) {
        if (known?.objects.get(key)?.left) dangers.push(ofObject(subject, cluster));
      }
    }
  }
  return dangers;
}

function draftLocks(drafts: readonly Draft[], cluster: string | undefined): Lock[] {
  const ofCluster = drafts.filter((draft) => draft.cluster === cluster);
  return ofCluster.map(({ lockFiles, lockDir }) => parseLock(lockFiles, lockDir));
}

function locksOnDisk(root: string, cluster: string | undefined): Lock[] {
  const folders = findLocks(root).filter((folder) => clusterOfLock(folder) === cluster);
  return folders.map((folder) => readLock(folder, cluster));
}

function ofObject(subject: Change, cluster: string | undefined): Danger {
  const message = `${describe(subject)} is deleted: it was protected only on this branch, so the cluster never sees that`;
  const fix = 'keep it in the app, protected, and let that deploy; remove it in a later merge';
  return toDanger({ kind: 'protected-too-late', subject, message, fix }, cluster);
}

function ofOrphanedRelease(release: string, pruned: readonly Change[], cluster: string | undefined): Danger {
  const subject = { group: '', kind: 'Release', namespace: '', name: release };
  const objects = listSome(pruned.map(describe));
  const message = `the release ${release} was orphaned only on this branch, so the merge deletes ${objects}`;
  const fix = `keep the call of removeRelease('${release}', 'orphan') until it has deployed`;
  return toDanger({ kind: 'protected-too-late', subject, message, fix }, cluster);
}
