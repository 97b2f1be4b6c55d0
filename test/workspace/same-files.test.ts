import { setTimeout } from 'node:timers/promises';
import { compareFiles } from '../../lib/workspace/same-files';
import { tempDir } from '../support/files';

const LARGE = 'x'.repeat(70_000);
const CASES: [before: string | undefined, after: string, isSame: boolean][] = [
  ['a: 1\n', 'a: 1\n', true],
  ['a: 1\n', 'a: 2\n', false],
  ['a: 1\n', 'a: 1\nb: 2\n', false],
  ['', '', true],
  [undefined, 'a: 1\n', false],
  [`${LARGE}1`, `${LARGE}2`, false],
];

function folders() {
  const side = (index: 0 | 1) =>
    tempDir(Object.fromEntries(CASES.flatMap((texts, at) => (texts[index] === undefined ? [] : [[at, texts[index]]]))));
  return [side(0), side(1)];
}

test.each([
  ['a few files', 1, 0],
  ['many, while a thread works on them', 400, 0],
  ['many, after a thread has had time for them', 400, 500],
])('only small files with the same bytes are the same, among %s', async (_, repeats, pause) => {
  const [before, after] = folders();
  const paths = Array.from({ length: repeats * CASES.length }, (_path, index) => String(index % CASES.length));
  const isSame = compareFiles(before, after, paths);
  await setTimeout(pause);
  expect(paths.map((_path, index) => isSame(index))).toEqual(paths.map((path) => CASES[Number(path)][2]));
});
