/**
 * What a name says of the value under it:
 * - `password`: a password, whatever it looks like
 * - `credential`: a token or a key
 * - `secret`: either a secret or, as often in Kubernetes, the name of a Secret or of a key in one
 * - `hint`: a secret only if the value looks random, as under `STRIPE_KEY` or `DB_PASSWORD_PROD`
 */
export type SecretWord = 'password' | 'credential' | 'secret' | 'hint';

/** Every name that says anything has one of these. */
export const ANY_WORD = /pass|pw|secret|token|key|cred|pat\b|salt|auth|psk/i;
const KEY_USES =
  'api|access|account|admin|app|application|auth|cookie|crypt|deploy|encrypt|encryption|hmac|integration|jwt|' +
  'licen[cs]e|master|private|secret|service|session|shared|signing|subscription|unseal';
const SECRET_USES = 'api|app|client|consumer|cookie|hmac|jwt|oauth|session|shared|signing';

// These see a name as lower-case words with one `_` between them.
const PASSWORD = /(?:passw(?:or)?d|passphrase|(?:^|_)(?:require|store|key|ssh|bind|root|db)?(?:pass|pw)|_pwd)$/;
const CREDENTIAL = new RegExp(
  `(?:token|(?:^|_)(?:(?:${KEY_USES})_?key|(?:${SECRET_USES})_?secret|secret_id|secret_key_base))$`,
);
const SECRET = /(?:secret|credentials?|(?:^|_)(?:creds|pat|salt|pwd))$/;
/** `existingSecretKey`, `passwordSecretKey` and a bare `secretKey` mostly select a key of a Secret. */
const SELECTOR = /(?:^|_)(?:existing|ref)_|secret_key$/;
/** Names that end in one of the words and stand for something else. */
const OTHER = new RegExp(
  '^(?:allow|ask|automount|change|disable|enable|forgot|generate|has|hide|is|no|require|reset|show|skip|use)_|' +
    '(?:^|_)(?:(?:proxy|fastcgi|uwsgi|scgi|grpc|memcached|first|second|single)_pass|' +
    '(?:page|next|continuation|rerun|bos|eos|pad|per|max)_token)$',
);
const HINT = /passw(?:or)?d|secret|token|(?:key|auth|psk)(?:_|$)/;
/** Random, and no secret. */
const PUBLIC =
  /(?:^|_)(?:pub(?:lic)?(?:key)?|site|host|cache|checksum|hash|sha\d*|digest)(?:_|$)|_(?:id|uid|name|ref)$/;
const LONGEST_NAME = 200;

/**
 * The word, if any, that marks a name as that of a secret. The end of a name counts most: `PASSWORD_FILE` holds no
 * password.
 */
export function secretWordOf(name: string): SecretWord | undefined {
  if (name.length > LONGEST_NAME || !ANY_WORD.test(name)) return undefined;
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_')
    .replace(/^_|_?\d*_?$/g, '');
  if (OTHER.test(words) || words.startsWith('checksum_')) return undefined;
  if (PASSWORD.test(words)) return 'password';
  if (CREDENTIAL.test(words)) {
    const isCamelCase = /[a-z][A-Z]/.test(name);
    // A name with a slash is an annotation's, and those name Secrets too.
    const maySelect = name.includes('/') || (isCamelCase && SELECTOR.test(words));
    return maySelect ? 'secret' : 'credential';
  }
  if (SECRET.test(words)) return 'secret';
  return HINT.test(words) && !PUBLIC.test(words) ? 'hint' : undefined;
}
