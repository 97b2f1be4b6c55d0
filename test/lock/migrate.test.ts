import { join } from 'node:path';
import { lockToFiles } from '../../lib/lock/format';
import { parseLock } from '../../lib/lock/parse';
import { readFiles } from '../support/files';

const format1 = new Map(Object.entries(readFiles(join(__dirname, '../compatibility/upgrade/hookless-lock'))));
const fromFormat1 = (files: ReadonlyMap<string, string>) =>
  [...parseLock(files, 'lock').releases].filter(([, release]) => release.fromFormat1).map(([name]) => name);

test('a lock of format 1 is written as format 2, and loses nothing', () => {
  const before = parseLock(format1, 'lock');
  const written = lockToFiles(before);
  expect(JSON.parse(written.get('hookless-lock.json')!).format).toBe(2);
  const after = parseLock(written, 'lock');
  expect(after.revisions).toEqual(before.revisions);
  for (const [name, release] of before.releases) {
    expect(after.releases.get(name)).toEqual({ ...release, fromFormat1: undefined });
  }
});

test('each release knows its own format, since a merge can mix them', () => {
  const written = lockToFiles(parseLock(format1, 'lock'));
  expect(fromFormat1(format1)).toEqual(['chaos', 'puppet', 'shop']);
  expect(fromFormat1(written)).toEqual([]);
  written.set('releases/shop.json', format1.get('releases/shop.json')!);
  expect(fromFormat1(written)).toEqual(['shop']);
});
