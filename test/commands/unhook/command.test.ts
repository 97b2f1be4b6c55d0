import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { unhook } from '../../helm/unhook/support';
import { hookless } from '../../support/cli';
import { readFiles, tempDir } from '../../support/files';
import {
  configMap,
  deployment,
  hook,
  inNamespace,
  job,
  plain,
  role,
  secret,
  service,
  stream,
} from '../../support/manifests';
import { mounts } from '../../support/objects';

const web = deployment('web', mounts.config('settings'));
const chart = (value = 'one') => [
  web,
  configMap('settings', { value }),
  hook('pre-install,pre-upgrade', job('migrate')),
];
const write = (cwd: string, objects: object[], ...flags: string[]) =>
  hookless(['unhook', '-', '--output-dir', 'shop', ...flags], { cwd, stdin: stream(...objects) });

describe('on stdout', () => {
  test('a Job without a deadline is warned of, since Argo CD reads a stream and Flux a folder', async () => {
    const printed = await hookless(['unhook', '-', '-n', 'shop'], { stdin: stream(...chart()) });
    expect(printed.stderr).toContain('no deadline ends Job shop/migrate [job-deadline]');
    expect(printed.stdout).not.toContain('activeDeadlineSeconds');
    expect(await write(tempDir(), chart(), '-n', 'shop')).toMatchObject({ code: 0, stderr: '' });
  });

  test('the workloads are the same, whatever the order of the input', async () => {
    const { get, stdout } = await unhook(chart());
    expect(get('Deployment', 'web').spec).toEqual(web.spec);
    expect((await unhook(chart().reverse())).stdout).toBe(stdout);
  });

  test('its own output passes through unchanged', async () => {
    const waiter = deployment('waiter', { container: { args: ['job/migrate'] } });
    const first = await unhook([
      ...chart(),
      waiter,
      role('a', { resources: ['jobs'], resourceNames: ['migrate'] }),
      hook('post-install,post-upgrade', job('b')),
    ]);
    expect(await unhook(first.objects)).toMatchObject({ stdout: first.stdout, stderr: '' });
  });

  test('without -n, an object that has no namespace gets none', async () => {
    const stdin = stream(
      inNamespace('shop', configMap('input')),
      hook('pre-install', job('a', mounts.config('input'))),
      deployment('web'),
    );
    const objects = parseAllDocuments((await hookless(['unhook', '-'], { stdin })).stdout).map((document) =>
      document.toJS(),
    );
    expect(
      objects.map(({ kind, metadata }) => [
        kind,
        metadata.namespace,
        metadata.annotations['argocd.argoproj.io/sync-wave'],
      ]),
    ).toEqual([
      ['ConfigMap', 'shop', '98'],
      ['Job', undefined, '98'],
      ['Deployment', undefined, '99'],
    ]);
  });

  test('the Namespace is added only on request', async () => {
    expect((await unhook(chart(), '--create-namespace')).waves('Namespace/shop')).toEqual([98]);
  });
});

describe('with --output-dir', () => {
  test('it writes the tree, which passes check, and a second run changes nothing', async () => {
    const cwd = tempDir();
    expect(await write(cwd, chart(), '-n', 'store')).toMatchObject({ code: 0, stderr: '' });
    expect(Object.keys(readFiles(cwd))).toEqual(
      expect.arrayContaining([
        'shop/flux/waves/shop-wave-98.yaml',
        'shop/releases/shop/wave-98/namespace-store.yaml',
        'shop/releases/shop/wave-99/deployment-web.yaml',
      ]),
    );
    expect((await hookless(['check', 'shop'], { cwd })).stdout).toMatch(/no findings/);
    expect((await write(cwd, chart(), '-n', 'store')).stdout).toBe('shop is up to date.\n');
  });

  test('a refused input leaves the folder as it was', async () => {
    const cwd = tempDir();
    await write(cwd, chart(), '-n', 'store');
    const before = readFiles(cwd);
    for (const objects of [[], [hook('test', job('a'))], [...chart('two'), secret('login')], [configMap('../a')]]) {
      expect((await write(cwd, objects, '-n', 'store')).code).toBe(1);
    }
    expect(readFiles(cwd)).toEqual(before);
  });

  test('the release and the namespace come from the objects, where that is certain', async () => {
    const labelled = inNamespace(
      'store',
      plain('v1', 'ConfigMap', 'a', { metadata: { labels: { 'app.kubernetes.io/instance': 'blue' } } }),
    );
    const cwd = tempDir();
    await write(cwd, [labelled, service('web')]);
    expect(readFiles(cwd)['shop/releases/blue/wave-99/service-web.yaml']).toContain('namespace: store');
    expect(await write(tempDir(), [labelled, inNamespace('other', service('b')), service('web')])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('others name other, store'),
    });
    expect(await write(tempDir(), chart())).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('all go to "default"'),
    });
  });

  test('a chosen ConfigMap keeps its history, and its users follow the current revision', async () => {
    const cwd = tempDir();
    for (const value of ['one', 'two']) await write(cwd, chart(value), '-n', 'store', '--revision', 'settings');
    const files = readFiles(join(cwd, 'shop/releases/shop/wave-99'));
    const revisions = Object.keys(files).filter((name) => name.startsWith('configmap-'));
    expect(revisions).toHaveLength(2);
    const current = revisions.find((name) => files[name].includes('value: two'))!;
    expect(files['deployment-web.yaml']).toContain(`name: ${current.slice('configmap-'.length, -'.yaml'.length)}`);
  });
});

describe('--revision', () => {
  const names = ({ objects }) =>
    objects
      .filter(({ kind }) => kind === 'ConfigMap')
      .map(({ metadata }) => metadata.name.replace(/[\da-f]{10}$/, 'HASH'));

  test('a star takes only the ConfigMaps that pods refer to', async () => {
    expect(names(await unhook([...chart(), configMap('looked-up')], '--revision', '*'))).toEqual([
      'looked-up',
      'settings-HASH',
    ]);
  });

  test.each([
    deployment('api', { container: { args: ['--configmap=$(NAMESPACE)/settings'] } }),
    role('reader', { resources: ['configmaps'], verbs: ['get'], resourceNames: ['settings'] }),
  ])('one that a $kind names keeps its plain name too', async (reader) => {
    const result = await unhook([...chart(), reader], '--revision', 'settings');
    expect([names(result), result.stderr]).toEqual([
      ['settings', 'settings-HASH'],
      expect.stringContaining('names it in text'),
    ]);
  });
});

test.each([
  [['--revision', 'setings'], 1, 'did you mean "settings"'],
  [['--phase', 'migrat=pre'], 1, 'did you mean "migrate"'],
  [['--keep-job-name', 'web'], 1, 'no Job called "web"'],
  [['--phase', 'migrate=early'], 2, 'NAME=PHASE'],
  [['--name', '../up'], 1, 'is not valid'],
  [['--compare', '-'], 2, 'only one of the two'],
])('%j is refused', async (flags, code, cause) => {
  expect(await unhook(chart(), ...flags)).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(cause) });
});

test('a folder from `helm template --output-dir` is read, and a kustomize overlay is refused', async () => {
  const files = { 'out/shop/templates/all.yaml': stream(...chart()) };
  expect((await hookless(['unhook', 'out', '-n', 'shop'], { cwd: tempDir(files) })).stdout).toBe(
    (await unhook(chart())).stdout,
  );
  expect(
    await hookless(['unhook', 'out'], { cwd: tempDir({ ...files, 'out/kustomization.yaml': 'namePrefix: a-' }) }),
  ).toMatchObject({ code: 1, stderr: expect.stringContaining('kustomize build') });
});
