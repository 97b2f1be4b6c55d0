// The starter's script and the manual's steps, with the real kubectl and API server. Litmus's programs do not run.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LitmusExperimentProps } from '../../../lib';
import { experiment } from '../../charts/litmus-agent/experiment/support';
import { tempDir } from '../../support/files';
import { ignoring } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { applyAll } from '../support/flux-apply';
import { attempt, waitFor } from '../support/processes';
import { tool } from '../support/tools';

const PATH = `${dirname(tool('kubectl'))}:${process.env.PATH}`;

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.createNamespace('shop');
  await cluster.installCrds(experiment().result.objects.filter(({ kind }) => kind === 'CustomResourceDefinition'));
}, 600_000);
afterAll(() => cluster?.stop());

type Experiment = ReturnType<typeof experiment>;

const engineRef = (name: string) => ({
  apiVersion: 'litmuschaos.io/v1alpha1',
  kind: 'ChaosEngine',
  metadata: { name, namespace: 'shop' },
});
const engineOf = (name: string) => cluster.api.get(engineRef(name));

async function deploy(props: Partial<LitmusExperimentProps>) {
  const made = experiment(props);
  await sync(made);
  // The authorizer learns of a new Role a moment after it is stored.
  const api = cluster.apiFor(await cluster.tokenFor('shop', made.pod.serviceAccountName));
  await waitFor('the Role to take effect', () => api.find(made.of('ChaosExperiment')).catch(ignoring(403)));
  return made;
}

async function sync({ own }: Pick<Experiment, 'own'>) {
  const metadata = { name: 'drills', namespace: 'flux-system' };
  await applyAll(cluster, { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', metadata }, own);
}

/** Runs the starter's container as its ServiceAccount. */
async function start({ pod, starterEnv }: Experiment, env = {}) {
  const KUBECONFIG = join(tempDir(), 'kubeconfig');
  const config = {
    clusters: [{ name: 'it', cluster: { server: cluster.url, 'certificate-authority': cluster.caFile } }],
    users: [{ name: 'it', user: { token: await cluster.tokenFor('shop', pod.serviceAccountName) } }],
    contexts: [{ name: 'it', context: { cluster: 'it', user: 'it', namespace: 'shop' } }],
    'current-context': 'it',
  };
  writeFileSync(KUBECONFIG, JSON.stringify(config));
  const [program, ...args] = pod.containers[0].command;
  const result = await attempt(program, args, { env: { ...starterEnv, ...env, PATH, KUBECONFIG, HOME: tempDir() } });
  expect(result).toMatchObject({ code: 0, stderr: '' });
}

/** What the operator writes when a run is over. */
function complete(name: string) {
  const patch = { spec: { engineState: 'stop' }, status: { engineStatus: 'completed' } };
  return cluster.api.patch(engineRef(name), patch, { manager: 'chaos-operator' });
}

const PROBES: LitmusExperimentProps['probes'] = [
  { name: 'http', http: { url: 'http://web/', body: '"$HOME" `id` \\n $(NAME)\nEND\n' } },
  { name: 'command', command: { script: 'echo 1', expect: { criteria: '>', value: 0 } } },
  { name: 'prom', prometheus: { url: 'http://prom', query: 'up', expect: { criteria: '==', value: 1 } } },
  { name: 'flag', resource: { apiVersion: 'v1', resource: 'configmaps', names: ['flag'] } },
];

test.each([{ podDelete: {} }, { cpuHog: {} }, { memoryHog: {} }, { networkLatency: {} }])(
  'strict validation and Pod Security "restricted" accept %j',
  async (fault) => {
    const { own, engine } = experiment({ fault, probes: PROBES, pods: { tolerations: [{ operator: 'Exists' }] } });
    const scheduled = experiment({ fault, schedule: '0 10 * * MON-FRI', timeZone: 'Europe/Berlin' }).of('CronJob');
    expect(await cluster.rejections([...own, scheduled, { ...engineRef('any'), spec: engine }])).toEqual([]);
  },
);

test('it runs once, not again for a second apply or Job, and once more for a change', async () => {
  const first = await deploy({ name: 'once', probes: PROBES });
  await start(first);
  const started = await engineOf('once');
  expect(started.spec).toEqual(first.engine);
  expect(started.spec.experiments[0].spec.probe[0]['httpProbe/inputs'].method.post.body).toBe(PROBES[0].http!.body);
  const finished = await complete('once');

  await sync(first);
  await start(first);
  await start(await deploy({ name: 'once', probes: PROBES, pods: { image: { tag: '3.30.0' } } }));
  expect(await engineOf('once')).toEqual(finished);

  await start(await deploy({ name: 'once', probes: PROBES, rerunToken: 'v2' }));
  const again = await engineOf('once');
  expect(again.metadata.uid).not.toBe(started.metadata.uid);
  expect(again.spec.engineState).toBe('active');
});

test('a bare engine, by contrast, is armed by a second apply', async () => {
  const bare = { ...engineRef('bare'), spec: experiment().engine };
  await sync({ own: [bare] });
  await complete('bare');
  await sync({ own: [bare] });
  expect((await engineOf('bare')).spec.engineState).toBe('active');
});

test('each Job of a schedule waits for the operator to end the last run, and pruning takes the engine', async () => {
  const made = await deploy({ name: 'daily', schedule: '@daily' });
  await start(made, { RUN: 'daily-1' });
  await cluster.api.patch(engineRef('daily'), { metadata: { finalizers: ['chaosengine.litmuschaos.io/finalizer'] } });

  const next = start(made, { RUN: 'daily-2' });
  await waitFor('the deletion of the last engine', async () => (await engineOf('daily')).metadata.deletionTimestamp);
  await cluster.api.patch(engineRef('daily'), { metadata: { finalizers: null } });
  await next;
  expect((await engineOf('daily')).metadata.annotations).toEqual({ 'hookless.dev/run': 'daily-2' });

  await cluster.api.delete(made.of('ChaosExperiment'));
  await waitFor('the engine to go', async () => !(await cluster.api.find(engineRef('daily'))), 120_000);
}, 240_000);

test("the account's own token allows the calls of a run, and no more", async () => {
  await deploy({ name: 'narrow', probes: PROBES });
  const api = cluster.apiFor(await cluster.tokenFor('shop', 'narrow'));
  const may = async (call: string) => {
    const [verb, type, name, namespace = 'shop'] = call.split(' ');
    const [, resource, subresource, group] = /^(\w+)(?:\/(\w+))?(?:\.(.+))?$/.exec(type)!;
    const spec = { resourceAttributes: { verb, resource, subresource, group, name, namespace } };
    const review = await api.request('POST', '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', { spec });
    return review.status.allowed;
  };
  const needed = [
    'update chaosengines.litmuschaos.io narrow',
    'update chaosresults.litmuschaos.io narrow-narrow',
    'create jobs.batch',
    'delete pods web-1',
    'get replicasets.apps web',
    'get configmaps flag',
  ];
  const others = [
    'update chaosengines.litmuschaos.io once',
    'list chaosengines.litmuschaos.io',
    'delete pods web-1 kube-system',
    'create pods',
    'create pods/exec web-1',
    'get secrets login',
    'get configmaps other',
    'patch deployments.apps web',
  ];
  const allowed: string[] = [];
  for (const call of [...needed, ...others]) if (await may(call)) allowed.push(call);
  expect(allowed).toEqual(needed);
});

test("the manual's steps stop all chaos, a sync does not undo them, and schedules resume", async () => {
  const page = readFileSync(join(__dirname, '../../../docs/litmus-experiments.md'), 'utf8');
  const [stop, resume] = [...page.split('## Stop all chaos')[1].matchAll(/```sh\n(.*?)```/gs)].map(([, text]) => text);
  const shell = async (script: string) => {
    const result = await attempt('sh', ['-ec', script], { env: { PATH, KUBECONFIG: cluster.kubeconfig } });
    expect(result).toMatchObject({ code: 0, stderr: '' });
  };
  const scheduled = await deploy({ name: 'running', schedule: '@hourly' });
  const waiting = await deploy({ name: 'waiting' });
  await start(scheduled, { RUN: 'running-1' });
  const suspended = async () => [
    (await cluster.api.get(scheduled.of('CronJob'))).spec.suspend,
    (await cluster.api.get(waiting.of('Job'))).spec.suspend,
  ];

  await shell(stop);
  await sync(scheduled);
  await sync(waiting);
  expect(await suspended()).toEqual([true, true]);
  expect((await engineOf('running')).spec.engineState).toBe('stop');

  await shell(`${stop.split('\n')[0]}\n${resume}`);
  expect(await suspended()).toEqual([false, false]);
  expect((await engineOf('running')).spec.engineState).toBe('stop');
});
