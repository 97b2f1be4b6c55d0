// Against a stand-in for Helm. test/real/unhook runs the real one.
import { join } from 'node:path';
import { ExternalSecret, HelmChart, type HelmChartProps, Release, SecretRef } from '../../lib';
import { tempDir } from '../support/files';
import { configMap, deployment, hook, job, secret, stream } from '../support/manifests';
import * as constructs from '../support/objects';
import { standInHelm } from '../support/stand-in-helm';
import { find, newApp, objectsOf, problemsOf, waveOf } from '../support/synth';

const CHART = [
  deployment('web', constructs.mounts.secret('login')),
  secret('login'),
  hook('pre-install,pre-upgrade', job('migrate')),
  hook('test', job('probe')),
];

function setUp(objects: object[], props: Partial<HelmChartProps> = {}, app = newApp()) {
  const standIn = standInHelm(objects);
  const chart = new HelmChart(app, 'shop', {
    chart: standIn.folder,
    namespace: 'store',
    helmExecutable: standIn.helm,
    secrets: { '*': 'existing' },
    ...props,
  });
  return { app, chart, ...standIn };
}

const warningsOf = (app) => app.preview().synthesis.warnings.map(({ message }) => message);

test('Helm gets each prop as one argument, in the step that needs it, and the values on stdin', () => {
  const file = join(tempDir({ 'my, "values".yaml': 'tag: old\nport: 80\n' }), 'my, "values".yaml');
  const { lines, recorded } = setUp(CHART, {
    chart: '--debug',
    repo: 'https://charts.example.com',
    version: '1.2.3',
    kubeVersion: '1.34.0',
    apiVersions: ['a/v1'],
    valuesFiles: [file],
    values: { tag: 'a b', note: 'old' },
    helmFlags: ['--is-upgrade', '--username', 'ci', '--set', 'note=new,a\\.b[0]=7', '--labels', 'a=b'],
  });
  expect(lines('pull-args')).toEqual([
    'pull',
    expect.stringMatching(/^--destination=/),
    '--repo=https://charts.example.com',
    '--version=1.2.3',
    '--username=ci',
    '--',
    '--debug',
  ]);
  expect(lines('args')).toEqual([
    'template',
    '--namespace=store',
    '--kube-version=1.34.0',
    '--api-versions=a/v1',
    '--include-crds',
    '--is-upgrade',
    '--labels',
    'a=b',
    '--values=-',
    '--set=a\\.b[0]=7',
    '--',
    'shop',
    expect.stringMatching(/\.tgz$/),
  ]);
  expect(JSON.parse(recorded('stdin'))).toEqual({ tag: 'a b', port: 80, note: 'new', 'a.b': [7] });
});

test.each([
  [
    'a HelmRelease',
    {
      apiVersion: 'helm.toolkit.fluxcd.io/v2',
      kind: 'HelmRelease',
      metadata: { name: 'shop', namespace: 'store' },
      spec: { chart: { spec: { chart: 'shop' } }, values: { tag: 'two' } },
    },
    { tag: 'two' },
  ],
  ['values with a kind', { apiVersion: 'apps/v1', kind: 'DaemonSet' }, { apiVersion: 'apps/v1', kind: 'DaemonSet' }],
])('valuesFiles takes %s', (_, document, values) => {
  const file = join(tempDir({ 'values.yaml': stream(document) }), 'values.yaml');
  // The stand-in shows no value, so the last render would otherwise be one that changes them to find where they go.
  const { recorded } = setUp(CHART, { valuesFiles: [file], notSecret: Object.keys(values) });
  expect(JSON.parse(recorded('stdin'))).toEqual(values);
});

test('the problems of all charts are reported in one run, and nothing that follows from them', () => {
  const app = newApp();
  const { helm, folder } = standInHelm([]);
  const first = new HelmChart(app, 'first', { chart: './gone', namespace: 'a', helmExecutable: helm });
  const second = new HelmChart(app, 'second', { chart: folder, namespace: 'b', helmExecutable: helm });
  second.object('Job', 'migrate').node.addDependency(first.object('Deployment', 'web'));
  first.patch('Deployment', 'other', () => {});
  expect(problemsOf(() => objectsOf(app))).toMatchObject([
    { place: 'first', message: expect.stringContaining('not found') },
    { place: 'second', message: expect.stringContaining('renders no object') },
  ]);
});

test('hooks become waves, warnings reach synth, and what the chart lacks is expected of the cluster', () => {
  const { app } = setUp(CHART);
  const objects = objectsOf(app);
  expect([waveOf(find(objects, 'Job', 'migrate')), waveOf(find(objects, 'Deployment', 'web'))]).toEqual([98, 99]);
  expect(warningsOf(app)).toEqual(['Job store/probe is a test hook, and is left out']);
  expect(app.preview().synthesis.releases[0].expects).toMatchObject([{ kind: 'Secret', name: 'login' }]);
});

test('its objects take patches and dependencies like any others', () => {
  const { app, chart } = setUp(CHART);
  chart.object('Job', 'migrate').node.addDependency(constructs.job(chart, 'backup'));
  chart.patch('Deployment', 'web', (web) => {
    web.spec!.replicas = 3;
  });
  const objects = objectsOf(app);
  expect(['backup', 'migrate'].map((name) => waveOf(find(objects, 'Job', name)))).toEqual([97, 98]);
  expect(find(objects, 'Deployment', 'web').spec.replicas).toBe(3);
  expect(problemsOf(() => chart.object('Job', 'migrat'))).toMatchObject([
    { fix: expect.stringContaining('did you mean "migrate"') },
  ]);
});

test("a Secret can be a SecretRef, or another release's ExternalSecret, which then comes first", () => {
  const volumeOf = (app) => find(objectsOf(app), 'Deployment', 'web').spec.template.spec.volumes[0].secret.secretName;
  expect(volumeOf(setUp(CHART, { secrets: { login: SecretRef.existing('ours') } }).app)).toBe('ours');
  const app = newApp();
  const login = new ExternalSecret(new Release(app, 'keys', { namespace: 'store' }), 'login', {
    store: { name: 'vault' },
    extract: 'shop',
  });
  setUp(CHART, { secrets: { login } }, app);
  expect(volumeOf(app)).toBe('keys-login');
  const { waves } = app.preview().synthesis.releases.find(({ name }) => name === 'shop')!;
  expect(waves.flatMap(({ waitsFor }) => waitsFor)).toContainEqual({ release: 'keys', wave: 99 });
});

test("ignoreRules reaches the chart's objects", () => {
  expect(problemsOf(() => objectsOf(setUp([configMap('a', { port: 80 })]).app))).toMatchObject([{ rule: 'not-text' }]);
  expect(
    find(objectsOf(setUp([configMap('a', { port: 80 })], { ignoreRules: ['not-text'] }).app), 'ConfigMap', 'a').data,
  ).toEqual({ port: 80 });
});

test("a null in a chart's custom resource is kept", () => {
  const spec = { values: { resources: null } };
  const { app } = setUp([{ apiVersion: 'example.com/v1', kind: 'Addon', metadata: { name: 'a' }, spec }], {
    secrets: {},
  });
  expect(find(objectsOf(app), 'Addon', 'a').spec).toEqual(spec);
});

test('a remote chart without a version draws a warning', () => {
  expect(warningsOf(setUp([configMap('a')], { chart: 'oci://example.com/shop' }).app)).toEqual([
    expect.stringContaining('no version'),
  ]);
  expect(warningsOf(setUp([configMap('a')], { chart: 'oci://example.com/shop', version: '1.0.0' }).app)).toEqual([]);
});

test.each<[object, string]>([
  [{ valuesFromSecrets: { token: { secret: 'hunter2', key: 'a' } } }, 'valuesFromSecrets.token.secret'],
  [{ secrets: { login: 'hunter2' } }, 'secrets.login\nis no valid choice'],
  [{ phases: { migrate: 'early' } }, 'pre, main, post, skip'],
  [{ revisions: ['gone'] }, 'shop (revisions)'],
  [{ digest: 'abc' }, 'is no digest'],
  [{ digest: `sha256:${'0'.repeat(64)}` }, 'was asked for'],
  [{ namespace: undefined }, 'namespace\nis missing'],
  [{ helmExecutable: '/no/such/helm' }, 'install Helm'],
  [{ helmExecutable: 'true' }, 'renders no object'],
])('%j is refused', (props, cause) => {
  const text = problemsOf(() => objectsOf(setUp(CHART, props).app))
    .flatMap(Object.values)
    .join('\n');
  expect(text).toContain(cause);
  expect(text).not.toContain('hunter2');
});
