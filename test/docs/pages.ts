import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/files';

/** The manual's text, by path from the root. */
export const PAGES = Object.fromEntries(
  ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].map((path) => [
    path,
    readFileSync(join(ROOT, path), 'utf8'),
  ]),
);

/** Every code block in one of these languages, with its `page:line`. */
export function blocks(...languages: string[]) {
  return Object.entries(PAGES).flatMap(([path, text]) =>
    [...text.matchAll(/^( *)```(\w+)\n([\s\S]*?)^\1```$/gm)]
      .filter((match) => languages.includes(match[2]))
      .map((match) => ({
        place: `${path}:${text.slice(0, match.index).split('\n').length}`,
        language: match[2],
        code: match[3],
      })),
  );
}

/** The code of a page's first block in this language. */
export function firstBlock(page: string, language: string) {
  const block = blocks(language).find(({ place }) => place.startsWith(`${page}:`));
  if (!block) throw new Error(`${page} has no ${language} block`);
  return block.code;
}
