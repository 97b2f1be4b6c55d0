// A published password can be replaced only if every copy of it follows. Two renders, one with a marker in its place,
// show the copies that come from its value. Those that a chart spells out again show in neither.
import { field, isKind, type KubeObject } from '../../manifest/object';
import { findScalars } from '../../manifest/walk';
import type { Marker } from './facts';
import { isPhrase } from './markers';
import { nameAt, namesSecretValue } from './names';
import { opaqueHashesIn } from './password-hashes';
import { spellingsOf } from './pieces';
import { DISTINCT_LENGTH, hasWhole, secretData, withDecoded } from './texts';

/** `user:password`, several settings, JSON, or a hash after its scheme. */
const PARTS = /^[a-z][\w.@-]*:.|^\w+=[^;,&]*[;,&]\w+=|^[{[]/;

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

/** Whether a program is to take the default apart or test against it, so that a random word cannot stand for it. */
export function hasParts({ path, samples }: Marker): boolean {
  return PARTS.test(samples.first) || opaqueHashesIn(`${nameAt({}, path)}: ${samples.first}`).length > 0;
}

/** The keys of Secrets that have a marker, as `SECRET/KEY`. */
export function keysWith(objects: readonly KubeObject[], marker: Marker): string[] {
  return objects
    .filter((object) => isKind(object, 'Secret'))
    .flatMap((secret) =>
      [...secretData(secret)].flatMap(([key, text]) =>
        isMarkerIn([text], marker) ? `${secret.metadata.name}/${key}` : [],
      ),
    );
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
