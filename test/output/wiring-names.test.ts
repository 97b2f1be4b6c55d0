import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type GitOpsApp, type GitOpsAppProps, handOver, Release } from '../../lib';
import { toYaml } from '../../lib/manifest/write-yaml';
import { planOf } from '../commands/plan/support';
import { program, project } from '../commands/synth/support';
import { hookless } from '../support/cli';
import { readFiles, ROOT, tempDir } from '../support/files';
import { deployment, podTemplate } from '../support/objects';
import { fileOf, newApp, problemsOf, stderrOf } from '../support/synth';

const argoCd = { repoURL: 'https://git.example.com/infra.git' };
const WEB = toYaml({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: { selector: { matchLabels: { app: 'web' } }, template: podTemplate('web') },
});

function withReleases(app: GitOpsApp, names = ['shop']) {
  for (const name of names) deployment(new Release(app, name, { namespace: 'shop' }), name === 'shop' ? 'web' : name);
  return app;
}

const shopApp = (props: Parameters<typeof newApp>[0]) => withReleases(newApp(props));
const wiringFiles = (app: GitOpsApp) =>
  [...app.preview().files.keys()].filter((path) => /^(flux\/waves|argocd)\/(?!kustomization)/.test(path));

describe('wiringPrefix', () => {
  test('goes before every name of the wiring, and changes no object', () => {
    const app = withReleases(newApp({ wiringPrefix: 'prod', cluster: 'eu', argoCd }), ['shop', 'mail']);
    expect(wiringFiles(app).sort()).toEqual([
      'argocd/prod-eu-hookless-shared.yaml',
      'argocd/prod-eu-mail.yaml',
      'argocd/prod-eu-shop.yaml',
      'flux/waves/prod-hookless-shared-wave-99.yaml',
      'flux/waves/prod-mail-wave-99.yaml',
      'flux/waves/prod-shop-wave-99.yaml',
    ]);
    expect(fileOf(app, 'flux/entry.yaml').metadata.name).toBe('prod-hookless');
    expect(fileOf(app, 'flux/waves/prod-shop-wave-99.yaml').spec.dependsOn).toEqual([
      { name: 'prod-hookless' },
      { name: 'prod-hookless-shared-wave-99' },
    ]);
    expect(shopApp({ wiringPrefix: 'prod' }).synthYaml()).toBe(shopApp({}).synthYaml());
  });

  test('stays once it is in the lock', () => {
    const dir = tempDir();
    shopApp({ dir, wiringPrefix: 'prod' }).synth();
    expect(wiringFiles(shopApp({ dir }))).toEqual(['flux/waves/prod-shop-wave-99.yaml']);
  });

  test.each(['Prod', 'x'.repeat(55)])('%s is refused', (wiringPrefix) => {
    expect(problemsOf(() => shopApp({ wiringPrefix }).preview())).toMatchObject([{ place: 'wiringPrefix' }]);
  });

  test.each([
    [undefined, 'prod'],
    ['prod', 'live'],
    ['prod', ''],
  ])('changes from %j to %j only after a handover', (before, after) => {
    const dir = tempDir();
    const appWith = (wiringPrefix?: string) => withReleases(newApp({ dir, wiringPrefix }), ['shop', 'mail']);
    appWith(before).synth();
    expect(problemsOf(() => appWith(after).synth())).toMatchObject([
      { place: 'wiringPrefix', message: expect.stringContaining('Deployment shop/web') },
    ]);

    const handingOver = appWith(before);
    handOver(handingOver);
    handingOver.synth();
    const { files, synthesis } = appWith(after).preview();
    expect(synthesis.warnings).toMatchObject([{ place: 'wiringPrefix' }]);
    expect(planOf(handingOver.preview().files, files).dangers).toMatchObject([{ kind: 'entry-renamed' }]);
  });

  test('does not change in the commit that orphans a release', () => {
    const dir = tempDir();
    shopApp({ dir }).synth();
    const app = newApp({ dir, wiringPrefix: 'prod' });
    app.removeRelease('shop', 'orphan');
    expect(problemsOf(() => app.preview())).toMatchObject([{ place: 'wiringPrefix' }]);
  });

  test.each<GitOpsAppProps>([{ wiringPrefix: 'prod' }, { flux: { namespace: 'team' } }])(
    'plan sees the danger when %j gets past the lock',
    (props) => {
      expect(planOf(shopApp({}).preview().files, shopApp(props).preview().files).dangers).toMatchObject([
        { id: 'recreated:Kustomization/flux-system/shop-wave-99', message: expect.stringContaining('shop/web') },
        { kind: 'entry-renamed' },
      ]);
    },
  );

  test('plan, graph and adopt read an output that has one', async () => {
    const dir = tempDir({ 'installed.yaml': WEB });
    const before = shopApp({ dir, wiringPrefix: 'prod' });
    before.synth();
    const orphaning = newApp({ dir });
    orphaning.removeRelease('shop', 'orphan');
    const { changes } = planOf(before.preview().files, orphaning.preview().files).clusters[0];
    expect(changes.find(({ kind }) => kind === 'Deployment')).toMatchObject({ action: 'leave' });

    const adopted = await hookless(['adopt', 'shop', 'installed.yaml', '-n', 'shop'], { cwd: dir });
    expect(adopted.stdout).toContain('wait kustomization.kustomize.toolkit.fluxcd.io/prod-shop-wave-99');

    const { cwd } = project(
      program("const app = new GitOpsApp({ wiringPrefix: 'prod' }); shop(app, ''); app.synth();"),
    );
    expect(await hookless(['graph'], { cwd })).toMatchObject({ code: 0, stdout: expect.stringContaining('settings') });
  });
});

describe('two folders of one release', () => {
  const unhook = (cwd: string, namespace: string, ...flags: string[]) =>
    hookless(['unhook', '-', '--name', 'shop', '-n', namespace, '--output-dir', `${namespace}/shop`, ...flags], {
      cwd,
      stdin: WEB,
    });
  const PASSES = { code: 0, stderr: '' };

  test('are refused until one has a prefix, which later runs keep', async () => {
    const cwd = tempDir();
    await unhook(cwd, 'staging');
    const before = readFiles(cwd);
    expect(await unhook(cwd, 'prod')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/staging\/shop.*shop-wave-99[^]*--wiring-prefix/),
    });
    expect(readFiles(cwd)).toEqual(before);

    expect(await unhook(cwd, 'prod', '--wiring-prefix', 'prod')).toMatchObject(PASSES);
    expect(await unhook(cwd, 'prod')).toMatchObject({ ...PASSES, stdout: 'prod/shop is up to date.\n' });
    expect((await hookless(['check', '.'], { cwd })).stdout).not.toContain('wiring-clash');
  });

  test('may be for two clusters', async () => {
    const cwd = tempDir();
    await unhook(cwd, 'staging');
    expect(await unhook(cwd, 'prod', '--ignore', 'wiring-clash')).toMatchObject(PASSES);
    expect(await unhook(cwd, 'staging')).toMatchObject(PASSES);
    expect((await hookless(['check', '.'], { cwd })).stdout).not.toContain('wiring-clash');
  });

  test('that a merge brought together keep their names, with a warning, and check refuses them', async () => {
    const branches = [tempDir(), tempDir()];
    await unhook(branches[0], 'staging');
    await unhook(branches[1], 'prod');
    const cwd = tempDir({ ...readFiles(branches[0]), ...readFiles(branches[1]) });
    expect(await unhook(cwd, 'prod')).toMatchObject({ code: 0, stderr: expect.stringContaining('staging/shop') });
    for (const paths of [['.'], ['staging', 'prod']]) {
      const checked = await hookless(['check', ...paths], { cwd });
      expect(checked).toMatchObject({ code: 1, stdout: expect.stringContaining('wiring-clash') });
    }

    expect(await unhook(cwd, 'prod', '--wiring-prefix', 'prod')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--hand-over'),
    });
    expect(await unhook(cwd, 'prod', '--hand-over')).toMatchObject({ code: 0 });
    expect(await unhook(cwd, 'prod', '--wiring-prefix', 'prod')).toMatchObject({ code: 0 });
    expect((await hookless(['check', '.'], { cwd })).stdout).not.toContain('wiring-clash');
  });

  test('that the first release wrote may be clusters of a fleet, so check only warns', async () => {
    const files = readFiles(join(ROOT, 'test/compatibility/format-1/dist'));
    const ofCluster = (cluster: string) =>
      Object.entries(files).map(([path, text]) => [`${cluster}/${path}`, text.replace('./dist/', `./${cluster}/`)]);
    const cwd = tempDir(Object.fromEntries(['eu', 'us'].flatMap(ofCluster)));
    const { findings } = JSON.parse((await hookless(['check', '.', '--format', 'json'], { cwd })).stdout);
    const severities = findings.filter(({ rule }) => rule === 'wiring-clash').map(({ severity }) => severity);
    expect(new Set(severities)).toEqual(new Set(['warning']));
  });

  test('are refused by template too, which takes the same flags', async () => {
    const cwd = tempDir();
    const template = (namespace: string, ...flags: string[]) =>
      hookless(['template', 'puppet', 'openvox', '-n', namespace, '--output-dir', namespace, ...flags], { cwd });
    expect(await template('staging')).toMatchObject({ code: 0 });
    expect(await template('prod')).toMatchObject({ code: 1, stderr: expect.stringContaining('--wiring-prefix') });
    expect(await template('prod', '--wiring-prefix', 'prod', '--flux-version', '2.7')).toMatchObject({ code: 0 });
    expect(readFiles(cwd)['prod/flux/waves/prod-puppet-wave-99.yaml']).toContain('readyExpr');
  });

  test.each([
    [['--flux-version', '2.7'], 2, '--flux-version needs --output-dir'],
    [['--flux-version', 'new', '--output-dir', 'out'], 1, '--flux-version: "new"'],
    [['--wiring-prefix', 'a/b', '--output-dir', 'out'], 1, '--wiring-prefix: "a/b"'],
  ])('%j is refused', async (flags, code, message) => {
    const result = await hookless(['unhook', '-', '-n', 'shop', ...flags], { cwd: tempDir(), stdin: WEB });
    expect(result).toMatchObject({ code, stderr: expect.stringContaining(message) });
  });
});

describe('two apps in one repository', () => {
  function repository() {
    const root = tempDir({ '.git/HEAD': '' });
    const app = (team: string, props: GitOpsAppProps = {}, releases?: string[]) => {
      const flux = { name: team, path: `./teams/${team}/dist` };
      return withReleases(newApp({ dir: join(root, 'teams', team), flux, ...props }), releases);
    };
    return { root, app };
  }
  const CLASH = [{ rule: 'wiring-clash', message: expect.stringContaining('shop') }];

  test('may not have one release, though each has its own flux.name', () => {
    const { app } = repository();
    app('a').synth();
    expect(problemsOf(() => app('b').synth())).toMatchObject(CLASH);
    expect(stderrOf(() => app('b', { wiringPrefix: 'b' }).synth())).toBe('');
  });

  test.each([false, true])('may not gain one later, with the output wiped first: %s', (isWiped) => {
    const { root, app } = repository();
    app('a').synth();
    const teamB = (releases: string[]) => {
      const built = app('b', {}, []);
      for (const name of releases) deployment(new Release(built, name, { namespace: name }), name);
      return built;
    };
    teamB(['mail']).synth();
    if (isWiped) rmSync(join(root, 'teams/b/dist'), { recursive: true });
    expect(problemsOf(() => teamB(['mail', 'shop']).synth())).toMatchObject(CLASH);
  });

  test('may not have one Application', () => {
    const { app } = repository();
    const withArgoCd = (team: string) => app(team, { flux: false, argoCd: { ...argoCd, path: `teams/${team}/dist` } });
    withArgoCd('a').synth();
    expect(problemsOf(() => withArgoCd('b').synth())).toMatchObject(CLASH);
  });

  test.each<GitOpsAppProps>([{}, { flux: false, argoCd: { ...argoCd, path: 'teams/a/dist' } }])(
    'do not clash with a copy, whose wiring applies another folder: %j',
    async (props) => {
      const { root, app } = repository();
      app('a', props).synth();
      cpSync(join(root, 'teams/a/dist'), join(root, 'fixtures/dist'), { recursive: true });
      const teamB = () => app('b', { argoCd: { ...argoCd, path: 'teams/b/dist' } });
      expect(problemsOf(() => teamB().synth())).toMatchObject(CLASH);
      rmSync(join(root, 'teams/a'), { recursive: true });
      expect(stderrOf(() => teamB().synth())).toBe('');

      const check = async () => (await hookless(['check', '.'], { cwd: root })).stdout;
      expect(await check()).not.toContain('wiring-clash');
      cpSync(join(root, 'fixtures/dist'), join(root, 'teams/a/dist'), { recursive: true });
      expect(await check()).toContain('wiring-clash');
    },
  );

  test('clash though their paths start at the root of an OCI artifact', () => {
    const { app } = repository();
    const packed = (name: string) =>
      app(name, { flux: { name, path: './dist', sourceRef: { kind: 'OCIRepository', name } } });
    packed('a').synth();
    expect(problemsOf(() => packed('b').synth())).toMatchObject(CLASH);
  });

  test('clash only if they are for one cluster', () => {
    const { app } = repository();
    app('a', { cluster: 'eu' }).synth();
    expect(stderrOf(() => app('b', { cluster: 'us' }).synth())).toBe('');
    expect(problemsOf(() => app('c', { cluster: 'eu' }).synth())).toMatchObject(CLASH);
  });

  test('are refused by hookless synth before it writes either', async () => {
    const { synth, stored } = project(
      program(`for (const name of ['a', 'b']) {
  const app = new GitOpsApp({ outdir: 'dist/' + name, lockDir: 'locks/' + name, flux: { name } });
  shop(app, name); app.synth();
}`),
    );
    expect(await synth()).toMatchObject({ code: 1, stderr: expect.stringContaining('shop-wave-99') });
    expect(stored()).toEqual({});
  });
});
