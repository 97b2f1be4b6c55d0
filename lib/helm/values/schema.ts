import type { FieldPath } from '../../manifest/object';
import type { ValuesWarning } from './values';

/** What a warning about values may carry beside its message and fix. */
export type WarningDetails = Pick<ValuesWarning, 'prop' | 'rule' | 'keptField'>;

/** Collects what is wrong with values, so that all of it is reported at once. */
export interface Report {
  /** The value cannot be used. */
  fail(path: FieldPath, message: string, fix: string): void;
  /** The value is ignored, or is not used as the chart would use it. */
  warn(path: FieldPath, message: string, fix: string, details?: WarningDetails): void;
}

/** What a key needs while it reads a value. */
export interface ReadContext extends Report {
  /** Reads a part of the value, such as an item of a list, by a schema of its own. */
  read<S extends Schema>(schema: S, value: unknown, path: FieldPath): Effective<S>;
}

/** One key of a chart's values. The functions in `key` make the usual ones. */
export class Key<T> {
  public constructor(
    /** The type, as the values table shows it. */
    public readonly type: string,
    /** What the chart's own values.yaml says. */
    public readonly chartDefault: T,
    /** Markdown, for the values table. */
    public readonly description: string,
    /** Gives the value that the chart's templates would see. `value` may be `null`, and is never `undefined`. */
    public readonly read: (value: unknown, path: FieldPath, context: ReadContext) => T,
  ) {}
}

/** Keys by name; a nested object is a nested map in the values. */
export interface Keys {
  readonly [name: string]: Schema;
}

/** One key of a chart's values, or a map of further keys. */
export type Schema = Key<unknown> | Keys;

/** Every key's value, with the chart's defaults filled in. */
export type Effective<S> = S extends Key<infer T> ? T : { readonly [K in keyof S]: Effective<S[K]> };

/** Every group is there, but a key has a value only where that differs from the chart's default. */
export type Changed<S> = S extends Key<infer T> ? T | undefined : { readonly [K in keyof S]: Changed<S[K]> };

/** Every key below `keys`, with its path, in the order declared. */
export function listKeys(keys: Keys, prefix: readonly string[] = []): { path: string[]; key: Key<unknown> }[] {
  return Object.entries(keys).flatMap(([name, schema]) => {
    const path = [...prefix, name];
    return schema instanceof Key ? [{ path, key: schema }] : listKeys(schema, path);
  });
}
