// Which hooks are in the output from commit to commit, and under which names. A Job runs when its name is new.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hookless } from '../../support/cli';
import { annotated, configMap, deployment, hook, job, plain, role, statefulSet, stream } from '../../support/manifests';
import { mounts } from '../../support/objects';
import { binding, Folder, unhook } from './support';

const image = (tag: number) => ({ container: { image: `example.com/app:${tag}` } });
const web = (tag = 1, pod = {}) => deployment('web', { ...image(tag), ...pod });
const restore = (tag = 1) => hook('post-install', job('restore', { ...image(tag), ...mounts.config('env') }));
const backup = hook('pre-upgrade', job('backup'));
const publish = hook('post-install,post-upgrade', job('publish'));
const shop = (tag = 1, zone = 'UTC') => [web(tag), configMap('env', { TZ: zone }), restore(), backup, publish];

describe('an install-only hook', () => {
  test.each([
    ['a workload', shop(2)],
    ['its ConfigMap', shop(1, 'CET')],
    ['its own spec', [web(), configMap('env', { TZ: 'UTC' }), restore(2), backup, publish]],
  ])('runs at the install, and leaves for good when %s changes', async (_, changed) => {
    const folder = new Folder();
    expect((await folder.commit(shop())).runs).toEqual(['publish', 'restore']);
    expect(await folder.commit(shop())).toMatchObject({ runs: [], stdout: expect.stringContaining('up to date') });
    const upgrade = await folder.commit(changed);
    expect(upgrade.jobs).not.toContain('restore');
    expect(upgrade.stderr).toContain('Job shop/restore runs only at install, and is left out');
    expect((await folder.commit(shop())).jobs).not.toContain('restore');
  });

  test('has its plain name, and is left in the cluster', async () => {
    const { get } = await new Folder().commit(shop());
    expect(get('Job', 'restore').metadata).toMatchObject({
      name: 'restore',
      annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' },
    });
    // Flux would not wait for it.
    expect(get('Job', 'restore').metadata.annotations).not.toHaveProperty(['kustomize.toolkit.fluxcd.io/ssa']);
  });

  test('--installed takes it out at once, runs nothing, and need not stay', async () => {
    const folder = new Folder();
    expect((await folder.commit(shop())).stderr).toContain('add --installed');
    expect(await folder.commit(shop(), '--installed')).toMatchObject({ jobs: ['publish'], runs: [] });
    expect(await folder.commit(shop(), '--installed', '--strict')).toMatchObject({ code: 0, stderr: '' });
    expect((await folder.commit(shop())).jobs).toEqual(['publish']);
  });

  test('never runs for an adopted release, to which the first commit is an upgrade', async () => {
    const folder = new Folder();
    expect((await folder.commit(shop(), '--installed')).runs).toEqual(['backup', 'publish']);
    expect((await folder.commit(shop(2))).jobs).not.toContain('restore');
  });

  test('adopt refuses an output that would run it', async () => {
    const folder = new Folder();
    const adopt = () =>
      hookless(['adopt', 'shop', '-', '-n', 'shop', '--to', 'shop'], { cwd: folder.cwd, stdin: stream(...shop()) });
    await folder.commit(shop());
    expect(await adopt()).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/install-only hook.*\n.*--installed/),
    });
    await folder.commit(shop(), '--installed');
    expect(await adopt()).toMatchObject({ code: 0 });
  });

  test.each([[[]], [['--first-install', 'from-the-start']]])(
    'does not run when a later chart brings it (%j)',
    async (flags) => {
      for (const earlier of [[web()], [web(), publish]]) {
        const folder = new Folder();
        await folder.commit(earlier, ...flags);
        expect((await folder.commit(shop(), ...flags)).jobs).toEqual(['backup', 'publish']);
        expect((await folder.commit(shop(2), ...flags)).jobs).toEqual(['backup', 'publish']);
      }
    },
  );

  test('runs again once for each new token, and not for one that returns', async () => {
    const folder = new Folder();
    await folder.commit(shop(), '--installed');
    const rerun = (token: string, tag = 1) => folder.commit(shop(tag), '--installed', '--rerun', `restore=${token}`);
    expect((await rerun('monday')).runs).toEqual(['restore']);
    expect(await rerun('monday')).toMatchObject({ runs: [], jobs: expect.arrayContaining(['restore']) });
    expect((await rerun('tuesday')).runs).toEqual(['restore']);
    expect((await rerun('monday')).jobs).not.toContain('restore');
    expect((await rerun('tuesday', 2)).jobs).not.toContain('restore');
    expect((await folder.commit(shop(2), '--rerun', '*=all')).runs).toEqual(['backup', 'publish']);
  });

  test('a token stays spent through commits without any hook', async () => {
    const folder = new Folder();
    const flags = ['--installed', '--rerun', 'restore=monday'];
    expect((await folder.commit(shop(), ...flags)).runs).toContain('restore');
    await folder.commit([web()]);
    await folder.commit([web(2)]);
    expect((await folder.commit(shop(), ...flags)).jobs).toEqual(['backup', 'publish']);
  });

  test('--first-install starts over for a draft or an empty cluster, once for each token', async () => {
    const folder = new Folder();
    await folder.commit(shop());
    await folder.commit(shop(2));
    const again = await folder.commit(shop(3), '--first-install', 'a');
    expect([again.jobs, again.stderr]).toEqual([['publish', 'restore'], '']);
    expect((await folder.commit(shop(3), '--first-install', 'a')).stdout).toContain('up to date');
    expect((await folder.commit(shop(4), '--first-install', 'a')).jobs).toEqual(['backup', 'publish']);
    expect(await folder.commit(shop(4), '--first-install', 'b', '--installed')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('marked as installed'),
    });
  });

  test('pods that wait for it keep its name after it has left, that of a rerun too', async () => {
    const chart = (tag: number) => [
      ...shop().slice(1),
      web(tag, { initContainers: [{ name: 'a', args: ['job/restore'] }] }),
    ];
    const folder = new Folder();
    await folder.commit(chart(1));
    const { name } = (await folder.commit(chart(1), '--rerun', 'restore=1')).get('Job', 'restore').metadata;
    const { get, jobs } = await folder.commit(chart(2));
    expect(jobs).not.toContain('restore');
    expect(get('Deployment', 'web').spec.template.spec.initContainers[0].args).toEqual([`job/${name}`]);
  });

  test('so it is with a custom resource that acts once, while one that is state stays', async () => {
    const custom = (events: string, kind: string) =>
      hook(events, plain('db.example.com/v1', kind, 'main', { spec: {} }));
    const hooks = [
      custom('post-install', 'Restore'),
      custom('pre-upgrade', 'Backup'),
      custom('pre-install', 'Cluster'),
    ];
    const folder = new Folder();
    const kindsAt = async (tag: number) =>
      (await folder.commit([web(tag), ...hooks])).objects
        .filter(({ metadata }) => metadata.name === 'main')
        .map(({ kind }) => kind)
        .sort();
    expect(await kindsAt(1)).toEqual(['Cluster', 'Restore']);
    expect(await kindsAt(2)).toEqual(['Backup', 'Cluster']);
  });

  test('a binding that Helm deletes after it is reported, and leaves with it', async () => {
    const policy = { 'helm.sh/hook-delete-policy': 'before-hook-creation, hook-succeeded' };
    const once = annotated(hook('post-install', binding('once')), policy);
    const always = annotated(hook('post-install,post-upgrade', binding('always')), policy);
    const chart = (tag: number) => [...shop(tag), once, role('once'), always, role('always')];
    const bindingsOf = ({ objects }: any) =>
      objects.filter(({ kind }: any) => kind === 'RoleBinding').map(({ metadata }: any) => metadata.name);
    const folder = new Folder();
    const install = await folder.commit(chart(1));
    expect(bindingsOf(install)).toEqual(['always', 'once']);
    expect(install.stderr).toMatch(/Helm deletes RoleBinding shop\/always .* stays for good/);
    expect(install.stderr).toMatch(/Helm deletes RoleBinding shop\/once .* as long as the install hooks/);
    expect(bindingsOf(await folder.commit(chart(2)))).toEqual(['always']);
  });
});

describe('the hooks of upgrades', () => {
  const settings = (value: string) => configMap('settings', { value });
  const database = (size: number) => plain('db.example.com/v1', 'Database', 'main', { spec: { size } });
  const parts = {
    web: web(1, mounts.config('settings')),
    settings: settings('a'),
    database: database(1),
    other: configMap('dashboards'),
  };
  const chart = (changes: object = {}) => [...Object.values({ ...parts, ...changes }), backup, publish].flat();

  test.each([
    ['an image', { web: web(2, mounts.config('settings')) }],
    ['a ConfigMap that pods use', { settings: settings('b') }],
    ['a custom resource', { database: database(2) }],
    ['a new workload', { cache: statefulSet('cache') }],
    ['a workload that goes', { database: [] }],
  ])('run after %s, an upgrade-only one for the first time', async (_, changes) => {
    const folder = new Folder();
    expect((await folder.commit(chart())).jobs).toEqual(['publish']);
    expect((await folder.commit(chart(changes))).runs).toEqual(['backup', 'publish']);
    expect((await folder.commit(chart(changes))).stdout).toContain('up to date');
    expect((await folder.commit(chart())).runs).toEqual(['backup', 'publish']);
  });

  test.each([
    ['scaling', { web: { ...parts.web, spec: { ...parts.web.spec, replicas: 5 } } }],
    ['an annotation', { web: annotated(parts.web, { owner: 'us' }) }],
    ['a ConfigMap that no pod uses', { other: configMap('dashboards', { new: 'one' }) }],
  ])('do not run after %s', async (_, changes) => {
    const folder = new Folder();
    await folder.commit(chart());
    expect(await folder.commit(chart(changes))).toMatchObject({ runs: [], jobs: ['publish'] });
  });

  test('follow a config revision', async () => {
    const folder = new Folder();
    await folder.commit(chart(), '--revision', 'settings');
    expect((await folder.commit(chart({ settings: settings('b') }), '--revision', 'settings')).runs).toHaveLength(2);
  });

  test('do not run when a later library counts one more object as a workload', async () => {
    const folder = new Folder();
    await folder.commit(chart());
    const path = join(folder.cwd, 'shop/hookless-lock/releases/shop.json');
    const lock = JSON.parse(readFileSync(path, 'utf8'));
    expect(delete lock.hooks.tracked['Database.db.example.com/shop/main'] && lock.objects).toHaveProperty([
      'Database.db.example.com/shop/main',
    ]);
    writeFileSync(path, JSON.stringify(lock));
    expect((await folder.commit(chart())).runs).toEqual([]);
  });

  test('two Jobs of one name, for the install and for upgrades, each run in their turn', async () => {
    const schema = (events: string, arg: string) => hook(events, job('schema', { container: { args: [arg] } }));
    const twins = (tag: number, arg: string) => [web(tag), schema('pre-install', 'create'), schema('pre-upgrade', arg)];
    for (const [arg, name] of [
      ['alter', 'schema-upgrade'],
      ['create', 'schema'],
    ]) {
      const folder = new Folder();
      expect((await folder.commit(twins(1, arg))).runs).toEqual(['schema']);
      expect((await folder.commit(twins(2, arg))).runs).toEqual([name]);
    }
  });
});

describe('a stream, which has no lock', () => {
  const jobsOf = async (input: object[], ...flags: string[]) =>
    (await unhook(input, ...flags)).objects.filter(({ kind }) => kind === 'Job').map(({ metadata }) => metadata);

  test('is an install, whose install-only Job no edit can rename or replace', async () => {
    const [, before] = await jobsOf(shop());
    const [, after] = await jobsOf([web(2), configMap('env', { TZ: 'CET' }), restore(2), publish]);
    expect([before.name, after.name]).toEqual(['restore', 'restore']);
    expect(after.annotations['kustomize.toolkit.fluxcd.io/ssa']).toBe('IfNotPresent');
  });

  test('names the upgrade-only hook that it leaves out, until --installed brings it in', async () => {
    const stderrOf = async (...flags: string[]) =>
      (await hookless(['unhook', '-', '-n', 'shop', ...flags], { stdin: stream(web(), backup) })).stderr;
    expect(await stderrOf()).toMatch(/^warning: .*Job shop\/backup runs only at upgrades.*\n.*--installed.*\n$/);
    expect(await stderrOf('--installed')).toMatch(/^warning: .*no deadline ends Job shop\/backup.*\n.*\n$/);
  });

  test('is an upgrade with --installed, whose hooks follow the workloads', async () => {
    const names = async (tag: number) => (await jobsOf(shop(tag), '--installed')).map(({ name }) => name);
    const before = await names(1);
    expect(before).toEqual([expect.stringMatching(/^backup-/), expect.stringMatching(/^publish-/)]);
    expect(await names(1)).toEqual(before);
    expect((await names(2)).filter((name) => before.includes(name))).toEqual([]);
  });
});

describe('a folder that the first release wrote', () => {
  const stored = () => Folder.copyOf(join(__dirname, '../../compatibility/hooks/shop'));
  const source = (from = '', to = '') =>
    readFileSync(join(__dirname, '../../compatibility/hooks/chart.yaml'), 'utf8').replace(from, to);
  const flags = ['--revision', '*'];

  test('keeps every Job and pod template, and goes by the new rules from the next upgrade on', async () => {
    const folder = stored();
    const specs = ({ objects }: any) =>
      Object.fromEntries(
        objects.filter(({ spec }: any) => spec).map(({ metadata, spec }: any) => [metadata.name, spec]),
      );
    const before = specs(folder.read());
    expect(specs(await folder.commit(source(), ...flags))).toEqual(before);
    expect((await folder.commit(source(), ...flags)).stdout).toContain('up to date');

    const upgrade = await folder.commit(source('plugins: one', 'plugins: two'), ...flags);
    expect(upgrade.jobs).not.toContain('restore');
    expect(upgrade.runs).toEqual(['backup', 'migrate', 'verify']);
    expect(upgrade.get('Deployment', 'web').spec).not.toEqual(before.web);
    expect(JSON.stringify(upgrade.get('Job', 'verify').spec)).toContain(upgrade.get('Job', 'migrate').metadata.name);
  });

  test('does not run the install-only hook if the same commit edits it, or if the old output is gone', async () => {
    expect((await stored().commit(source('TZ: UTC', 'TZ: CET'), ...flags)).jobs).not.toContain('restore');
    const folder = stored();
    rmSync(join(folder.cwd, 'shop/releases'), { recursive: true });
    expect(await folder.commit(source(), ...flags)).toMatchObject({ runs: [], jobs: ['backup', 'migrate', 'verify'] });
  });
});

test('no warning advises deleting an install-only Job, which runs again if that commit has not deployed', async () => {
  const folder = new Folder();
  const objects = [deployment('web'), hook('post-install', job('restore'))];
  await folder.commit(objects);
  expect(await folder.commit(objects, '--installed')).toMatchObject({ code: 0, jobs: [], stderr: '' });
});
