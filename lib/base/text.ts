/** Control characters but the tab, Unicode's own line breaks, and what reverses the direction of text. */
const UNPRINTABLE = /[^\P{Cc}\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r' };

/**
 * Users' text must not move a terminal's cursor, start a line of its own, or reverse what is read.
 * Escaping twice changes nothing more.
 */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => SHORT_ESCAPES[character] ?? unicodeEscape(character));
}

/** `\u001b`, as JSON and YAML read it. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** For text whose line breaks are meant, such as what another program printed. */
export function printableLines(text: string): string {
  return text.split(/\r?\n/).map(printable).join('\n');
}

/** Indented JSON with a final newline. `JSON.stringify` alone leaves some control characters as they are. */
export function printableJson(value: unknown): string {
  return `${printableLines(JSON.stringify(value, undefined, 2))}\n`;
}

/** At most `limit` characters, the last three of them dots if any were cut. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, limit - 3);
  const withoutHalfCharacter = start.replace(/[\ud800-\udbff]$/, '');
  return `${withoutHalfCharacter}...`;
}

/** `a, b, c and 4 more`, without repeats. A single further item is shown, since "and 1 more" would save nothing. */
export function listSome(items: Iterable<string>, most = 8): string {
  const unique = [...new Set(items)];
  if (unique.length <= most + 1) return unique.join(', ');
  return `${unique.slice(0, most).join(', ')} and ${unique.length - most} more`;
}

/** `1 file`, `2 files` */
export function plural(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Lines of at most `width` characters where the words allow it: the first after `start`, the others after `indent`. */
export function wrap(start: string, words: readonly string[], indent: string, width: number): string[] {
  const lines: string[] = [];
  let line = start;
  for (const word of words) {
    if (line.length + word.length < width) {
      line += ` ${word}`;
    } else {
      lines.push(line);
      line = indent + word;
    }
  }
  return [...lines, line];
}

/** One word for a POSIX shell, in single quotes. */
export function shellQuoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
