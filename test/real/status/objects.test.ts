// No engine: the output is applied by hand. An app runs, so constructs and the causes of waits are known.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Kubectl } from '../../../lib/commands/status/cluster/kubectl';
import { KubectlView } from '../../../lib/commands/status/cluster/view';
import { bundle } from '../../support/bundle';
import { hookless } from '../../support/cli';
import { ROOT, tempDir, writeFiles } from '../../support/files';
import { ref } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { fluxCrds } from '../support/crds';
import { freePorts, waitFor } from '../support/processes';
import { causesOf, kubeconfigFor, kubectlEnv, reportIn, statesOf, statusIn } from './support';

const PASSWORD = 'correct horse';
const APP = `
import { readFileSync } from 'node:fs';
import { GitOpsApp, Manifest, Release } from 'cdk8s-hookless';
const app = new GitOpsApp({ flux: { path: './dist' } });
const object = (scope, apiVersion, kind, name, fields) => new Manifest(scope, name, { apiVersion, kind, metadata: { name }, ...fields });
const pod = (more) => ({ containers: [{ name: 'main', image: 'example.com/app:1', ...more }] });
const database = new Release(app, 'database', { namespace: 'database' });
object(database, 'v1', 'Secret', 'login', {});
const spec = { ...pod({ envFrom: [{ secretRef: { name: 'login' } }] }), restartPolicy: 'Never' };
const migrate = object(database, 'batch/v1', 'Job', 'migrate', { spec: { template: { spec } } });
const shop = new Release(app, 'shop', { namespace: 'shop' });
const labels = { app: 'web' };
const template = { metadata: { labels }, spec: pod(JSON.parse(readFileSync('web.json', 'utf8'))) };
object(shop, 'apps/v1', 'Deployment', 'web', { spec: { replicas: 0, selector: { matchLabels: labels }, template } }).addDependency(migrate);
app.synth();
`;
const WEB = { env: [{ name: 'MODE', value: 'fast' }], resources: { requests: { cpu: 0.5, memory: '1024Mi' } } };

const ROLLED_OUT = [
  { type: 'Available', status: 'True' },
  { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' },
];

const dir = tempDir();
let cluster: Cluster;

beforeAll(async () => {
  cluster = await startCluster({ controllers: false, podSecurity: 'privileged' });
  writeFiles(dir, { 'cdk8s.yaml': `app: node ${bundle(APP)}` });
  await synth(WEB);
}, 600_000);
afterAll(() => cluster?.stop());

async function synth(web: object) {
  writeFiles(dir, { 'web.json': JSON.stringify(web) });
  expect(await hookless(['synth'], { cwd: dir })).toMatchObject({ code: 0 });
}

const apply = (release: string) =>
  cluster.kubectl(['apply', '--server-side', '-k', join(dir, 'dist/releases', release)]);
const report = (...args: string[]) => reportIn(cluster, dir, ['--no-app', ...args]);

/** No controller runs, so the test says how things went. */
async function observe(conditions: object[], more: object = {}) {
  const [job] = await cluster.api.list(ref('Job', 'database'));
  const now = new Date().toISOString();
  await cluster.api.setStatus(job, { startTime: job.status.startTime ?? now, conditions, ...more });
}

test('a wait is followed into another release, with its cause and the construct, and no Secret is shown', async () => {
  await apply('database');
  await cluster.api.patch(ref('Secret', 'database', 'login'), { stringData: { password: PASSWORD } });
  const failure = { status: 'True', reason: 'BackoffLimitExceeded', message: `\u001b[2Jlogin with ${PASSWORD} failed` };
  await observe(['FailureTarget', 'Failed'].map((type) => ({ type, ...failure })));

  const { code, stdout } = await statusIn(cluster, dir, ['shop']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^ {2}shop +wave 99 +waiting +0\/2 ready$/m);
  expect(stdout).toMatch(/^database wave 99: Job database\/migrate-\w+ \[job-failed\]$/m);
  expect(stdout).toContain('\\u001b[2Jlogin with [hidden] failed');
  expect(stdout).toMatch(/made by: database\/migrate, in dist\/releases\/database\/wave-99\/job-migrate-\w+\.yaml/);
  expect(stdout).toContain('shop wave 99 waits for database wave 99 (Deployment web: depends on Job database/migrate)');
  const json = await report();
  expect(causesOf(json)).toEqual(['job-failed Job migrate']);
  expect(JSON.stringify(json)).not.toContain(PASSWORD);
});

test('--wait gives up at its timeout, and reports the cause', async () => {
  const { code, stdout, stderr } = await statusIn(cluster, dir, ['--no-app', '--timeout=1s']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^\[\d+s\] 0 of 2 waves live; database wave 99: .* \[job-failed\]\nNot live after 1s\.\n$/);
  expect(stdout).toContain('[job-failed]');
});

test('all is live once it is applied and ready, and not when the output drops a field', async () => {
  await cluster.api.delete((await cluster.api.list(ref('Job', 'database')))[0]);
  await apply('database');
  const done = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True' }));
  await observe(done, { succeeded: 1, completionTime: new Date(Date.now() + 5000).toISOString() });
  expect(causesOf(await report())).toEqual(['not-applied Namespace shop']);

  await apply('shop');
  await cluster.api.setStatus(ref('Deployment', 'shop', 'web'), { observedGeneration: 1, conditions: ROLLED_OUT });
  expect(await report()).toMatchObject({ live: true, engine: 'none' });

  writeFiles(dir, { 'web.json': JSON.stringify({ ...WEB, env: undefined }) });
  expect((await reportIn(cluster, dir)).notes).toEqual([expect.stringContaining('run `hookless synth`')]);
  await synth({ ...WEB, env: undefined });
  const { causes } = await report();
  expect(causes).toMatchObject([
    { id: 'not-applied', evidence: [expect.stringContaining('containers[0].env differs')] },
  ]);
  await synth(WEB);
});

describe('an account that may only view', () => {
  const rules = [
    { apiGroups: [''], resources: ['namespaces', 'configmaps', 'pods', 'events'], verbs: ['get', 'list'] },
    { apiGroups: ['apps', 'batch'], resources: ['*'], verbs: ['get', 'list'] },
  ];

  /** `namespace` is '' for the whole cluster. */
  async function viewer(name: string, namespace: string) {
    const { api } = cluster;
    await api.apply(ref('ServiceAccount', 'default', name));
    await api.apply({ ...ref('ClusterRole', '', 'viewer'), rules });
    await api.apply({
      ...ref(namespace ? 'RoleBinding' : 'ClusterRoleBinding', namespace, name),
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'viewer' },
      subjects: [{ kind: 'ServiceAccount', namespace: 'default', name }],
    });
    const token = await cluster.tokenFor('default', name);
    await waitFor('the binding', () =>
      cluster
        .apiFor(token)
        .list(ref('Pod', 'shop'))
        .catch(() => false),
    );
    return kubeconfigFor(cluster, name, token);
  }

  test('is told that it may not read Secrets or a namespace, and that is not live', async () => {
    const everywhere = await report(`--kubeconfig=${await viewer('everywhere', '')}`);
    expect(causesOf(everywhere)).toEqual(['cannot-read Secret login']);
    expect(statesOf(everywhere)).toEqual({ database: 'unknown', shop: 'live' });

    const inShop = await report(`--kubeconfig=${await viewer('in-shop', 'shop')}`);
    expect(new Set(inShop.causes.map(({ id }) => id))).toEqual(new Set(['cannot-read']));
    expect(statesOf(inShop)).toEqual({ database: 'unknown', shop: 'live' });
  });

  test('gets many objects in a few calls, from the namespaces that it may read', async () => {
    const namespaces = ['shop', 'a', 'b', 'c', 'd', 'e'];
    await cluster.api.apply(ref('ConfigMap', 'shop', 'item-7'));
    const read = async (kubeconfig: string) => {
      const kubectl = new Kubectl({ kubeconfig, env: kubectlEnv(cluster) });
      const calls = jest.spyOn(kubectl, 'run');
      const view = new KubectlView(kubectl);
      const identities = namespaces.flatMap((namespace) =>
        [...Array(8).keys()].map((index) => ({ group: '', kind: 'ConfigMap', namespace, name: `item-${index}` })),
      );
      const reads = await Promise.all(identities.map((identity) => view.get(identity)));
      return {
        calls: calls.mock.calls.length,
        outcomes: reads.map((each) => (each.ok ? each.value?.kind : each.reason)),
      };
    };
    const ofShop = [...Array(7).fill(undefined), 'ConfigMap'];
    expect(await read(cluster.kubeconfig)).toEqual({ calls: 2, outcomes: [...ofShop, ...Array(40).fill(undefined)] });
    expect((await read(await viewer('in-shop', 'shop'))).outcomes).toEqual([...ofShop, ...Array(40).fill('forbidden')]);
  });

  test('cannot tell what an engine does that it may not read', async () => {
    await cluster.installCrds(await fluxCrds());
    const asViewer = `--kubeconfig=${await viewer('everywhere', '')}`;
    const doubtful = await report('shop', asViewer);
    expect(causesOf(doubtful)).toEqual(['cannot-read Kustomization hookless']);
    expect(statesOf(doubtful)).toEqual({ shop: 'unknown' });
    expect((await report('shop', asViewer, '--engine=none')).live).toBe(true);
  });
});

test('an output of the first release is read whole', async () => {
  const folder = join(ROOT, 'test/compatibility/format-1/dist');
  const { releases, causes } = await report(`--output=${folder}`);
  const listed = readFileSync(join(folder, 'flux/waves/kustomization.yaml'), 'utf8');
  const waves = releases.flatMap(({ name, waves: own }) => own.map(({ wave }) => `${name}-wave-${wave}.yaml`));
  expect(waves).toHaveLength(4);
  for (const wave of waves) expect(listed).toContain(wave);
  expect(causes[0].id).toBe('entry-not-applied');
});

test('a wrong context, a refused login and a silent cluster each get their own error', async () => {
  const errorOf = async (...args: string[]) => {
    const { code, stdout, stderr } = await statusIn(cluster, dir, args);
    expect([code, stdout]).toEqual([1, '']);
    return stderr;
  };
  expect(await errorOf('--context=prod')).toBe(
    'error: --context: the kubeconfig has no context "prod"\n  fix: use one of test\n',
  );
  expect(await errorOf('--kubeconfig=absent')).toContain('--kubeconfig: there is no file absent');
  writeFiles(dir, { empty: '' });
  expect(await errorOf('--kubeconfig=empty')).toContain('the kubeconfig has no current context');
  expect(await errorOf(`--kubeconfig=${kubeconfigFor(cluster, 'expired', 'wrong')}`)).toContain(
    'context expired: the cluster does not accept the credentials',
  );
  const [port] = await freePorts(1);
  const away = kubeconfigFor(cluster, 'away', 'unused', `https://127.0.0.1:${port}`);
  expect(await errorOf(`--kubeconfig=${away}`)).toContain('context away: the cluster does not answer');
});
