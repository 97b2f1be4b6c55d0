import { annotation } from '../annotations';
import { field, type FieldPath, type KubeObject } from '../object';
import type { Conditional, FieldTest } from './model';

/** The paths that exist for a pattern in which `*` stands for any key or index, and `**` for any depth. */
export function matchingPaths(root: unknown, pattern: FieldPath): FieldPath[] {
  const found: FieldPath[] = [];
  const visit = (value: unknown, depth: number, path: FieldPath): void => {
    if (value === undefined) return;
    if (depth === pattern.length) {
      found.push(path);
      return;
    }
    if (typeof value !== 'object' || value === null) return;

    const step = pattern[depth];
    if (step === '**') visit(value, depth + 1, path);
    const keys = step === '*' || step === '**' ? Object.keys(value) : [step];
    const nextDepth = step === '**' ? depth : depth + 1;
    for (const key of keys) visit(field(value, key), nextDepth, [...path, Array.isArray(value) ? Number(key) : key]);
  };
  visit(root, 0, []);
  return found;
}

/** The values at a dotted path, but for null and empty text, which controllers take for absent. */
export function valuesAt(object: KubeObject, pattern: string): unknown[] {
  const values = matchingPaths(object, pattern.split('.')).map((path) => field(object, ...path));
  return values.filter((value) => value !== null && value !== '');
}

export function applies({ when, unless = [] }: Conditional, object: KubeObject): boolean {
  if (when && !when.some((test) => holds(test, object))) return false;
  return !unless.some((test) => holds(test, object));
}

/** A fact that is stated for a whole kind, or for some of its objects. */
export function isTrueOf(fact: boolean | Conditional, object: KubeObject): boolean {
  return typeof fact === 'boolean' ? fact : applies(fact, object);
}

function holds(test: FieldTest, object: KubeObject): boolean {
  const found = test.path === undefined ? [annotation(object, test.annotation ?? '')] : valuesAt(object, test.path);
  return found.some((value) => value !== undefined && (test.values?.some((wanted) => wanted === value) ?? true));
}
