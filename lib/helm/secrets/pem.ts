import type { Piece } from './pieces';

/** It may be indented, or inside a JSON string. */
export const PEM_BLOCK = /-----BEGIN ([A-Z\d ]{1,40})-----[A-Za-z\d+/=\s\\]*-----END \1-----/g;

/** A block as a parser wants it. */
export function plainPem(block: string): string {
  return `${block.replace(/\\n/g, '\n').replace(/\n +/g, '\n')}\n`;
}

export function pemBlocksIn(text: string): string[] {
  return (text.match(PEM_BLOCK) ?? []).map(plainPem);
}

/** The piece that writes plain PEM the way that this block, which has no final line break, is written. */
export function writtenLike(block: string, plain: Piece): Piece {
  const trimmed: Piece = { encode: 'trim', of: [plain] };
  if (block.includes('\\n')) return { encode: 'json', of: [trimmed] };
  const indent = /\n( *)/.exec(block)?.[1].length ?? 0;
  return indent > 0 ? { indent, of: [trimmed] } : trimmed;
}
