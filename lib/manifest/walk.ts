import type { FieldPath } from './object';

/** The paths of the keys and scalar values that pass a test. */
export function findScalars(root: unknown, test: (value: unknown, isKey: boolean) => boolean): FieldPath[] {
  const found: FieldPath[] = [];
  const path: (string | number)[] = [];
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null) {
      if (test(value, false)) found.push([...path]);
      return;
    }
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      path.push(key);
      if (typeof key === 'string' && test(key, true)) found.push([...path]);
      else visit((value as Record<string, unknown>)[key]);
      path.pop();
    }
  };
  visit(root);
  return found;
}
