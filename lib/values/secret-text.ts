// Guesses at secrets in free-form values. A chart's own keys for secrets need no guess.

const SECRET_WORD = '(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private|license)[-_]?key)';
const SECRET_NAME = new RegExp(`(?:${SECRET_WORD}|(?:^|[-_])(?:pass|pwd))$`, 'i');
/** A switch, a path, or a reference that a shell, Hiera, eyaml or a template fills in. */
const NOT_A_VALUE = /^(?:$|(?:true|false|yes|no|on|off|null|none|[01])$|[$/<{[(`|>]|%\{|ENC\[|[\w./~-]+\.(?:pem|key)$)/i;

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----/;
const URL_LOGIN = /(?<![a-z0-9+])([a-z][a-z0-9+]{0,20}):\/\/([^\s/'"]+)@/gi;
const ASSIGNMENT = new RegExp(`${SECRET_WORD}["']?[ \\t]*(?:=>|[:=])[ \\t]*["']?([^\\s"',;]*)`, 'gi');

/** Whether a variable or setting with this name and value looks like a secret. */
export function isSecretSetting(name: string, value: string): boolean {
  return SECRET_NAME.test(name) && !NOT_A_VALUE.test(value);
}

/** The part of a text that looks like a secret, and what kind it is. Never show `found`. */
export function secretIn(text: string): { readonly kind: string; readonly found: string } | undefined {
  const key = PRIVATE_KEY.exec(text);
  if (key) return { kind: 'a private key', found: key[0] };
  const login = [...text.matchAll(URL_LOGIN)].find(([, scheme, user]) => isSecretLogin(scheme, user));
  if (login) return { kind: 'a URL with a login', found: login[0] };
  const assignment = [...text.matchAll(ASSIGNMENT)].find(([, value]) => !NOT_A_VALUE.test(value));
  return assignment && { kind: 'a password or token', found: assignment[0] };
}

/** The text with the secret logins taken out of its URLs. */
export function withoutLogins(text: string): string {
  return text.replace(URL_LOGIN, (whole, scheme: string, user: string) => (isSecretLogin(scheme, user) ? `${scheme}://` : whole));
}

/** Git hosts take a token in place of the user's name, and no name is that long. */
function isSecretLogin(scheme: string, login: string): boolean {
  const colon = login.indexOf(':');
  if (colon >= 0) return !/^(?:$|\$[{(A-Z]|%\{|\{\{)/.test(login.slice(colon + 1));
  return /^https?$/i.test(scheme) && /^[\w.-]{20,}$/.test(login);
}
