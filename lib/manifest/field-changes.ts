import { isDeepStrictEqual } from 'node:util';
import { structuredPatch } from 'diff';
import { shorten } from '../base/text';
import { ARGO, LAST_APPLIED, REVISION_LABEL } from './annotations';
import { fieldsAt, isFields, isKind, type KubeObject, stringAt } from './object';

const MAX_VALUE = 120;
/** Diffing costs lines times edits, so past this many edits the text counts as rewritten. */
const MAX_EDITS = 1000;
const HIDDEN = '(hidden)';

/** What differs between two versions of an object, leaving out what synth derives. A Secret's values never appear. */
export function changedFields(before: KubeObject, after: KubeObject): FieldChange[] {
  const was = comparable(before);
  const now = comparable(after);
  return Object.keys({ ...was, ...now }).flatMap((key) => {
    if (isKind(after, 'ConfigMap')) return configMapChanges(was[key], now[key], key);
    if (isKind(after, 'Secret')) return secretChanges(was[key], now[key], key);
    return differences(was[key], now[key], key);
  });
}

function configMapChanges(before: unknown, after: unknown, key: string): FieldChange[] {
  if (key === 'data') return byKey(before, after, key, showLineDiff);
  if (key === 'binaryData') return byKey(before, after, key, showSizes);
  return differences(before, after, key);
}

function secretChanges(before: unknown, after: unknown, key: string): FieldChange[] {
  if (['metadata', 'type', 'immutable'].includes(key)) return differences(before, after, key);
  if (key === 'data' || key === 'stringData') return byKey(before, after, key, hideValues);
  return isDeepStrictEqual(before, after) ? [] : hideValues(before, after, key);
}

function comparable(object: KubeObject): Record<string, unknown> {
  const { name, labels, annotations, ...metadata } = object.metadata;
  const without = (map: unknown, keys: readonly string[]): unknown =>
    Object.fromEntries(Object.entries(fieldsAt(map)).filter(([key]) => !keys.includes(key)));
  return {
    ...object,
    metadata: {
      ...metadata,
      labels: without(labels, [REVISION_LABEL.revision, REVISION_LABEL.current]),
      annotations: without(annotations, [ARGO.wave, LAST_APPLIED]),
    },
  };
}

type Describe = (before: unknown, after: unknown, path: string) => FieldChange[];

/** Describes a change by what `show` makes of each side that is there. */
function showSides(show: (value: unknown) => string): Describe {
  return (before, after, path) => {
    const change: { path: string; before?: string; after?: string } = { path };
    if (before !== undefined) change.before = show(before);
    if (after !== undefined) change.after = show(after);
    return [change];
  };
}

const showWholeValues = showSides(toJson);
const showShortValues = showSides((value) => shorten(toJson(value), MAX_VALUE));
const showSizes = showSides((base64) => `(${Buffer.byteLength(String(base64), 'base64')} bytes)`);
const hideValues = showSides(() => HIDDEN);

function showValues(before: unknown, after: unknown, path: string): FieldChange[] {
  const [short] = showShortValues(before, after, path);
  const [{ before: was, after: now }] = showWholeValues(before, after, path);
  if (was === short.before && now === short.after) return [short];
  return [{ ...short, whole: { before: was, after: now } }];
}

function showLineDiff(before: unknown, after: unknown, path: string): FieldChange[] {
  return [{ path, diff: lineDiff(String(before ?? ''), String(after ?? '')) }];
}

function byKey(before: unknown, after: unknown, path: string, describe: Describe): FieldChange[] {
  const was = new Map(Object.entries(fieldsAt(before)));
  const now = new Map(Object.entries(fieldsAt(after)));
  return keysOfBoth(was, now).flatMap((key) => {
    if (isDeepStrictEqual(was.get(key), now.get(key))) return [];
    const keyPath = /^[\w-]+$/.test(key) ? `${path}.${key}` : `${path}[${JSON.stringify(key)}]`;
    return describe(was.get(key), now.get(key), keyPath);
  });
}

function keysOfBoth(a: ReadonlyMap<string, unknown>, b: ReadonlyMap<string, unknown>): string[] {
  return [...new Set([...a.keys(), ...b.keys()])];
}

/** The smallest fields that differ below `path`. Items of a list are matched by name where they have one. */
export function differences(before: unknown, after: unknown, path: string): FieldChange[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (isFields(before) && isFields(after)) return byKey(before, after, path, differences);
  if (Array.isArray(before) && Array.isArray(after)) return listDifferences(before, after, path);
  if (typeof before === 'string' && typeof after === 'string') {
    const isLong = before.includes('\n') || after.includes('\n') || after.length > MAX_VALUE;
    if (isLong) return showLineDiff(before, after, path);
  }
  return showValues(before, after, path);
}

function listDifferences(before: readonly unknown[], after: readonly unknown[], path: string): FieldChange[] {
  const was = byName(before);
  const now = byName(after);
  if (was && now) {
    const changes = keysOfBoth(was, now).flatMap((name) =>
      differences(was.get(name), now.get(name), `${path}[${name}]`),
    );
    if (changes.length > 0) return changes;
    return showValues([...was.keys()], [...now.keys()], `${path} (order)`);
  }
  if (before.length === after.length) {
    return before.flatMap((item, index) => differences(item, after[index], `${path}[${index}]`));
  }
  const linesBefore = itemLines(before);
  const linesAfter = itemLines(after);
  const isLong = Math.max(linesBefore.length, linesAfter.length) > MAX_VALUE / 2;
  return isLong ? showLineDiff(linesBefore, linesAfter, path) : showValues(before, after, path);
}

function itemLines(list: readonly unknown[]): string {
  return list.map((item) => `${JSON.stringify(item)}\n`).join('');
}

/** Undefined unless each item has a name of its own. */
function byName(list: readonly unknown[]): Map<string, unknown> | undefined {
  const named = new Map(list.map((item) => [stringAt(item, 'name') ?? stringAt(item, 'metadata', 'name') ?? '', item]));
  return named.size === list.length && !named.has('') ? named : undefined;
}

function toJson(value: unknown): string {
  return JSON.stringify(value) ?? 'unset';
}

function lineDiff(before: string, after: string): string[] {
  // A missing final newline is worth a line only when it is what changed.
  const neitherEndsLine = !before.endsWith('\n') && !after.endsWith('\n');
  const prepare = (text: string): string => (neitherEndsLine && text !== '' ? `${text}\n` : text);
  const oldText = prepare(before);
  const newText = prepare(after);
  if (oldText === newText) return ['@@ empty @@'];

  const maxEditLength = oldText === '' || newText === '' ? 0 : MAX_EDITS;
  const patch = structuredPatch('', '', oldText, newText, '', '', { context: 3, maxEditLength });
  if (!patch) return wholeTextDiff(linesOf(oldText), linesOf(newText));
  return patch.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

function wholeTextDiff(removed: readonly string[], added: readonly string[]): string[] {
  const range = (lines: readonly string[]): string => `${Math.min(lines.length, 1)},${lines.length}`;
  return [
    `@@ -${range(removed)} +${range(added)} @@`,
    ...removed.map((line) => `-${line}`),
    ...added.map((line) => `+${line}`),
  ];
}

/** One field that differs. A missing side means that the field is absent there. */
export interface FieldChange {
  readonly path: string;
  /** As JSON, shortened; a placeholder for what must not be shown. */
  readonly before?: string;
  readonly after?: string;
  /** Both sides in full, if either is shortened. */
  readonly whole?: { readonly before?: string; readonly after?: string };
  /** For a config's content and other text of several lines: a unified diff, in place of `before` and `after`. */
  readonly diff?: readonly string[];
}
