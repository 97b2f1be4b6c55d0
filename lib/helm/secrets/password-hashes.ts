// A chart may ship a hash of its published password, such as an htpasswd line. It is the same in both renders, so
// nothing else shows that it belongs to the password.
import { createHash } from 'node:crypto';
import { BCRYPT, canTry, isHashOf, sampleHashOf } from './bcrypt';
import { fromBytes } from './pair';
import { DIGESTS } from './pieces';

const ALGORITHMS = ['md5', 'sha1', 'sha256', 'sha512'];
/** The shortest is MD5 in base64. */
const HASH_LIKE = /[A-Za-z\d+/.]{22}/;
/** As crypt(3), Django and PostgreSQL write it, or LDAP. */
const SALTED = /\$(?:[\w-]+|\d+:[\w+/=]+)\$[\w=,:./+$-]{22,}|\{(?:SSHA\d*|SMD5|PBKDF2[\w-]*)\}\S{22,}/g;
/** Variables in a row, such as `$host$request_uri`, do not end like this. */
const LOOKS_RANDOM = /[a-z].*[A-Z]|[A-Z].*[a-z]|^[\da-f]+$/;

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

/** The salted hashes that cannot be tried, and so may be of any password. */
export function opaqueHashesIn(text: string): string[] {
  const found = text.replace(BCRYPT, (hash) => (canTry(hash) ? '' : hash)).match(SALTED) ?? [];
  return found.filter((hash) => LOOKS_RANDOM.test(hash.slice(-22)));
}

/** The text with a marker's hashes in place of the password's, as far as the generator can make them. */
export function rehashed(text: string, password: string, marker: string): string {
  const digests = Object.values(DIGESTS);
  return digests
    .reduce((result, digest) => result.replaceAll(digest(password), digest(marker)), text)
    .replace(BCRYPT, (hash) => (isHashOf(hash, fromBytes(password)) ? sampleHashOf(fromBytes(marker)) : hash));
}
