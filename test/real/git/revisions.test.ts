import { join } from 'node:path';
import { hookless } from '../../support/cli';
import { readFiles, tempDir } from '../../support/files';
import { Clone } from './clone';

/** A clone that has deployed each of these texts in turn, and their hashes in that order. */
async function edited(texts: string[], files: Record<string, string> = {}) {
  const clone = await Clone.deployed({ history: '5', text: texts[0], ...files });
  for (const text of texts.slice(1)) await clone.commit({ text });
  const rows = JSON.parse((await clone.run('revisions', 'list', '--format=json')).stdout);
  return {
    clone,
    hashes: rows
      .slice(0, texts.length)
      .map(({ revision }) => revision)
      .reverse() as string[],
  };
}

describe('with three revisions', () => {
  let clone: Clone;
  let hashes: string[];
  beforeAll(async () => ({ clone, hashes } = await edited(['v1', 'v2', 'v3'])));

  test('list shows them, newest first', async () => {
    expect((await clone.run('revisions', 'list')).stdout).toBe(
      [
        'KIND       NAME                REVISION    STATE    USED BY',
        `ConfigMap  shop/shop-settings  ${hashes[2]}  current  Deployment shop-web`,
        `ConfigMap  shop/shop-settings  ${hashes[1]}  kept     Deployment shop-web`,
        `ConfigMap  shop/shop-settings  ${hashes[0]}  kept     Deployment shop-web\n`,
      ].join('\n'),
    );
  });

  test('diff takes the last two, or those named', async () => {
    const diff = async (...args: string[]) => (await clone.run('revisions', 'diff', ...args)).stdout.match(/[-+]v\d/g);
    expect(await diff('shop-settings')).toEqual(['-v2', '+v3']);
    expect(await diff('shop/shop-settings', hashes[0].slice(0, 5))).toEqual(['-v1', '+v3']);
    expect(await diff('config:shop-settings', hashes[1], `shop-settings-${hashes[0]}`)).toEqual(['-v2', '+v1']);
  });

  test('a refused command changes nothing', async () => {
    const before = readFiles(clone.cwd);
    for (const [args, code, message] of [
      [['diff', 'shop-setings'], 1, 'did you mean "shop-settings"?'],
      [['list', 'secret:shop-settings'], 1, 'the lock has no revisions of that name'],
      [['list', '--cluster=east'], 1, 'there is no lock for the cluster "east"'],
      [['rollback', 'shop-settings', 'zzz'], 1, `name one of ${hashes[2]}`],
      [['rollback', 'shop-settings', hashes[2]], 1, 'is the current revision'],
      [['rollback', 'shop-settings', '--lift'], 1, 'it is not rolled back'],
      [['rollback', 'shop-settings', hashes[0], '--lift'], 2, '--lift takes no revision'],
      [['rollback', 'shop-settings', '--base=absent'], 1, 'git knows no commit'],
      [['forget', 'shop-settings', hashes[2]], 1, 'cannot be both forgotten and current'],
    ] as const) {
      expect(await clone.run('revisions', ...args)).toEqual({
        code,
        stdout: '',
        stderr: expect.stringContaining(message),
      });
    }
    expect(readFiles(clone.cwd)).toEqual(before);
    expect((await hookless(['revisions', 'list'], { cwd: tempDir() })).stderr).toContain('there is no lock here');
  });
});

test('a rollback is one new file, keeps the bad revision, holds against edits with a warning, and lifts', async () => {
  const {
    clone: { run, git, save, write, mounted, revisions, verdict },
    hashes,
  } = await edited(['good', 'bad']);
  const rollback = await run('revisions', 'rollback', 'shop-settings');
  expect(rollback).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Rolled back ConfigMap shop\/shop-settings[^]*-bad\n +\+good/),
  });
  expect(git('ls-files', '--others')).toBe('hookless-lock/revisions/shop/shop-settings/_rollback.json\n');
  expect([mounted(), revisions(), await verdict()]).toEqual(['good', ['bad', 'good'], [0]]);
  expect((await run('revisions', 'list')).stdout).toMatch(
    new RegExp(`${hashes[0]} +current, rolled back to.*\n.*${hashes[1]} +rolled back from`),
  );
  expect((await run('revisions', 'rollback', 'shop-settings')).stderr).toContain('it is already rolled back');
  save();

  write({ text: 'mended' });
  expect((await run('synth')).stderr).toContain('so your edit to the source is not deployed');
  expect(mounted()).toBe('good');
  expect(await run('revisions', 'rollback', 'shop-settings', '--lift', '--base=main')).toMatchObject({
    code: 0,
    stderr: '',
  });
  expect([mounted(), revisions(), await verdict()]).toEqual(['mended', ['bad', 'good', 'mended'], [0]]);
});

test('--no-synth leaves the output to CI, and plan shows what will come of it', async () => {
  const {
    clone: { run, git },
  } = await edited(['good', 'bad']);
  await run('revisions', 'rollback', 'shop-settings', '--no-synth');
  expect(git('status', '--porcelain')).toBe('?? hookless-lock/revisions/shop/shop-settings/_rollback.json\n');
  expect(await run('plan')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/goes back to shop-settings-[^]*1 workload restarts/),
  });
});

test('forget removes content from every cluster, and neither --base nor the source brings it back', async () => {
  const {
    clone: { cwd, run, synth, write },
    hashes,
  } = await edited(['hunter2', 'clean'], { clusters: 'east,west' });
  expect((await run('revisions', 'rollback', 'shop-settings')).stderr).toContain('choose one with --cluster');
  expect((await run('revisions', 'forget', 'shop-settings', hashes[0])).stdout).toContain('rotate any secret');
  await synth({}, '--base=main');
  expect(JSON.stringify(['dist', 'hookless-lock'].map((folder) => readFiles(join(cwd, folder))))).not.toContain(
    'hunter2',
  );
  write({ text: 'hunter2' });
  expect(await run('synth')).toMatchObject({ code: 1, stderr: expect.stringContaining('forgotten') });
});

test('plan does not show what is forgotten, though the base still has it', async () => {
  const { clone, hashes } = await edited(['hunter2']);
  await clone.synth({ text: 'clean' });
  await clone.run('revisions', 'forget', 'shop-settings', hashes[0]);
  const { stdout } = await clone.run('plan', '--format=markdown', '--verbose');
  expect(stdout).toMatch(/^\+ +clean$/m);
  expect(stdout).not.toContain('hunter2');
});

test('forget says that a protected revision stays in the cluster', async () => {
  const { clone, hashes } = await edited(['mistake', 'v2'], { protect: 'yes' });
  expect((await clone.run('revisions', 'forget', 'shop-settings', hashes[0])).stdout).toContain(
    'delete it from the cluster yourself',
  );
});
