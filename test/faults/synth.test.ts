import { execFile, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { readLock } from '../../lib/workspace/read-lock';
import { readFiles, ROOT, tempDir, writeFiles } from '../support/files';
import { stderrOf } from '../support/synth';
import { version } from './versions';

const PROGRAM = join(tempDir(), 'main.js');
const cwd = tempDir();
let before: Record<string, string>;
let after: Record<string, string>;

function reset(files: Record<string, string>) {
  for (const folder of ['dist', 'hookless-lock']) rmSync(join(cwd, folder), { recursive: true, force: true });
  writeFiles(cwd, files);
}

function sabotaged(FAULT: string, at: number, start = before, number = 3) {
  reset(start);
  const env = { ...process.env, FAULT, FAULT_AT: String(at), FAULT_BELOW: cwd };
  return spawnSync(process.execPath, ['--require', join(__dirname, 'sabotage.js'), PROGRAM, String(number)], {
    cwd,
    env,
    encoding: 'utf8',
  });
}

beforeAll(() => {
  const contents = 'require("./versions").version(Number(process.argv[2]), process.cwd()).synth();';
  buildSync({
    stdin: { contents, resolveDir: __dirname },
    bundle: true,
    platform: 'node',
    outfile: PROGRAM,
    logLevel: 'error',
  });
  for (const number of [1, 2]) version(number, cwd).synth();
  before = readFiles(cwd);
  stderrOf(() => version(3, cwd).synth());
  after = readFiles(cwd);
});

test('the edit adds and removes files in both the output and the lock', () => {
  const folders = (one: object, other: object) =>
    new Set(
      Object.keys(one)
        .filter((path) => !(path in other))
        .map((path) => path.split('/')[0]),
    );
  expect([folders(before, after), folders(after, before)]).toEqual(Array(2).fill(new Set(['dist', 'hookless-lock'])));
});

test('killed at any change to the disk, it leaves a lock that opens, and the next run gives the right output', () => {
  let at = 1;
  for (; sabotaged('kill', at).signal === 'SIGKILL'; at++) {
    expect(readLock(join(cwd, 'hookless-lock'), undefined).releases.has('shop')).toBe(true);
    stderrOf(() => version(3, cwd).synth());
    expect({ at, files: readFiles(cwd) }).toEqual({ at, files: after });
  }
  expect(at).toBeGreaterThan(20);
  expect(readFiles(cwd)).toEqual(after);
});

test('a first run that is killed leaves nothing of itself in the output of the next', () => {
  reset({});
  version(2, cwd).synth();
  const clean = readFiles(cwd);
  let leftovers = 0;
  // Once files are in place, the next run is no first one.
  for (let at = 1; sabotaged('kill', at, {}, 1).signal === 'SIGKILL'; at += 3) {
    const paths = Object.keys(readFiles(cwd));
    if (!paths.every((path) => path.includes('.hookless-tmp'))) break;
    leftovers += paths.length;
    version(2, cwd).synth();
    expect({ at, files: readFiles(cwd) }).toEqual({ at, files: clean });
  }
  expect(leftovers).toBeGreaterThan(10);
});

test('a disk that fills in a first run leaves no file', () => {
  expect(sabotaged('full', 12, {}, 1).stderr).toContain('the disk is full');
  expect(readFiles(cwd)).toEqual({});
});

test('a disk that fills at any write changes nothing', () => {
  let at = 1;
  for (let run = sabotaged('full', at); run.status !== 0; run = sabotaged('full', ++at)) {
    expect(run.stderr).toMatch(/the disk is full\n {2}fix: free some space/);
    expect({ at, files: readFiles(cwd) }).toEqual({ at, files: before });
  }
  expect(at).toBeGreaterThan(10);
});

test.each([
  ['the app by itself', [PROGRAM, '3']],
  ['hookless synth', [join(ROOT, 'build', 'cli', 'main.js'), 'synth']],
])('four runs of %s at once give what one gives', async (_, args) => {
  const dir = tempDir({ ...before, 'cdk8s.yaml': `app: node "${PROGRAM}" 3` });
  await Promise.all([1, 2, 3, 4].map(() => promisify(execFile)(process.execPath, args, { cwd: dir })));
  rmSync(join(dir, 'cdk8s.yaml'));
  expect(readFiles(dir)).toEqual(after);
});
