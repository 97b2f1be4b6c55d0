import { isConstant } from '../base/constant';
import { isCustomResource } from '../manifest/kinds';
import { field, type FieldPath, type Fields, groupOf, isFields, type KubeObject, listAt } from '../manifest/object';
import { needsResolving } from './internals/cdk8s';

// In a free-form field, null may mean something: in Helm values it deletes a default. In a custom resource's typed
// field, server-side apply refuses it. In a built-in kind it is the same as no field, and would only change a hash.

export type NullMeaning = 'meaningful' | 'none' | 'unknown';

/** Decides whether the null at a path of an object stays. */
export type NullPolicy = (object: KubeObject, path: FieldPath) => boolean;

export interface NullHints {
  /** The schema of the object's kind, if its CRD is at hand. */
  readonly schema?: unknown;
  /** JSON pointers to all the parts where the user wants null kept. */
  readonly keepNulls?: readonly string[];
}

/** What Flux, Argo CD, Crossplane, Fleet and others call a chart's values. */
const VALUES_KEY = /^(?:helm)?values(?:Object|Inline)?$/i;

/** Groups that charts often render with nulls, and that have no free-form field but for a chart's values. */
const TYPED_GROUP =
  /^(?:monitoring\.coreos\.com|cert-manager\.io|gateway\.networking\.k8s\.io|\w+\.toolkit\.fluxcd\.io)$/;

export function meaningOfNull(object: KubeObject, path: FieldPath, { schema, keepNulls }: NullHints = {}): NullMeaning {
  if (!isCustomResource(object) || path[0] === 'metadata' || path[0] === 'status') return 'none';
  if (keepNulls?.some((pointer) => isAtOrBelow(path, pointer))) return 'meaningful';
  if (schema !== undefined && !allowsNull(schema, path)) return 'none';
  if (isInValues(path)) return 'meaningful';
  // Go programs print a null creationTimestamp in every embedded object.
  if (path.length === 1 || path.at(-1) === 'creationTimestamp' || isInPodTemplate(object, path)) return 'none';
  if (schema !== undefined) return 'meaningful';
  return keepNulls || TYPED_GROUP.test(groupOf(object.apiVersion)) ? 'none' : 'unknown';
}

/** A deep copy without undefined fields, and without those that are null unless `keeps` says so. */
export function withoutNulls<T>(root: T, keeps: (path: FieldPath) => boolean = () => false): T {
  const path: (string | number)[] = [];
  const copyAt = (step: string | number, value: unknown): unknown => {
    path.push(step);
    const result = copy(value);
    path.pop();
    return result;
  };
  const copy = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => copyAt(index, item));
    if (!isFields(value) || needsResolving(value) || (path.length === 1 && isConstant(value))) return value;
    let result: Fields = {};
    for (const key of Object.keys(value)) {
      const child = value[key];
      if (child === undefined || (child === null && !keeps([...path, key]))) continue;
      // Plain assignment would lose a key called "__proto__".
      if (key === '__proto__') result = { ...result, [key]: copyAt(key, child) };
      else result[key] = copyAt(key, child);
    }
    return result;
  };
  return copy(root) as T;
}

function isAtOrBelow(path: FieldPath, pointer: string): boolean {
  const steps = pointer.split('/').slice(1);
  if (steps.length > path.length) return false;
  return steps.every((step, i) => step === '*' || step.replaceAll('~1', '/').replaceAll('~0', '~') === String(path[i]));
}

function allowsNull(rootSchema: unknown, path: FieldPath): boolean {
  let schema = rootSchema;
  for (const step of path) {
    const child =
      typeof step === 'number'
        ? field(schema, 'items')
        : (field(schema, 'properties', step) ?? field(schema, 'additionalProperties'));
    if (!isFields(child)) return child === true || field(schema, 'x-kubernetes-preserve-unknown-fields') === true;
    schema = child;
  }
  return field(schema, 'nullable') === true;
}

function isInValues(path: FieldPath): boolean {
  return path.some((step, index) => VALUES_KEY.test(String(step)) && typeof path[index + 1] === 'string');
}

function isInPodTemplate(object: KubeObject, path: FieldPath): boolean {
  const isPodSpec = (value: unknown): boolean => listAt(value, 'containers').some(isFields);
  return path.some((_, length) => {
    const ancestor = field(object, ...path.slice(0, length));
    return isPodSpec(ancestor) || (length > 0 && isPodSpec(field(ancestor, 'spec')));
  });
}
