import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hookless } from '../../support/cli';
import { readFiles } from '../../support/files';
import { Clone } from './clone';

test('local drafts evict the deployed revision; --check --base sees that, and --base drops the drafts instead', async () => {
  const { cwd, git, synth, check, revisions } = await Clone.deployed();
  git('switch', '--create', 'work');
  for (const text of ['draft-1', 'draft-2', 'v2']) await synth({ text });
  expect(revisions()).toEqual(['draft-2', 'v2']);
  expect(await check('--base', 'main')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('hookless synth --base main'),
  });

  await synth({}, '--base', 'main');
  expect(revisions()).toEqual(['v1', 'v2']);
  expect(JSON.stringify([readFiles(join(cwd, 'dist')), readFiles(join(cwd, 'hookless-lock'))])).not.toContain('draft');
  expect([(await check()).code, (await check('--base', 'main')).code]).toEqual([0, 0]);
});

test('a dependency that was only drafted leaves no trace after --base', async () => {
  const { git, synth, check, waveOf } = await Clone.deployed();
  await synth({ db: 'first' });
  await synth({ db: '' });
  expect([waveOf('db'), (await check('--base', 'main')).code]).toEqual(['98', 1]);

  await synth({}, '--base', 'main');
  expect([waveOf('db'), git('status', '--porcelain', 'dist', 'hookless-lock')]).toEqual(['99', '']);
});

test('after git revert, --base moves nothing later and keeps the revision that is running', async () => {
  const { git, synth, commit, check, revisions, waveOf } = await Clone.deployed();
  await commit({ db: 'first', text: 'v2' });
  git('switch', '--create', 'undo');
  git('revert', '--no-edit', 'HEAD');
  expect([waveOf('db'), revisions()]).toEqual(['99', ['v1']]);
  expect([(await check()).code, (await check('--base', 'main')).code]).toEqual([0, 1]);

  await synth({}, '--base', 'main');
  expect([waveOf('db'), revisions()]).toEqual(['98', ['v1', 'v2']]);
  expect([(await check()).code, (await check('--base', 'main')).code]).toEqual([0, 0]);
});

test.each(['merge', 'rebase'])(
  'one command cures the conflicts of a %s, in the output and in the lock',
  async (command) => {
    const { cwd, git, tryGit, synth, commit, check, waveOf } = await Clone.deployed();
    git('switch', '--create', 'work');
    await commit({ cache: 'first', more: 'from the branch' });
    git('switch', 'main');
    await commit({ db: 'first', text: 'v2' });
    const deployed = /shop-settings-\w+/.exec(
      readFileSync(join(cwd, 'dist/releases/shop/wave-99/deployment-shop-web.yaml'), 'utf8'),
    )![0];
    git('switch', 'work');
    expect(tryGit(command, 'main').status).toBe(1);
    const conflicts = git('diff', '--name-only', '--diff-filter=U');
    expect(conflicts).toMatch(/^dist\//m);
    expect(conflicts).toMatch(/^hookless-lock\//m);
    expect(await hookless(['synth'], { cwd })).toMatchObject({ code: 1, stderr: expect.stringContaining('--base') });

    await synth({}, '--base', 'main');
    expect(tryGit('grep', '--untracked', '-E', '^(<<<<<<<|>>>>>>>)').stdout).toBe('');
    expect([waveOf('cache'), waveOf('db'), waveOf('web')]).toEqual(['98', '98', '99']);
    const configs = Object.entries(readFiles(join(cwd, 'dist'))).filter(([path]) => path.includes('/configmap-'));
    expect(
      configs
        .map(([path, text]) =>
          path.includes(deployed) ? 'deployed' : /more: (.*)\n +text: (.*)/.exec(text)!.slice(1).join(),
        )
        .sort(),
    ).toEqual(['deployed', 'from the branch,v2']);
    expect((await check('--base', 'main')).code).toBe(0);
  },
);

test.each([
  ['one key', 'text'],
  ['two keys', 'more'],
])('with a full history, where git sees a renamed revision, edits of %s merge', async (_, key) => {
  const { git, tryGit, synth, commit, check, revisions } = await Clone.deployed();
  await commit({ text: 'v2' });
  git('switch', '--create', 'work');
  await commit({ [key]: 'v4' });
  git('switch', 'main');
  await commit({ text: 'v3' });
  git('switch', 'work');
  expect(tryGit('merge', 'main').stdout).toMatch(/rename\/rename.*hookless-lock/);

  await synth({ text: 'v5' }, '--base', 'main');
  expect([revisions(), tryGit('grep', '--untracked', '^<<<<<<<').stdout, (await check('--base', 'main')).code]).toEqual(
    [['v3', 'v5'], '', 0],
  );
});

test('a rollback against the base goes to what was deployed before, and not to a draft', async () => {
  const { git, synth, commit, run, mounted } = await Clone.deployed({ history: '5' });
  await commit({ text: 'v2' });
  for (const text of ['draft-1', 'draft-2']) await synth({ text });
  git('checkout', 'text');
  expect(await run('revisions', 'rollback', 'shop-settings', '--base', 'main')).toMatchObject({ code: 0 });
  expect(mounted()).toBe('v1');
});

test('an app that gains a cluster name is refused, since it would start without its lock', async () => {
  const { write, run, cwd } = await Clone.deployed();
  write({ clusters: 'east' });
  const before = readFiles(cwd);
  expect(await run('synth', '--base', 'main')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('leave "cluster" off that app'),
  });
  expect(readFiles(cwd)).toEqual(before);
  write({ clusters: ',east' });
  expect(await run('synth', '--base', 'main')).toMatchObject({ code: 0, stderr: '' });
});
