import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hookless } from '../../support/cli';
import { readFiles, tempDir } from '../../support/files';
import { Clone } from './clone';

const DROPPED = 'revision-dropped:ConfigMap/shop/shop-settings';

test.each([
  ['marked assume-unchanged', (path: string) => ['update-index', '--assume-unchanged', path]],
  ['marked skip-worktree', (path: string) => ['update-index', '--skip-worktree', path]],
  ['no longer tracked', (path: string) => ['rm', '--cached', path]],
])('an edit of an output file is seen, though the file is %s', async (_, gitArgs) => {
  const clone = await Clone.deployed();
  const path = 'dist/releases/shop/wave-99/deployment-shop-db.yaml';
  clone.git(...gitArgs(path));
  clone.write({ [path]: readFiles(clone.cwd)[path].replace('image: db', 'image: pg') });
  expect((await clone.run('plan', '--no-synth')).stdout).toMatch(/db"? -> "?pg/);
});

test('an edit is seen from a hook of a git that was told to take paths literally', async () => {
  const clone = await Clone.deployed();
  await clone.synth({ text: 'v2' });
  const plan = await clone.run('plan', '--no-synth');
  expect(plan.stdout).toContain('1 workload restarts');
  const env = jest.replaceProperty(process, 'env', { ...process.env, GIT_LITERAL_PATHSPECS: '1' });
  expect(await clone.run('plan', '--no-synth').finally(() => env.restore())).toEqual(plan);
});

test('without the app, a plan names changed source, but no prose', async () => {
  const clone = await Clone.deployed({ 'README.md': 'one', path: './infra/dist' }, 'infra');
  const changedSource = async () =>
    JSON.parse((await clone.run('plan', '--no-synth', '--format=json')).stdout).changedSource;
  clone.write({ 'README.md': 'two', text: 'v1' });
  expect(await changedSource()).toBeUndefined();
  clone.write({ text: 'v2' });
  expect(await changedSource()).toEqual(['text']);
});

describe('an edit that is only in the source', () => {
  let clone: Clone;
  beforeAll(async () => {
    clone = await Clone.deployed({ text: 'one\ntwo\n' });
    clone.write({ text: 'one\nthree\n' });
  });

  test('is planned by running the app, and nothing is written', async () => {
    const before = readFiles(clone.cwd);
    const { code, stdout, stderr } = await clone.run('plan');
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout).toMatch(
      /^Plan from main to the app's output\n\nRestarts and Jobs\n {2}Deployment shop\/shop-web restarts: ConfigMap shop-settings\n/,
    );
    expect(stdout).toMatch(/shop, wave 99\n {2}~ ConfigMap shop\/shop-settings\n[^]* one\n +-two\n +\+three\n/);
    expect(stdout).toContain('0 to create, 2 to change, 0 to prune. 1 workload restarts.');
    expect(readFiles(clone.cwd)).toEqual(before);
  });

  test('is not seen with --no-synth', async () => {
    expect((await clone.run('plan', '--no-synth')).stdout).toContain('The output may be stale');
  });

  test('has whole paths with --verbose', async () => {
    expect((await clone.run('plan', '--verbose')).stdout).toContain('spec.template.spec.volumes[');
  });

  test('in colour, as Markdown and as JSON', async () => {
    expect((await clone.run('plan', '--color')).stdout).toContain('\x1b[32m+three');
    expect((await clone.run('plan', '--format=markdown')).stdout).toMatch(
      /^<!-- hookless-plan -->\n### hookless plan: no dangers[^]*^\+ +three$/m,
    );
    const {
      format,
      clusters: [{ changes }],
    } = JSON.parse((await clone.run('plan', '--format=json')).stdout);
    expect([format, changes[1].name, changes[1].restarts]).toEqual([
      1,
      'shop-web',
      ['ConfigMap shop-settings changes'],
    ]);
  });

  test.each([
    [['--base', 'mian'], 1, 'git knows no commit "mian"'],
    [['--from', 'dist'], 2, '--from and --to go together'],
    [['--from', 'dist', '--to', 'dist', '--base', 'main'], 2, 'cannot be used with'],
    [['--from', 'absent', '--to', 'dist'], 1, 'absent is not a folder'],
    [['--from', 'hookless-lock', '--to', 'dist'], 1, 'holds no manifests'],
    [['--outdir', 'absent'], 1, 'there is no output here'],
    [['--accept', 'revision-droped'], 1, 'did you mean "revision-dropped"?'],
    [['--accept-from', 'absent.txt'], 1, 'absent.txt: there is no such file'],
    [['--no-synth', '--cluster', 'east'], 1, 'there is no output for the cluster "east"'],
  ])('%j is refused', async (flags, code, message) => {
    expect(await clone.run('plan', ...flags)).toEqual({ code, stdout: '', stderr: expect.stringContaining(message) });
  });
});

test('a bare revert is a danger until it is accepted or mended', async () => {
  const { cwd, git, commit, synth, verdict, run } = await Clone.deployed();
  await commit({ text: 'v2', db: 'first' });
  git('switch', '--create', 'undo');
  git('revert', '--no-edit', 'HEAD');
  const recreated = 'recreated:Deployment/shop/shop-db';
  expect(await verdict()).toEqual([1, recreated, DROPPED]);
  expect((await run('plan', '--no-synth')).stdout).toMatch(/^Plan from main to dist\n\nDANGER recreated:/);
  expect((await verdict('--no-synth', '--accept', DROPPED))[0]).toBe(1);
  const stdin = `Undo it.\r\n\r\nhookless-accept: ${DROPPED}\r\n`;
  expect(
    (await hookless(['plan', '--no-synth', '--accept', 'recreated', '--accept-from', '-'], { cwd, stdin })).code,
  ).toBe(0);

  await synth({}, '--base', 'main');
  expect(await verdict()).toEqual([0]);
});

test('a lost lock is a danger, before synth has run and after', async () => {
  const { cwd, commit, run, verdict, write } = await Clone.deployed();
  await commit({ text: 'v2' });
  rmSync(join(cwd, 'hookless-lock'), { recursive: true });
  expect(await verdict('--no-synth')).toEqual([1, 'lock-lost']);
  write({ text: 'v3' });
  expect(await run('synth')).toMatchObject({ code: 1, stderr: expect.stringContaining('if the lock is lost') });
  rmSync(join(cwd, 'dist'), { recursive: true });
  await run('synth');
  expect(await verdict()).toEqual([1, DROPPED]);
});

test('too many local drafts are a danger', async () => {
  const { synth, verdict } = await Clone.deployed();
  await synth({ text: 'draft' });
  expect(await verdict()).toEqual([0]);
  await synth({ text: 'v2' });
  expect(await verdict()).toEqual([1, DROPPED]);
});

test("two branches edit one config: the merge is a danger if it takes the branch's side, and none after synth --base", async () => {
  const { git, tryGit, commit, synth, save, run, verdict, revisions } = await Clone.deployed();
  git('switch', '--create', 'work');
  await commit({ more: 'from the branch' });
  git('switch', 'main');
  await commit({ text: 'v2' });
  git('switch', 'work');
  expect((await run('plan', '--no-synth')).stderr).toContain('main: it has commits that this branch lacks');

  expect(tryGit('merge', 'main').status).toBe(1);
  expect(await run('plan', '--no-synth')).toMatchObject({ code: 1, stderr: expect.stringContaining('merge conflict') });
  git('rm', '-r', '--force', '--quiet', 'dist', 'hookless-lock');
  git('checkout', 'work', '--', 'dist', 'hookless-lock');
  await synth({});
  save();
  expect(await verdict()).toEqual([1, DROPPED]);

  await synth({}, '--base', 'main');
  expect([await verdict(), revisions()]).toEqual([[0], ['v2', 'v2']]);
});

test('a Job that has run before is a danger; a shallow clone warns that it cannot tell, and still sees a dropped revision', async () => {
  const origin = await Clone.deployed({ migration: 'add-column' });
  await origin.commit({ migration: 'drop-column', text: 'v2' });
  origin.git('switch', '--create', 'undo');
  origin.git('revert', '--no-edit', 'HEAD');
  expect(await origin.verdict()).toEqual([1, DROPPED, 'old-job:Job/shop/shop-migrate']);

  origin.git('switch', 'main');
  const shallow = new Clone(tempDir());
  shallow.git('clone', '--depth=1', '--branch=undo', `file://${origin.cwd}`, '.');
  expect(await shallow.run('plan', '--base=origin/main')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('git fetch --depth=1'),
  });
  // With no other branch at hand, the branch would be compared with itself.
  expect(await shallow.run('plan')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('name the deployed branch with --base'),
  });
  shallow.git('fetch', '--depth=1', 'origin', 'main:refs/remotes/origin/main');
  expect(await shallow.verdict()).toEqual([1, DROPPED]);
  expect((await shallow.run('plan', '--no-synth')).stderr).toContain('the clone is shallow');
});

test('an app in a subfolder', async () => {
  const { git, commit, synth, verdict } = await Clone.deployed({ path: './my apps/shop/dist' }, 'my apps/shop');
  await commit({ text: 'v2' });
  git('switch', '--create', 'undo');
  git('revert', '--no-edit', 'HEAD');
  expect(await verdict()).toEqual([1, DROPPED]);
  await synth({}, '--base', 'main');
  expect(await verdict()).toEqual([0]);
});

test('a first commit creates everything', async () => {
  const { run, git, save } = Clone.empty();
  const creates = {
    code: 0,
    stdout: expect.stringMatching(/\+ Deployment shop\/shop-web\n[^]*7 to create, 0 to change, 0 to prune/),
  };
  expect(await run('plan', '--base=origin/main')).toMatchObject({ ...creates, stderr: '' });
  expect(await run('synth', '--base=origin/main')).toMatchObject({ code: 0 });
  git('commit', '--allow-empty', '--message=Start');
  expect(await run('plan')).toMatchObject({ ...creates, stderr: expect.stringContaining('it has no output in dist/') });
  save();
  expect(await run('plan', `--base=${'0'.repeat(40)}`)).toMatchObject(creates);
  expect(await run('synth', '--check', `--base=${'0'.repeat(40)}`)).toMatchObject({ code: 0 });
});

test('each cluster has dangers of its own', async () => {
  const { synth, verdict } = await Clone.deployed({ clusters: 'east,west' });
  await synth({ text: 'draft' }, '--cluster=west');
  await synth({ text: 'v2' });
  expect(await verdict()).toEqual([1, `${DROPPED}@west`]);
  expect(await verdict('--cluster=east')).toEqual([0]);
});

test('two folders need no git', async () => {
  const { cwd, synth } = await Clone.deployed();
  const outside = tempDir();
  cpSync(join(cwd, 'dist'), join(outside, 'old'), { recursive: true });
  await synth({ text: 'v2' });
  expect(await hookless(['plan'], { cwd: outside })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--from and --to'),
  });
  expect((await hookless(['plan', '--from=old', `--to=${cwd}`], { cwd: outside })).stdout).toContain(
    '1 workload restarts.',
  );
  expect(await hookless(['plan', `--from=${cwd}`, '--to=old'], { cwd: outside })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(DROPPED),
  });
});
