import { lstatSync, type Stats } from 'node:fs';
import { join, posix } from 'node:path';
import { HooklessError, type Problem } from '../base/problems';
import { decodeText } from '../manifest/read/text';
import type { Files } from '../output/layout';
import { displayPath, isAbsent } from './files';
import { readBytesIfPresent, unreadable } from './input';
import { progress } from './progress';
import { type Change, topOf } from './write';

/** What it takes to bring a folder up to date. With any error, none of it may be done. */
export interface Comparison {
  readonly changes: Change[];
  readonly errors: Problem[];
  readonly warnings: Problem[];
}

/** Whether we wrote the file at a path, which now holds this text. */
export type IsOurs = (path: string, text: string) => boolean;

/**
 * A folder that we share with the user. Every overwrite and every removal is decided here: the file must be ours, and
 * no symbolic link below the folder may lead to it.
 */
export class SharedFolder {
  private readonly stats = new Map<string, Stats | undefined>();

  /** `ownFolders` are those directly below it where only we create files. */
  public constructor(
    private readonly folder: string,
    private readonly ownFolders: readonly string[] = [],
  ) {}

  /** The writes that give the folder these files, and a refusal for each file of the user's that is in the way. */
  public writes(files: Files, isOurs: IsOurs): Omit<Comparison, 'warnings'> {
    const changes: Change[] = [];
    const errors = new Map<string, Problem>();
    let compared = 0;
    for (const [path, text] of files) {
      progress.count('comparing files', compared++, files.size);
      const current = this.bytes(path);
      if (current && isSameText(current.toString(), text)) continue;
      const top = topOf(path);
      const inNewFolder = top !== path && this.ownFolders.includes(top) && this.stat(top) === undefined;
      changes.push({ folder: this.folder, path, text, isNew: current === undefined, inNewFolder });
      const obstacle = this.obstacle(path, current, isOurs);
      if (obstacle) errors.set(obstacle.place, obstacle);
    }
    return { changes, errors: [...errors.values()] };
  }

  /** The removals of those of these files that are there and are ours. */
  public removals(paths: Iterable<string>, isOurs: IsOurs): Change[] {
    return [...new Set(paths)].filter((path) => this.holds(path, isOurs)).map((path) => this.removal(path));
  }

  public removal(path: string): Change {
    return { folder: this.folder, path };
  }

  /** Whether a file is there and is ours. */
  public holds(path: string, isOurs: IsOurs): boolean {
    const text = this.text(path);
    return text !== undefined && isOurs(path, text);
  }

  /** The text of a file. There is none behind a symbolic link, or in a file that is not text. */
  public text(path: string): string | undefined {
    const bytes = this.linkTo(path) === undefined ? this.bytes(path) : undefined;
    return bytes && textOf(bytes);
  }

  public place(path = ''): string {
    return displayPath(join(this.folder, path));
  }

  private obstacle(path: string, current: Buffer | undefined, isOurs: IsOurs): Problem | undefined {
    const link = this.linkTo(path);
    if (link !== undefined) {
      return {
        place: this.place(link),
        message: 'this is a symbolic link, and synth would replace it or write through it',
        fix: 'move it away, or choose another folder to write to',
      };
    }
    if (current === undefined || current.length === 0) return undefined;
    const text = textOf(current);
    if (text !== undefined && isOurs(path, text)) return undefined;
    return {
      place: this.place(path),
      message: 'this file is not ours, and synth would overwrite it',
      fix: 'move it away, or choose another folder to write to; if it is what is left of earlier output, delete it',
    };
  }

  private bytes(path: string): Buffer | undefined {
    const stats = this.stat(path);
    if (!stats?.isFile() && !stats?.isSymbolicLink()) return undefined;
    return readBytesIfPresent(join(this.folder, path), this.place(path));
  }

  /** The first symbolic link on the way to a path, if any. The folder itself may be one. */
  private linkTo(path: string): string | undefined {
    if (path === '.') return undefined;
    const above = this.linkTo(posix.dirname(path));
    return above ?? (this.stat(path)?.isSymbolicLink() ? path : undefined);
  }

  private stat(path: string): Stats | undefined {
    if (!this.stats.has(path)) {
      // Nothing lies below a missing folder, which spares a first run most calls.
      const mayExist = path === '.' || this.stat(posix.dirname(path)) !== undefined;
      this.stats.set(path, mayExist ? this.lstat(path) : undefined);
    }
    return this.stats.get(path);
  }

  private lstat(path: string): Stats | undefined {
    try {
      return lstatSync(join(this.folder, path), { throwIfNoEntry: false });
    } catch (error) {
      if (isAbsent(error)) return undefined;
      throw unreadable(error, this.place(path));
    }
  }
}

/** Git on Windows may check files out with CRLF. */
function isSameText(current: string, wanted: string): boolean {
  return current === wanted || current.replaceAll('\r\n', '\n') === wanted;
}

function textOf(bytes: Buffer): string | undefined {
  try {
    return decodeText(bytes, '');
  } catch (error) {
    if (HooklessError.is(error)) return undefined;
    throw error;
  }
}
