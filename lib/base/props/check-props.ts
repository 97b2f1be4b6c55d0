import type * as z from 'zod/mini';
import { type FieldPath, formatPath } from '../fields';
import { type Problem, throwIfAny } from '../problems';
import type { Report } from '../report';
import { findSecrets } from '../secrets';
import { kindOfValue } from './kind-of-value';
import { type AnyShape, type Fault, findingOf, issuesOf, type Shape } from './shape';
import { type Class, refusedKeyFault, subclassKeyFault, unknownKeyFault } from './unknown-keys';

/** Whose props they are. */
export interface PropsOwner {
  /** Starts each problem's place: the construct's path. It may be empty. */
  readonly place: string;
  /**
   * The class whose constructor makes the check.
   * @default - none, as for a method's options
   */
  readonly class?: Class;
  /**
   * That constructor's `new.target`. If it is a subclass, keys at the top level may be the subclass's own.
   * @default - the class itself
   */
  readonly target?: Class;
}

/** The class that last checked each props object. Its shape covers the props of its base classes. */
const checkedBy = new WeakMap<object, Class>();

/** Throws every error in the props at once, or returns the warnings. */
export function checkProps<T>(shape: Shape<T>, props: NoInfer<T>, owner: PropsOwner): Problem[] {
  if (wasCheckedBySubclass(props, owner)) return [];
  const { errors, warnings } = findPropProblems(shape, props, owner);
  throwIfAny(errors);
  if (owner.class && typeof props === 'object' && props !== null) checkedBy.set(props, owner.class);
  return warnings;
}

/**
 * Like `checkProps`, but it returns the errors too, for a caller with problems of its own to add. Props that are left
 * out count as `{}`.
 */
export function findPropProblems(shape: AnyShape, props: unknown, owner: PropsOwner): Report {
  const report: Report = { errors: [], warnings: [] };
  const given = props ?? {};
  for (const issue of issuesOf(shape, given)) {
    const value = valueAt(given, issue.path);
    const fault = faultOf(issue, value, owner);
    if (!fault) continue;
    const prop = [formatPath(issue.path as FieldPath), fault.prop].filter(Boolean).join('.');
    const faulty = valueAt(value, fault.prop?.split('.') ?? []);
    (fault.warning ? report.warnings : report.errors).push({
      place: [owner.place, prop].filter(Boolean).join(': ') || 'props',
      message: withoutSecret(fault.message, faulty),
      fix: fault.fix,
    });
  }
  return report;
}

/**
 * Checked props without the optional ones that are `null`, so that a constructor meets only what its types say.
 * A `null` in a free-form part stays. The user's objects are not changed.
 */
export function withoutNullProps<T>(shape: Shape<T>, props: NoInfer<T>): T {
  let result: unknown = props;
  for (const issue of issuesOf(shape, props)) {
    if ('isNull' in (findingOf(issue) ?? {})) result = withUndefinedAt(result, issue.path);
  }
  return result as T;
}

function withUndefinedAt(value: unknown, [step, ...rest]: readonly PropertyKey[]): unknown {
  if (step === undefined) return undefined;
  const child = withUndefinedAt(valueAt(value, [step]), rest);
  return Array.isArray(value) ? value.with(step as number, child) : { ...(value as object), [step]: child };
}

function faultOf(issue: z.core.$ZodIssue, value: unknown, owner: PropsOwner): Fault | undefined {
  const finding = findingOf(issue);
  if (!finding) return { message: `must be ${issue.message}, but is ${kindOfValue(value)}`, fix: fixOf(issue, value) };
  if ('fault' in finding) return finding.fault;
  if ('isNull' in finding) return undefined;
  const key = String(issue.path.at(-1));
  if (finding.isRefused) return refusedKeyFault(key, finding.knownKeys);
  const subclasses = issue.path.length === 1 ? subclassesOf(owner) : [];
  if (subclasses.length > 0) return subclassKeyFault(key, finding.knownKeys, subclasses);
  return unknownKeyFault(key, finding.knownKeys);
}

function fixOf({ message: expected }: z.core.$ZodIssue, value: unknown): string {
  const lacksQuotes = expected === 'text' && (typeof value === 'number' || typeof value === 'boolean');
  return lacksQuotes ? 'put it in quotes' : `give ${expected}`;
}

/** From the class being constructed up to the one that checks, which is left out. */
function subclassesOf(owner: PropsOwner): Class[] {
  const subclasses: Class[] = [];
  let each = owner.target;
  // Not `instanceof`, which cdk8s's classes override.
  while (each && owner.class && Object.prototype.isPrototypeOf.call(owner.class, each)) {
    subclasses.push(each);
    each = Object.getPrototypeOf(each);
  }
  return subclasses;
}

function wasCheckedBySubclass(props: unknown, owner: PropsOwner): boolean {
  const checker = checkedBy.get(props as object);
  return checker !== undefined && subclassesOf(owner).includes(checker);
}

/** A rule may quote the text that it refuses, which may be a URL with a login or a token in the wrong place. */
function withoutSecret(message: string, value: unknown): string {
  if (typeof value !== 'string' || findSecrets(value).length === 0) return message;
  return message.replace(/".*"/s, 'the text given');
}

/** Inherited fields count, since props may be an instance of a class with getters. */
function valueAt(value: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce((parent, step) => (parent as Record<PropertyKey, unknown> | undefined)?.[step], value);
}
