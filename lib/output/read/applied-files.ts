import { posix } from 'node:path';
import { getOrAdd, groupBy } from '../../base/collections';
import { HooklessError } from '../../base/problems';
import { field, listAt, stringAt } from '../../manifest/object';
import { readYaml } from '../../manifest/read/yaml';
import { isInOwnFolder, isWiring, KUSTOMIZATION, waveFolder, waveOfPath } from '../layout';
import type { Position, Tree } from './tree';

/** A file that an engine applies. */
export interface AppliedFile {
  readonly position: Position;
  /** What its kustomization.yaml puts in place of the file's own metadata, as for a SOPS revision. */
  readonly metadata?: unknown;
}

/** Files that can be looked at without the others: a wave, the wiring, or the plain charts. */
export interface Part {
  readonly paths: readonly string[];
  /** The texts of the kustomizations that say which of them are applied. */
  readonly kustomizations: readonly string[];
  /** Absent for the one part of a tree that cannot be split. */
  readonly position?: Position;
}

interface OpenPart extends Part {
  paths: string[];
  readonly kustomizations: string[];
}

/** A path that leads upwards, or an escape that could spell one. */
const MAY_LEAVE_FOLDER = /\.\.|\\[xuU\n]/;

/** Which files of one cluster's tree get applied. A kustomization is parsed when a file of its part is asked about. */
export class AppliedFiles {
  public readonly parts: readonly Part[];
  private readonly partsByPosition = new Map<string, OpenPart>();
  private readonly filesByPart = new Map<Part, ReadonlyMap<string, AppliedFile>>();
  private readonly whole?: Part;

  /** `label` goes before a file's path in messages. */
  public constructor(
    private readonly tree: Tree,
    private readonly label: string,
  ) {
    const parts = this.split();
    const kustomizations = parts.flatMap((part) => part.kustomizations);
    // None of ours reaches into another folder, but one that was edited may.
    if (kustomizations.some((text) => MAY_LEAVE_FOLDER.test(text))) {
      this.whole = { paths: [...tree.keys()], kustomizations };
    }
    this.parts = this.whole ? [this.whole] : parts;
  }

  /** The part that has this path, or would have it. */
  public partOf(path: string): Part | undefined {
    return this.whole ?? this.partsByPosition.get(JSON.stringify(positionOf(path)));
  }

  public get(path: string): AppliedFile | undefined {
    const part = this.partOf(path);
    return part && this.in(part).get(path);
  }

  public in(part: Part): ReadonlyMap<string, AppliedFile> {
    return getOrAdd(this.filesByPart, part, () => appliedAmong(part.paths, this.tree, this.label));
  }

  private split(): Part[] {
    for (const [folder, paths] of groupBy(this.tree.keys(), folderOf)) {
      const position = positionOf(paths[0]);
      if (!position) continue;
      const key = JSON.stringify(position);
      const part = getOrAdd(this.partsByPosition, key, () => ({ paths: [], kustomizations: [], position }));
      part.paths = part.paths.concat(paths);
      const kustomization = position.wiring ? undefined : this.tree.get(folder + KUSTOMIZATION);
      if (kustomization !== undefined) part.kustomizations.push(kustomization);
    }
    return [...this.partsByPosition.values()];
  }
}

/** Empty, or with a final slash. */
function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

/** Where a file would be applied from. Nowhere, if it lies in a release's folder but in no wave. */
function positionOf(path: string): Position | undefined {
  if (isWiring(path)) return { wiring: true };
  return waveOfPath(path) ?? (isInOwnFolder(path) ? undefined : {});
}

/** What gets applied from the folders of these paths. As in Flux, a folder's kustomization decides, if it has one. */
export function appliedAmong(paths: Iterable<string>, tree: Tree, label: string): Map<string, AppliedFile> {
  const files = new Map<string, AppliedFile>();
  const visited = new Set<string>();

  const take = (path: string, position: Position): void => {
    if (/\.ya?ml$/.test(path) && posix.basename(path) !== KUSTOMIZATION) files.set(path, { position });
  };

  const follow = (folder: string, position: Position): void => {
    if (visited.has(folder)) return;
    visited.add(folder);
    const file = posix.join(folder, KUSTOMIZATION);
    const place = `${label}${file}`;
    const kustomization = readYaml(tree.get(file)!, place)[0]?.value;
    const metadata = metadataPatch(kustomization, place);
    for (const resource of listAt(kustomization, 'resources')) {
      const path = posix.join(folder, String(resource)).replace(/\/$/, '');
      if (folder === '' && isInOwnFolder(path)) continue;
      if (tree.has(path)) files.set(path, { position, metadata });
      else if (tree.has(posix.join(path, KUSTOMIZATION))) follow(path, position);
      else
        throw new HooklessError({
          place,
          message: `it lists ${String(resource)}, which is missing`,
          fix: 'run "hookless synth" and commit all that it writes',
        });
    }
  };

  for (const path of paths) {
    const position = positionOf(path);
    if (!position) continue;
    const folder = position.release === undefined ? '' : waveFolder(position.release, position.wave!);
    if (!position.wiring && tree.has(posix.join(folder, KUSTOMIZATION))) follow(folder, position);
    else take(path, position);
  }
  return files;
}

function metadataPatch(kustomization: unknown, place: string): unknown {
  const patch = stringAt(kustomization, 'patches', 0, 'patch');
  const operation = patch === undefined ? undefined : field(readYaml(patch, place)[0]?.value, 0);
  return stringAt(operation, 'path') === '/metadata' ? field(operation, 'value') : undefined;
}
