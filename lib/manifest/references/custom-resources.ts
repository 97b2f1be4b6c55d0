import { type FieldPath, type Fields, isFields } from '../object';
import type { ReferenceCollector } from './collector';

const KEY_SELECTOR_FIELDS = ['name', 'key', 'optional', 'namespace'];

/** Custom resources mostly borrow a pod's field names for their own references. */
export function addGuessedReferences(collector: ReferenceCollector, value: unknown, path: FieldPath): void {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) addGuessedReferences(collector, item, [...path, index]);
    return;
  }
  if (!isFields(value)) return;
  const kind = guessKind(String(path.at(-1)), value);
  if (kind && !collector.has([...path, 'name'])) collector.addNamespaced(kind, path, 'guessed');
  for (const [key, child] of Object.entries(value)) {
    if (typeof child === 'object') addGuessedReferences(collector, child, [...path, key]);
  }
}

function guessKind(fieldName: string, value: Fields): string | undefined {
  if (/^configMap(Key)?Ref$|^configMap$/.test(fieldName)) return 'ConfigMap';
  if (/[sS]ecret(Key)?Ref$/.test(fieldName)) return 'Secret';
  if ((value.kind === 'ConfigMap' || value.kind === 'Secret') && value.apiVersion === undefined) return value.kind;
  // Operators take a password as a name and a key, in a field named after its purpose.
  const isKeySelector =
    typeof value.key === 'string' && Object.keys(value).every((name) => KEY_SELECTOR_FIELDS.includes(name));
  return isKeySelector && !/config/i.test(fieldName) ? 'Secret' : undefined;
}
