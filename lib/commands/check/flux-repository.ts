import { dirname, join, resolve } from 'node:path';
import { append, groupBy } from '../../base/collections';
import { FLUX } from '../../manifest/annotations';
import { field, fieldsAt, groupOf, isKind, type KubeObject, listAt, stringAt } from '../../manifest/object';
import { isFluxKustomization } from '../../manifest/kinds';
import {
  type Application,
  applicationsIn,
  type Build,
  build,
  filesOutside,
  type Folder,
  topKustomizations,
} from '../../workspace/applications';
import { type EditedManifest, type Edits, inlinePatch } from '../../workspace/kustomization';
import { VariableSources } from './flux-variables';

/**
 * A folder as Flux reads it: each of its Kustomizations is an application, with its own settings.
 * So is each kustomization that none of them applies, and each folder of other files.
 */
export function fluxApplicationsIn(folder: Folder): Application[] {
  const plain = applicationsIn(folder);
  const manifests = plain.flatMap((application) => application.manifests);
  if (!manifests.some(({ object }) => isForAnEngine(object))) return plain;

  const kustomizations = manifests.filter(({ object }) => isFluxKustomization(object));
  const tree = new FolderTree(folder);
  const sources = new VariableSources(manifests);
  const applications: Application[] = [];
  const builds: Build[] = [];
  for (const kustomization of kustomizations) {
    const built = buildFor(kustomization, tree);
    if (!built) continue;
    builds.push(built);
    const variables = sources.of(kustomization.object);
    applications.push(...built.parts.map((part) => ({ manifests: part, variables })));
  }

  const applied = new Set(builds.flatMap(({ paths }) => [...paths]));
  for (const top of topKustomizations(folder).filter((path) => !applied.has(path))) {
    const built = build(folder, [top]);
    builds.push(built);
    const isUnapplied = folder.kustomizations.get(top)?.isComponent;
    applications.push(...built.parts.map((part) => ({ manifests: part, isUnapplied })));
  }
  for (const files of groupBy(filesOutside(builds, folder), dirname).values()) {
    const [loose] = build(folder, files).parts;
    // A cluster's own folder is applied by `flux bootstrap`, whose files may not be here yet.
    const isEntry = loose.some(({ object }) => isFluxKustomization(object));
    applications.push({ manifests: loose, isUnapplied: kustomizations.length > 0 && !isEntry });
  }
  return applications;
}

/** It marks a GitOps repository, whose folders are not all applied together as a rendered chart's are. */
function isForAnEngine(object: KubeObject): boolean {
  return groupOf(object.apiVersion).endsWith('.toolkit.fluxcd.io') || isKind(object, 'Application', 'argoproj.io');
}

function buildFor({ object, file }: EditedManifest, tree: FolderTree): Build | undefined {
  const path = tree.find(stringAt(object, 'spec', 'path') ?? '', object, file);
  if (path === undefined) return undefined;
  const components = listAt(object, 'spec', 'components').map((component) => resolve(path, String(component)));
  const theirEdits = components.flatMap((component) => tree.folder.kustomizations.get(component) ?? []);
  return build(tree.folder, [...tree.resourcesOf(path), ...components], [...theirEdits, editsOf(object)]);
}

function editsOf(kustomization: KubeObject): Edits {
  const spec = fieldsAt(kustomization, 'spec');
  const annotations = { ...fieldsAt(spec, 'commonMetadata', 'annotations') };
  if (field(spec, 'force') === true) annotations[FLUX.force] = 'enabled';
  const patches = listAt(spec, 'patches').map(inlinePatch);
  return { namespace: stringAt(spec, 'targetNamespace'), annotations, patches };
}

/** The folders that hold manifests, at any depth. */
class FolderTree {
  private readonly children = new Map<string, string[]>();

  public constructor(public readonly folder: Folder) {
    const known = new Set([folder.root]);
    for (let path of [...folder.files.keys(), ...folder.kustomizations.keys()]) {
      for (; !known.has(path); path = dirname(path)) {
        known.add(path);
        append(this.children, dirname(path), path);
      }
    }
  }

  /**
   * The folder that a Kustomization's path means. The path starts at the root of its source, which may be above or
   * below the folder that was given.
   */
  public find(path: string, kustomization: KubeObject, file: string): string | undefined {
    const { root } = this.folder;
    // Any repository has a root, so this must be known to be ours.
    if (/^[./]*$/.test(path))
      return stringAt(kustomization, 'spec', 'sourceRef', 'name') === 'flux-system' ? root : undefined;
    const bases = [root, ...ancestorsOf(resolve(this.folder.cwd, file))];
    return bases.map((base) => resolve(join(base, path))).find((candidate) => this.isFolder(candidate));
  }

  /** Without a kustomization, Flux takes every file below a folder, and a sub-folder's kustomization as it is. */
  public resourcesOf(path: string): string[] {
    if (this.folder.kustomizations.has(path) || this.folder.files.has(path)) return [path];
    return (this.children.get(path) ?? []).flatMap((child) => this.resourcesOf(child));
  }

  private isFolder(path: string): boolean {
    return this.children.has(path) || this.folder.kustomizations.has(path);
  }
}

/** Outermost first. */
function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [...ancestorsOf(parent), parent];
}
