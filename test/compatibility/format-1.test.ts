import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hookless } from '../support/cli';
import { bundle } from '../support/bundle';
import { readFiles, tempDir, writeFiles } from '../support/files';

const STORED = join(__dirname, 'format-1');

let program: string;
beforeAll(() => void (program = bundle(readFileSync(join(STORED, 'app.ts'), 'utf8'))));

function repository() {
  const cwd = tempDir({ ...readFiles(STORED), 'cdk8s.yaml': `app: node ${program}` });
  const json = async (...args: string[]) => JSON.parse((await hookless([...args, '--format=json'], { cwd })).stdout);
  return { cwd, json, plan: () => json('plan', '--from', join(STORED, 'dist'), '--to', 'dist') };
}

test('its program synthesizes over its lock, and nothing in the cluster would change but fields of the wiring', async () => {
  const { cwd, plan } = repository();
  expect(await hookless(['synth'], { cwd })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/shop-features.*roll/),
  });
  const { dangers, clusters } = await plan();
  const changes = clusters.flatMap((cluster) => cluster.changes);
  expect([dangers, changes.filter(({ wiring, action }) => !wiring || action !== 'change')]).toEqual([[], []]);
});

test('an edit keeps the history, the rollback, and a wave that only the lock remembers', async () => {
  const { cwd, plan } = repository();
  writeFiles(cwd, { 'given.json': '{ "settings": "three", "features": "bad", "token": "v2" }' });
  expect(await hookless(['synth'], { cwd })).toMatchObject({ code: 0 });
  const output = readFiles(join(cwd, 'dist'));
  expect(
    Object.values(output)
      .flatMap((text) => /^ {2}text: (.*)/m.exec(text)?.[1] ?? [])
      .sort(),
  ).toEqual(['bad', 'good', 'one', 'three', 'two']);
  expect(output).toHaveProperty(['releases/shop/wave-97/deployment-shop-cache.yaml']);
  const {
    dangers,
    clusters: [{ changes }],
  } = await plan();
  expect([dangers, changes.flatMap(({ name, restarts }) => (restarts ? [name, ...restarts] : []))]).toEqual([
    [],
    ['shop-web', 'ConfigMap shop-settings changes'],
  ]);
});

test('what was forgotten stays so', async () => {
  const { cwd } = repository();
  writeFiles(cwd, { 'given.json': '{ "settings": "mistake", "features": "bad", "token": "v2" }' });
  expect(await hookless(['synth'], { cwd })).toMatchObject({ code: 1, stderr: expect.stringContaining('forgotten') });
});

test('the other commands open it', async () => {
  const { cwd, json } = repository();
  expect(await json('revisions', 'list')).toHaveLength(6);
  // It is wired for Argo CD, and its Job has no deadline.
  expect(await json('check', 'dist')).toMatchObject({ errors: 0, warnings: 1 });
  expect(await json('check', 'dist', '--ignore=job-deadline')).toMatchObject({ errors: 0, warnings: 0 });
  expect((await hookless(['graph', 'shop', '--format=text'], { cwd })).stdout).toContain('shop, wave 97');
});
