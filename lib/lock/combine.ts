import { isEmptyLock, type Lock, type ObjectLock, type ReleaseLock, type RevisionEntry } from './lock';

/**
 * The lock to synthesize from, given that of the deployed branch (`base`) and that of the working copy (`local`).
 * Only the base says what is in the cluster. What else the working copy has is a draft, which leaves no trace
 * but for a revision that is pinned.
 */
export function combineLocks(base: Lock, local: Lock): Lock {
  const releases = new Map(base.releases);
  for (const [name, release] of local.releases) {
    const deployed = base.releases.get(name);
    // The chart that the branch's author saw is the one to hold to.
    const chart = release.chart ?? deployed?.chart;
    const known = deployed ? withDraftProtection(deployed, release) : draftOf(release, base);
    releases.set(name, { ...known, chart });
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

/** Protection that is not deployed keeps nothing, but it shows what the user expects to stay. */
function withDraftProtection(deployed: ReleaseLock, local: ReleaseLock): ReleaseLock {
  const objects = new Map(deployed.objects);
  for (const [key, entry] of deployed.objects) {
    if (entry.gone || entry.protected) continue;
    const draft = local.objects.get(key);
    if (draft?.protected || draft?.left) objects.set(key, { ...entry, protectedInDraft: true });
  }
  return { ...deployed, objects };
}

/** A release that the base does not know. */
function draftOf(local: ReleaseLock, base: Lock): ReleaseLock {
  if (!isEmptyLock(base)) return { draft: true, waves: [], objects: new Map() };

  // The base may have its lock in another folder. Then these numbers are deployed, and nothing may move later.
  const objects = new Map<string, ObjectLock>();
  for (const [key, { wave, formerWaves }] of local.objects) objects.set(key, { wave, formerWaves, gone: true });
  return {
    draft: true,
    waves: local.waves,
    pinnedWaves: local.pinnedWaves,
    objects,
    existingConfig: local.existingConfig,
  };
}

/** What only the working copy has is a draft. */
function combineRevisions(base: readonly RevisionEntry[], local: readonly RevisionEntry[]): RevisionEntry[] {
  const deployedHashes = new Set(base.map(({ hash }) => hash));
  const drafts = local.filter(({ hash }) => !deployedHashes.has(hash)).map((entry) => ({ ...entry, draft: true }));
  return [...base, ...drafts];
}
