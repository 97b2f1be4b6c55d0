import type { BinaryPart, Part, Template, Value, ValuePart } from '../../manifest/recipe';
import { isNested, isSecretPart, isValuePart } from '../../manifest/recipe-parts';
import { CODECS } from './encodings';
import { certificatesIn, privateKeysIn } from './pem';

export interface Finding {
  readonly part: ValuePart;
  readonly content: Buffer;
}

/** What a live key says of the values in its template. */
export interface Reading {
  /** The live text is the template's, apart from the values. Otherwise each was found by the text just before it. */
  readonly exact: boolean;
  /** A value is there in a form that cannot be read, such as a hash. */
  readonly opaque: boolean;
  readonly findings: readonly Finding[];
}

type Definitions = Readonly<Record<string, Value>>;
type Hole = Exclude<Part, string | BinaryPart>;

/** A template as holes with the literal text around them. All text has one character for each byte. */
interface Layout {
  readonly holes: readonly Hole[];
  /** One more than there are holes. */
  readonly literals: readonly string[];
}

const OPAQUE: Reading = { exact: true, opaque: true, findings: [] };
const NOTHING: Reading = { exact: false, opaque: false, findings: [] };
const MAX_CONTEXT_LINES = 4;
const UUID_LENGTH = 36;
/** Encodings that leave the markers of PEM readable. */
const KEEPS_MARKERS: readonly string[] = [
  'json',
  'singleQuoted',
  'shellQuoted',
  'shellDoubleQuoted',
  'shellHeredoc',
  'backslashQuoted',
  'trim',
];

export function readBack(template: Template, live: Buffer, definitions: Definitions): Reading {
  const layout = layoutOf(template);
  const text = live.toString('latin1');
  const whole = matchWhole(layout, text, definitions);
  const captures = whole ?? layout.holes.map((_, index) => findByContext(layout, index, text, definitions));
  const readings = layout.holes.map((hole, index) => {
    const capture = captures[index];
    return capture === undefined ? NOTHING : readHole(hole, Buffer.from(capture, 'latin1'), definitions);
  });
  return {
    exact: whole !== undefined && readings.every(({ exact }) => exact),
    opaque: readings.some(({ opaque }) => opaque),
    findings: readings.flatMap(({ findings }) => findings),
  };
}

function layoutOf(template: Template): Layout {
  const holes: Hole[] = [];
  const literals = [''];
  for (const part of template) {
    if (typeof part === 'string' || 'base64' in part) {
      const bytes = typeof part === 'string' ? Buffer.from(part) : Buffer.from(part.base64, 'base64');
      literals[holes.length] += bytes.toString('latin1');
    } else {
      holes.push(part);
      literals.push('');
    }
  }
  return { holes, literals };
}

/** The text in each hole, if all the literal text is as in the template. */
function matchWhole({ holes, literals }: Layout, text: string, definitions: Definitions): string[] | undefined {
  if (!text.startsWith(literals[0])) return undefined;
  const isAlone = holes.length === 1 && literals.join('') === '';
  const captures: string[] = [];
  let position = literals[0].length;
  for (const [index, hole] of holes.entries()) {
    const after = literals[index + 1];
    const isLast = index === holes.length - 1;
    const rest = text.slice(position);
    const length = isLast && after === '' ? rest.length : holeLength(hole, rest, after, definitions);
    if (length < 0) return undefined;
    const capture = rest.slice(0, length);
    // Lines that an older template had would pass for a part of the password.
    if (!isAlone && capture.includes('\n') && !maySpanLines(hole, definitions)) return undefined;
    captures.push(capture);
    position += length + after.length;
  }
  return position === text.length ? captures : undefined;
}

/** How much of `rest` a hole takes, or -1. */
function holeLength(hole: Hole, rest: string, after: string, definitions: Definitions): number {
  if (holdsPem(hole, definitions)) {
    const end = /-----END [A-Z ]+-----/.exec(rest);
    if (!end) return -1;
    const length = end.index + end[0].length;
    if (after === '') return length;
    // The PEM's own last line break may look like the text that follows it.
    const next = rest.indexOf(after, length);
    return rest.startsWith(after, next + 1) ? next + 1 : next;
  }
  if ('indent' in hole && after !== '') {
    const lineBreaks = layoutOf(hole.of).literals.join('').split('\n').length - 1;
    const ownLines = rest.split('\n').slice(0, lineBreaks);
    const lastLineStart = ownLines.reduce((length, line) => length + line.length + 1, 0);
    return rest.indexOf(after, lastLineStart);
  }
  const usual = usualLength(hole, definitions);
  if (after === '') return usual;
  const first = rest.indexOf(after);
  // A value of ours may itself hold what follows it.
  const holdsDelimiter = first < usual && isInAlphabet(hole, rest.slice(0, usual), definitions);
  return holdsDelimiter && rest.startsWith(after, usual) ? usual : first;
}

function usualLength(hole: Hole, definitions: Definitions): number {
  const definition = isValuePart(hole) ? definitions[hole.value] : undefined;
  if (definition?.type === 'uuid') return UUID_LENGTH;
  return definition?.type === 'text' ? definition.length : -1;
}

function isInAlphabet(hole: Hole, text: string, definitions: Definitions): boolean {
  const definition = isValuePart(hole) ? definitions[hole.value] : undefined;
  if (definition?.type === 'uuid') return /^[\da-f-]+$/.test(text);
  return definition?.type === 'text' && [...text].every((character) => definition.alphabet.includes(character));
}

function holdsPem(part: Part, definitions: Definitions): boolean {
  if (isValuePart(part)) return ['certificate', 'privateKey'].includes(definitions[part.value].type);
  if (!isNested(part) || ('encode' in part && !KEEPS_MARKERS.includes(part.encode))) return false;
  return part.of.some((inner) => holdsPem(inner, definitions));
}

function maySpanLines(hole: Hole, definitions: Definitions): boolean {
  return isSecretPart(hole) || 'indent' in hole || holdsPem(hole, definitions);
}

/** For a key from another version of the template. The text before the hole must occur once in each. */
function findByContext(layout: Layout, index: number, live: string, definitions: Definitions): string | undefined {
  const hole = layout.holes[index];
  const text = `\n${live}`;
  const templateText = `\n${layout.literals.join('\0')}`;
  const lines = `${index === 0 ? '\n' : ''}${layout.literals[index]}`.split(/(?=\n)/);

  for (let count = 1; count <= Math.min(lines.length, MAX_CONTEXT_LINES); count++) {
    const before = lines.slice(-count).join('');
    if (before.trim() === '' || !occursOnce(before, templateText) || !occursOnce(before, text)) continue;
    const rest = text.slice(text.indexOf(before) + before.length);
    if (holdsPem(hole, definitions)) {
      const length = holeLength(hole, rest, '', definitions);
      return length < 0 ? undefined : rest.slice(0, length);
    }
    const [line] = rest.split(/\r?\n/, 1);
    const after = layout.literals[index + 1];
    if (after === '' && index < layout.holes.length - 1) return undefined;
    return upTo(after.split(/\r?\n/, 1)[0], line);
  }
  return undefined;
}

/** The start of a line, up to the text that follows the hole. Where that has changed, its first character must do. */
function upTo(after: string, line: string): string | undefined {
  if (after === '') return line;
  const delimiter = [after, after[0]].find((candidate) => occursOnce(candidate, line));
  return delimiter && line.slice(0, line.indexOf(delimiter));
}

function occursOnce(part: string, text: string): boolean {
  return text.includes(part) && text.indexOf(part) === text.lastIndexOf(part);
}

function readHole(hole: Hole, content: Buffer, definitions: Definitions): Reading {
  if (isSecretPart(hole)) return { exact: true, opaque: false, findings: [] };
  if (isValuePart(hole)) return readValue(hole, content, definitions[hole.value]);
  const text = content.toString();
  const inner =
    'indent' in hole
      ? Buffer.from(text.replaceAll(`\n${' '.repeat(hole.indent)}`, '\n'))
      : CODECS[hole.encode].decode?.(text);
  return inner ? readBack(hole.of, inner, definitions) : OPAQUE;
}

function readValue(part: ValuePart, content: Buffer, { type }: Value): Reading {
  if (content.length === 0) return NOTHING;
  if (type !== 'certificate' && type !== 'privateKey') {
    return { exact: true, opaque: false, findings: [{ part, content }] };
  }
  const isCertificate = part.field === 'certificate' || part.field === 'bundle';
  const blocks = isCertificate ? certificatesIn(content.toString()) : privateKeysIn(content.toString());
  if (blocks.length === 0) return OPAQUE;
  // A certificate keeps the chain that follows it.
  return { exact: true, opaque: false, findings: [{ part, content: Buffer.from(blocks.join('')) }] };
}
