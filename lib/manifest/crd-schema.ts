import { isDeepStrictEqual } from 'node:util';
import type { ImmutableChange } from './immutable/check';
import { typeDefinedBy } from './kinds';
import { field, type FieldPath, fieldsAt, isFields, type KubeObject, listAt, stringAt, typeOf } from './object';

/** The API server checks these itself, in a resource and in one that is embedded in it. */
const COMMON_FIELDS = ['apiVersion', 'kind', 'metadata'];
const UNCHANGED_RULE = /^\s*(?:self\s*==\s*oldSelf|oldSelf\s*==\s*self)\s*$/;

export function versionOf({ apiVersion }: KubeObject): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1);
}

/** The names of a CRD's versions, or of those that have this flag set. */
export function versionNames(crd: KubeObject, flag?: 'served' | 'storage'): string[] {
  const versions = listAt(crd, 'spec', 'versions').filter((version) => !flag || field(version, flag) === true);
  return versions.flatMap((version) => stringAt(version, 'name') ?? []);
}

export function schemaOf(crd: KubeObject, versionName: string): unknown {
  const version = listAt(crd, 'spec', 'versions').find((each) => field(each, 'name') === versionName);
  return field(version, 'schema', 'openAPIV3Schema');
}

/** The schema of a custom resource, if one of these CRDs defines its kind and version. */
export function schemaAmong(crds: readonly KubeObject[], object: KubeObject): unknown {
  const crd = crds.find((each) => typeDefinedBy(each) === typeOf(object));
  return crd && schemaOf(crd, versionOf(object));
}

/** The fields of a custom resource that its schema lacks, or has with another type. Server-side apply refuses both. */
export function undeclaredFields(object: KubeObject, schema: unknown): FieldPath[] {
  return isFields(schema) ? [...undeclaredIn(object, schema, [])] : [];
}

function* undeclaredIn(value: unknown, schema: unknown, path: FieldPath): Iterable<FieldPath> {
  if (value === null || schema === true) return;
  if (!isFields(schema) || !hasType(value, stringAt(schema, 'type'))) {
    yield path;
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* undeclaredIn(item, schema.items ?? true, [...path, index]);
  } else if (isFields(value)) {
    const isResource = path.length === 0 || schema['x-kubernetes-embedded-resource'] === true;
    const ofOtherKeys = schema['x-kubernetes-preserve-unknown-fields'];
    for (const [key, child] of Object.entries(value)) {
      if (isResource && COMMON_FIELDS.includes(key)) continue;
      yield* undeclaredIn(child, childSchema(schema, key) ?? ofOtherKeys, [...path, key]);
    }
  }
}

function hasType(value: unknown, type: string | undefined): boolean {
  if (type === undefined) return true;
  if (type === 'integer') return Number.isInteger(value);
  return type === (Array.isArray(value) ? 'array' : typeof value);
}

/** The schema of the value under a key of a map. */
export function childSchema(schema: unknown, key: string): unknown {
  return field(schema, 'properties', key) ?? field(schema, 'additionalProperties');
}

/** The changes to fields that have the rule `self == oldSelf`. It holds only for a field that both versions have. */
export function frozenFieldChanges(
  before: unknown,
  after: unknown,
  schema: unknown,
  path: FieldPath = [],
): ImmutableChange[] {
  if (before === undefined || after === undefined || isDeepStrictEqual(before, after)) return [];
  const was = withDefaults(before, schema);
  const now = withDefaults(after, schema);
  const rules = listAt(schema, 'x-kubernetes-validations').map((each) => stringAt(each, 'rule') ?? '');
  if (rules.some((rule) => UNCHANGED_RULE.test(rule))) {
    return isDeepStrictEqual(was, now)
      ? []
      : [{ path, before, after, reason: 'cannot be changed, by a rule of its CRD' }];
  }
  return Object.keys(fieldsAt(now)).flatMap((key) =>
    frozenFieldChanges(field(was, key), field(now, key), childSchema(schema, key), [...path, key]),
  );
}

/** A value with the defaults that its schema gives. */
export function withDefaults(value: unknown, schema: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => withDefaults(item, field(schema, 'items')));
  if (!isFields(value)) return value;
  const entries: [string, unknown][] = [];
  for (const key of Object.keys({ ...fieldsAt(schema, 'properties'), ...value })) {
    const ofChild = childSchema(schema, key);
    const child = field(value, key) ?? field(ofChild, 'default');
    if (child !== undefined) entries.push([key, withDefaults(child, ofChild)]);
  }
  return Object.fromEntries(entries);
}
