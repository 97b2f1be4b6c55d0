import { existsSync, mkdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { displayPath, errorCode } from './files';
import { progress } from './progress';
import { cannotWrite } from './write-error';

/** Ends the name of a file or folder that is being written. A killed run leaves these, and the next removes them. */
const STAGED = '.hookless-tmp';

/** With the encoding named, Node writes text without a buffer in between. */
const ANEW = { flag: 'wx', encoding: 'utf8' } as const;

/** One step from what is on disk to what should be. Without text, the file goes. */
export interface Change {
  readonly folder: string;
  readonly path: string;
  readonly text?: string;
  readonly isNew?: boolean;
  /** The first folder of its path is missing and all ours, so one rename can bring every file in it. */
  readonly inNewFolder?: boolean;
}

/** A change whose content may be bytes. */
export type Write = Omit<Change, 'text'> & { readonly text?: string | Buffer };

export function isStaged(path: string): boolean {
  return path.endsWith(STAGED) || topOf(path).endsWith(STAGED);
}

/** These folders, and what a killed run may have left of them. */
export function withStaged(folders: readonly string[]): string[] {
  return folders.flatMap((folder) => [folder, folder + STAGED]);
}

/** The first step of a path. */
export function topOf(path: string): string {
  return path.split('/', 1)[0];
}

/**
 * The one writer. Every file is staged before any is replaced, so a full disk changes nothing, and no file is ever
 * half-written.
 */
export function applyChanges(changes: readonly Write[]): void {
  const writes = changes.filter(({ text }) => text !== undefined);
  stageAll(writes);
  const moved = new Set<string>();
  const toMove = new Set(writes.map(unitOf));
  for (const change of changes) {
    const unit = unitOf(change);
    // A leftover of a killed run may have the name of a file that was staged just now.
    const isStagedNow = unit.endsWith(STAGED) && toMove.has(unit.slice(0, -STAGED.length));
    if (isStagedNow || moved.has(unit)) continue;
    try {
      if (change.text === undefined) remove(change);
      else renameSync(unit + STAGED, unit);
    } catch (error) {
      throw cannotWrite(displayPath(unit), error, 'the next run will finish the work');
    }
    if (change.inNewFolder) moved.add(unit);
  }
}

/** The file or new folder that is renamed to put a write in place. */
function unitOf({ folder, path, inNewFolder }: Write): string {
  return join(folder, inNewFolder ? topOf(path) : path);
}

/** Where a write waits for that. */
function stagingOf({ folder, path, inNewFolder }: Write): Write {
  return { folder, path: inNewFolder ? path.replace('/', `${STAGED}/`) : path + STAGED };
}

/** Writes each file beside its place. If one fails, none stays. */
function stageAll(writes: readonly Write[]): void {
  const folderExisted = new Map<string, boolean>();
  const emptied = new Set<string>();
  for (const [index, write] of writes.entries()) {
    progress.count('writing files', index, writes.length);
    try {
      if (write.inNewFolder) removeLeftoverOnce(unitOf(write) + STAGED, emptied);
      stage(write, folderExisted);
    } catch (error) {
      for (const begun of writes.slice(0, index + 1)) attempt(() => remove(stagingOf(begun)));
      throw cannotWrite(displayPath(pathOf(write)), error, 'nothing has changed');
    }
  }
}

/** What a killed run staged must not arrive with this run's files. */
function removeLeftoverOnce(folder: string, done: Set<string>): void {
  if (!done.has(folder)) rmSync(folder, { recursive: true, force: true });
  done.add(folder);
}

function stage(write: Write, folderExisted: Map<string, boolean>): void {
  const staged = pathOf(stagingOf(write));
  const folder = dirname(staged);
  if (!folderExisted.has(folder)) {
    const created = mkdirSync(folder, { recursive: true });
    folderExisted.set(folder, created === undefined);
  }
  // The rename would fail too, but only after other files have been replaced.
  const mayMeetFolder = write.isNew && !write.inNewFolder && folderExisted.get(folder);
  if (mayMeetFolder && existsSync(pathOf(write))) throw Object.assign(new Error(), { code: 'EISDIR' });
  createAnew(staged, write.text as string | Buffer);
}

/** It never writes into what is already there, which could be a link to another file. */
function createAnew(file: string, content: string | Buffer): void {
  try {
    writeFileSync(file, content, ANEW);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
    rmSync(file);
    writeFileSync(file, content, ANEW);
  }
}

function pathOf({ folder, path }: Write): string {
  return join(folder, path);
}

/** Removes a file and the folders that this empties. */
function remove(change: Write): void {
  rmSync(pathOf(change), { force: true });
  for (let parent = dirname(pathOf(change)); parent.length > change.folder.length; parent = dirname(parent)) {
    const wasEmpty = attempt(() => rmdirSync(parent));
    if (!wasEmpty) return;
  }
}

/** Whether an action succeeded. */
function attempt(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
