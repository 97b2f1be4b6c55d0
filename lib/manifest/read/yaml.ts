import { LimitError } from '../../base/limits';
import { HooklessError, type Problem, throwIfAny } from '../../base/problems';
import type { FieldPath } from '../object';
import { lineFinder } from './lines';
import { type Chunk, splitJson, splitYaml } from './split';
import { parseSyntax } from './syntax';
import { decodeText } from './text';
import { type Dialect, type Expansion, ValueReader } from './value';

export interface YamlDocument {
  /** Plain JSON data. A key named `__proto__` is an own property like any other. */
  readonly value: unknown;
  readonly file: string;
  /** The first line that holds data, counted from 1. */
  readonly line: number;
  /** The line of a field, or of its nearest ancestor that is written out. */
  lineOf(path: FieldPath): number;
}

/** Documents by their text, for inputs that are mostly alike. One that is found again keeps its first lines. */
export type KnownDocuments = Map<string, YamlDocument[]>;

/**
 * Reads YAML or JSON as kubectl or Helm does, leaving out empty documents.
 * Throws a HooklessError with the file and line; it never quotes the input, which may be secret.
 */
export function readYaml(
  source: string | Buffer,
  file: string,
  dialect: Dialect = 'kubectl',
  known?: KnownDocuments,
  isOneOfMany = false,
): YamlDocument[] {
  // YAML allows a byte order mark before each document, and files joined with `cat` have them.
  const text = decodeText(source, file).replace(/(?<=^|\n)\uFEFF/g, '');
  const expansion: Expansion = { values: 0, characters: 0 };
  const fromYaml = (chunk: Chunk): YamlDocument[] => {
    const syntax = parseSyntax(chunk, file, isOneOfMany);
    const value = new ValueReader(syntax, file, dialect, expansion).read(syntax.root);
    if (syntax.root === null || value === null) return [];
    return [documentOf(value, chunk, file, syntax.lineAt(syntax.root.range[0]))];
  };

  const fromYamlOnce = (chunk: Chunk): YamlDocument[] => {
    const documents = known?.get(chunk.text) ?? fromYaml(chunk);
    known?.set(chunk.text, documents);
    return documents;
  };

  const json = parseJson(text, file);
  if (!json) return readEach(splitYaml(text, file), fromYamlOnce);
  // JSON.parse rounds large numbers in silence; the YAML path knows which of them matter.
  return json.flatMap(({ chunk, value }) =>
    LARGE_NUMBER.test(chunk.text) ? fromYaml(chunk) : [documentOf(value, chunk, file, chunk.firstLine)],
  );
}

const MOST_PROBLEMS = 20;

/** Documents are independent, so a fault in one does not hide the faults in the others. A limit ends the reading. */
function readEach(chunks: Iterable<Chunk>, read: (chunk: Chunk) => YamlDocument[]): YamlDocument[] {
  const documents: YamlDocument[] = [];
  const problems: Problem[] = [];
  for (const chunk of chunks) {
    try {
      if (/\S/.test(chunk.text)) documents.push(...read(chunk));
    } catch (error) {
      if (!HooklessError.is(error) || error instanceof LimitError) throw error;
      problems.push(...error.problems);
      if (problems.length >= MOST_PROBLEMS) break;
    }
  }
  throwIfAny(problems);
  return documents;
}

const LARGE_NUMBER = /[:,[]\s*-?(\d{16}|[\d.]{1,17}e\+?\d{3})/i;

function parseJson(text: string, file: string): { chunk: Chunk; value: unknown }[] | undefined {
  const chunks = splitJson(text, file);
  try {
    return chunks?.map((chunk) => ({ chunk, value: JSON.parse(chunk.text) as unknown }));
  } catch {
    // Braces also open YAML's flow style.
    return undefined;
  }
}

function documentOf(value: unknown, chunk: Chunk, file: string, line: number): YamlDocument {
  return { value, file, line, lineOf: lineFinder(chunk, file, line) };
}
