import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { YAML_HEADER } from '../../lib/output/layout';
import { readFiles, tempDir, writeFiles } from '../support/files';
import { configMap, object } from '../support/objects';
import { newShop, problemsOf, stderrOf } from '../support/synth';

function synth(dir: string, names: string[], cluster?: string) {
  const { app, shop } = newShop({ dir, cluster });
  for (const name of names) configMap(shop, name);
  return stderrOf(() => app.synth());
}

test('stale files go, and files that we did not write stay', () => {
  const dir = tempDir();
  synth(dir, ['a', 'b']);
  const theirs = {
    'dist/keep.json': '{}',
    'dist/releases/shop/wave-99/notes.yaml': 'a: b\n',
    'hookless-lock/README.md': 'mine',
  };
  writeFiles(dir, theirs);
  synth(dir, ['a']);
  expect(readFiles(dir)).toMatchObject(theirs);
  expect(Object.keys(readFiles(dir)).filter((path) => path.includes('configmap'))).toEqual([
    'dist/releases/shop/wave-99/configmap-a.yaml',
  ]);
});

test('a folder that a killed run left goes, also when its place has been filled since', () => {
  const dir = tempDir();
  synth(dir, ['a']);
  const before = readFiles(dir);
  writeFiles(dir, {
    'dist/releases.hookless-tmp/shop/README.md': '',
    'hookless-lock/releases.hookless-tmp/a.json': '{',
  });
  synth(dir, ['a']);
  expect(readFiles(dir)).toEqual(before);
});

test('an unchanged file is not rewritten, and an edited one is restored', () => {
  const dir = tempDir();
  synth(dir, ['a', 'b']);
  const before = readFiles(dir);
  const inodes = () => Object.keys(before).map((path) => statSync(join(dir, path)).ino);
  const first = inodes();
  writeFiles(dir, { 'dist/releases/shop/wave-99/configmap-b.yaml': `${YAML_HEADER}edited` });
  synth(dir, ['a', 'b']);
  expect(readFiles(dir)).toEqual(before);
  expect(inodes().filter((inode, index) => inode !== first[index])).toHaveLength(1);
});

test("a first run does not overwrite the user's kustomization, and warns of files that Flux would stop applying", () => {
  const taken = tempDir({ 'dist/kustomization.yaml': 'resources: [mine.yaml]\n' });
  expect(problemsOf(() => synth(taken, ['a']))).toMatchObject([{ message: expect.stringContaining('not ours') }]);
  expect(Object.keys(readFiles(taken))).toEqual(['dist/kustomization.yaml']);
  expect(synth(tempDir({ 'dist/mine.yaml': 'a: b\n' }), ['a'])).toContain(
    'mine.yaml: the new kustomization.yaml does not list this file',
  );
});

test('when one file cannot be written, none is', () => {
  const dir = tempDir();
  synth(dir, ['a']);
  mkdirSync(join(dir, 'dist/releases/shop/wave-99/configmap-z.yaml'));
  const before = readFiles(dir);
  expect(problemsOf(() => synth(dir, ['b', 'z']))).toMatchObject([
    { message: 'it cannot be written: a folder is in the way' },
  ]);
  expect(readFiles(dir)).toEqual(before);
});

test("each cluster has its own folders, and leaves the other's alone", () => {
  const dir = tempDir();
  synth(dir, ['a'], 'staging');
  const staging = readFiles(dir);
  synth(dir, ['b'], 'production');
  expect(readFiles(dir)).toMatchObject(staging);
  expect(new Set(Object.keys(readFiles(dir)).map((path) => path.split('/', 2).join('/')))).toEqual(
    new Set(['dist/production', 'dist/staging', 'hookless-lock/production', 'hookless-lock/staging']),
  );
});

test('every object gets a file of its own, with a name that any file system takes', () => {
  const { app, shop } = newShop();
  for (const name of ['a:b', 'a-b', 'A-b', 'x'.repeat(253)])
    object(shop, 'rbac.authorization.k8s.io/v1', 'ClusterRole', name);
  const paths = [...app.preview().files.keys()].filter((path) => path.includes('clusterrole'));
  expect(new Set(paths.map((path) => path.toLowerCase())).size).toBe(4);
  for (const path of paths) expect(path).toMatch(/\/[a-z0-9-]{1,120}\.yaml$/);
});
