import { type Dirent, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

/** Large, and never home to an output or a lock. */
export const TOOL_FOLDERS = ['.git', 'node_modules'];

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Whether an error says that a path holds nothing of the kind that was asked for. */
export function isAbsent(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR', 'EISDIR'].includes(errorCode(error) ?? '');
}

function orAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** For small files of our own, outside the repository. A user's file goes through `input.ts`. */
export function readIfPresent(path: string): string | undefined {
  return orAbsent(() => readFileSync(path, 'utf8'));
}

/** Whether a path leads to a file. Links are followed. */
export function isFile(path: string): boolean {
  return statsIfReadable(path)?.isFile() ?? false;
}

/** Whether a path leads to a folder. Links are followed. */
export function isFolder(path: string): boolean {
  return statsIfReadable(path)?.isDirectory() ?? false;
}

function statsIfReadable(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** A folder's entries; none if there is no such folder. */
export function entriesOf(folder: string): Dirent[] {
  return orAbsent(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/**
 * Relative paths of the files in a folder and below it, or below only the named sub-folders. Links are not followed.
 */
export function listFiles(folder: string, only?: readonly string[]): string[] {
  const found: string[] = [];
  const visit = (prefix: string, subfolders?: readonly string[]): void => {
    for (const entry of entriesOf(join(folder, prefix))) {
      if (entry.isFile()) found.push(prefix + entry.name);
      else if (entry.isDirectory() && (subfolders?.includes(entry.name) ?? true)) visit(`${prefix}${entry.name}/`);
    }
  };
  visit('', only);
  return found;
}

/** The files of an output folder. With `output: .` it also holds git's and npm's folders, which are left out. */
export function listOutputFiles(outdir: string): string[] {
  const subfolders = entriesOf(outdir)
    .map(({ name }) => name)
    .filter((name) => !TOOL_FOLDERS.includes(name));
  return listFiles(outdir, subfolders);
}

/** A path with its symbolic links resolved, as far as it exists. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? path : join(realPath(parent), basename(path));
  }
}

/** Whether a path is a folder or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

export function sleep(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

export function toPosix(path: string): string {
  return path.split(sep).join('/');
}

/** A path for messages: relative where that is shorter to read. */
export function displayPath(path: string, cwd = process.cwd()): string {
  return isWithin(path, cwd) ? toPosix(relative(cwd, path)) || '.' : path;
}
