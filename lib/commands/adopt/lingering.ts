import { isCustomResource } from '../../manifest/kinds';
import { itemKey, MERGE_KEYS } from '../../manifest/merge-keys';
import { field, type Fields, fieldsAt, isFields, type KubeObject, listAt } from '../../manifest/object';

/** Fields that Helm set and ours does not. They belong to Helm's field manager, so no engine's apply removes them. */
export interface Lingering {
  readonly paths: readonly string[];
  /** A merge patch that removes them. */
  readonly patch: Fields;
}

/** Maps that an apply replaces whole. */
const ATOMIC_MAPS = new Set([
  'selector',
  'podSelector',
  'nodeSelector',
  'roleRef',
  'secretKeyRef',
  'configMapKeyRef',
  'fieldRef',
  'scaleTargetRef',
]);
/** Maps that others add keys to, which must stay. */
const SHARED_MAPS = new Set(['metadata', 'labels', 'annotations', 'data', 'binaryData']);

/** One field, as Helm set it and as ours has it. */
interface Field {
  readonly name: string;
  readonly path: string;
  readonly before: unknown;
  readonly after: unknown;
  /** False in a custom resource, whose schema we do not have. */
  readonly isBuiltIn: boolean;
}

/** The lingering paths at or below a field, and the field's value in the merge patch. */
interface Found {
  readonly paths: readonly string[];
  readonly patch?: unknown;
}

const NOTHING: Found = { paths: [] };

export function lingering(before: Fields, ours: KubeObject): Lingering {
  const { paths, patch } = inMap({ name: '', path: '', before, after: ours, isBuiltIn: !isCustomResource(ours) });
  return { paths, patch: patch as Fields };
}

function inField(current: Field): Found {
  const { name, before, after, isBuiltIn } = current;
  if (before === undefined || before === null) return NOTHING;
  if (isFields(before) && SHARED_MAPS.has(name)) return inMap(current);
  if (after === undefined || after === null) return droppedField(current);
  if (isMergedList(current) && Array.isArray(after)) return inMergedList(current);
  if (!isFields(before) || (isBuiltIn && ATOMIC_MAPS.has(name))) return NOTHING;
  return inMap(current);
}

function droppedField(current: Field): Found {
  const { name, path, before } = current;
  if (Array.isArray(before) && before.length === 0) return NOTHING;
  if (!isMergedList(current)) return { paths: [path], patch: null };
  return { paths: listAt(before).map((item) => `${path}[${itemKey(item, name)}]`), patch: null };
}

function inMap({ path, before, after, isBuiltIn }: Field): Found {
  const paths: string[] = [];
  const patches: [string, unknown][] = [];
  for (const [name, value] of Object.entries(fieldsAt(before))) {
    const childPath = path ? `${path}.${name}` : name;
    const found = inField({ name, path: childPath, before: value, after: field(after, name), isBuiltIn });
    if (found.paths.length === 0) continue;
    paths.push(...found.paths);
    patches.push([name, found.patch]);
  }
  return { paths, patch: Object.fromEntries(patches) };
}

function inMergedList({ name, path, before, after, isBuiltIn }: Field): Found {
  const ourItems = new Map(listAt(after).map((item) => [itemKey(item, name), item]));
  const paths = listAt(before).flatMap((item) => {
    const key = itemKey(item, name);
    return inField({ name: '', path: `${path}[${key}]`, before: item, after: ourItems.get(key), isBuiltIn }).paths;
  });
  // A merge patch cannot address one item, so it gives our whole list.
  return { paths, patch: after };
}

function isMergedList({ name, before, isBuiltIn }: Field): boolean {
  return isBuiltIn && Array.isArray(before) && Object.hasOwn(MERGE_KEYS, name);
}
