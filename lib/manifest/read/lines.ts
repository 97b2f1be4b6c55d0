import { isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import { HooklessError } from '../../base/problems';
import type { FieldPath } from '../object';
import { keyText, resolvePlain } from './scalar';
import type { Chunk } from './split';
import { parseAnySyntax } from './syntax';
import type { Syntax } from './syntax-tree';

/** Where a value is written, and where each value inside it is. */
interface Lines {
  readonly line: number;
  readonly children?: ReadonlyMap<string | number, Lines>;
}

/**
 * Finds the line of a field, or of its nearest ancestor that is written out. A syntax tree is a hundred times the size
 * of its text and few documents are ever asked, so the document is parsed again on the first call.
 */
export function lineFinder(chunk: Chunk, file: string, firstLine: number): (path: FieldPath) => number {
  let root: Lines | undefined;
  return (path) => {
    if (path.length === 0) return firstLine;
    root ??= index(chunk, file, firstLine);
    let found = root;
    for (const step of path) {
      const child = found.children?.get(step);
      if (!child) break;
      found = child;
    }
    return found.line;
  };
}

function index(chunk: Chunk, file: string, line: number): Lines {
  try {
    const syntax = parseAnySyntax(chunk, file);
    return linesOf(syntax, syntax.root, line);
  } catch (error) {
    // JSON may hold what the YAML parser refuses.
    if (HooklessError.is(error)) return { line };
    throw error;
  }
}

function linesOf(syntax: Syntax, node: ParsedNode | null, line: number): Lines {
  const child = (start: ParsedNode, value: ParsedNode | null): Lines =>
    linesOf(syntax, value, syntax.lineAt(start.range[0]));
  if (isSeq(node)) return { line, children: new Map(node.items.map((item, at) => [at, child(item, item)])) };
  if (!isMap(node)) return { line };
  return { line, children: new Map(node.items.map(({ key, value }) => [nameOf(key), child(key ?? node, value)])) };
}

function nameOf(key: ParsedNode | null): string {
  if (!isScalar(key)) return '';
  const text = String(key.value);
  return key.type === 'PLAIN' && !key.tag ? keyText(resolvePlain(text) ?? '') : text;
}
