import type { FluxVariables } from '../rules/rule';
import { type EditedManifest, type Edits, type Kustomization, withEdits } from './kustomization';

/** Objects that one sync applies together. Waves and names count only among them. */
export interface Application {
  readonly manifests: readonly EditedManifest[];
  /** What the Flux Kustomization that applies it substitutes, if that is known. */
  readonly variables?: FluxVariables;
  /** The input is a Flux repository, and nothing in it applies these files. */
  readonly isUnapplied?: boolean;
}

/** What a folder and those below it hold, by absolute path. */
export interface Folder {
  readonly root: string;
  /** Where the `file` of each manifest starts. */
  readonly cwd: string;
  readonly files: ReadonlyMap<string, readonly EditedManifest[]>;
  /** By their folder. */
  readonly kustomizations: ReadonlyMap<string, Kustomization>;
}

/** What kustomize would build of some files and folders. */
export interface Build {
  /** Several, if parts of it are renamed: we keep the names as written, so those parts must stand apart. */
  readonly parts: readonly (readonly EditedManifest[])[];
  /** The files and folders that went into it. */
  readonly paths: ReadonlySet<string>;
}

interface Visit {
  readonly path: string;
  /** Innermost first. */
  readonly edits: readonly Edits[];
  readonly part: EditedManifest[];
}

export function build(folder: Folder, tops: readonly string[], outer: readonly Edits[] = []): Build {
  const parts: EditedManifest[][] = [[]];
  // A path counts once for each namespace that it is included under; that also ends a cycle.
  const visits = new Map<string, Visit>();
  const plan = (path: string, edits: readonly Edits[], part: EditedManifest[]): void => {
    const key = `${path}\0${edits.findLast(({ namespace }) => namespace)?.namespace}`;
    if (!visits.has(key)) visits.set(key, { path, edits, part });
  };
  for (const top of tops) plan(top, outer, parts[0]);

  for (const { path, edits, part } of visits.values()) {
    for (const manifest of folder.files.get(path) ?? []) part.push(edits.reduce(withEdits, manifest));
    const kustomization = folder.kustomizations.get(path);
    if (!kustomization) continue;
    if (kustomization.renames) parts.push([]);
    const inner = [...editsOf(kustomization, folder), ...edits];
    for (const child of kustomization.resources) plan(child, inner, kustomization.renames ? parts.at(-1)! : part);
  }
  return { parts, paths: new Set([...visits.values()].map(({ path }) => path)) };
}

/** Those of its components come before its own. */
function editsOf(kustomization: Kustomization, { kustomizations }: Folder): Edits[] {
  const components = kustomization.resources.flatMap((path) => kustomizations.get(path) ?? []);
  return [...components.filter(({ isComponent }) => isComponent), kustomization].filter(
    ({ namespace, annotations, patches }) => namespace || patches.length > 0 || Object.keys(annotations).length > 0,
  );
}

/** The folders of the kustomizations that no other includes. */
export function topKustomizations({ kustomizations }: Folder): string[] {
  const included = new Set([...kustomizations.values()].flatMap(({ resources }) => resources));
  return [...kustomizations.keys()].filter((path) => !included.has(path));
}

/** The files that none of these builds takes in. */
export function filesOutside(builds: readonly Build[], { files }: Folder): string[] {
  const taken = new Set(builds.flatMap(({ paths }) => [...paths]));
  return [...files.keys()].filter((file) => !taken.has(file));
}

/** Each kustomization that no other includes is an application, and the files that none lists are one more. */
export function applicationsIn(folder: Folder): Application[] {
  const builds = topKustomizations(folder).map((top) => build(folder, [top]));
  const rest = build(folder, filesOutside(builds, folder));
  return [...builds, rest].flatMap(({ parts }) => parts).map((manifests) => ({ manifests }));
}
