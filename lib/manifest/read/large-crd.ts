import type { DocumentEvent, Event, MappingEvent, ScalarEvent, SequenceEvent } from 'js-yaml';
import { Pair, type ParsedNode, Scalar, YAMLMap, YAMLSeq } from 'yaml';
import { LIMITS } from '../../base/limits';
import type { Chunk } from './split';
import type { Syntax } from './syntax-tree';
import { countLines } from './text';

// CRDs are most of the YAML in an operator's chart, and `js-yaml` parses several times faster than `yaml`. It cannot be
// taught Go's ways, so it gets only what both read alike. Values and messages come from the same code either way.
// Callers with much YAML of other kinds use it too.

type JsYaml = typeof import('js-yaml');
type NodeEvent = MappingEvent | ScalarEvent | SequenceEvent;

/** Below this, loading a second parser costs more than it saves. */
const LEAST_LENGTH = 16 * 1024;
/** Only the other parser refuses, as Go does, a key of over 1024 characters up to its colon. */
const LONGEST_SAFE_KEY = 1000;
const READ_DIFFERENTLY = [
  // Go keeps the blank lines after an escaped line end.
  /\\\n *\n/,
  /\t/,
  /^(?:\.\.\.|---|%)/m,
  // A block scalar that states its indentation.
  /\s[|>][-+]?\d[-+]?\s/,
];
/** In brackets, Go counts such a colon as part of the text before it. */
const COLON_WITHOUT_BLANK = /^[ \n]*:[^ \n]/;
/** A quoted scalar starts after its quote. */
const INDENT = /^ *["']?$/;

class NotPlainYaml extends Error {}

export function isLargeCrd({ text }: Chunk): boolean {
  return text.length >= LEAST_LENGTH && /^kind: CustomResourceDefinition$/m.test(text);
}

/** The syntax of a valid document without anchors, tags or directives. Undefined for any other. */
export function parsePlainSyntax({ text, firstLine }: Chunk): Syntax | undefined {
  if (READ_DIFFERENTLY.some((pattern) => pattern.test(text))) return undefined;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- most runs meet no large CRD
  const library = require('js-yaml') as JsYaml;
  try {
    const events = library.parseEvents(text, { maxDepth: LIMITS.nesting });
    const root = new TreeBuilder(library, text, events).document();
    return { root, lineAt: (offset) => firstLine + countLines(text, 0, offset) };
  } catch (error) {
    if (error instanceof library.YAMLException || error instanceof NotPlainYaml) return undefined;
    throw error;
  }
}

/** Makes the `yaml` package's nodes from the other parser's events. */
class TreeBuilder {
  /** The first event opens the document. */
  private position = 1;

  public constructor(
    private readonly library: JsYaml,
    private readonly text: string,
    private readonly events: readonly Event[],
  ) {}

  public document(): ParsedNode {
    const { EVENT_ID } = this.library;
    if (this.events[this.position]?.type !== EVENT_ID.MAPPING) throw new NotPlainYaml();
    // To `js-yaml` alone, an indented `---` starts a document.
    if ((this.events[0] as DocumentEvent).explicitStart) throw new NotPlainYaml();
    return this.node(false);
  }

  private node(inBrackets: boolean): ParsedNode {
    const { EVENT_ID, COLLECTION_STYLE } = this.library;
    const event = this.events[this.position++] as NodeEvent;
    // An alias has the anchor's position too.
    if (event.anchorStart >= 0 || event.tagStart >= 0) throw new NotPlainYaml();
    if (event.type === EVENT_ID.SCALAR) return this.scalar(event, inBrackets);

    const isFlow = event.style === COLLECTION_STYLE.FLOW;
    const collection = event.type === EVENT_ID.MAPPING ? new YAMLMap() : new YAMLSeq();
    while (this.events[this.position].type !== EVENT_ID.POP) {
      const item = this.node(isFlow);
      if (collection instanceof YAMLMap) this.addPair(collection, item, isFlow);
      else collection.items.push(item);
    }
    this.position++;
    collection.range = [event.start, event.start, event.start];
    return collection as ParsedNode;
  }

  private addPair(map: YAMLMap, key: ParsedNode, inBrackets: boolean): void {
    const [start, end] = key.range;
    // An empty key has no position to report.
    if (start < 0) throw new NotPlainYaml();
    const colon = this.text.indexOf(':', end);
    if (colon < 0 || colon - start > LONGEST_SAFE_KEY) throw new NotPlainYaml();
    // `js-yaml` lets a key follow a quoted item of a list on its line.
    const mustStartLine = !inBrackets && map.items.length > 0;
    if (mustStartLine && !INDENT.test(this.text.slice(this.text.lastIndexOf('\n', start) + 1, start))) {
      throw new NotPlainYaml();
    }
    map.items.push(new Pair(key, this.node(inBrackets)));
  }

  private scalar(event: ScalarEvent, inBrackets: boolean): ParsedNode {
    const { valueStart, valueEnd } = event;
    const isPlain = event.style === this.library.SCALAR_STYLE.PLAIN;
    if (isPlain && inBrackets && COLON_WITHOUT_BLANK.test(this.text.slice(valueEnd))) throw new NotPlainYaml();
    const scalar = new Scalar(this.library.getScalarValue(this.text, event));
    // Only a plain scalar can be anything but text, so the other styles need not be told apart.
    scalar.type = isPlain ? 'PLAIN' : 'QUOTE_DOUBLE';
    scalar.range = [valueStart, valueEnd, valueEnd];
    return scalar as ParsedNode;
  }
}
