import { getOrAdd } from '../../base/collections';
import { findSecrets, type SecretSign, secretWordOf } from '../../base/secrets';
import { nameOfValue } from '../../base/secrets/fields';
import { PRIVATE_KEY } from '../../base/secrets/private-keys';
import { isStandIn } from '../../base/secrets/values';
import { hasWhole } from '../../helm/secrets/texts';
import { field, type FieldPath, type KubeObject, withField } from '../../manifest/object';
import { findScalars } from '../../manifest/walk';

/** A checksum of a Secret lets its values be guessed. */
const DIGEST = /(?<!@sha256:)\b[\da-f]{32,}\b/g;
/** A line such as `password = x`, `- --token=x` or `export DB_PASS=x`: what precedes the value, the name, the value. */
const SETTING = /^([ \t-]{0,80}(?:export )?["']?([\w.-]{1,80})["']?(?:[ \t]{0,40}[:=][ \t]{0,40}| (?=\S+$)))(.+)/gm;
const NAME_AND_SEPARATOR = /^([\w.-]{1,80})["']?[ \t]{0,40}[:=][ \t]{0,40}/;
/** An HTTP header, in any language: what precedes the credentials, and those. */
const AUTHORIZATION = /(authorization\W{1,6}(?:bearer|basic|token) +)([^\s"',;]+)/gi;

type Span = Pick<SecretSign, 'start' | 'end'>;

/** Hides secrets in objects of any kind. Each gets a number, so that a change still shows. */
export class Mask {
  private readonly numbers = new Map<string, number>();

  /** `known` are values of Secrets, which are hidden wherever they stand. */
  public constructor(private readonly known: readonly string[]) {}

  /** `isSecret` picks further fields to hide. */
  public apply(object: KubeObject, isSecret: (path: FieldPath) => boolean = () => false): KubeObject {
    const json = JSON.stringify(object);
    const known = this.known.filter((value) => json.includes(JSON.stringify(value).slice(1, -1)));

    let masked = object;
    for (const path of findScalars(object, (value, isKey) => !isKey && ['string', 'number'].includes(typeof value))) {
      if (isStructure(path)) continue;
      const text = String(field(object, ...path));
      const name = settingName(object, path);
      const isWhollySecret = isSecret(path) || isSecretSetting(name, text);
      let result = isWhollySecret ? this.hidden(text) : this.withoutSpans(text, secretSpans(text, name, known));
      if (path.includes('annotations')) result = result.replace(DIGEST, (digest) => this.hidden(digest));
      if (result !== text) masked = withField(masked, path, result);
    }
    return masked;
  }

  private withoutSpans(text: string, spans: Span[]): string {
    let result = '';
    let position = 0;
    for (const { start, end } of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (end <= position) continue;
      result += text.slice(position, start) + this.hidden(text.slice(Math.max(position, start), end));
      position = end;
    }
    return result + text.slice(position);
  }

  private hidden(secret: string): string {
    return `(hidden ${getOrAdd(this.numbers, secret, () => this.numbers.size + 1)})`;
  }
}

/** `password: { value: x }` and `passwords: [x]` say as much as `password: x`. */
function settingName(object: KubeObject, path: FieldPath): string {
  const name = nameOfValue(object, path);
  if (name === 'value') return nameOfValue(object, path.slice(0, -1));
  return name.replace(/(password)s$/i, '$1');
}

/** What names an object or an item of a list, a CRD's schema but for its defaults, and bytes that are never shown. */
function isStructure(path: FieldPath): boolean {
  if (path.includes('openAPIV3Schema')) return !path.includes('default');
  if (path[0] === 'data') return false;
  return ['apiVersion', 'kind', 'binaryData'].includes(String(path[0])) || path.at(-1) === 'name';
}

/** Wider than the search for secrets, which must not cry wolf: here `password: changeit` counts too. */
function isSecretSetting(name: string, value: string): boolean {
  const [, credentials] = /^(?:bearer|basic|token) +(.+)/i.exec(value) ?? [];
  if (credentials && /authorization$/i.test(name)) return !isStandIn(credentials.slice(0, 500));
  const word = secretWordOf(name);
  return (word === 'password' || word === 'credential') && !isStandIn(value.slice(0, 500));
}

function secretSpans(text: string, name: string, known: readonly string[]): Span[] {
  const spans = findSecrets(text, name).map((sign) => wholeSecret(text, sign));
  for (const { 0: line, 1: start, 2: key, 3: value, index } of text.matchAll(SETTING)) {
    const bare = value.trim().replace(/^["']|["']?[,;]?$/g, '');
    if (isSecretSetting(key, bare)) spans.push({ start: index + start.length, end: index + line.length });
  }
  for (const { 0: header, 1: start, 2: credentials, index } of text.matchAll(AUTHORIZATION)) {
    if (!isStandIn(credentials.slice(0, 500))) spans.push({ start: index + start.length, end: index + header.length });
  }
  for (const value of known.filter((candidate) => hasWhole(text, candidate))) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      spans.push({ start, end: start + value.length });
    }
  }
  return spans;
}

/** A sign marks where a secret starts: a key's header, or a password up to its first blank. */
export function wholeSecret(text: string, { kind, sure, start, end }: SecretSign): Span {
  if (kind === PRIVATE_KEY) return { start, end: indexOrEnd(text, '--END ', end) };
  // The login of a URL.
  if (text[end - 1] === '@' && kind.endsWith('URL')) return { start, end: end - 1 };
  const [prefix = '', name = ''] = NAME_AND_SEPARATOR.exec(text.slice(start, end)) ?? [];
  const startsWithName = !sure && secretWordOf(name) !== undefined && start + prefix.length < end;
  return { start: startsWithName ? start + prefix.length : start, end: indexOrEnd(text, '\n', end) };
}

function indexOrEnd(text: string, part: string, from: number): number {
  const index = text.indexOf(part, from);
  return index < 0 ? text.length : index;
}
