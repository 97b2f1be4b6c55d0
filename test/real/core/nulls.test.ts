import { synthForTest } from '../../../lib';
import { tempDir } from '../../support/files';
import { object } from '../../support/objects';
import { newShop } from '../../support/synth';
import { fluxBuild } from '../support/build';
import { type Cluster, startCluster } from '../support/cluster';
import { fluxCrds } from '../support/crds';

let cluster: Cluster;

beforeAll(async () => {
  cluster = await startCluster({ controllers: false });
  await cluster.installCrds(await fluxCrds(['helm-controller']));
  await cluster.createNamespace('shop');
}, 600_000);
afterAll(() => cluster?.stop());

async function builtByFlux(spec: object) {
  const dir = tempDir();
  const { app, shop } = newShop({ dir });
  object(shop, 'helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'cache', { spec });
  const wave = synthForTest(app).object('Kustomization', 'shop-wave-99');
  app.synth();
  return (await fluxBuild(dir, wave)).find(({ kind }) => kind === 'HelmRelease')!;
}

test("a null comes through Flux and server-side apply in a HelmRelease's values, and is gone from typed fields", async () => {
  const values = { resources: null, probe: { httpGet: null }, list: [{ a: null }] };
  const chartRef = { kind: 'OCIRepository', name: 'cache' };
  const typed = {
    dependsOn: null,
    timeout: null,
    install: { remediation: null },
    commonMetadata: { labels: { a: null } },
  };
  // Once to create it and once to update it.
  for (const interval of ['1h', '2h']) {
    const built = await builtByFlux({ interval, chartRef: { ...chartRef, namespace: null }, values, ...typed });
    const withTypedNull = { ...built, spec: { ...(built.spec as object), timeout: null } };
    await expect(cluster.api.apply(withTypedNull)).rejects.toThrow('must be of type string');
    expect((await cluster.api.apply(built)).spec).toEqual({
      interval,
      chartRef,
      values,
      install: {},
      commonMetadata: { labels: {} },
    });
  }
});
