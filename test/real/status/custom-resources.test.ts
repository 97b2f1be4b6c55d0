// A list without keys is owned as a whole, so its managed fields do not tell a default from what was sent.
import { Release } from '../../../lib';
import { crd, version } from '../../commands/plan/dangers/crd-cases';
import { tempDir } from '../../support/files';
import { object } from '../../support/objects';
import { newApp, stderrOf } from '../../support/synth';
import { ref } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { waitFor } from '../support/processes';
import { kubeconfigFor, reportIn } from './support';

const text = { type: 'string' };
const tail = { type: 'object', properties: { name: text, knot: text, colour: { ...text, default: 'red' } } };

const dir = tempDir();
let cluster: Cluster;

beforeAll(async () => {
  cluster = await startCluster({ controllers: false });
  await cluster.installCrds([
    crd('example.com', [version('v1', { properties: { tails: { type: 'array', items: tail } } })]),
  ]);
}, 600_000);
afterAll(() => cluster?.stop());

function synth(fields: object) {
  const app = newApp({ dir });
  const toys = new Release(app, 'toys', { namespace: 'default', createNamespace: false });
  object(toys, 'example.com/v1', 'Kite', 'one', { spec: { tails: [{ name: 'long', ...fields }] } });
  stderrOf(() => app.synth());
}

async function deploy(fields: object) {
  synth(fields);
  await cluster.kubectl(['apply', '--server-side', '-k', `${dir}/dist/releases/toys`]);
}

async function evidence(...args: string[]) {
  const { causes } = await reportIn(cluster, dir, ['--output=dist', ...args]);
  return causes.flatMap((cause) => cause.evidence);
}

test("a CRD's default is no difference", async () => {
  await deploy({});
  expect(await evidence()).toEqual([]);
});

test.each(['knot', 'colour'])('the removal of %s is not live until it is applied', async (name) => {
  await deploy({ [name]: 'blue' });
  synth({});
  expect(await evidence()).toEqual([`Kite default/one: spec.tails[0].${name} differs from the output`]);
});

test('an account that may not read the CRD takes no default for a difference', async () => {
  await deploy({});
  const { api } = cluster;
  await api.apply(ref('ServiceAccount', 'default', 'viewer'));
  await api.apply({
    ...ref('Role', 'default', 'viewer'),
    rules: [{ apiGroups: ['example.com'], resources: ['kites'], verbs: ['get', 'list'] }],
  });
  await api.apply({
    ...ref('RoleBinding', 'default', 'viewer'),
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'viewer' },
    subjects: [{ kind: 'ServiceAccount', namespace: 'default', name: 'viewer' }],
  });
  const token = await cluster.tokenFor('default', 'viewer');
  const kites = { apiVersion: 'example.com/v1', kind: 'Kite', metadata: { namespace: 'default' } };
  await waitFor('the binding', () =>
    cluster
      .apiFor(token)
      .list(kites)
      .catch(() => false),
  );
  expect(await evidence(`--kubeconfig=${kubeconfigFor(cluster, 'viewer', token)}`, '--engine=none')).toEqual([]);
});

test('what a webhook may have added is no difference', async () => {
  await deploy({ knot: 'blue' });
  synth({});
  const webhook = {
    name: 'knots.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { service: { namespace: 'default', name: 'knots' } },
    rules: [{ apiGroups: ['example.com'], apiVersions: ['*'], operations: ['*'], resources: ['kites'] }],
  };
  await cluster.api.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: 'knots' },
    webhooks: [webhook],
  });
  expect(await evidence()).toEqual([]);
});
