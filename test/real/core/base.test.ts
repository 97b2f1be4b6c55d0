import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { hookless } from '../../support/cli';
import { readFiles, ROOT, tempDir, writeFiles } from '../../support/files';
import { tool } from '../support/tools';

// Each setting is a file of its own, so that two branches conflict only in what synth writes.
const APP = `
import { readFileSync } from 'node:fs';
import { GitOpsApp, Manifest, Release, RevisionedConfigMap } from 'cdk8s-hookless';
const read = (name) => readFileSync(name, 'utf8');
const app = new GitOpsApp();
const shop = new Release(app, 'shop', { namespace: 'shop' });
const settings = new RevisionedConfigMap(shop, 'settings', { data: { text: read('text'), more: read('more') }, history: 1 });
const deployment = (name, volumes) => new Manifest(shop, name, {
  apiVersion: 'apps/v1', kind: 'Deployment',
  spec: { selector: { matchLabels: { name } }, template: { metadata: { labels: { name } }, spec: { containers: [{ name, image: name }], volumes } } },
});
const web = deployment('web', [{ name: 'settings', configMap: { name: settings.name } }]);
for (const name of ['cache', 'db']) {
  const other = deployment(name);
  if (read(name) === 'first') web.node.addDependency(other);
}
app.synth();
`;

let program: string;
beforeAll(() => {
  // Bundled once: each test runs it several times.
  program = join(tempDir(), 'app.js');
  buildSync({ stdin: { contents: APP, resolveDir: ROOT }, alias: { 'cdk8s-hookless': join(ROOT, 'lib') }, bundle: true, platform: 'node', outfile: program, logLevel: 'error' });
});

/** A clone whose branch `main` is deployed. */
async function clone() {
  const cwd = tempDir({ 'cdk8s.yaml': `app: node ${program}`, text: 'v1', more: '', cache: '', db: '' });
  const options = { cwd, encoding: 'utf8', stdio: 'pipe', env: { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' } } as const;
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const output = () => Object.entries(readFiles(join(cwd, 'dist', 'releases')));
  const repository = {
    cwd,
    git: (...args: string[]) => execFileSync(tool('git'), [...identity, ...args], options),
    tryGit: (...args: string[]) => spawnSync(tool('git'), [...identity, ...args], options),
    check: (...flags: string[]) => hookless(['synth', '--check', ...flags], { cwd }),
    async synth(edit: Record<string, string>, ...flags: string[]) {
      writeFiles(cwd, edit);
      expect(await hookless(['synth', ...flags], { cwd })).toMatchObject({ code: 0, stderr: '' });
    },
    async commit(edit: Record<string, string>, ...flags: string[]) {
      await repository.synth(edit, ...flags);
      repository.git('add', '--all');
      repository.git('commit', '--message=Change');
    },
    /** The text of each revision in the output. */
    revisions: () => output().filter(([path]) => path.includes('/configmap-')).map(([, text]) => /^ {2}text: (.*)/m.exec(text)![1]).sort(),
    waveOf: (name: string) => output().flatMap(([path]) => new RegExp(`wave-(\\d+)/deployment-shop-${name}.yaml`).exec(path)?.[1] ?? []).join(),
  };
  repository.git('init', '--initial-branch=main');
  await repository.commit({});
  return repository;
}

test('local drafts evict the deployed revision; --check --base sees that, and --base drops the drafts instead', async () => {
  const { cwd, git, synth, check, revisions } = await clone();
  git('switch', '--create', 'work');
  for (const text of ['draft-1', 'draft-2', 'v2']) await synth({ text });
  expect(revisions()).toEqual(['draft-2', 'v2']);
  expect(await check('--base', 'main')).toMatchObject({ code: 1, stderr: expect.stringContaining('hookless synth --base main') });

  await synth({}, '--base', 'main');
  expect(revisions()).toEqual(['v1', 'v2']);
  expect(JSON.stringify([readFiles(join(cwd, 'dist')), readFiles(join(cwd, 'hookless-lock'))])).not.toContain('draft');
  expect([(await check()).code, (await check('--base', 'main')).code]).toEqual([0, 0]);
});

test('after git revert, --base moves nothing later and keeps the revision that is running', async () => {
  const { git, synth, commit, check, revisions, waveOf } = await clone();
  await commit({ db: 'first', text: 'v2' });
  git('switch', '--create', 'undo');
  git('revert', '--no-edit', 'HEAD');
  expect([waveOf('db'), revisions()]).toEqual(['99', ['v1']]);
  expect([(await check()).code, (await check('--base', 'main')).code]).toEqual([0, 1]);

  await synth({}, '--base', 'main');
  expect([waveOf('db'), revisions()]).toEqual(['98', ['v1', 'v2']]);
  expect([(await check()).code, (await check('--base', 'main')).code]).toEqual([0, 0]);
});

test.each(['merge', 'rebase'])('one command cures the conflicts of a %s, in the output and in the lock', async (command) => {
  const { cwd, git, tryGit, synth, commit, check, waveOf } = await clone();
  git('switch', '--create', 'work');
  await commit({ cache: 'first', more: 'from the branch' });
  git('switch', 'main');
  await commit({ db: 'first', text: 'v2' });
  const deployed = /shop-settings-\w+/.exec(readFileSync(join(cwd, 'dist/releases/shop/wave-99/deployment-shop-web.yaml'), 'utf8'))![0];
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
  expect(configs.map(([path, text]) => (path.includes(deployed) ? 'deployed' : /more: (.*)\n +text: (.*)/.exec(text)!.slice(1).join())).sort())
    .toEqual(['deployed', 'from the branch,v2']);
  expect((await check('--base', 'main')).code).toBe(0);
});
