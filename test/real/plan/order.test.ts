import { join } from 'node:path';
import { Manifest, Release } from '../../../lib';
import { deployment, idsOf, object, planOf, template } from '../../commands/plan/support';
import { readFiles, tempDir } from '../../support/files';
import { newApp } from '../../support/synth';
import { ref } from '../support/api';
import { waitFor } from '../support/processes';
import { type Site, startSite } from '../support/site';

let site: Site;
beforeAll(async () => (site = await startSite()), 600_000);
afterAll(() => site?.cluster.stop());

const pod = { securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } } };
const container = { securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } } };
const web = (name: string) => deployment(name, { pod, container });
const migration = (image: string) =>
  object('batch/v1', 'Job', 'migrate', {
    spec: { template: template('migrate', { ...pod, restartPolicy: 'Never' }, { ...container, image }) },
  });

test('a workload that the plan says is pruned early is gone while its successor waits for a Job', async () => {
  const dir = tempDir();
  const commit = (first: any, second: any) => {
    const app = newApp({ dir, flux: { path: './dist' } });
    const shop = new Release(app, 'shop', { namespace: 'shop' });
    new Manifest(shop, 'second', second).node.addDependency(new Manifest(shop, 'first', first));
    app.synth();
    return { files: readFiles(dir), tree: new Map(Object.entries(readFiles(join(dir, 'dist')))) };
  };
  const from = commit(web('old'), migration('migrate:1'));
  const to = commit(migration('migrate:2'), web('new'));
  expect(idsOf(planOf(from.tree, to.tree))).toEqual(['pruned-early:Deployment/shop/old']);

  const { cluster, flux, kubelet } = site;
  const deployments = async () =>
    (await cluster.api.list(ref('Deployment', 'shop'))).map(({ metadata }) => metadata.name);
  await flux.push(from.files);
  await flux.follow();
  await flux.settled();
  expect(await deployments()).toEqual(['old']);

  const release = kubelet.hold(({ metadata }) => metadata.labels!.app === 'migrate');
  await flux.push(to.files);
  await waitFor('the Job', () => flux.isCheckingHealth('shop-wave-98'));
  expect(await deployments()).toEqual([]);
  release();
  await flux.settled();
  expect(await deployments()).toEqual(['new']);
});
