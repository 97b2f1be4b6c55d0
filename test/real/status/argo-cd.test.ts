// One repository through its commits, under the real controller.
import { join } from 'node:path';
import { tempDir } from '../../support/files';
import { type ArgoCd, startArgoCd } from '../support/argo-cd';
import { type Cluster, startCluster } from '../support/cluster';
import { type Kubelet, startKubelet } from '../support/kubelet';
import { type Store, synthStore } from './store';
import { commitAll, git, refuseLabelled, reportIn, reportWith, statesOf } from './support';

const dir = tempDir();
let cluster: Cluster;
let kubelet: Kubelet;
let argoCd: ArgoCd;
let store: Store = {};

beforeAll(async () => {
  cluster = await startCluster();
  kubelet = await startKubelet(cluster);
  await refuseLabelled(cluster);
  argoCd = await startArgoCd(cluster, dir);
}, 600_000);
afterAll(() => cluster?.stop());

const expectCauses = (causes: string[], args?: string[]) => reportWith(cluster, dir, causes, args);

function synth(change: Store = {}) {
  store = { ...store, ...change };
  const sharedApplications = { store: ['database', 'shop'] };
  const options = { repoURL: argoCd.repoURL, targetRevision: 'main', sharedApplications };
  synthStore(dir, { flux: false, argoCd: options }, store);
}

function push(change: Store = {}) {
  synth(change);
  return argoCd.push();
}

test('Applications that nobody has applied are the cause, and then all is live', async () => {
  await push();
  await expectCauses(['application-not-applied Application blog', 'application-not-applied Application store']);
  await cluster.kubectl(['apply', '--server-side', '-k', join(dir, 'dist/argocd')]);
  await argoCd.settled('blog', 'store');
  expect(await reportIn(cluster, dir)).toMatchObject({ live: true, engine: 'argocd', notes: [] });
}, 300_000);

test('a release waits for another in its Application, and a fix waits behind the sync of the old commit', async () => {
  const letMigrationRun = kubelet.hold(({ spec }) => spec.containers[0].args?.[0] === 'hangs');
  await push({ schema: 'hangs', image: 'example.com/web:2' });
  await argoCd.until('store', 'waiting', ({ operationState }) => operationState?.message?.includes('Job/migrate'));
  const hanging = await reportIn(cluster, dir, ['shop']);
  expect(hanging.causes).toMatchObject([{ subject: { kind: 'Job' }, holdsUp: [{ release: 'shop' }] }]);
  expect(statesOf(hanging).shop).toBe('waiting');

  await push({ schema: 'mended' });
  const { causes } = await expectCauses(['sync-held Application store']);
  expect(causes[0].fix).toContain('argocd app terminate-op store');
  letMigrationRun();
  await argoCd.settled('store');
}, 300_000);

test('a commit that Argo CD has not fetched, and a sync that is turned off', async () => {
  await argoCd.edit('blog', { spec: { syncPolicy: { automated: null, retry: { limit: 0 } } } });
  // A branch that Argo CD does not follow.
  await git(dir, 'switch', '--create', 'edit');
  synth({ hasLegacy: true });
  await commitAll(dir);
  await expectCauses(['source-behind Application blog']);

  await git(dir, 'switch', 'main');
  await push();
  await expectCauses(['sync-off Application blog']);
});

test('a refused apply names the object', async () => {
  await push({ legacyLabels: { refuse: 'yes' } });
  await argoCd.edit('blog', { spec: { syncPolicy: { automated: { prune: true } } } });
  const { causes } = await expectCauses(['apply-refused ConfigMap legacy']);
  expect(causes[0].evidence.join()).toContain('not on a Friday');
});

test('a sync that has failed for no object is named', async () => {
  await argoCd.until('blog', 'failed', ({ operationState }) => operationState?.phase === 'Failed');
  await argoCd.edit('blog', { spec: { syncPolicy: { automated: null } } });
  await push({ legacyLabels: undefined });
  const revision = (await git(dir, 'rev-parse', 'HEAD')).trim();
  // What `argocd app terminate-op` and the controller's timeout leave behind.
  const operationState = {
    phase: 'Failed',
    message: 'Operation terminated',
    operation: { sync: { revision } },
    syncResult: { revision, resources: null },
  };
  await argoCd.edit('blog', {
    spec: { syncPolicy: { automated: { prune: true } } },
    status: { operationState },
  });
  await expectCauses(['sync-failed Application blog']);
});

test('a branch that Argo CD cannot fetch is a failing source', async () => {
  await argoCd.edit('blog', { spec: { source: { targetRevision: 'no-such-branch' } } });
  const { causes } = await expectCauses(['source-failing Application blog']);
  expect(causes[0].evidence.join()).toContain('no-such-branch');
});
