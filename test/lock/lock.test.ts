import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { RevisionedConfigMap } from '../../lib';
import { lockToFiles } from '../../lib/lock/format';
import { readLock } from '../../lib/workspace/read-lock';
import { readFiles, tempDir, writeFiles } from '../support/files';
import { deployment, mounts } from '../support/objects';
import { newApp, newShop, problemsOf, stderrOf } from '../support/synth';

function synth(dir: string, text = '1') {
  const { app, shop } = newShop({ dir });
  deployment(shop, 'web', mounts.config(new RevisionedConfigMap(shop, 'settings', { data: { text } }).name));
  return stderrOf(() => app.synth());
}

function synthesized() {
  const dir = tempDir();
  synth(dir);
  const lockDir = join(dir, 'hookless-lock');
  return { dir, lockDir, files: readFiles(lockDir) };
}

test('reading a lock and writing it gives the same files', () => {
  const { lockDir, files } = synthesized();
  expect(Object.fromEntries(lockToFiles(readLock(lockDir, undefined)))).toEqual(files);
});

test('a lock checked out with CRLF and a byte order mark opens', () => {
  const { lockDir, files } = synthesized();
  writeFiles(
    lockDir,
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, `\ufeff${text.replaceAll('\n', '\r\n')}`])),
  );
  expect(Object.fromEntries(lockToFiles(readLock(lockDir, undefined)))).toEqual(files);
});

test.each<[string, RegExp, (text: string) => string, string]>([
  ['a newer format', /^hookless-lock/, (text) => text.replace('"format": 2', '"format": 3'), 'upgrade cdk8s-hookless'],
  ['a cut file', /^releases/, (text) => text.slice(0, 40), 'restore the file'],
  ['a wave out of range', /^releases/, (text) => text.replace('"wave":99', '"wave":100'), 'restore the file'],
  ['edited content', /^revisions/, (text) => text.replace('"text": "1"', '"text": "x"'), 'restore the file'],
  [
    'a merge conflict',
    /^releases/,
    (text) => `<<<<<<< ours\n${text}=======\n${text}>>>>>>> theirs\n`,
    'hookless synth --base',
  ],
  [
    'a stale file outside the output',
    /^hookless-lock/,
    (text) => text.replace('{', '{"verbatimFiles": ["../x"],'),
    'restore the file',
  ],
])('%s is refused by file, and nothing is written', (_, pattern, damage, fix) => {
  const { dir, lockDir, files } = synthesized();
  const path = Object.keys(files).find((candidate) => pattern.test(candidate))!;
  writeFiles(lockDir, { [path]: damage(files[path]) });
  const before = readFiles(dir);
  expect(problemsOf(() => synth(dir, '2'))).toMatchObject([
    { place: `${lockDir}/${path}`, fix: expect.stringContaining(fix) },
  ]);
  expect(readFiles(dir)).toEqual(before);
});

test('a lost lock gets a warning', () => {
  const { dir, lockDir } = synthesized();
  rmSync(lockDir, { recursive: true });
  expect(synth(dir)).toContain('there is no lock');
});

test('a wiped output is rebuilt in full from the lock', () => {
  const { dir } = synthesized();
  synth(dir, '2');
  const before = readFiles(dir);
  rmSync(join(dir, 'dist'), { recursive: true });
  synth(dir, '2');
  expect(readFiles(dir)).toEqual(before);
});

test('a lock refuses another cluster', () => {
  const dir = tempDir();
  newShop({ dir, cluster: 'staging' }).app.synth();
  writeFiles(join(dir, 'hookless-lock/production'), readFiles(join(dir, 'hookless-lock/staging')));
  expect(problemsOf(() => newApp({ dir, cluster: 'production' }).synth())).toMatchObject([
    { message: 'the lock belongs to the cluster "staging", not to the cluster "production"' },
  ]);
});
