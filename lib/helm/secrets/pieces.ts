import { createHash } from 'node:crypto';
import type { Encoding, RandomBytes, RandomText, SecretPart, Uuid } from '../../manifest/recipe';
import { type Pair, toBase64 } from './pair';

/** Something that the renders hold and git must not. Its samples never leave this folder. */
export interface Known {
  readonly samples: Pair;
  /** A block of PEM is defined last, once its key and its issuer have been seen. */
  readonly source: RandomText | RandomBytes | Uuid | SecretPart | 'pem';
}

/** A part of a text, before values have names. A string is literal bytes. */
export type Piece =
  | string
  | { readonly known: Known }
  | { readonly encode: Encoding; readonly of: readonly Piece[] }
  | { readonly indent: number; readonly of: readonly Piece[] };

/** The pieces that hold no others, in order. */
function leavesOf(pieces: readonly Piece[]): (string | Known)[] {
  return pieces.flatMap((piece) => {
    if (typeof piece === 'string') return [piece];
    return 'known' in piece ? [piece.known] : leavesOf(piece.of);
  });
}

export function knownsIn(pieces: readonly Piece[]): Known[] {
  return leavesOf(pieces).filter((leaf) => typeof leaf !== 'string');
}

export function literalsIn(pieces: readonly Piece[]): string[] {
  return leavesOf(pieces).filter((leaf) => typeof leaf === 'string');
}

export function referenceOf({ source }: Known): SecretPart | undefined {
  return typeof source === 'object' && 'secret' in source ? source : undefined;
}

/** The value, if the pieces are one value and nothing else. */
export function soleKnown(pieces: readonly Piece[]): Known | undefined {
  const [piece] = pieces;
  return pieces.length === 1 && typeof piece === 'object' && 'known' in piece ? piece.known : undefined;
}

export function samePieces(a: readonly Piece[], b: readonly Piece[]): boolean {
  return a.length === b.length && a.every((piece, index) => samePiece(piece, b[index]));
}

function samePiece(a: Piece, b: Piece): boolean {
  if (typeof a === 'string' || typeof b === 'string') return a === b;
  if ('known' in a || 'known' in b) return soleKnown([a]) === soleKnown([b]);
  const wrapperOf = (piece: typeof a): string | number => ('encode' in piece ? piece.encode : piece.indent);
  return wrapperOf(a) === wrapperOf(b) && samePieces(a.of, b.of);
}

const digest = (algorithm: string) => (bytes: string) => createHash(algorithm).update(bytes, 'latin1').digest('hex');
const percentEscape = (byte: string): string => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

/** What Helm's functions make of a value. These leave letters and digits as they are. */
export const ESCAPES = {
  urlQuery: (bytes: string) => bytes.replace(/[^\w.~ -]/g, percentEscape).replaceAll(' ', '+'),
  json: (bytes: string) => JSON.stringify(bytes).slice(1, -1),
  singleQuoted: (bytes: string) => bytes.replaceAll("'", "''"),
} satisfies Partial<Record<Encoding, (bytes: string) => string>>;

export const DIGESTS = { sha1: digest('sha1'), sha256: digest('sha256'), sha512: digest('sha512') };

export const ENCODERS = {
  ...ESCAPES,
  ...DIGESTS,
  base64: toBase64,
  hex: (bytes: string) => Buffer.from(bytes, 'latin1').toString('hex'),
};

/** A text as it is, and in each encoding. */
export function spellingsOf(bytes: string): string[] {
  return [...new Set([bytes, ...Object.values(ENCODERS).map((encode) => encode(bytes))])];
}
