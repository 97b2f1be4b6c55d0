import { sortedUnique } from '../../base/collections';
import { contentHash } from '../../manifest/hash';
import { compareText } from '../../manifest/kinds';
import { fieldsAt, isKind, type KubeObject, withField } from '../../manifest/object';
import type { Part, Template } from '../../manifest/recipe';
import { isBareValue, isNested, isValuePart, valuePartsOf } from '../../manifest/recipe-parts';
import { referencesOf } from '../../manifest/references';
import { bundleParts, type JoinedRecipes } from './config';
import { type ObjectRef, refId, type Restart } from './contract';

const ROLLING_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];
const POD_ANNOTATIONS = ['spec', 'template', 'metadata', 'annotations'];
const TEMPLATES_HASH = 'hookless.dev/secret-templates';

/** The keys that a generator writes, and who reads them. */
export class Readers {
  /** By the `refId` of a Secret or ConfigMap. */
  private readonly templates = new Map<string, Readonly<Record<string, Template>>>();

  public constructor(private readonly recipes: readonly JoinedRecipes[]) {
    for (const { secrets, bundles } of recipes) {
      for (const { namespace, name, keys } of secrets)
        this.templates.set(refId({ kind: 'Secret', namespace, name }), keys);
      for (const target of bundles.filter(({ kind }) => kind === 'ConfigMap')) {
        const keys = target.fields.map((field) => [field.entry, bundleParts({ fields: [field] })]);
        this.templates.set(refId(target), Object.fromEntries(keys));
      }
    }
  }

  /** The templates of the keys that an object reads, by `Kind/namespace/name/key`. */
  public readBy(object: KubeObject): Map<string, Template> {
    const read = new Map<string, Template>();
    for (const reference of referencesOf(object)) {
      if (reference.need === 'named') continue;
      const id = refId(reference as ObjectRef);
      for (const [key, template] of Object.entries(this.templates.get(id) ?? {})) {
        if (reference.keys.length === 0 || reference.keys.includes(key)) read.set(`${id}/${key}`, template);
      }
    }
    return read;
  }

  /** The workloads that read certificates. */
  public restarts(objects: readonly KubeObject[]): Restart[] {
    const isCertificate = (name: string): boolean =>
      this.recipes.some(({ values }) => values[name]?.type === 'certificate');
    const restarts: Restart[] = [];
    for (const object of objects.filter(rolls)) {
      const parts = valuePartsOf([...this.readBy(object).values()].flat()).filter(({ value }) => isCertificate(value));
      if (parts.length === 0) continue;
      restarts.push({
        kind: object.kind as ObjectRef['kind'],
        namespace: object.metadata.namespace,
        name: object.metadata.name,
        presents: sortedUnique(parts.filter(({ field }) => field !== 'bundle').map(({ value }) => value)),
        trusts: sortedUnique(parts.filter(({ field }) => field === 'bundle').map(({ value }) => value)),
      });
    }
    return restarts.sort((a, b) => compareText(refId(a), refId(b)));
  }

  /**
   * Makes a workload roll when a template that it reads is edited. Only the user's own text enters the hash, so a new
   * version of the program rolls nothing. A key that is just a value has no text to edit.
   */
  public withTemplatesHash(object: KubeObject): KubeObject {
    if (!rolls(object)) return object;
    const edited = [...this.readBy(object)].filter(([, template]) => template.length > 0 && !isBareValue(template));
    if (edited.length === 0) return object;
    const hash = contentHash(Object.fromEntries(edited.map(([id, template]) => [id, template.map(withoutNames)])));
    return withField(object, POD_ANNOTATIONS, { ...fieldsAt(object, ...POD_ANNOTATIONS), [TEMPLATES_HASH]: hash });
  }
}

function rolls(object: KubeObject): boolean {
  return ROLLING_KINDS.some((kind) => isKind(object, kind, 'apps'));
}

/** A value keeps its content when its name changes. */
function withoutNames(part: Part): Part {
  if (isNested(part)) return { ...part, of: part.of.map(withoutNames) };
  return isValuePart(part) ? { ...part, value: '' } : part;
}
