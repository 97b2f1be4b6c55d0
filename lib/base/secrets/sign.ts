/** A part of a text that is, or may be, a secret. It holds only offsets, so no message can show the secret. */
export interface SecretSign {
  /** For a message, such as `a private key`. */
  readonly kind: string;
  /** A sure sign is refused. Any other is a guess, and gets a warning. */
  readonly sure: boolean;
  /** The offset in the text at which the match starts. */
  readonly start: number;
  /** The offset in the text just after the match. */
  readonly end: number;
}

export function signAt(match: RegExpMatchArray, kind: string, sure: boolean): SecretSign {
  const start = match.index ?? 0;
  return { kind, sure, start, end: start + match[0].length };
}

/** Like `matchAll`, which copies the pattern on each call: too slow for every string of a large app. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}
