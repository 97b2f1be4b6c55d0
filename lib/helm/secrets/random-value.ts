import { ALPHABETS } from '../../manifest/recipe';
import { alphabetOf, LOWER_CASE, UPPER_CASE } from './alphabet';
import { bothMatch, fromBase64, mapPair, type Pair } from './pair';
import type { Known, Piece } from './pieces';
import type { RandomCalls } from './random-calls';
import { isStrongPassword } from './random-spans';

export const UUID = /[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}/g;

/** With fewer possible values, two renders would agree too often, and the value would pass for the chart's text. */
const FEWEST_VALUES = 1e8;
/** What Bitnami's `strong` passwords are sure to have. */
const STRONG = [UPPER_CASE, LOWER_CASE, ALPHABETS.digits, '_'];

/** The piece that makes a value in the form of these samples, or why none does. */
export function randomValueLike(samples: Pair, calls: RandomCalls | undefined): Piece | { readonly fault: string } {
  const { length } = samples.first;
  const piece = (source: Known['source'], of = samples): Piece => ({ known: { samples: of, source } });
  if (bothMatch(samples, new RegExp(`^${UUID.source}$`))) return piece({ type: 'uuid' });
  if (!bothMatch(samples, /^[ -~]*$/)) return piece({ type: 'bytes', length });

  if (length % 4 === 0 && bothMatch(samples, /^[\w+/-]+={1,2}$/)) {
    const bytes = mapPair(samples, fromBase64);
    const size = bytes.first.length;
    // The base64 of letters and digits has no `+` or `/`, and so is of both forms.
    const asText = { type: 'text', length: size, alphabet: ALPHABETS.alphanumeric } as const;
    const isUrlSafe = calls?.urlSafeBase64 ?? true;
    return { encode: 'base64', of: [piece(isUrlSafe ? asText : { type: 'bytes', length: size }, bytes)] };
  }

  if (calls?.strong && isStrongPassword(samples)) {
    const strong = { type: 'text', length, alphabet: STRONG.join(''), requires: STRONG } as const;
    return piece(strong);
  }
  const alphabet = alphabetOf(samples, calls);
  if (alphabet.length ** length < FEWEST_VALUES) {
    return { fault: 'has a random part so short that two renders may agree on it' };
  }
  return piece({ type: 'text', length, alphabet });
}
