import { append } from '../../base/collections';
import { isOwnSecretRef } from '../../constructs/secret-ref';
import { field, type FieldPath, isFields } from '../../manifest/object';
import { commentLines, propertyKey, stringLiteral, textBlock } from './literals';

/** A comment, shown above the prop at `path`, or above its nearest ancestor that is printed. */
export interface Note {
  readonly path: FieldPath;
  readonly text: string;
}

const INDENT = '  ';
const LINE_WIDTH = 110;
const BRACES = { open: '{', close: '}', pad: ' ' };
const BRACKETS = { open: '[', close: ']', pad: '' };

/** Prints props as a TypeScript expression. Text of several lines goes to constants, where it needs no indentation. */
export class PropsPrinter {
  private readonly notes = new Map<string, string[]>();
  /** The paths that have a note somewhere below them, and so cannot be printed on one line. */
  private readonly multiLinePaths = new Set<string>([idOf([])]);
  private secretRefs = false;

  /** The expression. */
  public readonly source: string;

  /** `untypedKeys` are Kubernetes fields that the props' types lack. */
  public constructor(
    props: object,
    notes: readonly Note[],
    private readonly untypedKeys: ReadonlySet<string>,
    private readonly texts: TextConstants,
  ) {
    for (const note of notes) this.addNote(props, note);
    this.source = this.print(props, [], '', 0);
  }

  public get usesSecretRef(): boolean {
    return this.secretRefs;
  }

  /** The comments that belong to no prop. */
  public get generalComments(): string[] {
    return this.commentsAt([], '');
  }

  private addNote(props: object, { path, text }: Note): void {
    const printedPath: FieldPath[number][] = [];
    for (const step of path) {
      const parent = field(props, ...printedPath);
      // A SecretRef is printed as one call, with no place for a comment inside.
      if (isOwnSecretRef(parent) || field(parent, step) === undefined) break;
      this.multiLinePaths.add(idOf(printedPath));
      printedPath.push(step);
    }
    append(this.notes, idOf(printedPath), text);
  }

  private commentsAt(path: FieldPath, indent: string): string[] {
    return (this.notes.get(idOf(path)) ?? []).flatMap((text) => commentLines(text, indent));
  }

  private print(value: unknown, path: FieldPath, indent: string, column: number): string {
    if (isOwnSecretRef(value)) {
      this.secretRefs = true;
      return `SecretRef.existing(${stringLiteral(value.secretName)})`;
    }
    if (typeof value === 'string' && value.trim().includes('\n')) return this.texts.nameOf(value, path);
    if (typeof value === 'string') return stringLiteral(value);
    if (typeof value !== 'object' || value === null) return String(value);
    return this.printCollection(value, path, indent, column);
  }

  private printCollection(value: object, path: FieldPath, indent: string, column: number): string {
    const inner = indent + INDENT;
    const entries: [string | number, unknown][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
    const members = entries
      .filter(([, item]) => item !== undefined)
      .map(([step, item]) => {
        const label = typeof step === 'number' ? '' : `${propertyKey(step)}: `;
        const member = label + this.print(item, [...path, step], inner, inner.length + label.length);
        // The compiler refuses an unknown key in an object literal, but not in a spread.
        const isUntyped = typeof step === 'string' && this.untypedKeys.has(step);
        return { step, text: isUntyped ? `...{ ${member} }` : member };
      });

    const { open, close, pad } = isFields(value) ? BRACES : BRACKETS;
    if (members.length === 0) return open + close;
    const line = open + pad + members.map(({ text }) => text).join(', ') + pad + close;
    const fits = !line.includes('\n') && column + line.length < LINE_WIDTH;
    if (fits && !this.multiLinePaths.has(idOf(path))) return line;
    const lines = members.flatMap(({ step, text }) => [...this.commentsAt([...path, step], inner), `${inner}${text},`]);
    return [open, ...lines, indent + close].join('\n');
  }
}

/** The constants of one file. */
export class TextConstants {
  /** Names by their text. */
  private readonly texts = new Map<string, string>();
  private readonly names = new Set<string>();

  public get statements(): string[] {
    return [...this.texts].map(([text, name]) => `const ${name} = ${textBlock(text)};`);
  }

  public nameOf(text: string, path: FieldPath): string {
    const known = this.texts.get(text);
    if (known !== undefined) return known;
    const base = constantName(path);
    let name = base;
    for (let count = 2; this.names.has(name); count++) name = `${base}_${count}`;
    this.names.add(name);
    this.texts.set(text, name);
    return name;
  }
}

/** Upper case with an underscore, so that it is never a reserved word, a global or one of the app's own names. */
function constantName(path: FieldPath): string {
  const keys = path.filter((step) => typeof step === 'string');
  const snakeCaseKeys = keys.map((key) => key.replace(/([a-z0-9])([A-Z])/g, '$1_$2'));
  const lastKey = snakeCaseKeys.at(-1) ?? '';
  // One plain word, such as `content`, says little without the key above it.
  const label = /[^A-Za-z]/.test(lastKey) ? lastKey : snakeCaseKeys.slice(-2).join('_');
  const words = label.match(/[A-Za-z0-9]+/g) ?? [];
  const name = words.join('_').toUpperCase();
  return /^[A-Z].*_/.test(name) ? name : `TEXT_${name}`;
}

function idOf(path: FieldPath): string {
  return JSON.stringify(path);
}
