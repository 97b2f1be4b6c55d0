import type { ReferenceField } from './model';

/** Fields at these paths that each name an object of one kind. */
export function naming(kind: string, paths: readonly string[], group?: string): ReferenceField[] {
  return paths.map((path) => ({ path, kind, group }));
}
