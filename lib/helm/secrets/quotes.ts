// The user's own value may hold a quote, which the marker that stood for it did not.
import type { Encoding } from '../../manifest/recipe';

/** The text on each side of a value, and the name of the key or variable that has it. */
export interface Surroundings {
  readonly before: string;
  readonly after: string;
  readonly name: string;
}

interface Language {
  readonly name: string;
  /** The line is a command of a shell script. */
  readonly isScript: boolean;
}

/** An apostrophe inside a word opens nothing, but one after a flag does, as in `-p'`. */
const QUOTED = /"(?:[^"\\]|\\.)*"|(?:(?<!\w)|(?<=(?:^|\s)-\w))'[^']*'/g;
const PLACEHOLDER = '\0';
const HEREDOC = /(?<!<)<<-? *(['"\\]?)([A-Za-z_]\w*).*\n/g;

const SQL_BEFORE = /\b(?:password|identified(?: with \w+)? by) +$|\bvalues *\(.*$/i;
const YAML_BEFORE = /(?:^\s*-|:) +$/;
const SHELL_BEFORE = /(?:^\s*|\bexport +)[A-Z_][A-Z\d_]*=$|(?:^|\s)--?[a-z][\w-]*[ =]?$|\b(?:echo|printf) +$/;
const EXPORT_BEFORE = /^\s*export +\w+=$/;

/** What a value needs, innermost first, so that it cannot end the quotes that it stands in or be run by a shell. */
export function escapesFor({ before, after, name }: Surroundings): Encoding[] {
  const start = before.slice(before.lastIndexOf('\n') + 1);
  const isShell = name.endsWith('.sh') || /^#!.*sh\b/.test(before);
  const heredoc = isShell ? openHeredoc(before) : undefined;
  const openings = openingQuotes(start, after.split('\n', 1)[0]);

  const escapes = openings.flatMap((opening, index) => {
    const isOutermost = index === openings.length - 1;
    const language = { name, isScript: isShell && !heredoc && isOutermost };
    const lead = start.slice(0, opening);
    return (start[opening] === '"' ? inDoubleQuotes(lead, language) : inSingleQuotes(lead, language)) ?? [];
  });
  if (heredoc?.expands) escapes.push('shellHeredoc');
  return escapes;
}

function inDoubleQuotes(lead: string, { isScript }: Language): Encoding {
  return isScript || EXPORT_BEFORE.test(lead) ? 'shellDoubleQuoted' : 'json';
}

function inSingleQuotes(lead: string, { name, isScript }: Language): Encoding | undefined {
  if (/\.(?:py|php|rb|js)$/.test(name)) return 'backslashQuoted';
  if (isScript || SHELL_BEFORE.test(lead)) return 'shellQuoted';
  if (/\.(?:ya?ml|sql)$/.test(name) || SQL_BEFORE.test(lead) || YAML_BEFORE.test(lead)) return 'singleQuoted';
  // In TOML, and in many a format of its own, single quotes have no escape.
  return undefined;
}

/** Where in the start of the value's line its quotes open, innermost first. */
function openingQuotes(start: string, end: string): number[] {
  const spans = [...`${start}${PLACEHOLDER}${end}`.matchAll(QUOTED)];
  const outer = spans.find((span) => span.index < start.length && span.index + span[0].length > start.length)?.index;
  const isAlone = /["']$/.test(start) && end.startsWith(start.slice(-1));
  if (!isAlone) return outer === undefined ? [] : [outer];
  const inner = start.length - 1;
  return outer === undefined || start[outer] === start[inner] ? [inner] : [inner, outer];
}

/** The here-document that a script has begun and not ended. */
function openHeredoc(script: string): { expands: boolean } | undefined {
  for (const found of script.matchAll(HEREDOC)) {
    const [opening, quote, word] = found;
    const lines = script.slice(found.index + opening.length).split('\n');
    if (!lines.some((line) => line.trim() === word)) return { expands: quote === '' };
  }
  return undefined;
}
