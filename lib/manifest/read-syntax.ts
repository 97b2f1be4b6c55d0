import { Composer, type CST, type ErrorCode, Lexer, LineCounter, type ParsedNode, Parser, type YAMLError } from 'yaml';
import { LIMITS, overLimit } from '../limits';
import { HooklessError } from '../problems';
import type { Chunk } from './read-split';
import { countLines } from './read-text';

/** One document's syntax tree. Every scalar in it is still text. */
export interface Syntax {
  readonly root: ParsedNode | null;
  lineAt(offset: number): number;
}

/** Parses one document, allowing what Go's parser allows beyond the YAML specification. */
export function parseSyntax(chunk: Chunk, file: string): Syntax {
  refuseUnprintable(chunk, file);
  const lines = new LineCounter();
  lines.addNewLine(0);
  const lineAt = (offset: number): number => chunk.firstLine + lines.linePos(offset).line - 1;
  const parser = new Parser(lines.addNewLine);
  const here = (): string => `${file}:${lineAt(parser.offset)}`;

  const tokens: CST.Token[] = [];
  let count = 0;
  let previous = '';
  for (const lexeme of goLexer().lex(chunk.text)) {
    const isQuoted = lexeme[0] === '"' && previous !== SCALAR_FOLLOWS;
    for (const token of parser.next(isQuoted ? withoutEscapedApostrophes(lexeme) : lexeme)) tokens.push(token);
    previous = lexeme;
    // The stack also holds the document and the scalar in hand.
    if (parser.stack.length > LIMITS.nesting + 2) throw overLimit('nesting', here());
    if (++count > LIMITS.documentTokens) throw overLimit('documentTokens', here());
    const stray = tokens.at(-1);
    if (stray?.type === 'error') throw syntaxError(`${file}:${lineAt(stray.offset)}`, 'UNEXPECTED_TOKEN');
  }
  tokens.push(...parser.end());

  const composer = new Composer({ schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false, merge: false });
  const [document, extra] = composer.compose(tokens, true, chunk.text.length);
  const error = document.errors.find((found) => !goAllows(found));
  if (error) throw syntaxError(`${file}:${lineAt(error.pos[0])}`, error.code);
  if (extra) throw syntaxError(`${file}:${lineAt(extra.range[0])}`, 'MULTIPLE_DOCS');
  return { root: document.contents, lineAt };
}

const SCALAR_FOLLOWS = '\x1f';

type LexerStep = (this: LexerState) => Generator<string, string>;

interface LexerState {
  indentNext: number;
  parseQuotedScalar: LexerStep;
  parseFlowCollection: LexerStep;
}

const lexerSteps = Lexer.prototype as unknown as LexerState;

function atAnyIndent(step: LexerStep): LexerStep {
  return function* (this: LexerState) {
    const required = this.indentNext;
    this.indentNext = 0;
    const next = yield* step.call(this);
    this.indentNext = required;
    return next;
  };
}

const ANY_INDENT_STEPS = {
  parseQuotedScalar: atAnyIndent(lexerSteps.parseQuotedScalar),
  parseFlowCollection: atAnyIndent(lexerSteps.parseFlowCollection),
};

/**
 * Go ignores indentation inside quotes and brackets, and charts rely on it. The `yaml` package has no option for that,
 * so this wraps two of its lexer's private steps; package.json holds it to one minor version.
 */
function goLexer(): Lexer {
  return Object.assign(new Lexer(), ANY_INDENT_STEPS);
}

function withoutEscapedApostrophes(quoted: string): string {
  return quoted.includes('\\\'') ? quoted.replace(/\\[^]/g, (escape) => (escape === '\\\'' ? '\'' : escape)) : quoted;
}

function goAllows({ code, message }: Pick<YAMLError, 'code' | 'message'>): boolean {
  return code === 'MISSING_CHAR' && message.startsWith('Comments must be separated');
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

const QUOTE_IT = 'put the value in quotes';
const ALIGN_IT = 'indent the keys of one map, and the items of one list, by the same number of spaces';

// The parser's own messages quote the input, which may be a password.
const SYNTAX_ERRORS: Partial<Record<ErrorCode, [message: string, fix: string]>> = {
  BAD_DQ_ESCAPE: ['a backslash in double quotes starts no known escape', 'double the backslash, or use single quotes'],
  BAD_INDENT: ['the indentation does not line up, or a bracket is never closed', ALIGN_IT],
  BAD_SCALAR_START: ['a value starts with a character that YAML reserves', QUOTE_IT],
  BLOCK_AS_IMPLICIT_KEY: ['a value holds ": ", or the next line is indented too far', `${QUOTE_IT}, or ${ALIGN_IT}`],
  BLOCK_IN_FLOW: ['a bracket is never closed, or a comma is missing', 'close the bracket, or separate the items with commas'],
  KEY_OVER_1024_CHARS: ['a key is longer than 1024 characters', 'shorten it'],
  MISSING_CHAR: ['a closing quote, a bracket, a comma, a "-" or a ":" is missing', 'check this line and the ones before it'],
  MULTILINE_IMPLICIT_KEY: ['a key runs over several lines', 'look for a missing ":", or a missing space after it'],
  MULTIPLE_DOCS: ['text follows the end of the document', 'put a "---" line before it'],
  TAB_AS_INDENT: ['a tab is used for indentation', 'indent with spaces'],
};

function syntaxError(place: string, code: ErrorCode): HooklessError {
  const [message, fix] = SYNTAX_ERRORS[code] ?? ['unexpected text', `check the indentation, quotes and brackets here, or ${QUOTE_IT}`];
  return new HooklessError({ place, message: `invalid YAML: ${message}`, fix });
}
