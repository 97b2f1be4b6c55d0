import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { HooklessError } from '../base/problems';
import { hasConflict, RESYNTH } from '../lock/conflicts';
import { LazyTree, type Source, sourcesOf } from '../output/read/lazy-tree';
import { isManifestFile, type Version } from '../output/read/tree';
import { displayPath, isWithin, listOutputFiles, toPosix } from './files';
import { readText } from './input';
import { hasApp, readConfig } from './config';
import { compareFiles } from './same-files';
import type { Change } from './write';

/** The output folder of the app in a folder. */
export function outdirOf(folder: string): string {
  return resolve(folder, hasApp(folder) ? readConfig(folder).output : 'dist');
}

/** An output folder as it is on disk; empty if there is none. */
export function versionOnDisk(outdir: string, cwd: string): Version {
  const version = unreadVersion(outdir, cwd);
  return { ...version, tree: new Map(version.tree) };
}

/** The same, where a file is read when it is needed. */
export function unreadVersion(outdir: string, cwd: string): Version {
  return versionOf(outdir, listOutputFiles(outdir).filter(isManifestFile), cwd);
}

function versionOf(outdir: string, paths: readonly string[], cwd: string): Version {
  const label = displayPath(outdir, cwd);
  const sources = new Map<string, Source>();
  for (const path of paths) sources.set(path, new OutputFile(outdir, label, path));
  return { label, prefix: `${label}/`, tree: new LazyTree(sources) };
}

class OutputFile {
  private content?: string;

  public constructor(
    private readonly outdir: string,
    private readonly label: string,
    private readonly path: string,
  ) {}

  public text(): string {
    if (this.content !== undefined) return this.content;
    const place = `${this.label}/${this.path}`;
    const text = readText(`${this.outdir}/${this.path}`, place);
    if (hasConflict(text)) throw new HooklessError({ place, message: 'it holds a merge conflict', fix: RESYNTH });
    this.content = text;
    return text;
  }
}

/** The folders of `--from` and `--to`. A file that has the same bytes in both is decoded when needed, and once. */
export function namedVersions(fromPath: string, toPath: string, cwd: string): { from: Version; to: Version } {
  const oldFolder = namedFolder(fromPath, '--from', cwd);
  const newFolder = namedFolder(toPath, '--to', cwd);
  const paths = manifestsIn(newFolder, '--to', cwd);
  const isSame = compareFiles(oldFolder, newFolder, paths);
  const from = versionOf(oldFolder, manifestsIn(oldFolder, '--from', cwd), cwd);
  const oldSources = sourcesOf(from.tree);
  const label = displayPath(newFolder, cwd);
  const sources = new Map<string, Source>();
  for (const [index, path] of paths.entries()) {
    const oldSource = oldSources.get(path);
    sources.set(path, oldSource && isSame(index) ? oldSource : new OutputFile(newFolder, label, path).text());
  }
  return { from, to: { label, prefix: `${label}/`, tree: new LazyTree(sources) } };
}

/** An output folder that the user named, which may also be the app's. Its files are read when needed. */
export function namedVersion(path: string, flag: string, cwd: string): Version {
  const outdir = namedFolder(path, flag, cwd);
  return versionOf(outdir, manifestsIn(outdir, flag, cwd), cwd);
}

function namedFolder(path: string, flag: string, cwd: string): string {
  const folder = resolve(cwd, path);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new HooklessError({
      place: flag,
      message: `${path} is not a folder`,
      fix: 'name an output folder, such as dist',
    });
  }
  return hasApp(folder) ? outdirOf(folder) : folder;
}

function manifestsIn(outdir: string, flag: string, cwd: string): string[] {
  const paths = listOutputFiles(outdir).filter(isManifestFile);
  // An empty folder is how to say "nothing is deployed".
  const isEmpty = existsSync(outdir) && readdirSync(outdir).length === 0;
  if (isEmpty || paths.some((file) => /\.ya?ml$/.test(file))) return paths;
  throw new HooklessError({
    place: flag,
    message: `${displayPath(outdir, cwd)} holds no manifests`,
    fix: 'name an output folder, such as dist',
  });
}

/** What an output folder would hold after synth. */
export function withChanges({ prefix, tree }: Version, outdir: string, changes: readonly Change[]): Version {
  const next = new Map(sourcesOf(tree));
  for (const { folder, path, text } of changes) {
    if (!isWithin(folder, outdir) || !isManifestFile(path)) continue;
    const file = toPosix(relative(outdir, join(folder, path)));
    if (text === undefined) next.delete(file);
    else next.set(file, text);
  }
  return { label: "the app's output", prefix, tree: new LazyTree(next) };
}
