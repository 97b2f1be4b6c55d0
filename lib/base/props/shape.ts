import * as z from 'zod/mini';

/** What a rule finds wrong with a value. Text is in lower case, without a final period. */
export interface Fault {
  /**
   * The prop at fault, below the value, such as `backup.schedule`.
   * @default - the value itself
   */
  readonly prop?: string;
  /** What is wrong. It is printed after the path of the prop. */
  readonly message: string;
  /** What the user can do about it. */
  readonly fix: string;
  /**
   * Report it and carry on.
   * @default false
   */
  readonly warning?: boolean;
}

/** Sees a value that has the right types at every depth. It may be a generator. */
export type Rule<T> = (value: T) => Fault | Iterable<Fault> | undefined | false;

/** Interfaces that differ only in optional keys are assignable to each other, so shapes compare their keys too. */
type KeysOf<T> = T extends readonly (infer Item)[] ? KeysOf<Item> : T extends object ? keyof T : never;

/** A shape of any type. */
export interface AnyShape {
  /** What it takes, for messages: `text`, `a list`. */
  readonly expected: string;
  /**
   * Built on first use, since a run meets few of a chart's props. It stays out of our declarations, where zod's types
   * would fail a user's compiler.
   * @internal
   */
  readonly schema: () => z.ZodMiniType;
  /**
   * How well a value suits this member of a union; 0 if it is of another kind.
   * @internal
   */
  readonly fit: (value: unknown) => number;
}

/** Checks a value of exactly the type `T`. */
export interface Shape<T, Keys = KeysOf<T>> extends AnyShape {
  /**
   * Never set. It ties the shape to its type.
   * @default - never set
   */
  readonly type?: (value: T, keys: Keys) => [T, Keys];
}

/** A field that must be given. */
export interface RequiredField<S> {
  /** The shape that the field's value must have. */
  readonly required: S;
  /** The fix to print when the field is missing. */
  readonly fix: string;
}

/** The type `T`, made read-only if it is a list. */
type WithReadonlyList<T> = T extends readonly (infer Item)[] ? readonly Item[] : T;
/** The shape that checks a field of the type `T`. */
type ShapeOfField<T> = Shape<WithReadonlyList<Exclude<T, undefined>>>;

/** A shape for each key of an interface. One that is missing, extra, mistyped or wrongly optional fails `tsc`. */
export type FieldShapes<T> = {
  readonly [K in keyof Required<T>]: undefined extends T[K] ? ShapeOfField<T[K]> : RequiredField<ShapeOfField<T[K]>>;
};

/** @internal */
export type Finding =
  | { readonly fault: Fault }
  | { readonly knownKeys: readonly string[]; readonly isRefused: boolean }
  | { readonly isNull: true };

/** @internal */
export function defineShape<T>(
  expected: string,
  fit: (value: unknown) => number | boolean,
  build: () => z.ZodMiniType,
): Shape<T> {
  let schema: z.ZodMiniType | undefined;
  return { expected, fit: (value) => Number(fit(value)), schema: () => (schema ??= build()) };
}

/**
 * A zod issue that carries a finding of ours.
 * @internal
 */
export function issueOf(finding: Finding, path: PropertyKey[] = []): z.core.$ZodRawIssue {
  return { code: 'custom', message: '', input: undefined, path, params: finding, continue: true };
}

/**
 * Hands a value to the shape that `pick` chooses for it, so that only the shapes in use are built.
 * @internal
 */
export function delegate(pick: (value: unknown) => Pick<AnyShape, 'schema'> | z.core.$ZodRawIssue[]): z.ZodMiniType {
  return z.unknown().check(
    z.check((payload) => {
      const picked = pick(payload.value);
      const issues = Array.isArray(picked) ? picked : issuesOf(picked, payload.value);
      payload.issues.push(...(issues as z.core.$ZodRawIssue[]));
    }),
  );
}

/** @internal */
export function issuesOf(shape: Pick<AnyShape, 'schema'>, value: unknown): z.core.$ZodIssue[] {
  return z.safeParse(shape.schema(), value).error?.issues ?? [];
}

/** @internal */
export function findingOf(issue: z.core.$ZodIssue): Finding | undefined {
  return issue.code === 'custom' ? (issue.params as Finding | undefined) : undefined;
}
