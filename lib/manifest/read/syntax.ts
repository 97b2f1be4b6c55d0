import { Composer, CST, type ErrorCode, LineCounter, Parser } from 'yaml';
import { LIMITS, overLimit } from '../../base/limits';
import { HooklessError } from '../../base/problems';
import { isLargeCrd, parsePlainSyntax } from './large-crd';
import { goLexemes } from './lexer';
import type { Chunk } from './split';
import type { Syntax } from './syntax-tree';
import { countLines } from './text';

/**
 * Parses one document, allowing what Go's parser allows beyond the YAML specification.
 * For one of many, as for a large CRD, it pays to load the faster parser.
 */
export function parseSyntax(chunk: Chunk, file: string, isOneOfMany = false): Syntax {
  refuseUnprintable(chunk, file);
  refuseOversized(chunk, file);
  const quickly = isOneOfMany || isLargeCrd(chunk) ? parsePlainSyntax(chunk) : undefined;
  return quickly ?? parseAnySyntax(chunk, file);
}

/** The slower way, which knows where every node is. */
export function parseAnySyntax(chunk: Chunk, file: string): Syntax {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const lineAt = (offset: number): number => chunk.firstLine + lines.linePos(offset).line - 1;
  const parser = new Parser(lines.addNewLine);
  const refuse = (offset: number, code: Fault): HooklessError => {
    const line = chunk.text.split('\n')[lineAt(offset) - chunk.firstLine] ?? '';
    return syntaxError(`${file}:${lineAt(offset)}`, code, line);
  };

  const tokens: CST.Token[] = [];
  let previous = '';
  for (const lexeme of goLexemes(chunk.text)) {
    // A closed quote ends in a quote; the chunk ends in a line end.
    if (previous !== CST.SCALAR && /^['"]/.test(lexeme) && lexeme.endsWith('\n'))
      throw refuse(parser.offset, 'OPEN_QUOTE');
    for (const token of parser.next(lexeme)) {
      if (token.type === 'error') throw refuse(token.offset, 'UNEXPECTED_TOKEN');
      tokens.push(token);
    }
    previous = lexeme;
    // The stack also holds the document and the scalar in hand.
    if (parser.stack.length > LIMITS.nesting + 2) throw overLimit('nesting', `${file}:${lineAt(parser.offset)}`);
  }
  const open = parser.stack.findLast((token) => token.type === 'flow-collection' && token.end.length === 0);
  if (open) throw refuse(open.offset, 'OPEN_BRACKET');
  tokens.push(...parser.end());

  const [document, extra] = failFastComposer(refuse).compose(tokens, true, chunk.text.length);
  if (document.errors.length > 0) throw refuse(document.errors[0].pos[0], document.errors[0].code);
  if (extra) throw refuse(extra.range[0], 'MULTIPLE_DOCS');
  return { root: document.contents, lineAt };
}

type Fault = ErrorCode | 'OPEN_QUOTE' | 'OPEN_BRACKET';
type ErrorSource = number | readonly number[] | { offset: number };

/** The stock composer builds an Error for every fault, which takes minutes and gigabytes for a file of commas. */
function failFastComposer(refuse: (offset: number, code: Fault) => HooklessError): Composer {
  let first: HooklessError | undefined;
  const onError = (source: ErrorSource, code: ErrorCode, message: string, warning?: boolean): void => {
    // Go needs no blank before a comment.
    if (warning || message.startsWith('Comments must be separated')) return;
    // The composer catches this and reports it again at each level.
    first ??= refuse(offsetOf(source), code);
    throw first;
  };
  return Object.assign(new Composer({ schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false, merge: false }), {
    onError,
  });
}

function offsetOf(source: ErrorSource): number {
  if (typeof source === 'number') return source;
  return 'offset' in source ? source.offset : source[0];
}

/** Counts before parsing, which would need memory for every token. */
function refuseOversized({ text, firstLine }: Chunk, file: string): void {
  // A character makes two lexemes at most.
  if (text.length * 2 < LIMITS.documentTokens) return;
  const lexemes = goLexemes(text);
  for (let count = 0; !lexemes.next().done;)
    if (++count > LIMITS.documentTokens) throw overLimit('documentTokens', `${file}:${firstLine}`);
}

// eslint-disable-next-line no-control-regex -- these are what it looks for
const UNPRINTABLE = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]/;

/** Go refuses control characters, and reads U+0085, U+2028 and U+2029 as line ends, which no editor shows. */
function refuseUnprintable({ text, firstLine }: Chunk, file: string): void {
  const found = UNPRINTABLE.exec(text);
  if (!found) return;
  const code = found[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  throw new HooklessError({
    place: `${file}:${firstLine + countLines(text, 0, found.index)}`,
    message: `the unprintable character U+${code} is not allowed in YAML`,
    fix: code === '0000' ? 'save the file as UTF-8' : `remove it, or write it as \\u${code} inside double quotes`,
  });
}

type Explanation = [message: string, fix: string];

const QUOTE_IT = 'put the value in quotes';
const ALIGN_IT = 'indent the keys of one map, and the items of one list, by the same number of spaces';

// The parser's own messages quote the input, which may be a password.
const SYNTAX_ERRORS: Partial<Record<Fault, Explanation>> = {
  BAD_DQ_ESCAPE: ['a backslash in double quotes starts no known escape', 'double the backslash, or use single quotes'],
  BAD_INDENT: ['the indentation does not line up, or a bracket is never closed', ALIGN_IT],
  BAD_SCALAR_START: ['a value starts with a character that YAML reserves', QUOTE_IT],
  BLOCK_AS_IMPLICIT_KEY: ['a value holds ": ", or the next line is indented too far', `${QUOTE_IT}, or ${ALIGN_IT}`],
  BLOCK_IN_FLOW: [
    'a bracket is never closed, or a comma is missing',
    'close the bracket, or separate the items with commas',
  ],
  KEY_OVER_1024_CHARS: ['a key is longer than 1024 characters', 'shorten it'],
  MISSING_CHAR: [
    'a closing quote, a bracket, a comma, a "-" or a ":" is missing',
    'check this line and the ones before it',
  ],
  MULTILINE_IMPLICIT_KEY: ['a key runs over several lines', 'look for a missing ":", or a missing space after it'],
  MULTIPLE_DOCS: ['text follows the end of the document', 'put a "---" line before it'],
  OPEN_BRACKET: ['a bracket is never closed', `close it, or ${QUOTE_IT}`],
  OPEN_QUOTE: ['a quote is never closed', 'close it'],
  TAB_AS_INDENT: ['a tab is used for indentation', 'indent with spaces'],
};

const UNEXPECTED_TEXT: Explanation = [
  'unexpected text',
  `check the indentation, quotes and brackets here, or ${QUOTE_IT}`,
];

/** What comes along with text that is copied from a web page or a chat. */
function pastingSlip(line: string): Explanation | undefined {
  if (line.startsWith('```'))
    return ['the text is inside a Markdown code fence', 'remove the lines that start with ```'];
  const hasNoBreakSpace = /(?:^ *-?|:)\u00a0/.test(line);
  if (hasNoBreakSpace) return ['a no-break space (U+00A0) stands where a space must', 'replace it with a plain space'];
  return undefined;
}

function syntaxError(place: string, code: Fault, line: string): HooklessError {
  const [message, fix] = pastingSlip(line) ?? SYNTAX_ERRORS[code] ?? UNEXPECTED_TEXT;
  return new HooklessError({ place, message: `invalid YAML: ${message}`, fix });
}
