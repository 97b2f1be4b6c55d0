// `put` of the pods' common.sh, which writes their keys and credentials.
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readFiles, ROOT, tempDir, writeFiles } from '../../support/files';

const COMMON = join(ROOT, 'lib/charts/puppet/scripts/common.sh');
const SIZE = 2_000_000;

/** The modes of the folder's files while the key is written. It is more than a pipe holds, so `put` has begun. */
function modesWhilePutting(dir: string, mode: string) {
  const script = `. "$1"; umask 002; exec 3>&1; { head -c ${SIZE} /dev/zero; ls -l key* >&3; } | put key "$2"`;
  const listing = execFileSync('sh', ['-c', script, 'sh', COMMON, mode], { cwd: dir, encoding: 'utf8' });
  return listing.match(/^\S{10}/gm);
}

test.each([
  ['600', '-rw-------'],
  ['640', '-rw-r-----'],
  ['664', '-rw-rw-r--'],
])('a file of mode %s has that mode before it has any content', (mode, letters) => {
  const dir = tempDir();
  expect(modesWhilePutting(dir, mode)).toEqual([letters]);
  expect((statSync(join(dir, 'key')).mode & 0o777).toString(8)).toBe(mode);
  expect(readFileSync(join(dir, 'key'))).toHaveLength(SIZE);
});

test('what a killed run left is replaced', () => {
  const dir = tempDir();
  writeFiles(dir, { 'key.new': 'half' });
  expect(modesWhilePutting(dir, '600')).toEqual(['-rw-------']);
  expect(Object.keys(readFiles(dir))).toEqual(['key']);
});
