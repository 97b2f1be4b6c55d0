import { isEmptyLock, type Lock, type ObjectLock, type ReleaseLock, type RevisionEntry } from './lock';

/**
 * The lock to synthesize from, given that of the deployed branch (`base`) and that of the working copy (`local`).
 * Only the base says what is in the cluster. The working copy can make waves earlier, and offer revisions to pin.
 */
export function combineLocks(base: Lock, local: Lock): Lock {
  const releases = new Map(base.releases);
  for (const [name, release] of local.releases) {
    releases.set(name, combineReleases(base.releases.get(name), release));
  }

  const revisions = new Map(base.revisions);
  for (const [historyId, entries] of local.revisions) {
    revisions.set(historyId, combineRevisions(base.revisions.get(historyId) ?? [], entries));
  }

  // These are the user's decisions, like the source. So the working copy has the last word, unless its lock is lost.
  const { rollbacks, forgotten } = isEmptyLock(local) ? base : local;
  const verbatimFiles = [...new Set([...base.verbatimFiles, ...local.verbatimFiles])];
  return { ...base, releases, revisions, rollbacks, forgotten, verbatimFiles };
}

function combineReleases(base: ReleaseLock | undefined, local: ReleaseLock): ReleaseLock {
  const objects = new Map(base?.objects);
  for (const [key, entry] of local.objects) objects.set(key, combineObjects(objects.get(key), entry));

  const waves = [...new Set([...(base?.waves ?? []), ...local.waves])].sort((a, b) => a - b);
  // The chart that the branch's author saw is the one to hold to.
  const chart = local.chart ?? base?.chart;
  if (!base) return { draft: true, waves, objects, chart };
  return { ...base, waves, objects, chart };
}

/** The earlier wave wins, since a move to a later one would prune the object. */
function combineObjects(base: ObjectLock | undefined, local: ObjectLock): ObjectLock {
  // Not deployed, so only its wave counts.
  if (!base) return { wave: local.wave, gone: true };
  return { ...base, wave: Math.min(base.wave, local.wave) };
}

/** What only the working copy has is a draft. */
function combineRevisions(base: readonly RevisionEntry[], local: readonly RevisionEntry[]): RevisionEntry[] {
  const deployedHashes = new Set(base.map(({ hash }) => hash));
  const drafts = local.filter(({ hash }) => !deployedHashes.has(hash)).map((entry) => ({ ...entry, draft: true }));
  return [...base, ...drafts];
}
