import { pointerSteps } from '../base/fields';
import { listSome } from '../base/text';
import { childSchema } from './crd-schema';
import { isCustomResource } from './kinds';
import { field, type FieldPath, formatPath, groupOf, isFields, type KubeObject, listAt } from './object';

// In a free-form field, null may mean something: in Helm values it deletes a default. In a custom resource's typed
// field, server-side apply refuses it. In a built-in kind it is the same as no field, and would only change a hash.

export type NullMeaning = 'meaningful' | 'none' | 'unknown';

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

/** Says that nulls of unknown meaning were left out of an object. */
export function describeLeftOut({ kind }: KubeObject, paths: readonly FieldPath[]): string {
  const fields = listSome(paths.map(formatPath), 3);
  return `null is left out at ${fields}, since server-side apply refuses it unless ${kind} is free-form there`;
}

function isAtOrBelow(path: FieldPath, pointer: string): boolean {
  const steps = pointerSteps(pointer);
  if (steps.length > path.length) return false;
  return steps.every((step, i) => step === '*' || step === String(path[i]));
}

function allowsNull(rootSchema: unknown, path: FieldPath): boolean {
  let schema = rootSchema;
  for (const step of path) {
    const child = typeof step === 'number' ? field(schema, 'items') : childSchema(schema, step);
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
