import { isDeepStrictEqual } from 'node:util';
import { append, sortedUnique } from '../../../base/collections';
import { schemaOf, versionNames } from '../../../manifest/crd-schema';
import { field, fieldsAt, isFields, type KubeObject } from '../../../manifest/object';
import type { SchemaChange } from '../model';

/** Keywords that hold the schema of a list's items or a map's values, and how a path goes on below them. */
const NESTED: ReadonlyMap<string, string> = new Map([
  ['items', '[]'],
  ['additionalProperties', '.*'],
]);

interface Found {
  readonly added: Set<string>;
  readonly removed: Set<string>;
  /** The keywords that differ, by field. */
  readonly changed: Map<string, string[]>;
  descriptions: number;
}

/** How the schemas differ in the versions that both CRDs have. */
export function schemaChange(before: KubeObject, after: KubeObject): SchemaChange {
  const found: Found = { added: new Set(), removed: new Set(), changed: new Map(), descriptions: 0 };
  const oldVersions = versionNames(before);
  for (const version of versionNames(after).filter((name) => oldVersions.includes(name))) {
    compareSchemas(schemaOf(before, version), schemaOf(after, version), '', found);
  }
  const changed = [...found.changed].map(([path, keywords]) => ({ field: path, keywords: sortedUnique(keywords) }));
  return { added: [...found.added], removed: [...found.removed], changed, descriptions: found.descriptions };
}

function compareSchemas(before: unknown, after: unknown, path: string, found: Found): void {
  for (const keyword of Object.keys({ ...fieldsAt(before), ...fieldsAt(after) })) {
    const was = field(before, keyword);
    const now = field(after, keyword);
    const step = NESTED.get(keyword);
    if (keyword === 'properties') compareProperties(was, now, path, found);
    else if (step && isFields(was) && isFields(now)) compareSchemas(was, now, path + step, found);
    else if (isDeepStrictEqual(was, now)) continue;
    else if (keyword === 'description') found.descriptions++;
    else append(found.changed, path || '(root)', keyword.replace('x-kubernetes-', ''));
  }
}

function compareProperties(before: unknown, after: unknown, parent: string, found: Found): void {
  for (const name of Object.keys({ ...fieldsAt(before), ...fieldsAt(after) })) {
    const was = field(before, name);
    const now = field(after, name);
    const path = parent ? `${parent}.${name}` : name;
    if (now === undefined) found.removed.add(path);
    else if (was !== undefined) compareSchemas(was, now, path, found);
    // Existing resources get a new field's default, so that is more than an addition.
    else if (field(now, 'default') !== undefined) append(found.changed, path, 'default');
    else found.added.add(path);
  }
}
