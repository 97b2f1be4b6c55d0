// The user's own value may hold a quote, which the marker that stood for it did not.
import type { Encoding } from '../../manifest/recipe';

/** The text on each side of a value, and the name of the key or variable that has it. */
export interface Surroundings {
  readonly before: string;
  readonly after: string;
  readonly name: string;
}

/** An apostrophe inside a word opens nothing, but one after a flag does, as in `-p'`. */
const QUOTED = /"(?:[^"\\]|\\.)*"|(?:(?<!\w)|(?<=(?:^|\s)-\w))'[^']*'/g;
const PLACEHOLDER = '\0';

const SQL_BEFORE = /\b(?:password|identified(?: with \w+)? by) +$|\bvalues *\(.*$/i;
const YAML_BEFORE = /(?:^\s*-|:) +$/;
const SHELL_BEFORE = /(?:^\s*|\bexport +)[A-Z_][A-Z\d_]*=$|(?:^|\s)--?[a-z][\w-]*[ =]?$|\b(?:echo|printf) +$/;

/** What a value needs, so that it cannot end the quotes that it stands in. */
export function escapeFor({ before, after, name }: Surroundings): Encoding | undefined {
  const start = before.slice(before.lastIndexOf('\n') + 1);
  const opening = openingQuote(start, after.split('\n', 1)[0]);
  if (opening === undefined) return undefined;
  if (start[opening] === '"') return 'json';

  const lead = start.slice(0, opening);
  if (/\.(?:py|php|rb|js)$/.test(name)) return 'backslashQuoted';
  if (SHELL_BEFORE.test(lead)) return 'shellQuoted';
  if (SQL_BEFORE.test(lead)) return 'singleQuoted';
  if (name.endsWith('.sh') || /^#!.*sh\b/.test(before)) return 'shellQuoted';
  if (/\.(?:ya?ml|sql)$/.test(name) || YAML_BEFORE.test(lead)) return 'singleQuoted';
  // In TOML, and in many a format of its own, single quotes have no escape.
  return undefined;
}

/** Where in the start of the value's line its quotes open. */
function openingQuote(start: string, end: string): number | undefined {
  const isAlone = /["']$/.test(start) && end.startsWith(start.slice(-1));
  if (isAlone) return start.length - 1;
  const spans = [...`${start}${PLACEHOLDER}${end}`.matchAll(QUOTED)];
  return spans.find((span) => span.index < start.length && span.index + span[0].length > start.length)?.index;
}
