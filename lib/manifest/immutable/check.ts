import { isDeepStrictEqual } from 'node:util';
import { withoutDefaults } from '../defaults';
import { field, type FieldPath, type KubeObject } from '../object';

/** A difference that the API server refuses to apply to an existing object. */
export interface ImmutableChange {
  readonly path: FieldPath;
  /** Left out for a Secret's content. */
  readonly before?: unknown;
  readonly after?: unknown;
  /** Completes "<path> ...". */
  readonly reason: string;
}

export type Check = (before: KubeObject, after: KubeObject) => ImmutableChange[];

export function change(
  before: KubeObject,
  after: KubeObject,
  path: FieldPath,
  reason = 'cannot be changed',
): ImmutableChange[] {
  return [{ path, before: field(before, ...path), after: field(after, ...path), reason }];
}

export function fixed(dotted: string, byDefault?: unknown): Check {
  const path = dotted.split('.');
  const read = (object: KubeObject): unknown => withoutDefaults(field(object, ...path), path.at(-1)!) ?? byDefault;
  return (before, after) => (isDeepStrictEqual(read(before), read(after)) ? [] : change(before, after, path));
}

export function when(applies: (before: KubeObject, after: KubeObject) => boolean, check: Check): Check {
  return (before, after) => (applies(before, after) ? check(before, after) : []);
}

/** For a field that the cluster fills in: leaving it out keeps what is there. */
export function fixedWhereGiven(dotted: string): Check {
  const path = dotted.split('.');
  return when(
    (before, after) => field(before, ...path) !== undefined && field(after, ...path) !== undefined,
    fixed(dotted),
  );
}

/** For a field that may be added, and then neither changed nor removed. */
export function fixedOnceSet(dotted: string): Check {
  return when((before) => field(before, ...dotted.split('.')) !== undefined, fixed(dotted));
}

export function irremovable(dotted: string): Check {
  const path = dotted.split('.');
  return (before, after) => {
    const isRemoved = field(before, ...path) !== undefined && field(after, ...path) === undefined;
    return isRemoved ? change(before, after, path, 'cannot be removed') : [];
  };
}
