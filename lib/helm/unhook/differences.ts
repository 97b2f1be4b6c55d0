import type { Problem } from '../../base/problems';
import { listSome } from '../../base/text';
import { ignoresRule } from '../../manifest/annotations';
import {
  describe,
  field,
  type FieldPath,
  formatPath,
  isFields,
  type KubeObject,
  objectKey,
} from '../../manifest/object';
import type { Source, Spelling } from './model';

export const UNSTABLE_RENDER = 'unstable-render';

/** What differs between two renders. It names fields and never values, which are mostly passwords and keys. */
export function differences(first: readonly Source[], second: readonly Source[], spelling: Spelling): Problem[] {
  const fix =
    "set the chart's value that fixes it or names an existing Secret, since each render would change the cluster; " +
    `to accept that, use ${spelling.ignore(UNSTABLE_RENDER)}`;
  const before = byKey(first);
  const after = byKey(second);
  const problems: Problem[] = [];
  for (const [key, { object, place }] of new Map([...after, ...before])) {
    if (ignoresRule(object, UNSTABLE_RENDER)) continue;
    const difference = describeDifference(before.get(key), after.get(key));
    if (difference) problems.push({ place, message: `${describe(object)} ${difference}`, fix, rule: UNSTABLE_RENDER });
  }
  return problems;
}

function byKey(sources: readonly Source[]): Map<string, Source> {
  return new Map(sources.map((source) => [objectKey(source.object), source]));
}

function describeDifference(before: Source | undefined, after: Source | undefined): string | undefined {
  if (!before || !after) return 'is in only one of two renders: its metadata.name is not stable';
  const paths = differingPaths(before.object, after.object);
  return paths.length > 0 ? `differs between two renders at ${listSome(paths.map(formatPath))}` : undefined;
}

/** The deepest fields at which two objects differ. */
export function differingPaths(a: KubeObject, b: KubeObject): FieldPath[] {
  const paths: FieldPath[] = [];
  collect(a, b, [], paths);
  return paths;
}

function collect(a: unknown, b: unknown, path: FieldPath, found: FieldPath[]): void {
  if (Object.is(a, b)) return;
  const areAlike = (Array.isArray(a) && Array.isArray(b)) || (isFields(a) && isFields(b));
  if (!areAlike) {
    found.push(path);
    return;
  }
  for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
    collect(field(a, key), field(b, key), [...path, Array.isArray(a) ? Number(key) : key], found);
  }
}
