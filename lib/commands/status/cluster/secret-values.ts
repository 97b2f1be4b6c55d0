import { LAST_APPLIED, withAnnotations } from '../../../manifest/annotations';
import { fieldsAt, isKind, type KubeObject } from '../../../manifest/object';

/** Beside the Secrets and not in them, so that nothing can print one. No function here returns a value. */
const valuesBySecret = new WeakMap<KubeObject, ReadonlyMap<string, Buffer>>();
/** Shorter values, such as `1` or `yes`, would hide half of every message. */
const SHORTEST_HIDDEN = 4;

/** Every object passes here as it is read. A Secret keeps its keys. */
export function withoutSecretValues(object: KubeObject): KubeObject {
  if (!isKind(object, 'Secret')) return object;
  const entries = Object.entries(fieldsAt(object, 'data'));
  const data = Object.fromEntries(entries.map(([key]) => [key, '']));
  const secret = { ...withAnnotations(object, { [LAST_APPLIED]: undefined }), data };
  const values = entries.map(([key, value]) => [key, Buffer.from(typeof value === 'string' ? value : '', 'base64')]);
  valuesBySecret.set(secret, new Map(values as [string, Buffer][]));
  return secret;
}

/** Whether a Secret had this value when it was read. */
export function hadValue(secret: KubeObject, key: string, value: Buffer): boolean {
  return valuesBySecret.get(secret)?.get(key)?.equals(value) ?? false;
}

/**
 * A text with `mark` for each value of these Secrets. A value that is part of `publicName` stays: a user name such as
 * `postgres` is in the report anyway, and a gap in its place would tell as much.
 */
export function withoutValuesOf(
  secrets: readonly KubeObject[],
  text: string,
  mark: string,
  publicName: string,
): string {
  const values = secrets.flatMap((secret) => [...(valuesBySecret.get(secret)?.values() ?? [])]);
  const forms = values.flatMap(formsOf).filter((form) => form.length >= SHORTEST_HIDDEN && !publicName.includes(form));
  const longestFirst = forms.filter((form) => text.includes(form)).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((result, form) => result.replaceAll(form, mark), text);
}

/** As a program may log it. Logs come a line at a time. */
function formsOf(value: Buffer): string[] {
  const text = value.toString().trim();
  if (text.length < SHORTEST_HIDDEN) return [];
  const lines = text.split('\n').map((line) => line.trim());
  return [...lines, JSON.stringify(text).slice(1, -1), encodeURIComponent(text), value.toString('base64')];
}
