// What an output's generators make. Those Secrets and CA bundles are in no manifest.
import { HooklessError } from '../../../base/problems';
import { generatedSecrets, isGeneratorObject } from '../../../manifest/generator';
import { isEarlierRevision } from '../../../manifest/logical-name';
import {
  describe,
  field,
  type FieldPath,
  keyOf,
  type KubeObject,
  listAt,
  objectKey,
  stringAt,
  withField,
} from '../../../manifest/object';
import {
  type BundleTarget,
  CONFIG_KEY,
  type GeneratorConfig,
  type NamespacedName,
  refId,
} from '../../../synth/generator/contract';
import type { Installed } from '../installed';

export function secretKeyOf({ namespace, name }: NamespacedName): string {
  return keyOf({ group: '', kind: 'Secret', namespace, name });
}

export function generatedKeysOf(objects: readonly KubeObject[]): Set<string> {
  return new Set(objects.flatMap(generatedSecrets).map(secretKeyOf));
}

export function generatorConfigs(objects: readonly KubeObject[]): GeneratorConfig[] {
  const current = objects.filter((object) => isGeneratorObject(object) && !isEarlierRevision(object));
  return current.flatMap((object) => {
    const text = stringAt(object, 'data', CONFIG_KEY);
    try {
      return text === undefined ? [] : (JSON.parse(text) as GeneratorConfig);
    } catch {
      throw new HooklessError({ place: describe(object), message: 'its recipe is damaged', fix: 'synthesize again' });
    }
  });
}

export function isBundleTarget(target: BundleTarget, { kind, metadata }: KubeObject): boolean {
  return refId(target) === [kind, metadata.namespace, metadata.name].filter(Boolean).join('/');
}

/** Ours as they will be in the cluster, where the installed CA bundles stay. So no step takes one for a leftover. */
export function withInstalledBundles(ours: readonly KubeObject[], installed: readonly Installed[]): KubeObject[] {
  const targets = generatorConfigs(ours).flatMap(({ bundles }) => bundles);
  const installedByKey = new Map(installed.map(({ key, object }) => [key, object]));
  return ours.map((object) => {
    const fields = targets.find((target) => isBundleTarget(target, object))?.fields ?? [];
    const before = installedByKey.get(objectKey(object));
    if (!before) return object;
    let result = object;
    for (const { entry } of fields) {
      const bundle = field(before, ...bundlePath(before, entry));
      if (bundle !== undefined) result = withField(result, bundlePath(object, entry), bundle);
    }
    return result;
  });
}

function bundlePath(object: KubeObject, entry = ''): FieldPath {
  if (object.kind === 'ConfigMap') return ['data', entry];
  if (object.kind === 'APIService') return ['spec', 'caBundle'];
  if (object.kind === 'CustomResourceDefinition') return ['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle'];
  const index = listAt(object, 'webhooks').findIndex((webhook) => stringAt(webhook, 'name') === entry);
  return ['webhooks', index, 'clientConfig', 'caBundle'];
}
