import type { ParsedNode } from 'yaml';

/** One document's syntax tree. Every scalar in it is still text. */
export interface Syntax {
  readonly root: ParsedNode | null;
  lineAt(offset: number): number;
}
