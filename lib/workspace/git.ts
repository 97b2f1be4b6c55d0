import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { LIMITS, overLimit } from '../base/limits';
import { HooklessError } from '../base/problems';
import { decodeText } from '../manifest/read/text';
import { errorCode } from './files';
import { runAside } from './side-by-side';

/** What CI systems give as the previous commit of a first push. */
const NO_COMMIT = /^0{40,}$/;
const ASIDE_MS = 60_000;
/** Git hands these to its hooks. They change what a path matches, and one makes `:(literal)` match nothing. */
const PATHSPEC_SETTING = /^GIT_\w+_PATHSPECS$/;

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
    throw new HooklessError({
      place: flag,
      message: `${cwd} is not in a git repository, or git is not installed`,
      fix: 'run it in your clone, with git on PATH',
    });
  }

  private constructor(public readonly root: string) {}

  /** The commit that a ref names, if any. */
  public find(ref: string): string | undefined {
    return git(this.root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`])
      ?.toString()
      .trim();
  }

  /** The commit of the deployed ref; none before the first commit, or the first push. */
  public resolve(ref: string): string | undefined {
    const commit = this.find(ref);
    if (commit || NO_COMMIT.test(ref) || !this.hasCommits()) return commit;
    throw new HooklessError({
      place: '--base',
      message: `git knows no commit "${ref}"`,
      fix: 'correct the name, or fetch it first; a shallow clone needs `git fetch --depth=1 origin <branch>:refs/remotes/origin/<branch>`',
    });
  }

  /** A commit's files: the id of each one's content, by path from the root. */
  public list(commit: string): Map<string, string> {
    const files = new Map<string, string>();
    for (const entry of this.records(['ls-tree', '-r', '-z', '--full-tree', commit])) {
      // "100644 blob ID\tPATH", where any other mode is a link or a submodule.
      if (!entry.startsWith('100')) continue;
      const tab = entry.indexOf('\t');
      files.set(entry.slice(tab + 1), entry.slice('100644 blob '.length, tab));
    }
    return files;
  }

  /** The text of files that `list` gave, under the same keys. `prefix` goes before a key in messages. */
  public read(files: Iterable<readonly [path: string, id: string]>, prefix = ''): Map<string, string> {
    const wanted = [...files];
    const ids = wanted.map(([, id]) => `${id}\n`).join('');
    // The sizes come first, so that a file over the limit is never loaded.
    const sizeLines = this.run(['cat-file', '--batch-check=%(objectsize)'], ids).toString().split('\n');
    const sizes = wanted.map(([path], index) => checkedSize(sizeLines[index], prefix + path));

    const output = this.run(['cat-file', '--batch'], ids);
    const texts = new Map<string, string>();
    let offset = 0;
    for (const [index, [path]] of wanted.entries()) {
      // Git gives each file as a line about it, its content and a newline.
      const start = output.indexOf('\n', offset) + 1;
      const end = start + sizes[index];
      texts.set(path, decodeText(output.subarray(start, end), prefix + path));
      offset = end + 1;
    }
    return texts;
  }

  /**
   * The paths below a folder where git cannot vouch that the work tree has what a commit has. It reads no file.
   * Git works while the caller goes on, and the function that this gives waits for it.
   */
  public startTouchedSince(commit: string, folder: string): () => Set<string> {
    const pathspec = ['--', `:(literal)${folder}`];
    const differing = this.startRecords(['diff-index', '--name-only', '--no-renames', '-z', commit, ...pathspec]);
    return () => {
      // Git does not look at a file that is marked assume-unchanged or skip-worktree, and tags it with another letter.
      const tagged = this.records(['ls-files', '-v', '-z', ...pathspec]);
      const unwatched = tagged.filter((record) => !record.startsWith('H '));
      return new Set([...differing(), ...unwatched.map((record) => record.slice('H '.length))]);
    };
  }

  /** The tracked files below a folder whose content differs from a commit's. */
  public changedSince(commit: string, folder: string): string[] {
    const diff = ['--no-optional-locks', 'diff', '--name-only', '--no-renames', '-z'];
    return this.records([...diff, commit, '--', `:(literal)${folder}`]);
  }

  public ignores(path: string): boolean {
    return git(this.root, ['check-ignore', '--quiet', '--', path]) !== undefined;
  }

  public hasRemoteBranches(): boolean {
    return this.run(['for-each-ref', '--count=1', 'refs/remotes']).length > 0;
  }

  public isShallow(): boolean {
    return this.run(['rev-parse', '--is-shallow-repository']).toString().trim() === 'true';
  }

  /** Whether HEAD has every commit of another. */
  public includes(commit: string): boolean {
    return git(this.root, ['merge-base', '--is-ancestor', commit, 'HEAD']) !== undefined;
  }

  /** Every path below a folder that a commit, or a first parent before it, has had. */
  public pathsEver(commit: string, folder: string): string[] {
    const log = [
      'log',
      '--first-parent',
      '-m',
      '--root',
      '--no-renames',
      '--no-show-signature',
      '--diff-filter=A',
      '--name-only',
    ];
    return this.records([...log, '--format=', '-z', commit, '--', `:(literal)${folder}`]);
  }

  private records(args: readonly string[]): string[] {
    return recordsIn(this.run(args));
  }

  private startRecords(args: readonly string[]): () => string[] {
    const options = { cwd: this.root, env: environment(), maxBuffer: Infinity, timeout: ASIDE_MS };
    const wait = runAside({ program: 'git', args, options });
    return () => {
      const { status, stdout } = wait();
      // A second run reports the failure, or has the time that this one lacked.
      return status === 0 ? recordsIn(stdout) : this.records(args);
    };
  }

  private hasCommits(): boolean {
    return this.find('HEAD') !== undefined || this.run(['for-each-ref', '--count=1']).length > 0;
  }

  private run(args: readonly string[], input?: string): Buffer {
    const output = git(this.root, args, input);
    if (output) return output;
    throw new HooklessError({
      place: this.root,
      message: `"git ${args.join(' ')}" failed`,
      fix: 'run it yourself to see why',
    });
  }
}

function recordsIn(output: Buffer): string[] {
  return output.toString().split('\0').filter(Boolean);
}

function checkedSize(line: string, place: string): number {
  const size = Number(line);
  if (size > LIMITS.inputBytes) throw overLimit('inputBytes', place);
  if (!Number.isNaN(size)) return size;
  throw new HooklessError({ place, message: "git does not have this file's content", fix: 'fetch the base in full' });
}

function environment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !PATHSPEC_SETTING.test(name)));
}

function git(cwd: string, args: readonly string[], input?: string): Buffer | undefined {
  const { status, stdout, error } = spawnSync('git', args, { cwd, input, env: environment(), maxBuffer: Infinity });
  if (error && !['ENOENT', 'EPIPE'].includes(errorCode(error) ?? '')) throw error;
  return status === 0 ? stdout : undefined;
}
