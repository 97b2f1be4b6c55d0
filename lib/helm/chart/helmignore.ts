import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { quietly } from '../../workspace/cache-folder';

/** A name or a path, perhaps with stars. */
const SIMPLE_RULE = /^\/?([\w.*/-]+?)(\/?)$/;

/**
 * Tests whether a chart's .helmignore surely hides a path from Helm. It passes over a rule that is not simple, since a
 * file too many only costs time, and a file too few gives a stale render.
 */
export function ignoreTest(root: string): (path: string, isFolder: boolean) => boolean {
  const text = quietly(() => readFileSync(join(root, '.helmignore'), 'utf8')) ?? '';
  const rules = text.split('\n').flatMap((line) => {
    const rule = line.trim();
    const [, glob, slash] = SIMPLE_RULE.exec(rule) ?? [];
    if (glob === undefined || glob.includes('**')) return [];
    const pattern = new RegExp(`^${glob.replaceAll('.', '\\.').replaceAll('*', '[^/]*')}$`);
    return [{ pattern, isPath: rule.startsWith('/') || glob.includes('/'), onlyFolders: slash !== '' }];
  });
  if (/^\s*!/m.test(text)) return () => false;
  return (path, isFolder) =>
    rules.some(
      ({ pattern, isPath, onlyFolders }) => (isFolder || !onlyFolders) && pattern.test(isPath ? path : basename(path)),
    );
}
