import type { SecretKeyChoice, UnhookOptions } from '../helm/unhook/model';
import { setKeyOf } from '../helm/values/set-syntax';
import { type FieldPath, type Fields, isFields } from '../manifest/object';
import { implementsSecretRef, isOwnSecretRef } from './secret-ref';

/** Moves each `{ secret, key }` out of a chart's values, and into `valuesFromSecrets`. */
export function withReferencesApart<P extends UnhookOptions & { readonly values?: Readonly<Fields> }>(props: P): P {
  const found: [string, SecretKeyChoice][] = [];
  const visit = (value: unknown, path: FieldPath): unknown => {
    if (isReference(value)) {
      found.push([setKeyOf(path), value]);
      return '';
    }
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]));
    if (!isPlain(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, [...path, key])]));
  };
  const values = visit(props.values, []);
  if (found.length === 0) return props;
  return { ...props, values, valuesFromSecrets: { ...Object.fromEntries(found), ...props.valuesFromSecrets } };
}

function isReference(value: unknown): value is SecretKeyChoice {
  return (
    isPlain(value) && Object.keys(value).length === 2 && typeof value.key === 'string' && isSecretRef(value.secret)
  );
}

/** A plain `{ secretName }` is the chart's own, as in a volume. */
function isSecretRef(value: unknown): boolean {
  return isOwnSecretRef(value) || (implementsSecretRef(value) && !isPlain(value));
}

function isPlain(value: unknown): value is Fields {
  if (!isFields(value)) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
