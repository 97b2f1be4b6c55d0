import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { field, type FieldPath, isKind, listAt, stringAt } from '../../manifest/object';
import type { ReadManifest } from '../../manifest/read/manifests';
import type { YamlDocument } from '../../manifest/read/yaml';
import type { ValuesWarning } from '../values/values';
import {
  type DeclaredRelease,
  type DeclaredValues,
  valuesAt,
  valuesInText,
  warningAt,
  warningIfSet,
  withSet,
} from './declared-release';

const VALUES = ['spec', 'values'];
const MAX_RELEASE_NAME = 53;
const NAME_HASH_LENGTH = 12;
/** What kustomize's generators add to a name. */
const GENERATED_SUFFIX = /-[245-9bcdfghkmt]{10}$/;

/** Fields of a HelmRelease that have no counterpart in the values. */
const NOT_CARRIED_OVER = [
  {
    path: ['spec', 'chart', 'spec', 'valuesFiles'],
    message: 'names files inside the chart, which are not read',
    fix: 'pass each with -f, before this file',
  },
  { path: ['spec', 'postRenderers'], message: 'is not applied', fix: 'make the same changes with patch() in the app' },
  {
    path: ['spec', 'dependsOn'],
    message: 'is not carried over',
    fix: "name the Kustomizations to wait for in the release's flux.dependsOn",
  },
];

/** An item of `valuesFrom`. */
export interface ValuesReference {
  readonly path: FieldPath;
  readonly kind?: string;
  readonly name?: string;
  readonly key: string;
  readonly targetPath?: string;
}

/** `neighbours` are the objects of the same file, where its `valuesFrom` may be found. */
export function helmReleases(manifest: ReadManifest, neighbours: readonly ReadManifest[]): DeclaredRelease[] {
  const { object } = manifest;
  if (!isKind(object, 'HelmRelease', 'helm.toolkit.fluxcd.io')) return [];
  const target = stringAt(object, 'spec', 'targetNamespace');
  return [
    {
      manifest,
      path: ['spec'],
      name:
        stringAt(object, 'spec', 'releaseName') || shortened([target, object.metadata.name].filter(Boolean).join('-')),
      namespace: target || object.metadata.namespace,
      chart: stringAt(object, 'spec', 'chart', 'spec', 'chart'),
      read: () => read(manifest, neighbours),
    },
  ];
}

/** As Flux fits a name into Helm's limit. */
function shortened(name: string): string {
  if (name.length <= MAX_RELEASE_NAME) return name;
  const hash = createHash('sha256').update(name).digest('hex').slice(0, NAME_HASH_LENGTH);
  return `${name.slice(0, MAX_RELEASE_NAME - NAME_HASH_LENGTH - 1)}-${hash}`;
}

function read(manifest: ReadManifest, neighbours: readonly ReadManifest[]): DeclaredValues {
  const warnings = NOT_CARRIED_OVER.flatMap(({ path, message, fix }) => warningIfSet(manifest, path, message, fix));

  let documents: YamlDocument[] = [];
  const configMaps: ReadManifest[] = [];
  const assignments: { targetPath: string; text: string; path: FieldPath }[] = [];
  for (const reference of valuesReferences(manifest)) {
    const { path, key, targetPath } = reference;
    const configMap = findConfigMap(reference, manifest, neighbours);
    const text = stringAt(configMap?.object, 'data', key);
    if (configMap === undefined || text === undefined) {
      warnings.push(notRead(manifest, reference));
      continue;
    }
    configMaps.push(configMap);
    if (targetPath) assignments.push({ targetPath, text, path });
    else documents.push(...valuesInText(configMap, ['data', key]));
  }
  documents.push(...valuesAt(manifest, VALUES));
  // In Flux, a reference with a target path wins even over the values written out.
  for (const { targetPath, text, path } of assignments) {
    const quoted = /^(["'])(.*)\1$/s.exec(text)?.[2];
    const flag = quoted === undefined ? '--set' : '--set-string';
    documents = withSet(documents, flag, `${targetPath}=${quoted ?? text}`, manifest, path);
  }

  if (hasFluxVariable(field(manifest.object, ...VALUES))) {
    const message = 'has "${...}", which Flux may be substituting today; here it stays as written';
    warnings.push(warningAt(manifest, VALUES, message, 'if so, pipe this file through "flux envsubst" first'));
  }
  return { documents, configMaps, warnings };
}

export function valuesReferences({ object }: ReadManifest): ValuesReference[] {
  return listAt(object, 'spec', 'valuesFrom').map((item, index) => ({
    path: ['spec', 'valuesFrom', index],
    kind: stringAt(item, 'kind'),
    name: stringAt(item, 'name'),
    key: stringAt(item, 'valuesKey') ?? 'values.yaml',
    targetPath: stringAt(item, 'targetPath'),
  }));
}

/** A Secret is never read, since its values would end up in git. */
function findConfigMap(
  { kind, name }: ValuesReference,
  user: ReadManifest,
  manifests: readonly ReadManifest[],
): ReadManifest | undefined {
  if (kind !== 'ConfigMap') return undefined;
  const reachable = manifests.filter(
    (manifest) => isKind(manifest.object, 'ConfigMap') && mayBeIn(user.object.metadata.namespace, manifest),
  );
  let found = reachable.filter(({ object }) => object.metadata.name === name);
  if (found.length === 0)
    found = reachable.filter(({ object }) => object.metadata.name.replace(GENERATED_SUFFIX, '') === name);
  if (found.length > 1) found = found.filter(({ file }) => dirname(file) === dirname(user.file));
  return found.at(-1);
}

/** Files that kustomize has not built yet may state no namespace. */
export function mayBeIn(namespace: string | undefined, { object }: ReadManifest): boolean {
  return !namespace || !object.metadata.namespace || object.metadata.namespace === namespace;
}

function notRead(manifest: ReadManifest, { path, kind, name, key }: ValuesReference): ValuesWarning {
  const fix =
    kind === 'Secret'
      ? "name a Secret in the chart's existingSecret keys, and pass its other values with -f, before this file"
      : 'put that ConfigMap into this file, or pass its values with -f, before this file';
  return warningAt(manifest, path, `the key "${key}" of the ${kind} "${name}" is not read`, fix);
}

function hasFluxVariable(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some(hasFluxVariable);
  if (typeof value !== 'string') return false;
  // Text of several lines may be a script with variables of its own. There only Flux's escape, `$${name}`, is a sign.
  return value.includes('\n') ? value.includes('$${') : value.includes('${');
}
