import * as library from '../../../lib';
import { hookless } from '../../support/cli';
import { tempDir } from '../../support/files';
import { stream } from '../../support/manifests';
import { standInHelm } from '../../support/stand-in-helm';
import { compileErrors, runSource, streamOf } from './support';

const object = (apiVersion: string, kind: string, name: string, rest: object, metadata: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'shop', ...metadata },
  ...rest,
});
const source = (kind: string, name: string, spec: object) =>
  object('source.toolkit.fluxcd.io/v1', kind, name, { spec });
const chartIn = (name: string, more: object = {}, kind = 'HelmRepository') => ({
  chart: { spec: { chart: 'web', version: '1.2.3', sourceRef: { kind, name }, ...more } },
});
const release = (name: string, spec: object = {}, metadata: object = {}) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, { spec: { ...chartIn('charts'), ...spec } }, metadata);
const application = (name: string, spec: object, wave = '0') =>
  object(
    'argoproj.io/v1alpha1',
    'Application',
    name,
    { spec: { destination: { namespace: 'shop' }, ...spec } },
    { annotations: { 'argocd.argoproj.io/sync-wave': wave } },
  );
const CHARTS = source('HelmRepository', 'charts', { url: 'https://charts.example.com' });
const WEB = object('apps/v1', 'Deployment', 'web', {
  spec: {
    selector: { matchLabels: { app: 'web' } },
    template: { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image: 'web:1' }] } },
  },
});

/** The app's text, and what it makes of each release. No chart is loaded. */
async function imported(objects: object[], flags: string[] = [], cwd = tempDir()) {
  const args = flags.includes('--from') ? flags : ['--from', '-', ...flags];
  const { code, stdout, stderr } = await hookless(['import', ...args], { cwd, stdin: stream(CHARTS, ...objects) });
  expect({ code, error: code ? stderr : '' }).toEqual({ code: 0, error: '' });
  const releases: Record<string, any> = {};
  class HelmChart {
    public constructor(
      _app: unknown,
      public readonly id: string,
      props: object,
    ) {
      releases[id] = { ...props };
    }
    public addDependency(...others: HelmChart[]) {
      releases[this.id].after = others.map(({ id }) => id);
    }
    public patch() {}
  }
  class GitOpsApp {
    public synth() {}
  }
  runSource(stdout, { ...library, GitOpsApp, HelmChart });
  return { releases, text: stdout, comments: stdout.replace(/\n *\/\/ {3}/g, ' '), stderr };
}

describe('a HelmRelease', () => {
  test('is followed to each kind of source', async () => {
    const { releases, comments } = await imported([
      source('HelmRepository', 'oci', { type: 'oci', url: 'oci://r.example.com/c/', insecure: true }),
      source('OCIRepository', 'tagged', { url: 'oci://r.example.com/web', ref: { tag: '1.0.0_a' } }),
      source('GitRepository', 'git', { url: 'https://git.example.com/c.git', ref: { tag: 'v1' } }),
      release('http', chartIn('charts', { version: '1.x' })),
      release('oci', chartIn('oci')),
      release('ref', { chart: undefined, chartRef: { kind: 'OCIRepository', name: 'tagged' } }),
      release('git', chartIn('git', { chart: 'charts/web', valuesFiles: ['charts/web/prod.yaml'] }, 'GitRepository')),
      release('lost', chartIn('nowhere')),
    ]);
    expect(releases).toMatchObject({
      http: { chart: 'web', repo: 'https://charts.example.com', version: '1.x', installed: true },
      oci: { chart: 'oci://r.example.com/c/web', version: '1.2.3', helmFlags: ['--plain-http'] },
      ref: { chart: 'oci://r.example.com/web', version: '1.0.0+a' },
      git: { chart: './charts/web', valuesFiles: ['./charts/web/prod.yaml'] },
      lost: { chart: './source-not-imported/web' },
    });
    expect(comments.match(/the version is open/g)).toHaveLength(1);
    expect(comments).toContain('https://git.example.com/c.git at v1');
    expect(comments).toContain('the HelmRepository "nowhere" is not in the input');
  });

  test('gets the name, namespace, order and settings that Flux gives it', async () => {
    const { releases, comments } = await imported([
      release('db', { targetNamespace: 'data', suspend: true, install: { crds: 'Skip' } }),
      release('web', { dependsOn: [{ name: 'db' }, { name: 'gone' }], kubeConfig: { secretRef: { name: 'edge' } } }),
      release('with-a-nice-object-name', { targetNamespace: 'a-very-lengthy-target-namespace' }),
      release('web', {}, { namespace: 'other' }),
      WEB,
    ]);
    expect(Object.keys(releases)).toEqual(['data-db', 'web', 'a-very-lengthy-target-namespace-with-a-n-97af5d7f41f3']);
    expect(releases['data-db']).toMatchObject({ namespace: 'data', flux: { suspend: true }, includeCrds: false });
    expect(releases.web.after).toEqual(['data-db']);
    expect(comments).toContain('the HelmRelease "gone" is not in the input');
    expect(comments).toContain('spec.kubeConfig: is not carried over');
    expect(comments).toContain('HelmRelease other/web: is NOT taken');
    expect(comments).toContain('// - Deployment shop/web (stdin:');
  });

  test('has its values merged in order, and no secret is printed', async () => {
    const valuesFrom = [
      { kind: 'ConfigMap', name: 'base' },
      { kind: 'ConfigMap', name: 'base', valuesKey: 'size', targetPath: 'size' },
      { kind: 'Secret', name: 'login' },
      { kind: 'Secret', name: 'login', valuesKey: 'token', targetPath: 'auth.token' },
    ];
    const { releases, text, stderr } = await imported([
      object('v1', 'ConfigMap', 'base', { data: { 'values.yaml': 'a: wrong' } }, { namespace: 'other' }),
      object('v1', 'ConfigMap', 'base-5h7b2k9f4t', { data: { 'values.yaml': 'a: 1\nb: 1', size: '2000000' } }),
      object('v1', 'Secret', 'login', { stringData: { token: 'tOp5ecret', 'values.yaml': 'c: tOp5ecret' } }),
      release('web', { valuesFrom, values: { b: 2, size: 1, db: { password: 'swordfish' } } }),
    ]);
    expect(releases.web).toMatchObject({ helmFlags: ['--set=size=2000000'] });
    expect(releases.web.values).toEqual({ a: 1, b: 2, size: 2000000, db: { password: '' } });
    expect(releases.web.valuesFromSecrets).toEqual({
      'auth.token': { secret: { secretName: 'login' }, key: 'token' },
      'db.password': { secret: { secretName: 'web-values' }, key: 'db.password' },
    });
    expect(stderr).toContain('of the Secret "login" are NOT in this app');
    expect(text + stderr).not.toMatch(/tOp5ecret|swordfish/);
  });

  test('gets the variables that are known, and a comment for the others', async () => {
    const postBuild = { substitute: { COUNT: '3' } };
    const values = { replicas: '${COUNT}', host: 'web.${DOMAIN}', zone: '${ZONE:=a}', script: 'echo $${HOME}' };
    const { releases, comments } = await imported(
      [
        object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'apps', { spec: { postBuild } }),
        release('web', { values }),
      ],
      ['--var', 'DOMAIN=example.com'],
    );
    expect(releases.web.values).toEqual({
      replicas: 3,
      host: 'web.example.com',
      zone: '${ZONE:=a}',
      script: 'echo ${HOME}',
    });
    expect(comments.match(/has the variable \w+/g)).toEqual(['has the variable ZONE']);
  });

  test('has a reference in place of a variable that holds a secret, and of no other', async () => {
    const values = { oidc: '${OIDC_CLIENT_SECRET}', host: '${SECRET_DOMAIN}', password: '${DB}' };
    const { releases } = await imported([release('web', { values })]);
    expect(releases.web.values).toEqual({ oidc: '', host: '${SECRET_DOMAIN}', password: '' });
    expect(Object.keys(releases.web.valuesFromSecrets)).toEqual(['oidc', 'password']);
  });

  test("in a folder gets its Kustomization's namespace and its generated ConfigMap", async () => {
    const spec = { path: './apps/web', targetNamespace: 'front' };
    const cwd = tempDir({
      'sync.yaml': stream(object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'web', { spec })),
      'apps/web/kustomization.yaml':
        'resources: [release.yaml]\nconfigMapGenerator: [{ name: v, files: [values.yaml=v.yaml] }]',
      'apps/web/release.yaml': stream(
        release('web', { valuesFrom: [{ kind: 'ConfigMap', name: 'v' }] }, { namespace: undefined }),
      ),
      'apps/web/v.yaml': 'color: red',
    });
    const { releases } = await imported([], ['--from', '.'], cwd);
    expect(releases.web).toMatchObject({ namespace: 'front', values: { color: 'red' } });
  });
});

test('Applications get their sources, files, parameters and sync waves', async () => {
  const helm = { valueFiles: ['$values/env/db.yaml'], parameters: [{ name: 'tag', value: '1', forceString: true }] };
  const sources = [
    { repoURL: 'r.example.com/charts', chart: 'db', targetRevision: '2.0.0', helm },
    { repoURL: 'https://git.example.com/c.git', ref: 'values' },
  ];
  const { releases, comments } = await imported(
    [
      application('db', { sources }, '-1'),
      application('web', { source: { repoURL: 'https://git.example.com/c.git', path: 'web' } }, '5'),
      application('plain', { source: { repoURL: 'https://git.example.com/c.git', path: 'plain' } }),
    ],
    [],
    tempDir({ 'env/db.yaml': '', 'web/Chart.yaml': '' }),
  );
  expect(releases).toMatchObject({
    db: {
      chart: 'oci://r.example.com/charts/db',
      version: '2.0.0',
      valuesFiles: ['./env/db.yaml'],
      values: { tag: '1' },
    },
    web: { chart: './web', after: ['db'], installed: true },
  });
  expect(comments).toContain('// - Application shop/plain');
});

test('an app with patches and odd text compiles and synthesizes, without its install-only hook', async () => {
  const restore = object(
    'batch/v1',
    'Job',
    'restore',
    { spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a:1' }] } } } },
    { annotations: { 'helm.sh/hook': 'post-install' } },
  );
  const { helm, folder } = standInHelm([WEB, restore]);
  const merge = {
    kind: 'Deployment',
    metadata: { name: 'web' },
    spec: { template: { spec: { containers: [{ name: 'web', tty: true }] } } },
  };
  const patches = [
    { target: { kind: 'Deployment' }, patch: '- { op: add, path: /spec/replicas, value: 7 }' },
    { patch: JSON.stringify(merge) },
    { target: { kind: 'Service', labelSelector: 'a=b' }, patch: '[]' },
  ];
  const odd = '*/ `${process.exit(9)}`\n// @ts-nocheck\rthrow 1';
  const spec = { postRenderers: [{ kustomize: { patches } }], values: { [odd]: odd }, [odd]: true };
  const { text, comments } = await imported([release('1-class', spec)]);
  expect(comments).toContain('is NOT applied, since its target has a selector');
  expect(compileErrors({ text })).toEqual([]);
  const local = `chart: ${JSON.stringify(folder)}, helmExecutable: ${JSON.stringify(helm)},`;
  const output = streamOf(text.replace(/chart: 'web',\s+repo: .*/, local));
  expect(output).toMatch(/replicas: 7[^]*image: web:1[^]*tty: true/);
  expect(output).not.toContain('restore');
});

test('NAME CHART takes any chart, pins its version, and writes no login or password', async () => {
  const { helm } = standInHelm([WEB]);
  const flags = ['--repo', 'http://127.0.0.1:1', '--password', 'tOp5ecret', '--helm', helm, '-n', 'shop'];
  const { code, stdout } = await hookless(['import', 'web', 'shop', ...flags, '--set', 'color=red']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/version: '1.2.3',[^]*installed: true,[^]*color: 'red'/);
  expect(stdout).not.toContain('tOp5ecret');
  expect(streamOf(stdout)).toContain('image: web:1');
});

test.each([
  [[], 2, 'give NAME and CHART, or --from'],
  [['web', '--from', '-'], 2, 'takes no NAME'],
  [['--from', '-', '--set', 'a=b'], 2, '--set is for one chart'],
  [['--from', '-'], 1, 'holds no HelmRelease'],
])('import %j is refused', async (args, code, message) => {
  const result = await hookless(['import', ...args], { stdin: stream(WEB) });
  expect(result).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(message) });
});

test("--flux-version is the app's flux.version, and must be one", async () => {
  const stdin = stream(CHARTS, release('web'));
  const run = (version: string) => hookless(['import', '--from', '-', '--flux-version', version], { stdin });
  expect((await run('v2.7.5')).stdout).toContain("new GitOpsApp({ flux: { version: 'v2.7.5' } });");
  expect(await run('latest')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('no version of Flux'),
  });
});
