// Two samples may both lack a digit by chance, and the output must not depend on that. So samples narrow an alphabet
// only at lengths where chance would do so less than once in ten million runs.
import { ALPHABETS } from '../../manifest/recipe';
import { bothMatch, type Pair } from './pair';
import type { RandomCalls } from './random-calls';

const { digits: DIGITS, hex: HEX, letters: LETTERS } = ALPHABETS;
export const LOWER_CASE = LETTERS.replace(/[A-Z]/g, '');
export const UPPER_CASE = LOWER_CASE.toUpperCase();

/** The least length at which two samples prove each fact. */
const PROOF_LENGTH = { hex: 8, digitsNotHex: 20, oneCase: 17, noDigits: 53 };

/**
 * The characters for a value of the same form as these samples. Where it is not the chart's own alphabet, it is a part
 * of it, such as letters and digits for `randAscii`.
 */
export function alphabetOf(samples: Pair, calls: RandomCalls | undefined): string {
  const { length } = samples.first;
  if (length < PROOF_LENGTH.hex && bothMatch(samples, /^\d+$/)) return DIGITS;
  if (length >= PROOF_LENGTH.hex && bothMatch(samples, /^[\da-f]+$/)) return hexOrDigits(samples, calls);

  const lacks = (characters: RegExp, proofLength: number, calledLengths: readonly number[] = []): boolean => {
    const isInSamples = characters.test(samples.first + samples.second);
    return calledLengths.includes(length) || (length >= proofLength && !isInSamples);
  };
  let letters: string = LETTERS;
  if (lacks(/[A-Z]/, PROOF_LENGTH.oneCase, calls?.lowerCaseLengths)) letters = LOWER_CASE;
  else if (lacks(/[a-z]/, PROOF_LENGTH.oneCase, calls?.upperCaseLengths)) letters = UPPER_CASE;
  return lacks(/\d/, PROOF_LENGTH.noDigits, calls?.letterLengths) ? letters : letters + DIGITS;
}

function hexOrDigits(samples: Pair, calls: RandomCalls | undefined): string {
  if (samples.first.length >= PROOF_LENGTH.digitsNotHex) return bothMatch(samples, /^\d+$/) ? DIGITS : HEX;
  // Digits are hex too, so they serve wherever the value may be either.
  return calls?.digits === false ? HEX : DIGITS;
}
