import { annotation, HOOKLESS, withAnnotations } from './annotations';
import type { FieldPath, KubeObject } from './object';

/**
 * What the cluster is to generate for one object. It is committed, so it holds no secret value.
 *
 * A Secret with a recipe has no data, and leaves the output: the generator makes it, with its type, labels and
 * annotations. Any other object stays, without the fields that `bundles` names.
 */
export interface Recipe {
  /**
   * Definitions, by name. The recipes of one release share their names, so one definition serves them all, and those
   * of one name must be equal. The cluster keeps each value under its name.
   */
  readonly values?: Readonly<Record<string, Value>>;
  /** For a Secret: each key's content. */
  readonly keys?: Readonly<Record<string, Template>>;
  /** For a Secret that the user creates. No key of it is ever removed. */
  readonly shared?: Sharing;
  /** For a webhook configuration, an APIService, a CustomResourceDefinition or a ConfigMap. */
  readonly bundles?: readonly Bundle[];
}

export interface Sharing {
  /** For each key that the user never asked us to write, the `configDigest` of the one text of theirs that may go. */
  readonly replaces: Readonly<Record<string, string>>;
}

export type Value = RandomText | RandomBytes | Uuid | PrivateKey | Certificate;

export interface RandomText {
  readonly type: 'text';
  readonly length: number;
  /** The characters to draw from, such as one of `ALPHABETS`. */
  readonly alphabet: string;
  /** The text has at least one character of each of these. */
  readonly requires?: readonly string[];
}

/** Raw bytes. A template encodes them as base64 or hex. */
export interface RandomBytes {
  readonly type: 'bytes';
  readonly length: number;
}

export interface Uuid {
  readonly type: 'uuid';
}

/** The kind of a private key, with its size or curve. */
export type KeyAlgorithm =
  'rsa-2048' | 'rsa-3072' | 'rsa-4096' | 'ecdsa-p256' | 'ecdsa-p384' | 'ecdsa-p521' | 'ed25519';

export interface KeyOptions {
  readonly algorithm: KeyAlgorithm;
  /** `traditional` is `RSA PRIVATE KEY` or `EC PRIVATE KEY`, as Helm writes them. Ed25519 has only PKCS #8. */
  readonly format: 'traditional' | 'pkcs8';
}

/** In PEM. */
export interface PrivateKey extends KeyOptions {
  readonly type: 'privateKey';
}

export type Usage = 'serverAuth' | 'clientAuth';

/** A certificate and its key, in PEM. The generator keeps both, whether or not any Secret shows them. */
export interface Certificate extends KeyOptions {
  readonly type: 'certificate';
  readonly commonName: string;
  readonly organizations?: readonly string[];
  readonly dnsNames?: readonly string[];
  readonly ipAddresses?: readonly string[];
  /** Its extended key usages. */
  readonly usages: readonly Usage[];
  readonly days: number;
  readonly isCa?: boolean;
  /** The name of the value that signs it. Without one it signs itself. */
  readonly issuer?: string;
}

/** The parts are joined. An empty template makes an empty key, which whatever fills it later keeps. */
export type Template = readonly Part[];

/** A string is literal text. */
export type Part = string | BinaryPart | ValuePart | SecretPart | EncodedPart | IndentedPart;

/** Literal bytes that are not text. */
export interface BinaryPart {
  readonly base64: string;
}

export interface ValuePart {
  readonly value: string;
  /**
   * Required for a certificate: `certificate` where it is presented, `key`, or `bundle` where it is trusted, as in
   * `ca.crt`. A bundle also holds the certificate's successor and predecessors while they are valid. A private key
   * has `publicKey`. PEM ends in a line break.
   */
  readonly field?: 'certificate' | 'key' | 'bundle' | 'publicKey';
}

/** A key of a Secret that the user provides. */
export interface SecretPart {
  readonly secret: string;
  readonly key: string;
  /** By default that of the Secret which is being made. */
  readonly namespace?: string;
}

/**
 * `url` escapes all but letters, digits and `-_.~`, and `urlQuery` also writes a space as `+`, as Helm's `urlquery`
 * does. `json` is the inside of a JSON string, `singleQuoted` that of a YAML or SQL one, `shellQuoted` that of a
 * shell's single quotes, and `backslashQuoted` that of Python's, PHP's, Ruby's or JavaScript's. `shellDoubleQuoted`
 * and `shellHeredoc` keep a shell from expanding anything in double quotes and in a here-document. `trim` drops white
 * space at both ends. The SHA digests are in hex. An htpasswd line is `user:` and then `bcrypt`.
 */
export type Encoding =
  | 'base64'
  | 'hex'
  | 'url'
  | 'urlQuery'
  | 'json'
  | 'singleQuoted'
  | 'shellQuoted'
  | 'shellDoubleQuoted'
  | 'shellHeredoc'
  | 'backslashQuoted'
  | 'trim'
  | 'sha1'
  | 'sha256'
  | 'sha512'
  | 'bcrypt';

export interface EncodedPart {
  readonly encode: Encoding;
  readonly of: Template;
}

/** Puts this many spaces after each line break. Those before the first line belong to the text around it. */
export interface IndentedPart {
  readonly indent: number;
  readonly of: Template;
}

/** A field that trusts a certificate. */
export interface Bundle {
  /** Such as `['webhooks', 0, 'clientConfig', 'caBundle']`, with `*` for every webhook, or `['data', 'ca.crt']`. */
  readonly path: FieldPath;
  /** The name of a certificate, or a key of the user's Secret that holds PEM. That one must state its namespace. */
  readonly value: string | SecretPart;
}

export const ALGORITHMS: readonly KeyAlgorithm[] = [
  'rsa-2048',
  'rsa-3072',
  'rsa-4096',
  'ecdsa-p256',
  'ecdsa-p384',
  'ecdsa-p521',
  'ed25519',
];

export const ENCODINGS: readonly Encoding[] = [
  'base64',
  'hex',
  'url',
  'urlQuery',
  'json',
  'singleQuoted',
  'shellQuoted',
  'shellDoubleQuoted',
  'shellHeredoc',
  'backslashQuoted',
  'trim',
  'sha1',
  'sha256',
  'sha512',
  'bcrypt',
];

const DIGITS = '0123456789';
const LOWERCASE = 'abcdefghijklmnopqrstuvwxyz';
const LETTERS = LOWERCASE.toUpperCase() + LOWERCASE;

export const ALPHABETS = {
  alphanumeric: LETTERS + DIGITS,
  lowercaseAlphanumeric: LOWERCASE + DIGITS,
  letters: LETTERS,
  digits: DIGITS,
  hex: `${DIGITS}abcdef`,
  /** Printable, without the space. */
  ascii: `${LETTERS}${DIGITS}!"#$%&'()*+,-./:;<=>?@[\\]^_\`{|}~`,
} as const;

/** A recipe travels as an annotation, so that it passes through every step that handles objects. */
export function withRecipe(object: KubeObject, recipe: Recipe | undefined): KubeObject {
  return withAnnotations(object, { [HOOKLESS.recipe]: recipe && JSON.stringify(recipe) });
}

export function hasRecipe(object: KubeObject): boolean {
  return annotation(object, HOOKLESS.recipe) !== undefined;
}

/** The recipe that `withRecipe` put on an object. */
export function recipeOf(object: KubeObject): Recipe | undefined {
  const text = annotation(object, HOOKLESS.recipe);
  return text === undefined ? undefined : (JSON.parse(text) as Recipe);
}
