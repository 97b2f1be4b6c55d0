import { JsonPatch } from 'cdk8s';
import { HooklessError } from '../base/problems';
import { isCustomResource } from '../manifest/kinds';
import { itemKey, MERGE_KEYS } from '../manifest/merge-keys';
import { describe, field, fieldsAt, isFields, type KubeObject, listAt, stringAt } from '../manifest/object';

const DIRECTIVE = '$patch';

/**
 * An edit for `patch`, from a patch as kustomize takes it: a list of JSON Patch operations, or a part of an object to
 * merge strategically. In the second, `null` removes a field, and `$patch` may be `delete` or `replace`.
 */
export function kustomizePatch(patch: object): (object: object) => void {
  return (given) => {
    const object = given as KubeObject;
    const result = Array.isArray(patch)
      ? withOperations(object, patch)
      : merged(object, patch, '', !isCustomResource(object));
    for (const key of Object.keys(object)) delete object[key];
    Object.assign(object, result);
  };
}

function withOperations(object: KubeObject, operations: readonly unknown[]): unknown {
  let result: unknown = structuredClone(object);
  for (const operation of operations) {
    try {
      result = JsonPatch.apply(result, toJsonPatch(operation));
    } catch {
      // The library's message holds the whole object.
      throw new HooklessError({
        place: describe(object),
        message: `the patch cannot ${stringAt(operation, 'op')} ${stringAt(operation, 'path')}`,
        fix: 'correct the operation, or drop it if it is for a hook annotation, which is gone by then',
      });
    }
  }
  return result;
}

function toJsonPatch(operation: unknown): JsonPatch {
  const op = stringAt(operation, 'op');
  const path = stringAt(operation, 'path') ?? '';
  if (op === 'add' || op === 'replace' || op === 'test') return JsonPatch[op](path, field(operation, 'value'));
  if (op === 'copy' || op === 'move') return JsonPatch[op](stringAt(operation, 'from') ?? '', path);
  if (op === 'remove') return JsonPatch.remove(path);
  throw new Error('no such operation');
}

/** `name` is that of the field. Only built-in kinds have lists that merge. */
function merged(before: unknown, patch: unknown, name: string, mergesLists: boolean): unknown {
  if (Array.isArray(patch) && mergesLists && Object.hasOwn(MERGE_KEYS, name)) return mergedList(before, patch, name);
  if (!isFields(patch)) return patch ?? undefined;
  if (patch[DIRECTIVE] === 'delete') return undefined;
  const fields = new Map(patch[DIRECTIVE] === 'replace' ? [] : Object.entries(fieldsAt(before)));
  for (const [key, value] of Object.entries(patch)) {
    if (key !== DIRECTIVE) fields.set(key, merged(fields.get(key), value, key, mergesLists));
  }
  return Object.fromEntries([...fields].filter(([, value]) => value !== undefined));
}

/** As in kustomize, the patch's items come first. */
function mergedList(before: unknown, patch: readonly unknown[], name: string): unknown[] {
  const replacesList = (item: unknown): boolean =>
    field(item, DIRECTIVE) === 'replace' && Object.keys(fieldsAt(item)).length === 1;
  const items = patch.filter((item) => !replacesList(item));
  const oldItems = patch.some(replacesList) ? [] : listAt(before);
  const oldByKey = new Map(oldItems.map((item) => [itemKey(item, name), item]));
  const patchedKeys = new Set(items.map((item) => itemKey(item, name)));
  return [
    ...items.flatMap((item) => merged(oldByKey.get(itemKey(item, name)), item, '', true) ?? []),
    ...oldItems.filter((item) => !patchedKeys.has(itemKey(item, name))),
  ];
}
