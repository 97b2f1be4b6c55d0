// A Secret's literal text goes into git. The chart's own may; the user's only if it is known to be no secret.
import { findSecrets, secretWordOf } from '../../base/secrets';
import { type FieldPath, formatPath, isKind } from '../../manifest/object';
import type { Source } from '../unhook/model';
import type { ChartSecret } from './chart-secrets';
import type { GivenValue, Probe, Probes } from './facts';
import { namesSecretValue } from './names';
import { fromBase64, fromBytes, toBase64 } from './pair';
import { spellingsOf } from './pieces';
import { DISTINCT_LENGTH, hasWhole, secretData, withDecoded } from './texts';

/** Shorter numbers are counts and switches. */
const SHORT_NUMBER = /^-?[\d.]{1,3}$/;
/** Ten characters or more, with letters and then digits more than once. */
const RANDOM_WORD = /\b(?=[A-Za-z\d]{10})(?:[A-Za-z]+\d+){2}/;
const SHORTEST_PASSWORD = 4;
const WORD = /[A-Za-z\d\x80-\xff]+/g;

/** A Secret as it was rendered, with the text of it that would be in git. */
interface Committed extends ChartSecret {
  readonly literals: readonly string[];
}

/** Whether `notSecret` has the path or one of its parents. */
export function isListed(path: FieldPath, notSecret: readonly string[] = []): boolean {
  return path.some((_, depth) => notSecret.includes(formatPath(path.slice(0, depth + 1))));
}

export function looksSecret({ path, text }: GivenValue): boolean {
  const name = String(path.findLast((step) => typeof step === 'string'));
  return namesSecretValue(name) || findSecrets(fromBytes(text), name).length > 0;
}

/** Whether a message may offer to put a key of a Secret in git, when nothing says whose its text is. */
export function looksHarmless(key: string, text: string): boolean {
  if (secretWordOf(key) !== undefined || /cookie|session|seed/i.test(key) || text.includes('-----BEGIN')) return false;
  const isOneWord = /^\S+$/.test(text) && !text.includes('://');
  const hasRandomWord = isOneWord ? /[A-Z\d]/.test(text) && text.length >= DISTINCT_LENGTH : RANDOM_WORD.test(text);
  return !hasRandomWord && !looksSecret({ path: [key], text });
}

function mayBeSecret(value: GivenValue): boolean {
  return looksSecret(value) || value.path.some((step) => secretWordOf(String(step)) !== undefined);
}

/** Whether some of a value stands in these texts, in any encoding. */
export function showsIn(texts: readonly string[], value: GivenValue): boolean {
  if (SHORT_NUMBER.test(value.text) && !looksSecret(value)) return false;
  // A short password may be joined to other text. Any other short value would turn up inside words.
  const shortestInWord = looksSecret(value) ? SHORTEST_PASSWORD : DISTINCT_LENGTH;
  const holds = (text: string, trait: string): boolean =>
    trait.length >= shortestInWord ? text.includes(trait) : hasWhole(text, trait);
  const traits = [...traitsOf(value.text), ...decodedTraitsOf(value.text)];
  return traits.some((trait) => texts.some((text) => holds(text, trait)));
}

/** Whether the whole of a value stands outside the Secrets, and so is in git in any case. */
export function showsOutside(outside: string, value: GivenValue): boolean {
  // The password `postgres` is no less secret for being a label too.
  if (looksSecret(value)) return false;
  return partsOf(value.text).every((part) => hasWhole(outside, part));
}

/** The probed values that a Secret may be derived from: by a digest, a change of case, or a part. */
export function derivedFrom(probes: Probes | undefined, secrets: readonly Committed[]): GivenValue[] {
  return [probes?.secret, probes?.unseen].flatMap((probe) => (probe ? suspectsOf(probe, secrets) : []));
}

function suspectsOf({ values, render }: Probe, secrets: readonly Committed[]): GivenValue[] {
  if (!render) return values.filter(looksSecret);
  if (!secrets.some((secret) => losesWords(secret, render))) return [];
  const suspects = values.filter(mayBeSecret);
  return suspects.length > 0 ? suspects : [...values];
}

/** Whether the probe lacks a word that would be in git. */
function losesWords({ item, keys, literals }: Committed, render: readonly Source[]): boolean {
  const { name } = item.object.metadata;
  const probed = render.filter(({ object }) => isKind(object, 'Secret') && object.metadata.name === name);
  const wordsOf = (text: string): Set<string> => new Set(withDecoded(text).flatMap((part) => part.match(WORD) ?? []));
  const inGit = wordsOf(literals.join('\n'));
  return [...keys].some(([key, texts]) => {
    const inProbe = wordsOf(probed.map(({ object }) => secretData(object).get(key) ?? '').join('\n'));
    const inSecond = wordsOf(texts.second);
    // Two random keys share short words by chance.
    const shortest = texts.first === texts.second ? 1 : DISTINCT_LENGTH;
    const isLost = (word: string): boolean =>
      word.length >= shortest && inGit.has(word) && inSecond.has(word) && !inProbe.has(word);
    return !texts.first.includes('-----BEGIN') && [...wordsOf(texts.first)].some(isLost);
  });
}

/** A chart may indent a value's lines, run it as a template, or parse it and write it anew. */
function traitsOf(text: string): string[] {
  const parts = partsOf(text);
  const isStructured = parts.length > 1 || /^\s*[{[]/.test(text);
  if (!isStructured) return [...spellingsOf(text), ...parts];
  const settings = text
    .split(/[\n,]/)
    .map((line) => line.replace(/^[^:=]*[:=]/, '').replace(/^[\s"']+|[\s"'}\]]+$/g, ''));
  const telling = [...parts, ...settings].filter((part) => /\w{4}/.test(part));
  return [...spellingsOf(text), ...telling];
}

function partsOf(text: string): string[] {
  return text
    .split(/\{\{[^{}]*\}\}|\n/)
    .map((part) => part.trim())
    .filter(Boolean);
}

/** A value in base64 may go into a Secret's `data` as it is. */
function decodedTraitsOf(text: string): string[] {
  const joined = text.replace(/\s/g, '');
  const bytes = fromBase64(joined);
  return bytes.length >= SHORTEST_PASSWORD && toBase64(bytes) === joined ? [bytes] : [];
}
