// Runs the commands of docs/litmus-operations.md as they are written.
import { dirname } from 'node:path';
import type { LitmusAgentProps } from '../../../lib';
import { agentObjects } from '../../charts/litmus-agent/support';
import { blocks } from '../../docs/pages';
import { ignoring, ref } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { startKubelet } from '../support/kubelet';
import { run, waitFor } from '../support/processes';
import { tool } from '../support/tools';

const NAMESPACE = 'litmus-agent';
const OPERATOR = ref('Deployment', NAMESPACE, 'agent-chaos-operator');
const ENGINES = { apiVersion: 'litmuschaos.io/v1alpha1', kind: 'ChaosEngine', metadata: {} };
const COMMANDS = blocks('sh').filter(({ place }) => place.startsWith('docs/litmus-operations.md'));
const [listEngines, awaitPods, findUnreadable, deleteEngines, deleteRest, deleteArgo, release] = COMMANDS;

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ podSecurity: 'baseline' });
  await startKubelet(cluster);
  await cluster.createNamespace('shop');
}, 600_000);
afterAll(() => cluster?.stop());

const isCrd = ({ kind }: any) => kind === 'CustomResourceDefinition';
const isProtected = ({ metadata }: any) => metadata.annotations?.['kustomize.toolkit.fluxcd.io/prune'] === 'disabled';
const objectsFor = (props: Partial<LitmusAgentProps> = {}) =>
  agentObjects({ namespace: NAMESPACE, chaosCenter: 'none', ...props });

function shell({ code }: { code: string }) {
  const env = {
    PATH: `${dirname(tool('kubectl'))}:${process.env.PATH}`,
    KUBECONFIG: cluster.kubeconfig,
    HOME: cluster.dir,
  };
  return run('/bin/sh', ['-ec', code], { env });
}

async function sync(objects: any[]) {
  await cluster.createNamespace(NAMESPACE);
  await cluster.installCrds(objects.filter(isCrd));
  for (const object of objects.filter((other) => !isCrd(other))) await cluster.api.apply(object);
}

async function prune() {
  for (const object of objectsFor()) {
    if (object.kind !== 'Namespace' && !isProtected(object)) await cluster.api.delete(object);
  }
}

/** As the operator leaves it while it runs. */
function createEngine(namespace: string, name: string, spec: object = {}) {
  const metadata = { name, namespace, finalizers: ['chaosengine.litmuschaos.io/finalizer'] };
  return cluster.api.create({ ...ENGINES, metadata, spec, status: { engineStatus: 'initialized' } });
}

const namesOf = async (target: any) => (await cluster.api.list(target)).map(({ metadata }) => metadata.name);

test('the page has no command that is not run here', () => {
  expect(COMMANDS).toHaveLength(7);
});

test('an upgrade shows what runs, waits for the new pods, and finds an engine that an older CRD let in', async () => {
  const older = structuredClone(objectsFor({ version: '3.28.0' }));
  const engineCrd = older.find(({ spec }) => spec?.names?.kind === 'ChaosEngine');
  engineCrd.spec.versions[0].schema.openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  await sync(older);
  expect(await shell(findUnreadable)).toBe('');
  await createEngine('shop', 'sound');
  await createEngine(NAMESPACE, 'unreadable', { components: { runner: { args: [1] } } });
  expect(await shell(listEngines)).toMatch(/shop +sound +initialized/);

  await sync(objectsFor());
  await shell(awaitPods);
  expect(await cluster.api.get(OPERATOR)).toMatchObject({
    status: { observedGeneration: 2, replicas: 1, updatedReplicas: 1, readyReplicas: 1 },
  });
  const found = await waitFor('the new CRD to be in force', () => shell(findUnreadable));
  expect(found).toMatch(/"unreadable" is invalid.*runner\.args\[0\]/s);
  expect(found).not.toContain('sound');
});

test('a namespace that an engine holds after the operator has gone is released, and the chaos ends', async () => {
  await sync(objectsFor());
  await createEngine(NAMESPACE, 'left');
  const { metadata } = await createEngine('shop', 'left');
  const spec = { serviceAccountName: 'default', containers: [{ name: 'main', image: 'unused' }] };
  const pod = (name: string, labels: object) => ({
    ...ref('Pod'),
    metadata: { name, namespace: 'shop', labels },
    spec,
  });
  await cluster.api.create(pod('helper', { chaosUID: metadata.uid }));
  await cluster.api.create(pod('web', {}));
  await prune();
  await cluster.api.delete(ref('Namespace', '', NAMESPACE));
  await waitFor('the namespace to be held', async () => {
    const { status } = await cluster.api.get(ref('Namespace', '', NAMESPACE));
    return JSON.stringify(status).includes('chaosengine.litmuschaos.io/finalizer');
  });

  await shell(release);
  await waitFor('the namespace to go', async () => !(await cluster.api.find(ref('Namespace', '', NAMESPACE))));
  expect(await namesOf(ENGINES)).toEqual([]);
  expect(await namesOf(ref('Pod', 'shop'))).toEqual(['web']);
});

test('removal in the right order leaves nothing of the agent, with engines in two namespaces', async () => {
  await sync(objectsFor());
  await createEngine(NAMESPACE, 'running');
  await createEngine('shop', 'running');
  const stopOperator = await cluster.api.watch(ENGINES, (_, engine: any) => {
    if (!engine.metadata.deletionTimestamp) return;
    void cluster.api.patch(engine, { metadata: { finalizers: null } }).catch(ignoring(404));
  });

  await shell(deleteEngines);
  stopOperator();
  await prune();
  await shell(deleteRest);
  await shell(deleteArgo);

  const left: string[] = [];
  for (const object of objectsFor()) {
    if (await cluster.api.find(object)) left.push(`${object.kind} ${object.metadata.name}`);
  }
  expect(left).toEqual([]);
  expect(await cluster.api.find(ref('Namespace', '', NAMESPACE))).toBeUndefined();
});
