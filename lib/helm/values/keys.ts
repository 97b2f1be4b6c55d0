import { isDeepStrictEqual } from 'node:util';
import { didYouMean } from '../../base/problems';
import { kindOfValue } from '../../base/props/kind-of-value';
import { findSecrets } from '../../base/secrets';
import { shorten } from '../../base/text';
import { field, type FieldPath, type Fields, isFields } from '../../manifest/object';
import { type Effective, Key, type ReadContext, type Schema } from './schema';
import { overDefaults } from './values';

// Each function takes the chart's default and a description. As in Helm, `null` removes the default.

/** Text. Numbers and booleans become text, as they would in a template; `null` gives `''`. */
export function text(chartDefault: string, description = ''): Key<string> {
  return new Key('text', chartDefault, description, (value, path, context) => {
    if (typeof value === 'number' && !Number.isSafeInteger(value)) {
      context.warn(
        path,
        `is the number ${value}, which may have lost digits that you wrote`,
        'put the value in quotes',
      );
    }
    return asText(value, path, context) ?? chartDefault;
  });
}

/** Text that no message shows. */
export function secret(chartDefault: string, description = ''): Key<string> {
  return new Key(
    'text',
    chartDefault,
    description,
    (value, path, context) => asText(value, path, context) ?? chartDefault,
  );
}

/**
 * `true` or `false`, also as text or as 1 and 0; `null` gives `ifNull`.
 * Set `comparedAsText` where the chart passes the value on as text, so that a quoted "false" is no mistake.
 */
export function flag(
  chartDefault: boolean,
  description = '',
  options: { comparedAsText?: boolean; ifNull?: boolean } = {},
): Key<boolean> {
  return new Key('boolean', chartDefault, description, (value, path, context) => {
    if (value === null) return options.ifNull ?? false;
    if (typeof value === 'boolean') return value;
    const word = typeof value === 'object' ? undefined : String(value).toLowerCase();
    if (word === 'true' || word === '1') return true;
    if (word !== 'false' && word !== '0' && word !== '') {
      context.fail(path, `must be true or false, but is ${show(value)}`, 'write true or false');
      return chartDefault;
    }
    if (typeof value === 'string' && word !== '' && !options.comparedAsText) {
      context.warn(
        path,
        `is the text "${value}", which Helm does not take for false; here it is false`,
        'write false without quotes',
      );
    }
    return false;
  });
}

/** A whole number, also as text; `null` and `''` give the default. */
export function integer<D extends number | undefined>(
  chartDefault: D,
  description = '',
  { min = 0, max = 2 ** 31 - 1 }: { min?: number; max?: number } = {},
): Key<number | Extract<D, undefined>> {
  const fallback = chartDefault as number | Extract<D, undefined>;
  return new Key('integer', fallback, description, (value, path, context) => {
    if (value === null || value === '') return fallback;
    const number = typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value;
    if (typeof number === 'number' && Number.isInteger(number) && number >= min && number <= max) return number;
    context.fail(
      path,
      `must be a whole number from ${min} to ${max}, but is ${show(value)}`,
      'write a number in that range',
    );
    return fallback;
  });
}

/** One of a few words; `null` and `''` give the default. */
export function oneOf<const W extends string>(words: readonly W[], chartDefault: NoInfer<W>, description = ''): Key<W> {
  return new Key(
    words
      .filter(Boolean)
      .map((word) => `\`${word}\``)
      .join(', '),
    chartDefault,
    description,
    (value, path, context) => {
      if (value === null || value === '') return chartDefault;
      const found = words.find((word) => word === value);
      if (found !== undefined) return found;
      const allowed = words.filter(Boolean);
      const hint = typeof value === 'string' ? didYouMean(value, allowed) : '';
      context.fail(path, `cannot be ${show(value)}`, `${hint}use one of: ${allowed.join(', ')}`);
      return chartDefault;
    },
  );
}

/** A map with any names, each read by `item` and merged over the default. */
export function mapOf<S extends Schema>(
  item: S,
  chartDefault: Record<string, Effective<S>>,
  description = '',
): Key<Record<string, Effective<S>>> {
  return new Key('map', chartDefault, description, (value, path, context) => {
    const entries = Object.entries(asMap(value, chartDefault, path, context));
    return Object.fromEntries(entries.map(([name, entry]) => [name, context.read(item, entry, [...path, name])]));
  });
}

/** Labels, annotations, variables: a map of text. */
export function textMap(chartDefault: Record<string, string>, description = ''): Key<Record<string, string>> {
  return mapOf(secret(''), chartDefault, description);
}

/** A list whose items are each read by `item`. It replaces the default. */
export function listOf<S extends Schema>(item: S, chartDefault: Effective<S>[], description = ''): Key<Effective<S>[]> {
  return new Key('list', chartDefault, description, (value, path, context) => {
    if (Array.isArray(value))
      return value.flatMap((entry, index) => (entry === null ? [] : [context.read(item, entry, [...path, index])]));
    if (!isEmpty(value))
      context.fail(path, `must be a list, but is ${kindOfValue(value)}`, 'start each item with "- "');
    return [];
  });
}

/**
 * A free-form map, such as a Kubernetes `affinity`, merged over the default. Its fields are not checked against `T`.
 */
export function object<T extends object = Fields>(chartDefault: NoInfer<T>, description = ''): Key<T> {
  return new Key(
    'map',
    chartDefault,
    description,
    (value, path, context) => asMap(value, chartDefault as Fields, path, context) as T,
  );
}

/** A list of free-form maps, such as `tolerations`. */
export function objects<T extends object = Fields>(chartDefault: NoInfer<T>[], description = ''): Key<T[]> {
  return listOf(object<T>({} as T), chartDefault as Effective<Key<T>>[], description) as Key<T[]>;
}

/** Anything, as given, for a key that takes several shapes; `null` gives `undefined`. */
export function anything(chartDefault: unknown, description = '', type = 'any'): Key<unknown> {
  return new Key(type, chartDefault, description, (value) => value ?? undefined);
}

/**
 * A key, or a whole subtree, that does nothing here. Changing it from the chart's default gives a warning,
 * so a copy of the chart's values.yaml gives none. `why` and `fix` are in lower case, without a final period.
 */
export function noEffect(chartDefault: unknown, why: string, fix: string): Key<unknown> {
  const description = `No effect: ${why}. ${fix.charAt(0).toUpperCase()}${fix.slice(1)}.`;
  return new Key('', chartDefault, description, (value, path, context) => {
    if (!restates(value, chartDefault)) context.warn(path, `has no effect here: ${why}`, fix);
    return chartDefault;
  });
}

/** Whether a value says nothing beyond this default. */
export function restates(value: unknown, chartDefault: unknown): boolean {
  if (isEmpty(value) || isDeepStrictEqual(value, chartDefault)) return true;
  if (isFields(value) && isFields(chartDefault)) {
    return Object.entries(value).every(([name, entry]) => restates(entry, field(chartDefault, name)));
  }
  return typeof value !== 'object' && typeof chartDefault !== 'object' && String(value) === String(chartDefault);
}

/** Whether a value is one of the ways in which charts write "nothing", such as `null`, `''`, `[]` and `{}`. */
export function isEmpty(value: unknown): boolean {
  return (
    value === null ||
    value === undefined ||
    value === '' ||
    (typeof value === 'object' && Object.keys(value).length === 0)
  );
}

function asText(value: unknown, path: FieldPath, context: ReadContext): string | undefined {
  if (isEmpty(value)) return '';
  if (typeof value !== 'object') return String(value);
  context.fail(
    path,
    `must be text, but is ${kindOfValue(value)}`,
    'write one value, in quotes if it starts with "{" or "["',
  );
  return undefined;
}

function asMap(value: unknown, chartDefault: Fields, path: FieldPath, context: ReadContext): Fields {
  if (isFields(value)) return overDefaults(chartDefault, value);
  if (!isEmpty(value))
    context.fail(path, `must be a map, but is ${kindOfValue(value)}`, 'write "name: value" lines below it');
  return {};
}

function show(value: unknown): string {
  if (typeof value === 'object' || findSecrets(String(value)).length > 0) return kindOfValue(value);
  return shorten(JSON.stringify(value), 80);
}
