import { CST, Lexer } from 'yaml';

type Step = (this: LexerState) => Generator<string, string>;

/** The private parts of the `yaml` package's lexer that are used here. package.json holds it to one exact version. */
interface LexerState {
  buffer: string;
  pos: number;
  flowLevel: number;
  indentNext: number;
  parseLineStart: Step;
  parseQuotedScalar: Step;
  parseFlowCollection: Step;
  parsePlainScalar: Step;
}

const original = Lexer.prototype as unknown as LexerState;

/** Go ignores indentation inside quotes and brackets, and charts rely on it. */
function atAnyIndent(step: Step): Step {
  return function* (this: LexerState) {
    const required = this.indentNext;
    this.indentNext = 0;
    const next = yield* step.call(this);
    this.indentNext = required;
    return next;
  };
}

/** To Go, `[a:]` holds the text "a:": only a blank makes a colon a separator. */
function* plainInBrackets(this: LexerState): Generator<string, string> {
  const [mark, text] = [...original.parsePlainScalar.call(this)];
  const keepsColon = /^:[,\]}]/.test(this.buffer.slice(this.pos, this.pos + 2));
  if (keepsColon) this.pos++;
  yield mark;
  yield keepsColon ? `${text}:` : text;
  return 'flow';
}

/** Spaces and tabs, up to a comment or the end of the line. */
const NO_CONTENT = /[ \t]*[#\n]/y;

/** The stock step lets a comment or a blank line end a block, and the value below then swallows the lines after it. */
function* lineStart(this: LexerState): Generator<string, string> {
  const required = this.indentNext;
  NO_CONTENT.lastIndex = this.pos;
  const hasContent = !NO_CONTENT.test(this.buffer);
  const next = yield* original.parseLineStart.call(this);
  if (!hasContent) this.indentNext = required;
  return next;
}

const GO_STEPS: Partial<LexerState> & ThisType<LexerState> = {
  parseLineStart: lineStart,
  parseQuotedScalar: atAnyIndent(original.parseQuotedScalar),
  parseFlowCollection: atAnyIndent(original.parseFlowCollection),
  parsePlainScalar() {
    return (this.flowLevel > 0 ? plainInBrackets : original.parsePlainScalar).call(this);
  },
};

/** Cuts text into the lexemes that Go's parser would see, spelled so that the `yaml` package reads them as Go does. */
export function* goLexemes(text: string): Generator<string> {
  let previous = '';
  for (const lexeme of Object.assign(new Lexer(), GO_STEPS).lex(text)) {
    yield lexeme[0] === '"' && previous !== CST.SCALAR ? withStandardEscapes(lexeme) : lexeme;
    previous = lexeme;
  }
}

/** Go knows `\'`, and keeps the blank lines after an escaped line end. The number of lines stays the same. */
function withStandardEscapes(quoted: string): string {
  return quoted.replace(/\\(?:\n[ \t\n]*|[^])/g, (escape) => {
    if (escape === "\\'") return "'";
    return escape[1] === '\n' ? `\\\n${'\\n\\\n'.repeat(escape.split('\n').length - 2)}` : escape;
  });
}
