import { isDeepStrictEqual } from 'node:util';
import { formatProblem, type Problem, throwIfAny } from '../../base/problems';
import { kindOfValue } from '../../base/props/kind-of-value';
import { listSome } from '../../base/text';
import { field, type FieldPath, isFields } from '../../manifest/object';
import { isEmpty } from './keys';
import { type Changed, type Effective, Key, type Keys, type ReadContext, type Report, type Schema } from './schema';
import { suggestKey } from './suggest-key';
import { placeOf, type Values, type ValuesWarning } from './values';

/** A user's values, read by a chart's keys. A mapping adds its own warnings and errors, then calls `finish`. */
export interface Reading<S extends Keys> extends Report {
  /** What the chart's templates would see. A key with a wrong value has its default here. */
  readonly values: Effective<S>;
  /** The same, but `undefined` wherever that is the chart's default. */
  readonly changed: Changed<S>;
  /** Whether the user wrote this key, even with the default's value. */
  isSet(...path: FieldPath): boolean;
  /** What the user wrote there, unread; `null` too. */
  given(...path: FieldPath): unknown;
  /** Throws every error at once, or returns the warnings. */
  finish(): ValuesWarning[];
}

/** Reads a user's values against a chart's keys. Errors are collected until you call `finish` on the result. */
export function readValues<S extends Keys>(keys: S, given: Values): Reading<S> {
  const errors: Problem[] = [];
  const warnings: ValuesWarning[] = [];

  const context: ReadContext = {
    fail: (path, message, fix) => void errors.push({ place: placeOf(given, path), message, fix }),
    warn: (path, message, fix, details) =>
      void warnings.push({ place: placeOf(given, path), message, fix, path, ...details }),
    read: <T extends Schema>(schema: T, value: unknown, path: FieldPath) => read(schema, value, path) as Effective<T>,
  };

  function read(schema: Schema, value: unknown, path: FieldPath): unknown {
    if (schema instanceof Key) return value === undefined ? schema.chartDefault : schema.read(value, path, context);
    if (isFields(value)) {
      for (const [name, entry] of Object.entries(value)) {
        if (Object.hasOwn(schema, name)) continue;
        context.warn(
          [...path, name],
          'is not a key of this chart, and is ignored',
          suggestKey(keys, schema, [...path, name], entry),
        );
      }
    } else if (!isEmpty(value)) {
      const below = listSome(Object.keys(schema), 3);
      context.fail(path, `must be a map, but is ${kindOfValue(value)}`, `set the keys below it: ${below}`);
    }
    // `null` on a group removes every default below it.
    return Object.fromEntries(
      Object.entries(schema).map(([name, child]) => [
        name,
        read(child, value === null ? null : field(value, name), [...path, name]),
      ]),
    );
  }

  const values = context.read(keys, given.data, []);
  return {
    values,
    changed: changesOf(keys, values) as Changed<S>,
    fail: context.fail,
    warn: context.warn,
    isSet: (...path) => (field(given.data, ...path) ?? undefined) !== undefined,
    given: (...path) => field(given.data, ...path),
    finish: () => {
      // A mapping may read one key for two purposes.
      throwIfAny([...new Map(errors.map((error) => [formatProblem(error), error])).values()]);
      return warnings;
    },
  };
}

function changesOf(schema: Schema, value: unknown): unknown {
  if (schema instanceof Key) return isDeepStrictEqual(value, schema.chartDefault) ? undefined : value;
  return Object.fromEntries(
    Object.entries(schema).map(([name, child]) => [name, changesOf(child, field(value, name))]),
  );
}
