// Against a stand-in for Helm. test/real/unhook runs the real one.
import { existsSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hookless } from '../../support/cli';
import { readFiles, tempDir, writeFiles } from '../../support/files';
import { configMap, deployment, hook, job, secret, stream } from '../../support/manifests';
import { standInHelm } from '../../support/stand-in-helm';

const CHART = [deployment('web'), hook('pre-install,pre-upgrade', job('migrate'))];
const REMOTE = ['--repo', 'https://ci:hunter2@charts.example.com/', '--version', '1.2.3', '--output-dir', 'out'];

function setUp(objects: object[] = CHART) {
  const standIn = standInHelm(objects);
  const cwd = tempDir({});
  const cache = tempDir({});
  const env = { XDG_CACHE_HOME: cache, HOOKLESS_NO_CACHE: '' };
  let runs = 0;
  // Another spelling of Helm's path each time, so that a run remembers no more than a new process would.
  const helm = () => `${standIn.home}/${'./'.repeat(runs++)}helm`;
  const template = (chart: string, ...flags: string[]) =>
    hookless(['template', 'shop', chart, '-n', 'shop', '--helm', helm(), ...flags], { cwd, env });
  const folder = join(cache, 'cdk8s-hookless', 'renders');
  const entries = () => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);
  return { ...standIn, cwd, template, entries };
}

test('a chart comes out as unhook gives its render', async () => {
  const { template, folder } = setUp();
  const unhooked = await hookless(['unhook', '-', '-n', 'shop', '--name', 'shop', '--create-namespace'], {
    stdin: stream(...CHART),
  });
  expect(unhooked.stdout).toContain('kind: Job');
  expect(await template(folder)).toMatchObject({ code: 0, stdout: unhooked.stdout });
});

test("Helm's own flags reach it", async () => {
  const { template, lines } = setUp();
  const flags = ['--include-crds', '--create-namespace', '--no-hooks', '-s', 'a.yaml', '--plain-http', '--wait'];
  expect((await template('oci://example.com/shop', '--version', '1.2.3', '-a', 'a/v1', ...flags)).code).toBe(0);
  expect(lines('pull-args').slice(2)).toEqual(['--version=1.2.3', '--plain-http', '--', 'oci://example.com/shop']);
  expect(lines('args').slice(1, -4)).toEqual([
    '--namespace=shop',
    '--api-versions=a/v1',
    '--include-crds',
    '--no-hooks',
    '--show-only=a.yaml',
  ]);
});

test.each([
  [['openvx'], 'did you mean "openvox"'],
  [['litmus-agent', '--version', '3.0.0'], '--version is for charts that Helm renders'],
  [['./chart', '--digest', 'abc'], '64 hexadecimal digits'],
])('%j is wrong usage', async (args, cause) => {
  expect(await hookless(['template', 'shop', ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
});

test.each(['--pasword', '--zzzzzzzz'])('the unknown flag %s is named without its value', async (flag) => {
  const { code, stderr } = await hookless(['template', 'shop', './chart', `${flag}=hun'ter2`]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`unknown option '${flag}'\n`)]);
  expect(stderr).not.toContain('ter2');
});

test('with --repo, a built-in name is a chart in that repository', async () => {
  const { template } = setUp();
  expect((await template('litmus-agent', '--repo', 'https://charts.example.com')).stdout).toContain('name: web');
});

test("Helm's error shows no login or query of an address", async () => {
  const { template, helm } = setUp();
  writeFileSync(helm, `#!/bin/sh\necho 'Get "https://ci:hun@ter2@example.com/a.tgz?sig=hunter3": refused' >&2; exit 1`);
  expect((await template('oci://example.com/shop')).stderr).toContain('"https://***@example.com/a.tgz?***": refused');
});

describe('a Job that only an install renders', () => {
  const seeds = [job('seed'), hook('post-install,post-upgrade', job('restore'))];
  const jobsOnceInstalled = async (atUpgrade: object[] | undefined) => {
    const { template, folder, helm } = setUp([...CHART, ...seeds]);
    writeFiles(folder, { 'templates/seed.yaml': '{{ if .Release.IsInstall }}\nkind: Job\n{{ end }}' });
    if (atUpgrade) writeFiles(folder, { 'upgrade.yaml': stream(...atUpgrade) });
    const asUpgrade = 'case "$*" in *--is-upgrade*) exec cat "$last/upgrade.yaml" ;; esac\ncase $1 in';
    writeFileSync(
      helm,
      readFileSync(helm, 'utf8').replace('case $1 in', () => asUpgrade),
    );
    const jobs = async (...flags: string[]) => {
      const { stdout } = await template(folder, ...flags);
      return ['migrate', 'restore', 'seed'].filter((name) => stdout.includes(`name: ${name}`));
    };
    expect(await jobs()).toEqual(['migrate', 'restore', 'seed']);
    return jobs('--installed');
  };

  test('is install-only, hook or not', async () => {
    expect(await jobsOnceInstalled(CHART)).toEqual(['migrate']);
  });

  test.each([
    ['may have another name at an upgrade', [...CHART, job('seed-x7k2p')]],
    ['is in a chart that refuses an upgrade', undefined],
  ])('stays if it %s', async (_, atUpgrade) => {
    expect(await jobsOnceInstalled(atUpgrade)).toEqual(['migrate', 'restore', 'seed']);
  });
});

describe('a remote chart', () => {
  const lockOf = (cwd) => JSON.parse(readFileSync(join(cwd, 'out/hookless-lock/releases/shop.json'), 'utf8'));

  test('has its digest in the lock, without the login', async () => {
    const { template, cwd } = setUp();
    await template('shop', ...REMOTE);
    expect(lockOf(cwd).chart).toEqual({
      source: 'https://charts.example.com/shop',
      version: '1.2.3',
      digest: expect.stringMatching(/^sha256:[\da-f]{64}$/),
    });
  });

  test('that changes under its version is refused until the printed fix is applied', async () => {
    const { template, publish, cwd } = setUp();
    await template('shop', ...REMOTE);
    const before = readFiles(cwd);
    publish([...CHART, configMap('extra')]);
    const refused = await template('shop', ...REMOTE);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('has changed under its version') });
    expect(readFiles(cwd)).toEqual(before);

    const fix = /--digest \S+/.exec(refused.stderr)![0].split(' ');
    expect((await template('shop', ...REMOTE, ...fix)).code).toBe(0);
    expect(lockOf(cwd).chart.digest).toBe(fix[1]);
    expect((await template('shop', ...REMOTE)).stdout).toBe('out is up to date.\n');
  });

  test('may change with its version', async () => {
    const { template, publish, cwd } = setUp();
    await template('shop', ...REMOTE);
    publish([...CHART, configMap('extra')], '1.3.0');
    expect((await template('shop', ...REMOTE, '--version', '1.3.0')).code).toBe(0);
    expect(lockOf(cwd).chart.version).toBe('1.3.0');
  });

  test('that is cut short is refused', async () => {
    const { template, home } = setUp();
    const path = join(home, 'published.tgz');
    writeFileSync(path, readFileSync(path).subarray(0, 90));
    expect(await template('shop', ...REMOTE)).toMatchObject({ code: 1, stderr: expect.stringContaining('cut short') });
  });
});

describe('the cache', () => {
  test('spares the render, and gives the same output and warnings', async () => {
    const { template, folder, renders } = setUp([...CHART, hook('pre-delete', job('clean'))]);
    const first = await template(folder);
    const rendered = renders();
    expect([first.code, rendered > 0, first.stderr]).toEqual([0, true, expect.stringContaining('clean')]);
    expect(await template(folder)).toEqual(first);
    expect(renders()).toBe(rendered);
  });

  test.each<[string, (site: ReturnType<typeof setUp>) => string[] | void]>([
    ['a value', () => ['--set', 'a=b']],
    ['the type of a number', () => ['--set', 'n=1']],
    ['a flag of Helm', () => ['--kube-version', '1.30.0']],
    ['a flag of ours', () => ['--phase', 'migrate=post']],
    ['a file of the chart', ({ folder }) => writeFileSync(join(folder, 'values.yaml'), 'a: b')],
    ['a file that the chart links to', ({ cwd }) => writeFileSync(join(cwd, 'linked'), 'two')],
    ['a file in node_modules', ({ folder }) => void writeFiles(folder, { 'node_modules/a.js': '1' })],
    ["Helm's version", ({ home }) => writeFileSync(join(home, 'version'), 'v4.1.0')],
    ['a damaged entry', ({ entries }) => writeFileSync(entries()[0], readFileSync(entries()[0]).subarray(1))],
  ])('misses for %s', async (_, change) => {
    const site = setUp();
    writeFileSync(join(site.cwd, 'linked'), 'one');
    symlinkSync(site.cwd, join(site.folder, 'files'));
    await site.template(site.folder, '--set-json', 'n=1');
    const rendered = site.renders();
    expect((await site.template(site.folder, '--set-json', 'n=1', ...(change(site) ?? []))).code).toBe(0);
    expect(site.renders()).toBeGreaterThan(rendered);
  });

  test.each([
    ['a kept Secret', [...CHART, secret('login')], ['--keep-secret', 'login']],
    ['a post-renderer', CHART, ['--post-renderer', 'patch']],
  ])('takes no render with %s', async (_, objects, flags) => {
    const { template, folder, entries } = setUp(objects);
    expect((await template(folder, ...flags)).code).toBe(0);
    expect(entries()).toEqual([]);
  });

  test.each([
    ['dist/\r\n*.log\n/notes', ['dist/a', 'deep/dist/a', 'deep/a.log', 'notes'], false],
    ['dist/', ['dist'], true],
    ['/notes', ['deep/notes'], true],
    ['*.log', ['a-log'], true],
  ])('with the .helmignore %j and new files %j, renders again: %s', async (rules, paths, rendersAgain) => {
    const { template, folder, renders } = setUp();
    writeFiles(folder, { '.helmignore': rules });
    await template(folder);
    const rendered = renders();
    writeFiles(folder, Object.fromEntries(paths.map((path) => [path, 'new'])));
    expect((await template(folder)).code).toBe(0);
    expect(renders() > rendered).toBe(rendersAgain);
  });

  test('shows nothing of a render', async () => {
    const { template, folder, entries } = setUp([configMap('settings', { note: 'plain-as-day' })]);
    await template(folder);
    expect(entries().map((path) => readFileSync(path).includes('plain-as-day'))).toEqual([false]);
  });

  test('drops an entry after a month without use', async () => {
    const { template, folder, entries } = setUp();
    await template(folder);
    const [old] = entries();
    utimesSync(old, 0, 0);
    await template(folder, '--set', 'a=b');
    expect(entries()).toEqual([expect.not.stringContaining(old)]);
  });
});
