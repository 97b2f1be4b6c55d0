/** One text as each of two renders has it. A character stands for a byte, so that binary data fits too. */
export interface Pair {
  readonly first: string;
  readonly second: string;
}

export function mapPair(pair: Pair, change: (text: string) => string): Pair {
  return { first: change(pair.first), second: change(pair.second) };
}

export function slicePair(pair: Pair, start: number, end?: number): Pair {
  return mapPair(pair, (text) => text.slice(start, end));
}

export function differs({ first, second }: Pair): boolean {
  return first !== second;
}

export function bothMatch({ first, second }: Pair, pattern: RegExp): boolean {
  return pattern.test(first) && pattern.test(second);
}

/** The UTF-8 bytes of a text, a character for each. */
export function toBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function fromBytes(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

export function toBase64(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString('base64');
}

export function fromBase64(text: string): string {
  return Buffer.from(text, 'base64').toString('latin1');
}
