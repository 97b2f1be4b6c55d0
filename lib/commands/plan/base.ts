import { existsSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import { HooklessError, type Problem } from '../../base/problems';
import { MAIN_FILE } from '../../lock/format';
import { withoutWave } from '../../output/layout';
import { LazyTree, type Source, sourcesOf } from '../../output/read/lazy-tree';
import { isManifestFile, type Version } from '../../output/read/tree';
import { isWithin, toPosix } from '../../workspace/files';
import { clusterIn } from '../../workspace/find-locks';
import { Repository } from '../../workspace/git';
import { unreadVersion } from '../../workspace/read-output';

const DEFAULT_REFS = ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master'];

/** The deployed git ref. Before the first commit it has no files. */
export class Base {
  public readonly warnings: Problem[] = [];
  private readonly repository: Repository;
  private readonly ref: string;
  private readonly commit?: string;
  private listed?: ReadonlyMap<string, string>;

  public constructor(cwd: string, ref: string | undefined) {
    const repository = Repository.around(cwd);
    if (!repository) {
      throw new HooklessError({
        place: cwd,
        message: 'this is not a git repository, or git is not installed',
        fix: 'run it in your clone, or compare two folders with --from and --to',
      });
    }
    this.repository = repository;
    this.ref = ref ?? DEFAULT_REFS.find((candidate) => repository.find(candidate)) ?? headIfLocal(repository);
    this.commit = repository.resolve(this.ref);

    if (this.commit && branchLacks(this.commit, repository)) {
      this.warn(
        'it has commits that this branch lacks, and the plan shows them as undone',
        `merge ${this.ref} first, or rebase on it`,
      );
    }
  }

  /** The output folder as the ref has it, and on disk. A file that git knows to be the same is read when needed. */
  public versions(outdir: string, cwd: string): { from: Version; onDisk: Version } {
    const prefix = this.prefixOf(outdir);
    const waitForTouched = this.commit ? this.repository.startTouchedSince(this.commit, prefix || '.') : undefined;
    const onDisk = unreadVersion(outdir, cwd);
    const diskSources = sourcesOf(onDisk.tree);
    const { files } = this;
    const touched = waitForTouched?.() ?? new Set<string>();
    // A merge conflict is refused also in a file that the plan would not come to.
    for (const fromRoot of touched) onDisk.tree.get(fromRoot.slice(prefix.length));

    const sources = new Map<string, Source>();
    const differing: [path: string, id: string][] = [];
    files.forEach((id, fromRoot) => {
      if (!fromRoot.startsWith(prefix)) return;
      const path = fromRoot.slice(prefix.length);
      const shared = touched.has(fromRoot) ? undefined : diskSources.get(path);
      if (shared !== undefined) sources.set(path, shared);
      else if (isManifestFile(path)) differing.push([path, id]);
    });
    const inMessages = `${this.ref}:${prefix}`;
    for (const [path, text] of this.repository.read(differing, inMessages)) sources.set(path, text);

    if (sources.size === 0 && this.commit)
      this.warn(
        `it has no output in ${prefix || './'}, so everything is new`,
        'if this is not the first commit of it, name the deployed branch',
      );
    const from = { label: this.commit ? this.ref : 'nothing', prefix: inMessages, tree: new LazyTree(sources) };
    return { from, onDisk };
  }

  /** The files below a folder that differ from the ref's, as absolute paths. */
  public changedFiles(folder: string): string[] {
    if (!this.commit) return [];
    const paths = this.repository.changedSince(this.commit, this.pathOf(folder));
    return paths.map((path) => join(this.repository.root, path));
  }

  /** The ref's locks at or below these folders: each one's path from the root, and its cluster. */
  public locks(folders: readonly string[]): Map<string, string | undefined> {
    const prefixes = folders
      .filter((folder) => isWithin(folder, this.repository.root))
      .map((folder) => this.prefixOf(folder));
    const found = [...this.files.keys()]
      .filter((path) => path.endsWith(MAIN_FILE) && posix.basename(path) === MAIN_FILE)
      .filter((path) => prefixes.some((prefix) => path.startsWith(prefix)))
      .map((path) => [path, this.files.get(path)!] as const);
    const mainFiles = this.repository.read(found, `${this.ref}:`);
    return new Map([...mainFiles].map(([path, text]) => [posix.dirname(path), clusterIn(text)]));
  }

  /** Which of these Jobs' files, below `outdir`, the ref's history has held, in whichever wave. */
  public pastJobs(outdir: string, files: readonly string[]): Set<string> {
    if (!this.commit) return new Set();
    if (this.repository.isShallow())
      this.warn(
        'the clone is shallow, so a Job that has run before may go unnoticed',
        'fetch the history, as with "git fetch --unshallow"',
      );
    const prefix = this.prefixOf(outdir);
    const past = new Set(this.repository.pathsEver(this.commit, prefix || '.').map(withoutWave));
    return new Set(files.filter((file) => past.has(withoutWave(prefix + file))));
  }

  /** Whether the working copy has a lock at this path from the root. */
  public hasLockOnDisk(path: string): boolean {
    return existsSync(join(this.repository.root, path, MAIN_FILE));
  }

  public pathOf(folder: string): string {
    return toPosix(relative(this.repository.root, folder)) || '.';
  }

  private get files(): ReadonlyMap<string, string> {
    this.listed ??= this.commit ? this.repository.list(this.commit) : new Map();
    return this.listed;
  }

  private prefixOf(folder: string): string {
    if (!isWithin(folder, this.repository.root)) {
      throw new HooklessError({
        place: folder,
        message: `the output is outside the repository, so ${this.ref} cannot have it`,
        fix: 'compare two folders with --from and --to',
      });
    }
    const path = this.pathOf(folder);
    return path === '.' ? '' : `${path}/`;
  }

  private warn(message: string, fix: string): void {
    if (!this.warnings.some((warning) => warning.message === message))
      this.warnings.push({ place: this.ref, message, fix });
  }
}

function branchLacks(commit: string, repository: Repository): boolean {
  if (repository.includes(commit)) return false;
  // A shallow clone has too few commits to tell, and a merge in progress may be bringing it in.
  return !repository.isShallow() && !repository.find('MERGE_HEAD');
}

/** In a clone of one branch, as CI makes, HEAD is the change itself, and a plan against it would always be empty. */
function headIfLocal(repository: Repository): string {
  if (!repository.hasRemoteBranches() && !repository.isShallow()) return 'HEAD';
  throw new HooklessError({
    place: '--base',
    message: 'this clone has no main or master branch to compare with',
    fix: 'name the deployed branch with --base, and fetch it first if the clone is shallow',
  });
}
