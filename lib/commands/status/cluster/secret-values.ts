import { findSecrets } from '../../../base/secrets';
import { PRIVATE_KEY } from '../../../base/secrets/private-keys';
import { LAST_APPLIED, withAnnotations } from '../../../manifest/annotations';
import { fieldsAt, isKind, type KubeObject } from '../../../manifest/object';

/** Beside the Secrets and not in them, so that nothing can print one. No export returns one of these. */
const valuesBySecret = new WeakMap<KubeObject, ReadonlyMap<string, Buffer>>();
/** A report searches the text of every cause for every Secret. */
const formsBySecret = new WeakMap<KubeObject, readonly string[]>();
/** Shorter values, such as `1` or `yes`, would hide half of every message. */
const SHORTEST_HIDDEN = 4;
/** All keys have the same ones. Once they were hidden, a key that is in no Secret could not be found. */
const KEY_MARKER = /^(?:-+ ?(?:BEGIN|END) [\w ]+-+|Private-Lines: \d+)$/;
/** A find has more than the password: `user:...@`, or `password: "..."`. */
const AROUND_PASSWORD = /^[^:=]*[:=]\s*["']?|["'@]$/g;

/** Every object passes here as it is read. A Secret keeps its keys. */
export function withoutSecretValues(object: KubeObject): KubeObject {
  if (!isKind(object, 'Secret')) return object;
  const values = valuesIn(object);
  const data = Object.fromEntries([...values.keys()].map((key) => [key, '']));
  const secret = { ...withAnnotations(object, { [LAST_APPLIED]: undefined }), data, stringData: undefined };
  valuesBySecret.set(secret, values);
  return secret;
}

/** The values that are written in a Secret, such as one of the output. */
export function valuesIn(secret: KubeObject): Map<string, Buffer> {
  const values = new Map<string, Buffer>();
  const read = (section: string, encoding: BufferEncoding): void => {
    for (const [key, value] of Object.entries(fieldsAt(secret, section))) {
      values.set(key, Buffer.from(typeof value === 'string' ? value : '', encoding));
    }
  };
  read('data', 'base64');
  read('stringData', 'utf8');
  return values;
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
  const found = secrets.flatMap((secret) => formsIn(secret).filter((form) => text.includes(form)));
  const longestFirst = found.filter((form) => !publicName.includes(form)).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((result, form) => result.replaceAll(form, mark), text);
}

function formsIn(secret: KubeObject): readonly string[] {
  const known = formsBySecret.get(secret);
  if (known) return known;
  const values = [...(valuesBySecret.get(secret)?.values() ?? [])];
  const forms = values.flatMap(formsOf).filter((form) => form.length >= SHORTEST_HIDDEN);
  formsBySecret.set(secret, forms);
  return forms;
}

/** As a program may log it. Logs come a line at a time. */
function formsOf(value: Buffer): string[] {
  const text = value.toString().trim();
  if (text.length < SHORTEST_HIDDEN) return [];
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !KEY_MARKER.test(line));
  // Such as the password in a URL or in a config file.
  const parts = findSecrets(text)
    .filter(({ kind }) => kind !== PRIVATE_KEY)
    .map(({ start, end }) => text.slice(start, end).replace(AROUND_PASSWORD, ''));
  return [...lines, ...parts, JSON.stringify(text).slice(1, -1), encodeURIComponent(text), value.toString('base64')];
}
