import { createHash } from 'node:crypto';
import { remembered } from '../base/remember';
import { isFields } from './object';

export const HASH_LENGTH = 10;

const quoted = remembered((text) => JSON.stringify(text));

/** JSON with sorted keys. Names in users' clusters depend on it, so it must never change. */
export function canonicalJson(value: unknown): string {
  if (typeof value === 'string') return quoted(value);
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (!isFields(value)) return JSON.stringify(value ?? null);
  const keys = Object.keys(value)
    .filter((key) => value[key] !== undefined)
    .sort();
  return `{${keys.map((key) => `${quoted(key)}:${canonicalJson(value[key])}`).join(',')}}`;
}

/** Ten hexadecimal digits of the SHA-256 of plain data. The order of keys does not change it. */
export function contentHash(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('hex').slice(0, HASH_LENGTH);
}
