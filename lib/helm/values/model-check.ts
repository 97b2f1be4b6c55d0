import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { pointerSteps } from '../../base/fields';
import { field, type FieldPath, type Fields, isFields } from '../../manifest/object';
import { isEmpty } from './keys';
import { Key, type Report } from './schema';
import { keepsUnknownField } from './unknown-fields';
import { setField } from './values';

/** A module of `kubernetes-models`, such as `v1/Container`. */
export type Model = `${string}/${string}`;

/** The first takes longer to load than a whole chart takes to render, so none is loaded for a key that is not set. */
function validatorOf(model: Model): () => void {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const classes = require(`kubernetes-models/${model}`) as Record<string, { prototype: { validate(): void } }>;
  return classes[basename(model)].prototype.validate;
}

interface SchemaError {
  readonly instancePath: string;
  readonly message?: string;
  readonly params: { readonly allowedValues?: readonly string[] };
}

/**
 * A key that holds a Kubernetes object, or a list of them, checked at every depth: a wrong type is an error, and an
 * unknown field is a warning.
 */
export function checkedBy<T extends object>(model: Model, base: Key<T>): Key<T> {
  return new Key(base.type, base.chartDefault, base.description, (value, path, context) => {
    const read = base.read(value, path, context);
    if (isEmpty(read) || isDeepStrictEqual(read, base.chartDefault)) return read;
    if (!Array.isArray(read)) return check(model, read, path, context) as T;
    return read.map((item: object, index) => check(model, item, [...path, index], context)) as T;
  });
}

/** The names that a validator read from each map. It allows any further field, but reads only those that it knows. */
type KnownFields = Map<object, Set<string>>;

function check(model: Model, value: object, path: FieldPath, report: Report): unknown {
  const known: KnownFields = new Map();
  const validate = validatorOf(model);
  try {
    validate.call(recordingReads(value, known));
  } catch (error) {
    const { errors } = error as { errors?: readonly SchemaError[] };
    if (!errors?.length) throw error;
    // The others are about the maps around the deepest one.
    const deepest = errors.reduce((a, b) => (b.instancePath.length > a.instancePath.length ? b : a));
    const below = pathOf(deepest.instancePath);
    const fix = fixOf(deepest, field(value, ...below));
    report.fail([...path, ...below], `is not valid for Kubernetes: it ${deepest.message}`, fix);
    return value;
  }
  return withoutSlips(value, path, known, report);
}

function recordingReads(target: unknown, known: KnownFields): unknown {
  if (typeof target !== 'object' || target === null) return target;
  return new Proxy(target, {
    get(_, name) {
      known.set(target, (known.get(target) ?? new Set<string>()).add(String(name)));
      return recordingReads(Reflect.get(target, name), known);
    },
  });
}

function fixOf({ message, params }: SchemaError, value: unknown): string {
  if (params.allowedValues) return `use one of: ${params.allowedValues.filter(Boolean).join(', ')}`;
  if (message === 'must be string' && typeof value !== 'object') return 'put the value in quotes';
  return 'see the Kubernetes API reference';
}

function withoutSlips(value: unknown, path: FieldPath, known: KnownFields, report: Report): unknown {
  if (Array.isArray(value)) return value.map((item, index) => withoutSlips(item, [...path, index], known, report));
  if (!isFields(value)) return value;
  const knownFields = [...(known.get(value) ?? [])];
  const kept: Fields = {};
  for (const [name, item] of Object.entries(value)) {
    const itemPath = [...path, name];
    if (knownFields.includes(name)) setField(kept, name, withoutSlips(item, itemPath, known, report));
    else if (keepsUnknownField(itemPath, knownFields, report)) setField(kept, name, item);
  }
  return kept;
}

function pathOf(pointer: string): FieldPath {
  return pointerSteps(pointer).map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}
