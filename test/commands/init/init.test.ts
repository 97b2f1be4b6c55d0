import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hookless } from '../../support/cli';
import { readFiles, tempDir } from '../../support/files';

const URL = 'git+https://git.example.com/hookless.git';
const init = (cwd: string, ...args: string[]) => hookless(['init', ...args], { cwd });

test('it makes the folder, with a package that npm accepts', async () => {
  const cwd = tempDir();
  expect(await init(cwd, 'My Infra', '--from', URL)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Next, in My Infra'),
  });
  const files = readFiles(join(cwd, 'My Infra'));
  expect(Object.keys(files)).toEqual([
    '.gitattributes',
    '.github/workflows/plan.yaml',
    '.gitignore',
    'README.md',
    'cdk8s.yaml',
    'main.test.ts',
    'main.ts',
    'package.json',
    'policy.cjs',
    'renovate.json',
    'tsconfig.json',
  ]);
  expect(JSON.parse(files['package.json'])).toMatchObject({
    name: 'my-infra',
    dependencies: { 'cdk8s-hookless': URL, cdk8s: expect.any(String), 'cdk8s-plus-34': expect.any(String) },
  });
});

test('what the user has stays, and an ignored dist/ gets a warning', async () => {
  const own = { name: 'mine', scripts: { check: 'true' }, devDependencies: { 'cdk8s-hookless': URL, typescript: '5' } };
  const cwd = tempDir({
    'package.json': `\uFEFF${JSON.stringify(own)}`,
    'README.md': 'mine',
    '.gitignore': 'dist/\r\n',
  });
  expect(await init(cwd)).toMatchObject({ code: 0, stderr: expect.stringContaining('it ignores dist') });
  const files = readFiles(cwd);
  expect(files['README.md']).toBe('mine');
  expect(JSON.parse(files['package.json'])).toMatchObject({
    ...own,
    scripts: { check: 'true', synth: 'hookless synth' },
  });
  expect(JSON.parse(files['package.json']).dependencies).not.toHaveProperty(['cdk8s-hookless']);
  expect(existsSync(join(cwd, 'vendor'))).toBe(false);
});

test('a tarball is found from where it was typed', async () => {
  const cwd = tempDir({ 'packs/library.tgz': '' });
  await init(cwd, 'infra', '--from', 'packs/library.tgz');
  const { dependencies } = JSON.parse(readFiles(cwd)['infra/package.json']);
  expect(dependencies['cdk8s-hookless']).toBe('file:../packs/library.tgz');
});

test("npm's placeholder for the test script gives way", async () => {
  const scripts = { test: 'echo "Error: no test specified" && exit 1' };
  const cwd = tempDir({ 'package.json': JSON.stringify({ scripts }) });
  await init(cwd, '--from', URL);
  expect(JSON.parse(readFiles(cwd)['package.json']).scripts.test).toContain('tsx --test');
});

test.each([
  [{ 'main.ts': 'mine' }, /main.ts: this file is already there/],
  [{ 'package.json': '{' }, /package.json: it is not JSON/],
  [{ 'package.json': '[]' }, /package.json: it holds no JSON object/],
])('%j is refused, and nothing is written', async (files, message) => {
  const cwd = tempDir(files);
  expect(await init(cwd)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(readFiles(cwd)).toEqual(files);
});

test('without npm it names the other way', async () => {
  const cwd = tempDir();
  expect(await hookless(['init'], { cwd, env: { PATH: cwd } })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--from'),
  });
  expect(readFiles(cwd)).toEqual({});
});

test("the user's Renovate settings are not hidden by ours", async () => {
  const cwd = tempDir({ '.github/renovate.json5': '{}' });
  expect(await init(cwd, '--from', URL)).toMatchObject({ code: 0 });
  expect(existsSync(join(cwd, 'renovate.json'))).toBe(false);
});

describe('--upgrade', () => {
  const vendoring = (version: string) => ({
    'package.json': JSON.stringify({
      dependencies: { a: '1', 'cdk8s-hookless': `file:vendor/cdk8s-hookless-${version}.tgz` },
    }),
    [`vendor/cdk8s-hookless-${version}.tgz`]: 'old',
    'vendor/mine.tgz': 'mine',
  });

  test('it replaces the library and nothing else', async () => {
    const cwd = tempDir(vendoring('0.0.9'));
    expect(await init(cwd, '--upgrade', '--from', URL)).toMatchObject({ code: 0 });
    const files = readFiles(cwd);
    expect(Object.keys(files)).toEqual(['package.json', 'vendor/mine.tgz']);
    expect(JSON.parse(files['package.json'])).toEqual({ dependencies: { a: '1', 'cdk8s-hookless': URL } });
  });

  test.each([
    [vendoring('100.0.0'), /the repository has 100.0.0/],
    [{}, /no package.json here depends on/],
  ])('a newer library, or none, is refused', async (files, message) => {
    const cwd = tempDir(files);
    expect(await init(cwd, '--upgrade')).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect(readFiles(cwd)).toEqual(files);
  });
});
