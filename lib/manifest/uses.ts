import { objectsMadeBy } from './catalog';
import { isCustomResource } from './kinds';
import { type FieldPath, isKind, keyOf, type KubeObject, objectKey } from './object';
import { podSpecsOf } from './pods';
import { referencesOf } from './references';

/** A reference to a ConfigMap, Secret or claim that the object reads. */
export interface Use {
  readonly key: string;
  readonly path: FieldPath;
  readonly keys: readonly string[];
  readonly optional: boolean;
  /** Whether pods read it. */
  readonly mounted: boolean;
}

const USED_KINDS = ['ConfigMap', 'Secret', 'PersistentVolumeClaim'];

export function usesOf(object: KubeObject): Use[] {
  const references = referencesOf(object).filter(({ kind, need }) => USED_KINDS.includes(kind) && need !== 'named');
  const hasPods = references.length > 0 && podSpecsOf(object).length > 0;
  return references.map((reference) => ({
    key: keyOf(reference),
    path: reference.path,
    keys: reference.keys,
    optional: reference.need !== 'required' && reference.need !== 'driver',
    // An operator passes its resource's ConfigMap on to the pods that it makes.
    mounted: hasPods || (isCustomResource(object) && reference.kind === 'ConfigMap'),
  }));
}

/** The key of the ConfigMap or Secret that an object is, or that it exists to make or fill. */
export function providedKey(object: KubeObject): string | undefined {
  if (isKind(object, 'ConfigMap') || isKind(object, 'Secret')) return objectKey(object);
  const [made, ...others] = objectsMadeBy(object);
  const isOneSecret = made?.kind === 'Secret' && others.length === 0;
  return isOneSecret && (made.how === 'ready' || made.how === 'merged') ? keyOf(made) : undefined;
}
