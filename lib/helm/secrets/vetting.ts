import { findSecrets, secretWordOf } from '../../base/secrets';
import { listSome } from '../../base/text';
import { isCrd } from '../../manifest/kinds';
import { describe, formatPath, isKind, type KubeObject } from '../../manifest/object';
import { findScalars } from '../../manifest/walk';
import { secretValues } from '../../rules/secret-values';
import { type Context, type Item, warn } from '../unhook/model';
import { type ChartSecret, isDistinctSecret } from './chart-secrets';
import type { MadeSecret } from './copies';
import type { ChartFacts, GivenValue } from './facts';
import { nameAt, namesSecretValue } from './names';
import { fromBytes } from './pair';
import { knownsIn, literalsIn, type Piece } from './pieces';
import { hasWhole, textOutsideSecrets, withDecoded } from './texts';
import { derivedFrom, isListed, looksHarmless, looksSecret, showsIn, showsOutside } from './user-values';

/** A Secret to make, with what the renders had in it. */
export type ReadSecret = MadeSecret & { readonly rendered: ChartSecret };

const PUBLIC_KEY = /(?:^|[._-])(?:user(?:name)?|host(?:name)?|port|database|db(?:name)?)$/i;
const PLAIN_NAME = /^[\w.-]{1,63}$/;
/** An address whose only part that is not literal is its password. */
const ADDRESS = /^[a-z][a-z\d+:.-]*:\/\/[\w.-]*:\0@[\w.,:-]+(?:\/[\w-]{0,20})?(?:\?sslmode=[a-z-]+)?\s*$/;

/** Whether `notSecret` has a key of a Secret, as `SECRET/KEY`. */
export function isKeyListed({ metadata }: KubeObject, key: string, notSecret: readonly string[] = []): boolean {
  return notSecret.includes(`${metadata.name}/${key}`);
}

/** Refuses the user's values that would reach git in a Secret's text, all in one error. */
export function vetUserValues(
  secrets: readonly ReadSecret[],
  items: readonly Item[],
  facts: ChartFacts,
  context: Context,
): void {
  const { notSecret } = context.options;
  const unlisted = facts.userValues.filter(({ path }) => !isListed(path, notSecret));
  if (unlisted.length === 0 || secrets.length === 0) return;
  const outside = textOutsideSecrets(items.map(({ object }) => object));
  const hidden = unlisted.filter((value) => !showsOutside(outside, value));

  const texts = secrets.map((secret) => ({ secret, texts: unlistedLiterals(secret, notSecret) }));
  const holders = texts.filter((entry) => hidden.some((value) => showsIn(entry.texts, value)));
  const shown = hidden.filter((value) => holders.some((entry) => showsIn(entry.texts, value)));
  const committed = texts.map((entry) => ({ ...entry.secret.rendered, literals: entry.texts }));
  const derived = derivedFrom(facts.probes, committed);
  const refused = [...new Set([...shown, ...derived])];
  if (refused.length === 0) return;

  const names = holders.map(({ secret }) => describe(secret.item.object));
  const paths = refused.map(({ path }) => formatPath(path)).join(', ');
  context.report.errors.push({
    place: secrets[0].item.place,
    message: `${listSome(names) || 'a Secret'} would hold text from your values, and the output is committed: ${paths}`,
    fix: fixFor(refused, context),
    rule: secretValues.id,
  });
}

/** The line that makes values public never has one that looks secret. */
function fixFor(refused: readonly GivenValue[], { spelling }: Context): string {
  const secret = refused.filter(looksSecret).map(({ path }) => path);
  const others = refused.filter((value) => !looksSecret(value)).map(({ path }) => path);
  const advice: string[] = [];
  if (secret.length > 0) {
    advice.push(`these look secret, so take them from a Secret of yours: ${spelling.valuesFromSecrets(secret)}`);
  }
  if (others.length > 0) {
    const listed = spelling.notSecret(others.map(formatPath));
    advice.push(`for a secret, use ${spelling.valuesFromSecrets(others.slice(0, 1))}; if these are none: ${listed}`);
  }
  return advice.join('; ');
}

/** Warns of published passwords that stay, and gives the keys whose text the search for secrets is to pass. */
export function acceptedKeys(secret: ReadSecret, facts: ChartFacts | undefined, context: Context): string[] {
  const { notSecret = [] } = context.options;
  const { object } = secret.item;
  const listed = facts?.userValues.filter(({ path }) => notSecret.includes(formatPath(path))) ?? [];
  return [...secret.keys].flatMap(([key, pieces]) => {
    const literals = literalsIn(pieces);
    if (isKeyListed(object, key, notSecret)) return [key];
    const published = facts?.keptDefaults.filter((value) => showsIn(literals, value)) ?? [];
    const unlisted = published.filter(({ path }) => !isListed(path, notSecret));
    const isPassword =
      secretWordOf(key) !== undefined ||
      isHashed(pieces) ||
      literals.some((text) => findSecrets(text).length > 0) ||
      unlisted.some(({ keys }) => keys?.includes(`${object.metadata.name}/${key}`)) ||
      unlisted.some(({ text }) => isDistinctSecret('password', text, new Set([object.metadata.name])));
    if (unlisted.length > 0 && isPassword) {
      const paths = unlisted.map(({ path }) => formatPath(path));
      const cause = unlisted.find((value) => value.cause)?.cause ?? 'not every copy of it can follow a new one';
      const message = `the key ${key} of ${describe(object)} keeps the chart's published password from ${listSome(paths)}, since ${cause}`;
      const fix = `have the chart read it from a Secret of yours, if it can; ${context.spelling.notSecret(paths)} silences this`;
      warn(context, secret.item, message, fix);
    }
    return published.length > 0 || listed.some((value) => showsIn(literals, value)) ? [key] : [];
  });
}

/**
 * The same for a published password that stands alone in a variable or a field, and gives those fields' names.
 * It is not replaced: with no Secret to take the live password from, a new one would lock a running release out.
 */
export function acceptedFields(item: Item, { keptDefaults }: ChartFacts, context: Context): string[] {
  const { object } = item;
  if (isKind(object, 'Secret') || isCrd(object)) return [];
  return keptDefaults.flatMap(({ path, text }) => {
    const password = fromBytes(text);
    const fields = findScalars(object, (value, isKey) => !isKey && value === password);
    const names = fields.map((found) => nameAt(object, found)).filter(namesSecretValue);
    if (names.length > 0 && !isListed(path, context.options.notSecret)) {
      const { spelling } = context;
      const message = `${describe(object)} has the chart's published password from ${formatPath(path)} in ${listSome(names)}`;
      const fix = `give your own with ${spelling.valuesFromSecrets([path])}; ${spelling.notSecret([formatPath(path)])} silences this`;
      warn(context, item, message, fix);
    }
    return names;
  });
}

/** A stream does not say whose a text is, so each that might be secret is refused. */
export function vetStream(
  secrets: readonly ReadSecret[],
  items: readonly Item[],
  isCompared: boolean,
  context: Context,
): void {
  const { options, spelling, report } = context;
  if (secrets.length === 0) return;
  const outside = fromBytes(textOutsideSecrets(items.map(({ object }) => object)));
  const isPublic = (key: string, pieces: readonly Piece[]): boolean => {
    const literals = literalsIn(pieces).map(fromBytes);
    const hasWords = literals.some((text) => /[\p{L}\p{N}]/u.test(text));
    if (literals.length === 0 || (!hasWords && knownsIn(pieces).length > 0)) return true;
    if (ADDRESS.test(pieces.map((piece) => (typeof piece === 'string' ? piece : '\0')).join(''))) return true;
    const isSecretKey = secretWordOf(key) !== undefined && knownsIn(pieces).length === 0;
    if (isSecretKey || literals.some((text) => findSecrets(text).length > 0)) return false;
    if (PUBLIC_KEY.test(key) && PLAIN_NAME.test(literals.join(''))) return true;
    return literals.every((literal) => hasWhole(outside, literal.trim()));
  };

  const refused = secrets.flatMap(({ item, keys }) => {
    const unknown = [...keys].filter(
      ([key, pieces]) => !isKeyListed(item.object, key, options.notSecret) && !isPublic(key, pieces),
    );
    return unknown.length > 0 ? [{ item, keys: unknown }] : [];
  });
  for (const { item, keys } of refused) {
    const { name } = item.object.metadata;
    const harmless = keys.filter(([key, pieces]) => looksHarmless(key, literalsIn(pieces).join('$(value)')));
    const advice = [spelling.secret(name)];
    if (!isCompared) advice.unshift('if the chart makes them at random, give a second render with --compare');
    if (harmless.length > 0) {
      advice.push(`for keys that are no secret: ${spelling.notSecret(harmless.map(([key]) => `${name}/${key}`))}`);
    }
    const message = `${describe(item.object)} has values for ${listSome(keys.map(([key]) => key))}, and the output is committed`;
    report.errors.push({ place: item.place, message, fix: advice.join('; '), rule: secretValues.id });
  }
}

function isHashed(pieces: readonly Piece[]): boolean {
  return pieces.some((piece) => typeof piece === 'object' && 'encode' in piece && piece.encode === 'bcrypt');
}

function unlistedLiterals({ item, keys }: MadeSecret, notSecret: readonly string[] | undefined): string[] {
  const unlisted = [...keys].filter(([key]) => !isKeyListed(item.object, key, notSecret));
  return unlisted.flatMap(([, pieces]) => literalsIn(pieces)).flatMap((text) => withDecoded(text));
}
