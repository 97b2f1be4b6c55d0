// A chart may ship a hash of its published password, such as an htpasswd line. It is the same in both renders, so
// nothing else shows that it belongs to the password.
import { createHash } from 'node:crypto';
import { PASSWORD_HASH } from '../../base/secrets';
import { BCRYPT, canTry, isHashOf, sampleHashOf } from './bcrypt';
import { fromBytes } from './pair';
import { DIGESTS } from './pieces';

const ALGORITHMS = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'];
/** The shortest is MD5 in base64. */
const HASH_LIKE = /[A-Za-z\d+/.]{22}/;
const ANY_HASH = new RegExp(PASSWORD_HASH, 'g');
/** Whatever its form, what stands after a name such as `password_hash`. */
const NAMED =
  /(?:pass(?:w(?:or)?d)?[._-]?(?:hash|sha\d|md5)|hashed[._-]?pass)\w{0,20}["'\s:=>]{1,6}([\w+/=$.*:-]{22,})/gi;

/** Whether a text has a hash of this password, of a kind that can be tried. */
export function hasHashOf(text: string, password: string): boolean {
  if (!HASH_LIKE.test(text)) return false;
  const hasDigest = (algorithm: string): boolean => {
    const digest = createHash(algorithm).update(password, 'latin1').digest();
    const hex = digest.toString('hex');
    return [hex, hex.toUpperCase(), digest.toString('base64').replace(/=+$/, '')].some((form) => text.includes(form));
  };
  return ALGORITHMS.some(hasDigest) || (text.match(BCRYPT) ?? []).some((hash) => isHashOf(hash, fromBytes(password)));
}

/** The hashes that cannot be tried, and so may be of any password. */
export function opaqueHashesIn(text: string): string[] {
  const rest = text.replace(BCRYPT, (hash) => (canTry(hash) ? '!' : hash));
  const named = [...rest.matchAll(NAMED)]
    .map(([, hash]) => hash)
    .filter((hash) => HASH_LIKE.test(hash) && /\d/.test(hash));
  return [...(rest.match(ANY_HASH) ?? []), ...named];
}

/** The text with a marker's hashes in place of the password's, as far as the generator can make them. */
export function rehashed(text: string, password: string, marker: string): string {
  return Object.values(DIGESTS)
    .reduce((result, digest) => result.replaceAll(digest(password), digest(marker)), text)
    .replace(BCRYPT, (hash) => (isHashOf(hash, fromBytes(password)) ? sampleHashOf(fromBytes(marker)) : hash));
}
