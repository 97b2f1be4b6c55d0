// Faults that need no kubelet, with the real API server and controllers, and no engine. External Secrets and
// cert-manager do not run: the test writes the conditions and events that their source code writes.
import { deployment, type Fault, job, running, statefulSet, daemonSet, webhook } from '../../../node/status/faults';
import { tempDir } from '../../../support/files';
import { newApp, objectsOf } from '../../../support/synth';
import { ref } from '../../support/api';
import { type Cluster, startCluster } from '../../support/cluster';
import { operatorCrds } from '../../support/crds';
import { waitFor } from '../../support/processes';
import { reportIn, statesOf } from '../support';
import { addReleases, misjudged, prepare } from './seed';

const ESO = 'external-secrets.io/v1';

const store = {
  apiVersion: ESO,
  kind: 'SecretStore',
  metadata: { name: 'vault' },
  spec: {
    provider: { vault: { server: 'https://vault.invalid', auth: { tokenSecretRef: { name: 'login', key: 'token' } } } },
  },
};
const externalSecret = {
  apiVersion: ESO,
  kind: 'ExternalSecret',
  metadata: { name: 'db' },
  spec: { secretStoreRef: { name: 'vault' }, data: [{ secretKey: 'password', remoteRef: { key: 'shop/db' } }] },
};
const quota = { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'pods' }, spec: { hard: { pods: '0' } } };
const limits = {
  apiVersion: 'v1',
  kind: 'LimitRange',
  metadata: { name: 'limits' },
  spec: { limits: [{ type: 'Container', max: { memory: '1Gi' } }] },
};

const FAULTS: Record<string, Fault> = {
  privileged: {
    cause: 'pod-security',
    says: /violates PodSecurity "restricted:latest": host namespaces/,
    objects: [deployment({ hostPID: true })],
  },
  quota: { cause: 'quota', says: /exceeded quota: pods/, before: [quota], objects: [job('true')] },
  'no-account': {
    cause: 'missing-service-account',
    says: /ServiceAccount no-account\/worker does not exist/,
    objects: [statefulSet({ serviceAccountName: 'worker' })],
  },
  'over-limit': {
    cause: 'pod-refused',
    says: /maximum memory usage per Container is 1Gi/,
    before: [limits],
    objects: [deployment(running(undefined, { resources: { limits: { memory: '2Gi' } } }))],
  },
  uninstalled: {
    cause: 'webhook-unavailable',
    says: /uninstalled\.example\.com does not answer: Service uninstalled\/policy does not exist/,
    before: [webhook('uninstalled', { service: { namespace: 'uninstalled', name: 'policy' } })],
    objects: [deployment()],
  },
  paused: {
    cause: 'paused',
    says: /rollout resume/,
    objects: [{ ...deployment(), spec: { ...deployment().spec, paused: true } }],
  },
  'no-remote-key': {
    cause: 'external-secret',
    says: /could not get secret data from provider.*shop\/db.*Secret does not exist/s,
    before: [store],
    objects: [externalSecret],
  },
  'bad-store': {
    cause: 'secret-store',
    says: /ExternalSecret bad-store\/db uses SecretStore bad-store\/vault.*permission denied/s,
    before: [store],
    objects: [externalSecret],
  },
  'no-login': {
    cause: 'missing-secret',
    says: /Secret no-login\/login does not exist/,
    before: [store],
    objects: [externalSecret],
  },
  'no-store': {
    cause: 'missing-object',
    says: /SecretStore no-store\/vault does not exist/,
    objects: [externalSecret],
  },
  'no-operator': {
    cause: 'not-observed',
    says: /controller for ExternalSecret/,
    before: [store],
    objects: [externalSecret],
  },
};

let cluster: Cluster;
const dir = tempDir();

async function fail(object, namespace: string, reason: string, message: string, event: string) {
  const live = await cluster.api.get({ ...object, metadata: { ...object.metadata, namespace } });
  await cluster.api.setStatus(live, { conditions: [{ type: 'Ready', status: 'False', reason, message }] });
  const { apiVersion, kind, metadata } = live;
  await cluster.api.create({
    ...ref('Event', namespace, metadata.name),
    involvedObject: { apiVersion, kind, namespace, name: metadata.name, uid: metadata.uid },
    type: 'Warning',
    reason: kind === 'ExternalSecret' ? 'UpdateFailed' : reason,
    message: event,
    lastTimestamp: metadata.creationTimestamp,
  });
}

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.installCrds(operatorCrds());
  await prepare(cluster, FAULTS);
  // The quota's controller does not run.
  await cluster.api.setStatus(ref('ResourceQuota', 'quota', 'pods'), { hard: { pods: '0' }, used: { pods: '0' } });

  const app = newApp({ dir });
  addReleases(app, { ...FAULTS, 'no-nodes': { objects: [daemonSet()] } });
  const items = objectsOf(app);
  app.synth();
  await cluster.kubectl(['apply', '--server-side', '--filename=-'], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  });

  const failFetch = (namespace: string, error: string) =>
    fail(
      externalSecret,
      namespace,
      'SecretSyncedError',
      'could not get secret data from provider',
      `error processing spec.data[0] (key: shop/db), err: ${error}`,
    );
  await failFetch('no-remote-key', 'Secret does not exist');
  await failFetch('no-store', 'could not get SecretStore "vault", SecretStore.external-secrets.io "vault" not found');
  await failFetch('bad-store', 'SecretStore "vault" is not ready');
  await fail(
    store,
    'bad-store',
    'InvalidProviderConfig',
    'unable to validate store',
    'invalid vault credentials: permission denied',
  );
  await failFetch('no-login', 'SecretStore "vault" is not ready');
  await fail(
    store,
    'no-login',
    'InvalidProviderConfig',
    'unable to create client',
    'cannot get Kubernetes secret "login" from namespace "no-login": secrets "login" not found',
  );
}, 600_000);
afterAll(() => cluster?.stop());

test('status names each fault and no other cause, and none for a DaemonSet that has no node to run on', async () => {
  let wrong: string[] = [];
  const report = await waitFor(
    () => wrong.join('\n'),
    async () => {
      const latest = await reportIn(cluster, dir);
      wrong = misjudged(latest, FAULTS);
      return wrong.length === 0 && statesOf(latest)['no-nodes'] === 'live' && latest;
    },
  );
  expect(report.causes).toHaveLength(Object.keys(FAULTS).length);
});
