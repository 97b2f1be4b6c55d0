// One app through its commits under the real controller, with the Applications applied by hand.
import { join } from 'node:path';
import { type ArgoCdOptions, GitOpsApp, Release } from 'cdk8s-hookless';
import { tempDir } from '../../support/files';
import { stderrOf } from '../../support/synth';
import { workload } from '../core/repository';
import { ref } from '../support/api';
import { type ArgoCd, startArgoCd } from '../support/argo-cd';
import { type Cluster, startCluster } from '../support/cluster';
import { type Kubelet, startKubelet } from '../support/kubelet';

const dir = tempDir();
let cluster: Cluster;
let kubelet: Kubelet;
let argoCd: ArgoCd;

beforeAll(async () => {
  cluster = await startCluster();
  kubelet = await startKubelet(cluster);
  argoCd = await startArgoCd(cluster, dir);
}, 600_000);
afterAll(() => cluster?.stop());

async function push(options: Partial<ArgoCdOptions>, schema: string, web: string) {
  const app = new GitOpsApp({
    outdir: join(dir, 'dist'),
    lockDir: join(dir, 'lock'),
    flux: false,
    argoCd: { repoURL: argoCd.repoURL, ...options },
  });
  const database = new Release(app, 'database', { namespace: 'database' });
  workload(database, 'migrate', { kind: 'Job', args: [schema] });
  const shop = new Release(app, 'shop', { namespace: 'shop' });
  workload(shop, web);
  shop.addDependency(database);
  stderrOf(() => app.synth());
  await argoCd.push();
}

const applyApplications = () => cluster.kubectl(['apply', '--server-side', '-k', join(dir, 'dist/argocd')]);

/** The UID of each Deployment and Job, by its name. */
async function workloads() {
  const objects = [...(await cluster.api.list(ref('Deployment'))), ...(await cluster.api.list(ref('Job')))];
  return Object.fromEntries(objects.map(({ metadata }) => [metadata.name, metadata.uid]));
}

test('releases move into one Application whole, and it then keeps their order and prunes last', async () => {
  await push({}, 'v1', 'web');
  await applyApplications();
  await argoCd.settled('database', 'shop');
  const installed = await workloads();
  expect(Object.keys(installed)).toHaveLength(2);

  // The old Applications stay in the cluster, with pruning and self-heal.
  const shared = { sharedApplications: { store: ['database', 'shop'] } };
  await push(shared, 'v1', 'web');
  await argoCd.until('shop', 'stopped', ({ conditions }) =>
    conditions?.some(({ message }) => message.includes('moved-to-the-application-store')),
  );
  await applyApplications();
  await argoCd.settled('store');
  expect(await workloads()).toEqual(installed);

  const releaseMigration = kubelet.hold(({ metadata }) => metadata.namespace === 'database');
  const releaseStorefront = kubelet.hold(({ metadata }) => metadata.namespace === 'shop');
  const waitsFor = (name: string) =>
    argoCd.until('store', `waiting for ${name}`, ({ operationState }) => operationState?.message?.includes(name));
  await push(shared, 'v2', 'storefront');
  await waitsFor('Job/migrate');
  expect(await workloads()).toMatchObject(installed);
  expect(await workloads()).not.toHaveProperty('storefront');

  releaseMigration();
  await waitsFor('Deployment/storefront');
  expect(await workloads()).toMatchObject(installed);

  releaseStorefront();
  await argoCd.settled('store');
  expect(Object.keys(await workloads())).toEqual(['storefront', expect.stringMatching(/^migrate-/)]);
}, 300_000);
