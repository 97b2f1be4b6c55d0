import type { Problem } from '../../base/problems';
import { field, type FieldPath, type Fields, formatPath, isFields } from '../../manifest/object';

/** What a user gave a chart, merged. The chart's defaults are not in it, and a `null` stays, since it removes one. */
export interface Values {
  /** The values as plain data, with all files and `--set` flags merged. */
  readonly data: Fields;
  /** Where the value at a path came from, such as `values.yaml:12` or `--set`. */
  sourceOf(path: FieldPath): string | undefined;
}

/** A value that is not used as the chart would use it. */
export interface ValuesWarning extends Problem {
  /** The key in the values. */
  readonly path: FieldPath;
  /**
   * The prop that it bears on, if any.
   * @default - none
   */
  readonly prop?: FieldPath;
  /**
   * The name of a field that the props keep though their types lack it.
   * @default - none
   */
  readonly keptField?: string;
}

/** Values from plain data. */
export function valuesOf(data: Fields, source?: string): Values {
  return { data, sourceOf: (path) => (field(data, ...path) === undefined ? undefined : source) };
}

/** `values.yaml:12: image.tag` */
export function placeOf(values: Values, path: FieldPath): string {
  return [values.sourceOf(path), formatPath(path)].filter(Boolean).join(': ');
}

/** Sets an own field, so that a key such as `__proto__` is only a key. */
export function setField(target: Fields, name: string, value: unknown): void {
  Object.defineProperty(target, name, { value, enumerable: true, writable: true, configurable: true });
}

/** Helm's rule between files: maps merge key by key, and anything else, lists and `null` included, replaces. */
export function mergeValues(base: Fields, over: Fields): Fields {
  const merged = { ...base };
  for (const [name, value] of Object.entries(over)) {
    const before = field(base, name);
    setField(merged, name, isFields(value) && isFields(before) ? mergeValues(before, value) : value);
  }
  return merged;
}

/** Helm's rule between values and a chart's defaults: as between files, but `null` removes the key. */
export function overDefaults(defaults: Fields, given: Fields): Fields {
  return withoutNulls(mergeValues(defaults, given)) as Fields;
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isFields(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, item]) => item !== null)
      .map(([name, item]) => [name, withoutNulls(item)]),
  );
}

/**
 * A copy without the fields that are `undefined`, or `undefined` if none is left: for props that hold only what
 * differs.
 */
export function compact<T extends object>(props: T): T | undefined {
  const entries = Object.entries(props).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? (Object.fromEntries(entries) as T) : undefined;
}
