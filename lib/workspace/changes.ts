import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Problem } from '../base/problems';
import { listSome } from '../base/text';
import { hasConflict } from '../lock/conflicts';
import { FORGOTTEN_TEXT, isLockFile, isRevisionFile, LOCK_FOLDERS, MAIN_FILE } from '../lock/format';
import { isGenerated, KUSTOMIZATION, OWN_FOLDERS, releaseFolder, releaseOfPath } from '../output/layout';
import { isEarlierRender, isGeneratedAt } from '../output/read/ownership';
import type { Draft } from './draft';
import { displayPath, listFiles } from './files';
import { type Comparison, type IsOurs, SharedFolder } from './folder';
import { type Change, isStaged, withStaged } from './write';

/**
 * What differs, in the order to apply it in: the output, then the lock's main file and its revisions, then the rest of
 * the lock. A run that is killed at any step so leaves a lock that opens, and that leads to the same output.
 */
export function changesFor(draft: Draft): Comparison {
  const output = outputChanges(draft);
  const lock = lockChanges(draft);
  return {
    changes: [...output.changes, ...lock.changes],
    errors: [...output.errors, ...lock.errors],
    warnings: output.warnings,
  };
}

function outputChanges(draft: Draft): Comparison {
  const { outdir, files } = draft;
  const folder = new SharedFolder(outdir, OWN_FOLDERS);
  const hasLock = !draft.isFirst || existsSync(join(draft.lockDir, MAIN_FILE));
  const headerless = new Set(draft.earlierFiles);

  const mayOverwrite: IsOurs = (path, text) => {
    if (headerless.has(path) || isGenerated(text)) return true;
    // An App that has just become a GitOpsApp has its plain charts' files, and no lock yet to list them.
    const wanted = files.get(path) as string;
    return !hasLock && !isGenerated(wanted) && isEarlierRender(text, wanted);
  };
  const writes = folder.writes(files, mayOverwrite);

  const present = listFiles(outdir, withStaged(OWN_FOLDERS));
  const unwanted = [...present, ...headerless].filter((path) => !files.has(path) && !isStaged(path));
  const removals = folder.removals(unwanted, (path, text) => headerless.has(path) || isGeneratedAt(path, text));
  const leftovers = present.filter(isStaged).map((path) => folder.removal(path));
  const changes = [...writes.changes, ...removals, ...leftovers];

  if (hasLock) return { changes, errors: [...writes.errors, ...unknownReleases(draft, removals)], warnings: [] };

  // Without a lock, output of ours is another app's, or this app's lock is lost.
  const isOutput = (path: string): boolean => folder.holds(path, (_, text) => isGenerated(text));
  const replacesOutput = [...writes.changes, ...removals].some(({ path }) => isOutput(path));
  if (replacesOutput) return { changes, errors: [...writes.errors, outputWithoutLock(draft)], warnings: [] };
  const hasReleases = present.some((path) => releaseOfPath(path) !== undefined && isOutput(path));
  return { changes, errors: writes.errors, warnings: hasReleases ? [lostLock(draft)] : unlistedFiles(draft, present) };
}

function lockChanges({ lockDir, lockFiles }: Draft): Omit<Comparison, 'warnings'> {
  const folder = new SharedFolder(lockDir, LOCK_FOLDERS);
  const writes = folder.writes(lockFiles, isOwnLockFile);
  writes.changes.sort((a, b) => lockOrder(a.path) - lockOrder(b.path));

  const present = listFiles(lockDir, withStaged(LOCK_FOLDERS));
  const unwanted = present.filter((path) => isLockFile(path) && !lockFiles.has(path));
  const removals = folder.removals(unwanted, isOwnLockFile);
  const leftovers = present.filter(isStaged).map((path) => folder.removal(path));
  return { changes: [...writes.changes, ...removals, ...leftovers], errors: writes.errors };
}

function lockOrder(path: string): number {
  if (path === MAIN_FILE) return 0;
  return isRevisionFile(path) ? 1 : 2;
}

/**
 * Reading the lock has refused whatever does not belong in it, but for two things: the content of a forgotten
 * revision's marker, and under `--base` a revision that cannot be read. Those may be files of the user's.
 */
function isOwnLockFile(path: string, text: string): boolean {
  if (!isRevisionFile(path) || hasConflict(text)) return true;
  const compact = text.replace(/\s/g, '');
  return compact === '' || compact === FORGOTTEN_TEXT.trim() || /"(?:seq":\d|to":")/.test(compact);
}

/** A release that leaves the app is still in the lock when its files go. Any other was written with another lock. */
function unknownReleases({ outdir, lockDir, files, earlierReleases }: Draft, removals: readonly Change[]): Problem[] {
  const known = new Set(earlierReleases);
  const isUnknown = (release: string): boolean =>
    !known.has(release) && !files.has(`${releaseFolder(release)}/${KUSTOMIZATION}`);
  const unknown = removals.flatMap(({ path }) => releaseOfPath(path) ?? []).filter(isUnknown);
  if (unknown.length === 0) return [];
  const folders = listSome(unknown.map((release) => displayPath(join(outdir, releaseFolder(release)))));
  return [
    {
      place: displayPath(outdir),
      message: `synth would erase ${folders}, which neither the app nor ${displayPath(lockDir)} knows`,
      fix: 'if another app writes here, give each an outdir of its own; if it is left from another branch, or was never deployed, delete it',
    },
  ];
}

function outputWithoutLock({ outdir, lockDir }: Draft): Problem {
  return {
    place: displayPath(outdir),
    message: `synth would replace output that was written with another lock, or with one that is lost: there is no lock in ${displayPath(lockDir)}`,
    fix: 'if another app writes here, give each an outdir of its own; if the lock is lost, restore it from git or run "hookless synth --base <deployed branch>"; if the output was never deployed, delete it',
  };
}

function lostLock({ outdir, lockDir }: Draft): Problem {
  return {
    place: displayPath(lockDir),
    message: `there is no lock, but ${displayPath(outdir)} holds output of ours, so its waves and config history are forgotten`,
    fix: 'if that output is deployed, restore the lock from git and synthesize again before you commit',
  };
}

/**
 * Flux applies every manifest in a folder, until the folder gets a kustomization. The file may be the user's, which
 * stays, or what a plain App wrote for a release, which goes.
 */
function unlistedFiles({ outdir, files }: Draft, present: readonly string[]): Problem[] {
  return present
    .filter((path) => /^[^/]+\.ya?ml$/.test(path) && !files.has(path))
    .map((path) => ({
      place: displayPath(join(outdir, path)),
      message: `the new ${KUSTOMIZATION} does not list this file, so Flux would stop applying it and prune its objects`,
      fix: 'include it in a plain Chart, or move it to another Kustomization',
    }));
}
