// A published password can be replaced only if every copy of it follows. Two renders, one with a marker in its place,
// show the copies that come from its value. Those that a chart spells out again show in neither.
import { field, isKind, type KubeObject } from '../../manifest/object';
import { findScalars } from '../../manifest/walk';
import type { Marker } from './facts';
import { isPhrase } from './markers';
import { nameAt, namesSecretValue } from './names';
import { hasHashOf, opaqueHashesIn } from './password-hashes';
import { spellingsOf } from './pieces';
import { DISTINCT_LENGTH, hasWhole, secretData, textOutsideSecrets, withDecoded } from './texts';

/** `user:password`, a list of settings, JSON, or a hash after its scheme. */
const PARTS = /\w[:=]\S*\w|^[{[]/;
const LONG_WORD = /[^\s"']{22,}/g;

/** Whether a marker, or anything made of it by a function that we know, stands in these texts. */
export function isMarkerIn(texts: readonly string[], { samples }: Marker): boolean {
  // The start is enough, and survives `trunc`.
  const signs = spellingsOf(samples.second).map((spelling) => spelling.slice(0, DISTINCT_LENGTH).toLowerCase());
  return texts.some((text) =>
    withDecoded(text).some((part) => signs.some((sign) => part.toLowerCase().includes(sign))),
  );
}

/** A phrase is a password only if it is all that a Secret's key holds. `inSecrets` are those keys' texts. */
export function isProse({ samples }: Marker, inSecrets: readonly string[]): boolean {
  return isPhrase(samples.first) && !inSecrets.some((text) => text === samples.first || text === samples.second);
}

/** Whether a program is to take the default apart, so that a random word cannot stand for it. */
export function hasParts({ samples }: Marker): boolean {
  return PARTS.test(samples.first) || opaqueHashesIn(samples.first).length > 0;
}

/**
 * Whether a hash that stays the same may be of the published password.
 * `fixed` are the words that both renders have, and `given` the user's values, whose hashes are of their own passwords.
 */
export function mayBeHashedIn(fixed: readonly string[], given: string, { samples }: Marker): boolean {
  return fixed.some(
    (text) => hasHashOf(text, samples.first) || opaqueHashesIn(text).some((hash) => !given.includes(hash)),
  );
}

/** The words that two renders share, in Secrets or elsewhere, and that are long enough for a hash. */
export function fixedWords(first: readonly KubeObject[], second: readonly KubeObject[]): string[] {
  const wordsOf = (objects: readonly KubeObject[]): string[] => {
    const inSecrets = objects.flatMap((object) => (isKind(object, 'Secret') ? [...secretData(object).values()] : []));
    const texts = [...inSecrets, textOutsideSecrets(objects)];
    return texts.flatMap((text) => withDecoded(text)).flatMap((text) => text.match(LONG_WORD) ?? []);
  };
  const inFirst = new Set(wordsOf(first));
  return [...new Set(wordsOf(second))].filter((word) => inFirst.has(word));
}

/** Whether the render that got the marker still has the published password, as a password. */
export function isSpeltOut(objects: readonly KubeObject[], { samples }: Marker): boolean {
  const password = samples.first;
  const isDistinct = password.length >= DISTINCT_LENGTH && /\d/.test(password);
  const escaped = password.replace(/\W/g, '\\$&');
  const asPassword = new RegExp(
    `:${escaped}@|(?:pass(?:w(?:or)?d)?|pwd|secret|token|identified by|\\s-[pa])["']?[ :=>]*["']?${escaped}(?![\\w./-])`,
    'i',
  );
  const holds = (name: string, text: string): boolean => {
    if (text === password && namesSecretValue(name)) return true;
    return isDistinct ? hasWhole(text, password) : asPassword.test(text);
  };
  return objects.some((object) => {
    if (isKind(object, 'Secret')) {
      return [...secretData(object)].some(([key, text]) => withDecoded(text).some((part) => holds(key, part)));
    }
    const paths = findScalars(
      object,
      (value, isKey) => !isKey && typeof value === 'string' && value.includes(password),
    );
    return paths.some((path) => holds(nameAt(object, path), field(object, ...path) as string));
  });
}
