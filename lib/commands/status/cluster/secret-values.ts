import { createHash } from 'node:crypto';
import { LAST_APPLIED, withAnnotations } from '../../../manifest/annotations';
import { fieldsAt, isKind, type KubeObject } from '../../../manifest/object';

/** Beside the Secrets and not in them, so that nothing can print one. */
const digestsBySecret = new WeakMap<KubeObject, ReadonlyMap<string, string>>();

/** Every object passes here as it is read. A Secret keeps its keys. */
export function withoutSecretValues(object: KubeObject): KubeObject {
  if (!isKind(object, 'Secret')) return object;
  const entries = Object.entries(fieldsAt(object, 'data'));
  const data = Object.fromEntries(entries.map(([key]) => [key, '']));
  const secret = { ...withAnnotations(object, { [LAST_APPLIED]: undefined }), data };
  const digests = entries.map(([key, value]) => [key, digestOf(Buffer.from(String(value), 'base64'))] as const);
  digestsBySecret.set(secret, new Map(digests));
  return secret;
}

/** Whether a Secret had this value when it was read. */
export function hadValue(secret: KubeObject, key: string, value: Buffer): boolean {
  return digestsBySecret.get(secret)?.get(key) === digestOf(value);
}

function digestOf(value: Buffer): string {
  return createHash('sha256').update(value).digest('hex');
}
