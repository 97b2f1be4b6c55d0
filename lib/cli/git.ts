import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { errorCode } from '../files';
import { HooklessError } from '../problems';

/** A git work tree, read through the user's own `git`. */
export class Repository {
  /** The one that a folder is in, if any. */
  public static around(cwd: string): Repository | undefined {
    const root = git(cwd, ['rev-parse', '--show-toplevel'])?.toString().trim();
    return root ? new Repository(realpathSync(root)) : undefined;
  }

  /** The same, for a flag that cannot do without. */
  public static required(cwd: string, flag: string): Repository {
    const repository = Repository.around(cwd);
    if (repository) return repository;
    throw new HooklessError({ place: flag, message: `${cwd} is not in a git repository, or git is not installed`, fix: 'run it in your clone, with git on PATH' });
  }

  private constructor(public readonly root: string) {}

  /** The commit that a ref names, if any. */
  public find(ref: string): string | undefined {
    return git(this.root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`])?.toString().trim();
  }

  public resolve(ref: string): string {
    const commit = this.find(ref);
    if (commit) return commit;
    throw new HooklessError({
      place: '--base',
      message: `git knows no commit "${ref}"`,
      fix: 'correct the name, or fetch it first; a shallow clone needs `git fetch --depth=1 origin <branch>:refs/remotes/origin/<branch>`',
    });
  }

  /** A commit's files: the id of each one's content, by path from the root. */
  public list(commit: string): Map<string, string> {
    const entries = this.run(['ls-tree', '-r', '-z', '--full-tree', commit]).toString().split('\0');
    return new Map(entries.flatMap((entry) => {
      const [, id, path] = /^100\d+ blob (\w+)\t([^]*)$/.exec(entry) ?? [];
      return id ? [[path, id] as const] : [];
    }));
  }

  /** The text of files that `list` gave, under the same keys. */
  public read(files: Iterable<readonly [path: string, id: string]>): Map<string, string> {
    const wanted = [...files];
    const output = this.run(['cat-file', '--batch'], wanted.map(([, id]) => `${id}\n`).join(''));
    let offset = 0;
    return new Map(wanted.map(([path]) => {
      const start = output.indexOf('\n', offset) + 1;
      const size = Number(output.toString('latin1', offset, start).split(' ')[2]);
      if (Number.isNaN(size)) throw new HooklessError({ place: path, message: 'git does not have this file\'s content', fix: 'fetch the base in full' });
      offset = start + size + 1;
      return [path, output.toString('utf8', start, start + size)];
    }));
  }

  private run(args: readonly string[], input?: string): Buffer {
    const output = git(this.root, args, input);
    if (output) return output;
    throw new HooklessError({ place: this.root, message: `"git ${args.join(' ')}" failed`, fix: 'run it yourself to see why' });
  }
}

function git(cwd: string, args: readonly string[], input?: string): Buffer | undefined {
  const { status, stdout, error } = spawnSync('git', args, { cwd, input, maxBuffer: Infinity });
  if (error && !['ENOENT', 'EPIPE'].includes(errorCode(error) ?? '')) throw error;
  return status === 0 ? stdout : undefined;
}
