import { dirname, resolve } from 'node:path';
import { field, type Fields, fieldsAt, isKind, listAt, stringAt, withField } from '../manifest/object';
import type { ReadManifest } from '../manifest/read/manifests';

/** Something that edits objects. We do not apply it, and only know what it may touch. */
export interface Patch {
  readonly text: string;
  readonly kind?: string;
  readonly name?: string;
}

/** What a kustomization, or Flux's Kustomization, does to the objects that it takes in. */
export interface Edits {
  readonly namespace?: string;
  readonly annotations: Fields;
  readonly patches: readonly Patch[];
}

export interface Kustomization extends Edits {
  /** Absolute paths of files and folders. */
  readonly resources: readonly string[];
  /** Its edits apply to whatever includes it, and it is never built alone. */
  readonly isComponent: boolean;
  /** It gives its objects a prefix or a suffix. */
  readonly renames: boolean;
  /** Absolute paths of patches and generators' inputs, which look like objects and are none. */
  readonly partialFiles: readonly string[];
}

/** An object with the patches that may change it. */
export interface EditedManifest extends ReadManifest {
  readonly patches?: readonly string[];
}

/** `read` gives the documents of a patch's file. */
export function parseKustomization(value: unknown, file: string, read: (file: string) => unknown[]): Kustomization {
  const paths = (items: readonly unknown[]): string[] =>
    items.flatMap((item) => (typeof item === 'string' ? resolve(dirname(file), item) : []));
  const entries = (...keys: string[]): unknown[] => keys.flatMap((key) => listAt(value, key));

  const patches: Patch[] = [];
  const partialFiles = paths(generatorFiles(entries('configMapGenerator', 'secretGenerator')));
  for (const entry of entries('patches', 'patchesJson6902', 'patchesStrategicMerge', 'replacements')) {
    const [path] = paths([field(entry, 'path') ?? entry]).filter((name) => !name.includes('\n'));
    if (path === undefined) {
      patches.push(inlinePatch(entry));
      continue;
    }
    partialFiles.push(path);
    patches.push(...read(path).map((body) => filePatch(entry, body)));
  }
  return {
    resources: paths(entries('resources', 'bases', 'components')),
    namespace: stringAt(value, 'namespace'),
    annotations: fieldsAt(value, 'commonAnnotations'),
    patches,
    isComponent: stringAt(value, 'kind') === 'Component',
    renames: Boolean(field(value, 'namePrefix') ?? field(value, 'nameSuffix')),
    partialFiles,
  };
}

export function inlinePatch(entry: unknown): Patch {
  return { text: JSON.stringify(entry), ...targetOf(field(entry, 'target')) };
}

function filePatch(entry: unknown, body: unknown): Patch {
  const target = field(entry, 'target') ?? { kind: field(body, 'kind'), name: field(body, 'metadata', 'name') };
  return { text: JSON.stringify(body), ...targetOf(target) };
}

/** A target may be a pattern, and then it may be any. */
function targetOf(target: unknown): Pick<Patch, 'kind' | 'name'> {
  const plain = (key: string): string | undefined => /^[\w-]+$/.exec(stringAt(target, key) ?? '')?.[0];
  return { kind: plain('kind'), name: plain('name') };
}

function generatorFiles(generators: readonly unknown[]): unknown[] {
  return generators
    .flatMap((generator) => listAt(generator, 'files'))
    .map((entry) => (typeof entry === 'string' ? entry.replace(/^[^=]*=/, '') : entry));
}

export function withEdits(manifest: EditedManifest, { namespace, annotations, patches }: Edits): EditedManifest {
  let { object } = manifest;
  const own = patches.filter(
    ({ kind = object.kind, name = object.metadata.name }) => kind === object.kind && name === object.metadata.name,
  );
  // kustomize gives a Namespace that name.
  if (namespace)
    object = withField(object, ['metadata', isKind(object, 'Namespace') ? 'name' : 'namespace'], namespace);
  for (const [key, text] of Object.entries(annotations)) {
    object = withField(object, ['metadata', 'annotations', key], text);
  }
  return { ...manifest, object, patches: [...(manifest.patches ?? []), ...own.map(({ text }) => text)] };
}
