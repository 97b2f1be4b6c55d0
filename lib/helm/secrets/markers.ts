import { createHash } from 'node:crypto';
import { field, type FieldPath, type Fields, fieldsAt, isFields, stringAt, withField } from '../../manifest/object';
import { ALPHABETS, type SecretPart } from '../../manifest/recipe';
import { findScalars } from '../../manifest/walk';
import type { GivenValue, Marker } from './facts';
import { nameAt, namesSecretValue } from './names';
import { fromBytes, type Pair, toBytes } from './pair';
import { hasHashOf, rehashed } from './password-hashes';
import { isListed } from './user-values';

/** A shorter published password gives way to one of `NEW_LENGTH`. A longer one may be a key of a fixed size. */
const SHORTEST_KEPT_LENGTH = 16;
const NEW_LENGTH = 24;
/** A switch, a path, a template, a variable, an address or several lines. */
const NO_PASSWORD = /^(?:true|false|yes|no|on|off|none|null|auto)$|^[/~.$<]|\{\{|:\/\/|[^\S ]/i;
/** What could select a key of a Secret. */
const KEY_NAME = /^[\w.-]+$/;
const NAMES_A_SECRET = ['name', 'secretName'];
const COMMENT = /(?<!\S)#.*/g;
/** A key, in a block or between braces, and the start of what follows it on that line or a later one. */
const SETTING = /(?<![\w.-])([\w.-]+)["']?[ \t]*:(?=[\s"'\d])(?=(\s*)(.{0,200}))/g;
const EMPTY = /^(?:""|''|\{\}|\[\]|~|null)(?:[\s,}]|$)/;
const STARTS_WITH_KEY = /^(?:- +)?\S+:(?:\s|$)/;

/** It has a `+`, which shows where the chart escapes the value for a URL. */
export function referenceMarker(path: FieldPath, source: SecretPart): Marker {
  const sample = (render: string): string => markerText([render, source], 24).replace(/(?<=^.{12})./, '+');
  return { path, source, samples: { first: sample('first'), second: sample('second') } };
}

/** Whether a `values.yaml` is worth parsing for passwords. A wrong yes costs only time. */
export function mayHavePasswords(text: string): boolean {
  return [...text.replace(COMMENT, '').matchAll(SETTING)].some(([, name, gap, rest]) => {
    if (EMPTY.test(rest) || (gap.includes('\n') && STARTS_WITH_KEY.test(rest))) return false;
    // Between braces, a value ends before its line does.
    const values = [rest, rest.split(/[,}]/, 1)[0]].map((value) => value.replace(/["']/g, '').trim());
    return values.some((value) => (name === 'name' ? namesSecretValue(value) : isPassword(name, value, {})));
  });
}

/**
 * The published passwords that the user leaves in force. The first render keeps each, and the second gets a marker.
 * Those of one text share a marker, as a client's and a server's must.
 */
export function defaultMarkers(defaults: Fields, given: Fields, notSecret?: readonly string[]): Marker[] {
  const passwords = passwordsAndPhrasesIn(defaults);
  const isInForce = ({ path, text }: GivenValue): boolean => !isOverridden(given, path, text);
  const mayChange = (value: GivenValue): boolean => isInForce(value) && !isListed(value.path, notSecret);
  const others = passwords.length > 0 ? textsIn(defaults).filter(mayChange) : [];
  const markers = passwords.filter(isInForce).map(({ path, text }): Marker => {
    const length = text.length < SHORTEST_KEPT_LENGTH ? NEW_LENGTH : text.length;
    const alphabet = /^[\da-f]{32,}$/.test(text) ? ALPHABETS.hex : ALPHABETS.alphanumeric;
    const samples = { first: text, second: markerText(text, length) };
    // If passwords of this text part ways, nothing says whose a hash is.
    const areAsOne = passwords.every((password) => password.text !== text || mayChange(password));
    const hashes = areAsOne ? others.filter((value) => hasHashOf(value.text, text)) : [];
    return { path, samples, hashes, source: { type: 'text', length, alphabet } };
  });
  // A hash under a name such as `htpasswd` is no password of its own.
  const hashTexts = new Set(markers.flatMap(({ hashes = [] }) => hashes.map(({ text }) => text)));
  return markers.filter(({ samples }) => !hashTexts.has(samples.first));
}

/** The values for one of the two renders. */
export function withMarkers(given: Fields, defaults: Fields, markers: readonly Marker[], render: keyof Pair): Fields {
  let values = given;
  for (const { path, samples, hashes = [] } of markers) {
    values = withValue(values, defaults, path, samples[render]);
    for (const hash of hashes) {
      // A list of users holds the hashes of several passwords.
      const text = toBytes(stringAt(values, ...hash.path) ?? fromBytes(hash.text));
      values = withValue(values, defaults, hash.path, rehashed(text, samples.first, samples[render]));
    }
  }
  return values;
}

/** Helm replaces a list as a whole, so a value inside a default list brings the rest of that list with it. */
export function withValue(values: Fields, defaults: Fields, path: FieldPath, bytes: string): Fields {
  let result = values;
  for (const [depth, step] of path.entries()) {
    const above = path.slice(0, depth);
    if (typeof step !== 'number') {
      if (!isFields(field(result, ...above))) result = withField(result, above, {});
      continue;
    }
    const list = field(result, ...above) ?? field(defaults, ...above);
    const items: unknown[] = Array.isArray(list) ? list : [];
    const padded = Array.from({ length: Math.max(items.length, step + 1) }, (_, index) => items[index] ?? null);
    result = withField(result, above, padded);
  }
  return withField(result, path, fromBytes(bytes));
}

/** The texts and numbers in values. */
export function textsIn(values: Fields): GivenValue[] {
  const isText = (value: unknown): boolean => typeof value === 'number' || (typeof value === 'string' && value !== '');
  return findScalars(values, (value, isKey) => !isKey && isText(value)).map((path) => ({
    path,
    text: toBytes(String(field(values, ...path))),
  }));
}

/** Those that are passwords, tokens or keys, by their names and forms. */
export function passwordsIn(values: Fields): GivenValue[] {
  return passwordsAndPhrasesIn(values).filter(({ text }) => !isPhrase(text));
}

/** Under a password's name, several words may be a passphrase, or only a prompt or a remark. */
export function isPhrase(text: string): boolean {
  return text.includes(' ');
}

function passwordsAndPhrasesIn(values: Fields): GivenValue[] {
  return textsIn(values).filter(({ path, text }) =>
    isPassword(nameAt(values, path), text, fieldsAt(values, ...path.slice(0, -1))),
  );
}

/** Whether values have this text at this path. */
export function hasValue(values: Fields, { path, text }: GivenValue): boolean {
  const value = field(values, ...path);
  return typeof value !== 'object' && toBytes(String(value)) === text;
}

function isPassword(name: string, text: string, siblings: Fields): boolean {
  if (text.trim() === '' || NO_PASSWORD.test(text) || /^\d{1,3}$/.test(text)) return false;
  const isBeside = (names: readonly string[]): boolean => names.some((sibling) => Object.hasOwn(siblings, sibling));
  if (namesSecretValue(name)) return !(name.endsWith('Key') && isBeside(NAMES_A_SECRET));
  if (name.endsWith('SecretKey')) return !KEY_NAME.test(text);
  // As often, these select a Secret or one of its keys.
  const mayBeKey = /^(?:secret|secretKey|salt)$|(?:Salt|Cookie)$/.test(name);
  return mayBeKey && !isBeside([...NAMES_A_SECRET, 'existingSecret']);
}

function isOverridden(given: Fields, path: FieldPath, text: string): boolean {
  if (hasValue(given, { path, text })) return false;
  return path.some((_, depth) => {
    const value = field(given, ...path.slice(0, depth + 1));
    return value !== undefined && !isFields(value);
  });
}

/** Hex that starts with letters, so that it is text to YAML and passes for a name. */
function markerText(seed: unknown, length: number): string {
  const hex = createHash('shake256', { outputLength: length }).update(JSON.stringify(seed)).digest('hex');
  return `fa${hex}`.slice(0, length);
}
