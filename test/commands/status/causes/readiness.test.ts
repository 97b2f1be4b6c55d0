import { isReady } from '../../../../lib/commands/status/causes/readiness';
import { Recorded } from './recorded';

const custom = (status?: object, apiVersion = 'example.com/v1', kind = 'Cache') => ({
  apiVersion,
  kind,
  metadata: { name: 'one', namespace: 'shop', generation: 2 },
  status,
});
const having = (type: string, status: string) => ({ conditions: [{ type, status }] });

test('a ready object costs no read', async () => {
  expect(await new Recorded('healthy').diagnose()).toMatchObject({ health: 'ready', causes: [], reads: 0 });
});

test.each<[string, (deployment: any) => unknown, string]>([
  ['a status of an earlier spec', (deployment) => deployment.metadata.generation++, 'not-observed'],
  ['no status', (deployment) => (deployment.status = {}), 'not-observed'],
  ['an old pod left', (deployment) => deployment.status.replicas++, 'rolling-out'],
  [
    'a deletion under way',
    (deployment) => (deployment.metadata.deletionTimestamp = '2030-01-01T00:00:00Z'),
    'terminating',
  ],
])('a healthy Deployment is not ready with %s', async (_, edit, id) => {
  const cluster = new Recorded('healthy');
  edit(cluster.workload());
  expect(await cluster.diagnose()).toMatchObject({ health: 'progressing', ids: [id] });
});

test.each<[string, object | undefined, boolean]>([
  ['no status', undefined, true],
  ['other conditions', having('Synced', 'False'), true],
  ['Ready', having('Ready', 'True'), true],
  ['Ready for an earlier spec', { ...having('Ready', 'True'), observedGeneration: 1 }, false],
  ['Ready=False', having('Ready', 'False'), false],
  ['Ready=Unknown', having('Ready', 'Unknown'), false],
  ['Reconciling', having('Reconciling', 'True'), false],
  ['Stalled', having('Stalled', 'True'), false],
])('an unknown kind with %s', (_, status, ready) => {
  expect(isReady(custom(status))).toBe(ready);
});

test('a kind with a known condition is not ready without it, unless it is an earlier revision', () => {
  const secret = (status?: object): any => custom(status, 'external-secrets.io/v1', 'ExternalSecret');
  expect(isReady(secret())).toBe(false);
  expect(isReady(secret(having('Ready', 'True')))).toBe(true);

  const earlier = secret(having('Ready', 'False'));
  earlier.metadata.labels = { 'hookless.dev/config': 'one', 'hookless.dev/revision': '1' };
  earlier.metadata.annotations = { 'hookless.dev/name': 'one' };
  expect(isReady(earlier)).toBe(true);
});

test('a StatefulSet needs only the pods above its partition updated', () => {
  const set = new Recorded('crash').workload();
  set.spec.replicas = 3;
  Object.assign(set.status, { replicas: 3, readyReplicas: 3, updatedReplicas: 1 });
  expect(isReady(set)).toBe(false);
  set.spec.updateStrategy.rollingUpdate.partition = 2;
  expect(isReady(set)).toBe(true);
});

test('a StatefulSet under OnDelete is not ready while a pod is broken or old', async () => {
  const cluster = new Recorded('crash');
  const set = cluster.workload();
  set.spec.updateStrategy = { type: 'OnDelete' };
  expect((await cluster.diagnose()).ids).toEqual(['crash-loop']);

  cluster.one('Pod').status = new Recorded('healthy').one('Pod').status;
  Object.assign(set.status, { readyReplicas: 1, updatedReplicas: 1 });
  expect(isReady(set)).toBe(true);
  Object.assign(set.status, { updatedReplicas: 0, updateRevision: 'next' });
  expect(await cluster.diagnose()).toMatchObject({ ids: ['old-pod'], text: expect.stringContaining('one at a time') });
});

test('a suspended Job holds nothing up', () => {
  const job = new Recorded('hanging-job').workload();
  job.spec.suspend = true;
  expect(isReady(job)).toBe(true);
});
