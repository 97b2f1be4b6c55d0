import * as z from 'zod/mini';
import { isFields } from '../fields';
import { didYouMean } from '../problems';
import { listSome } from '../text';
import { kindOfValue } from './kind-of-value';
import {
  type AnyShape,
  defineShape,
  delegate,
  type Fault,
  type FieldShapes,
  findingOf,
  issueOf,
  issuesOf,
  type RequiredField,
  type Rule,
  type Shape,
} from './shape';
import { misspeltKey } from './unknown-keys';

// The shapes of props. A zod issue's message is what was expected there; check-props.ts makes the sentence.

type Fields = Readonly<Record<string, AnyShape | RequiredField<AnyShape>>>;
/** The type that a shape checks. */
type TypeOf<S> = S extends { readonly type?: (value: infer T, keys: never) => unknown } ? T : never;

export interface ObjectShapeOptions {
  /**
   * The construct hands further keys on to Kubernetes, so they get no warning.
   * @default false
   */
  readonly passesOnUnknown?: boolean;
  /**
   * Every further key is an error, for options that guard data and that nobody shares with other constructs.
   * @default false
   */
  readonly refusesUnknown?: boolean;
}

/** Any string. */
export const text: Shape<string> = defineShape(
  'text',
  (value) => typeof value === 'string',
  () => z.string('text'),
);

/** `true` or `false`. */
export const flag: Shape<boolean> = defineShape(
  'true or false',
  (value) => typeof value === 'boolean',
  () => z.boolean('true or false'),
);

/** Any finite number. */
export const number: Shape<number> = defineShape(
  'a number',
  (value) => typeof value === 'number',
  () => z.number('a number'),
);

/** Labels, annotations and the like. An entry that is `undefined` counts as absent. */
export const textMap: Shape<Readonly<Record<string, string>>> = mapOf(orAbsent(text));

/** A whole number in a range. */
export function integer(min: number, max = Infinity): Shape<number> {
  const expected = `a whole number from ${min}${max === Infinity ? ' up' : ` to ${max}`}`;
  return where(
    defineShape<number>(expected, number.fit, () => z.number(expected)),
    (value) => {
      if (Number.isInteger(value) && value >= min && value <= max) return undefined;
      return { message: `cannot be ${value}`, fix: `give ${expected}` };
    },
  );
}

/** One of a few words, or a lone `false`. */
export function oneOf<const W extends string | boolean>(words: readonly W[]): Shape<W> {
  const expected = words.map((word) => (typeof word === 'string' ? `'${word}'` : word)).join(' or ');
  const names = words.map(String);
  const fit = (value: unknown): number => {
    if (words.includes(value as W)) return 1;
    return words.some((word) => typeof word === typeof value) ? 0.5 : 0;
  };
  return where(custom<W>(expected, fit), (value) => {
    if (words.includes(value)) return undefined;
    const fix = `${didYouMean(String(value), names)}use one of: ${names.join(', ')}`;
    return { message: `cannot be ${JSON.stringify(value)}`, fix };
  });
}

/** A list. */
export function listOf<T>(item: Shape<T>): Shape<readonly T[]> {
  return defineShape<readonly T[]>('a list', Array.isArray, () => z.array(item.schema(), 'a list'));
}

/** A map with names of the user's choice, which `name` checks. */
export function mapOf<T>(item: Shape<T>, name?: Shape<string>): Shape<Readonly<Record<string, T>>> {
  const map = defineShape<Readonly<Record<string, T>>>('a map', isFields, () =>
    z.catchall(z.object({}, 'a map'), item.schema()),
  );
  if (!name) return map;
  return withCheck(map, (value) =>
    Object.keys(isFields(value) ? value : {}).flatMap((key) =>
      faultsOf(name, key).map((fault) => issueOf({ fault: { ...fault, message: `the name ${fault.message}` } })),
    ),
  );
}

/** An interface of ours: name it as `T`. A key close to one of its own is an error, and any other a warning. */
export function object<T extends object = never>(
  fields: NoInfer<FieldShapes<T>>,
  { passesOnUnknown = false, refusesUnknown = false }: ObjectShapeOptions = {},
): Shape<T> {
  const knownKeys = Object.keys(fields);
  const isReported = (key: string): boolean =>
    !knownKeys.includes(key) && (!passesOnUnknown || misspeltKey(key, knownKeys) !== undefined);
  return withCheck(withFields<T>(fields as Fields, `give { ${listSome(knownKeys, 6)} }`), (value) =>
    Object.entries(isFields(value) ? value : {})
      .filter(([key, given]) => given !== undefined && isReported(key))
      .map(([key]) => issueOf({ knownKeys, isRefused: refusesUnknown }, [key])),
  );
}

/** A map whose fields are Kubernetes' to know, such as a container. Only those in `fields` are checked. */
export function freeForm<T extends object>(fields?: NoInfer<Partial<FieldShapes<T>>>): Shape<T> {
  return withFields((fields ?? {}) as Fields);
}

/** Marks a field that its interface requires. Empty text counts as missing. */
export function required<S extends AnyShape>(shape: S, fix = `give ${shape.expected}`): RequiredField<S> {
  return { required: shape, fix };
}

/** A union. A value is checked by the member of its kind; of several maps, by the first that knows most of its keys. */
export function either<const S extends readonly AnyShape[]>(...members: S): Shape<TypeOf<S[number]>> {
  const expected = [...new Set(members.map((member) => member.expected))].join(' or ');
  const fit = (value: unknown): number => Math.max(...members.map((member) => member.fit(value)));
  const mismatch = { schema: () => z.never(expected) };
  return defineShape(expected, fit, () =>
    delegate((value) => {
      const best = fit(value);
      return members.find((member) => best > 0 && member.fit(value) === best) ?? mismatch;
    }),
  );
}

/** A union of two interfaces that one key tells apart. */
export function ifHas<A, B>(key: keyof A & string, present: Shape<A>, absent: Shape<B>): Shape<A | B> {
  const pick = (value: unknown): AnyShape => (isFields(value) && value[key] !== undefined ? present : absent);
  return defineShape(
    absent.expected,
    (value) => pick(value).fit(value),
    () => delegate(pick),
  );
}

/** Whatever passes a test, such as a function or an instance of a class. `expected` follows "must be". */
export function custom<T>(
  expected: string,
  test: (value: unknown) => boolean | number,
  fix = `give ${expected}`,
): Shape<T> {
  return defineShape(expected, test, () =>
    delegate((value) => {
      if (test(value)) return [];
      return [issueOf({ fault: { message: `must be ${expected}, but is ${kindOfValue(value)}`, fix } })];
    }),
  );
}

/** Any value at all. */
export function anything<T = unknown>(): Shape<T> {
  return defineShape(
    'anything',
    () => true,
    () => z.unknown(),
  );
}

/** Also takes `undefined` and `null`, for an item of a map or a list. Optional fields take both anyway. */
export function orAbsent<T>(shape: Shape<T>): Shape<T> {
  return defineShape(shape.expected, shape.fit, () => z.nullish(shape.schema()));
}

/** `T | false`: a part that is on by default. `true`, from a program without a type check, leaves it on. */
export function orFalse<T>(shape: Shape<T>): Shape<T | false> {
  return either(shape, flag) as AnyShape;
}

/** Also takes `false`, with which a program without a type check leaves a part out: `isProduction && {}`. */
export function orOff<T>(shape: Shape<T>): Shape<T> {
  return either(shape, oneOf([false])) as AnyShape;
}

/** Also takes `true` and `false`, for a part that needs no props. */
export function orFlag<T>(shape: Shape<T>): Shape<T> {
  return either(shape, flag) as AnyShape;
}

/** Adds what types cannot state: a format, or how fields bear on each other. Rules run if `shape` found no error. */
export function where<T>(shape: Shape<T>, ...rules: NoInfer<Rule<T>>[]): Shape<T> {
  return withCheck(shape, (value, issues) => {
    if (issues.some(blocksRules)) return [];
    return rules.flatMap((rule) => listFaults(rule(value as T))).map((fault) => issueOf({ fault }));
  });
}

function withFields<T>(fields: Fields, fix?: string): Shape<T> {
  const fit = (value: unknown): number =>
    isFields(value) ? 1 + Object.keys(fields).filter((key) => value[key] !== undefined).length : 0;
  return defineShape('a map', fit, () =>
    delegate((value) => (isFields(value) ? issuesOfFields(fields, value) : custom('a map', isFields, fix))),
  );
}

/** It meets only the fields that are given: building the others' schemas would slow every start. */
function issuesOfFields(fields: Fields, value: Record<string, unknown>): z.core.$ZodRawIssue[] {
  const issues: z.core.$ZodRawIssue[] = [];
  for (const key of Object.keys(fields)) {
    const field = fields[key];
    const given = value[key];
    const isAbsent = given === undefined || given === null;
    if ('required' in field && (isAbsent || given === '')) {
      issues.push(issueOf({ fault: { message: 'is missing', fix: field.fix } }, [key]));
    } else if (given === null) {
      issues.push(issueOf({ isNull: true }, [key]));
    } else if (!isAbsent) {
      const shape = 'required' in field ? field.required : field;
      // Most fields are one of these, and need no parse.
      if ((shape === text || shape === flag) && shape.fit(given)) continue;
      for (const issue of issuesOf(shape, given)) {
        issues.push({ ...issue, path: [key, ...issue.path] } as z.core.$ZodRawIssue);
      }
    }
  }
  return issues;
}

/** Unlike zod's own checks, this one sees the user's value rather than a copy, and runs after an error too. */
function withCheck<T>(
  shape: Shape<T>,
  check: (value: unknown, issues: readonly z.core.$ZodIssue[]) => z.core.$ZodRawIssue[],
): Shape<T> {
  return defineShape(shape.expected, shape.fit, () =>
    delegate((value) => {
      const issues = issuesOf(shape, value);
      return [...(issues as z.core.$ZodRawIssue[]), ...check(value, issues)];
    }),
  );
}

function blocksRules(issue: z.core.$ZodIssue): boolean {
  const finding = findingOf(issue);
  return !finding || ('fault' in finding && !finding.fault.warning);
}

function faultsOf(shape: AnyShape, value: unknown): Fault[] {
  return issuesOf(shape, value).flatMap((issue) => {
    const finding = findingOf(issue);
    return finding && 'fault' in finding ? [finding.fault] : [];
  });
}

function listFaults(found: ReturnType<Rule<never>>): Fault[] {
  if (!found) return [];
  return Symbol.iterator in found ? [...found] : [found];
}
