import { configure, type GitOpsApp, type GitOpsAppProps, Manifest, Release } from '../../../lib';
import { HOOKLESS } from '../../../lib/manifest/annotations';
import { planOf } from '../../commands/plan/support';
import { readFiles, tempDir } from '../../support/files';
import { evaluate } from '../../support/flux-rules';
import { configMap, crd, deployment, job, object } from '../../support/objects';
import { fileOf, newApp, newShop, problemsOf, stderrOf } from '../../support/synth';

const NEW_FLUX = { flux: { version: '2.7' } };

const specOf = (app: GitOpsApp, name: string) => fileOf(app, `flux/waves/${name}.yaml`).spec;

/** The dependencies but for the entry. A `?` marks one that is passed over while it is unchanged. */
const waitsOf = (app: GitOpsApp, name: string) =>
  specOf(app, name)
    .dependsOn.slice(1)
    .map((each) => each.name + (each.readyExpr ? '?' : ''));

function addChain(release: Release, versions: number[]) {
  const jobs = versions.map((backoffLimit, index) => job(release, `${release.node.id}-${index}`, {}, { backoffLimit }));
  for (const [index, later] of jobs.slice(1).entries()) later.addDependency(jobs[index]);
  return jobs;
}

function chain(props: Parameters<typeof newApp>[0], versions = [0, 0, 0]) {
  const { app, shop } = newShop(props);
  addChain(shop, versions);
  return app;
}

describe('flux.version', () => {
  test.each([undefined, '2.5', 'v2.6.4'])('%s gives wiring without what Flux 2.7 added', (version) => {
    const app = chain({ flux: { version } });
    expect(waitsOf(app, 'shop-wave-99')).toEqual(['shop-wave-98']);
    expect(specOf(app, 'shop-wave-99')).not.toHaveProperty('healthCheckExprs');
  });

  test.each(['2.7', 'v2.7.5', '2.7.x', '2.10', '2.8.0-rc.1', '3.0'])('%s waits for each earlier wave', (version) => {
    const app = chain({ flux: { version } });
    expect(waitsOf(app, 'shop-wave-99')).toEqual(['shop-wave-97?', 'shop-wave-98?']);
    expect(specOf(app, 'shop-wave-99').dependsOn[0]).toEqual({ name: 'hookless' });
  });

  test.each([
    ['2.4', 'needs Flux 2.5'],
    ['1.7.0', 'needs Flux 2.5'],
    ['latest', 'no version of Flux'],
    [2.7, 'must be text'],
  ])('%j is refused', (version: any, message) => {
    expect(problemsOf(() => newApp({ flux: { version } }))).toMatchObject([
      { place: 'flux.version', message: expect.stringContaining(message) },
    ]);
  });

  test("an edit changes its own wave's Kustomization alone, and plan does not list that", () => {
    const before = chain(NEW_FLUX).preview().files;
    const after = chain(NEW_FLUX, [0, 1, 0]).preview().files;
    const wiring = [...after.keys()].filter((path) => path.startsWith('flux/'));
    expect(wiring.filter((path) => before.get(path) !== after.get(path))).toEqual(['flux/waves/shop-wave-98.yaml']);
    expect(planOf(before, after).clusters[0].changes.map(({ kind }) => kind)).toEqual(['Job']);
  });

  test('a patch of the health checks does not take the digest away', () => {
    const patched = (versions: number[]) => {
      const app = chain(NEW_FLUX, versions);
      app.patch('Kustomization', '*', ({ spec }) => void (spec.healthCheckExprs = []));
      return specOf(app, 'shop-wave-98');
    };
    expect(patched([0, 1, 0])).not.toEqual(patched([0, 0, 0]));
  });

  test.each<[string, (spec: any) => unknown]>([
    ['components', (spec) => (spec.components = ['../../extra'])],
    ['a dependency', (spec) => spec.dependsOn.push({ name: 'operators' })],
  ])('a wave that a patch gives %s must pass at every commit', (_, edit) => {
    const app = chain(NEW_FLUX);
    app.patch('Kustomization', 'shop-wave-98', ({ spec }) => void edit(spec));
    expect(waitsOf(app, 'shop-wave-99')).toEqual(['shop-wave-98']);
  });

  test.each([
    [{ substituteFrom: [{ kind: 'ConfigMap' as const, name: 'settings' }] }, 'shop-wave-97'],
    [{ substitute: { REGION: 'eu' } }, 'shop-wave-97?'],
  ])('with the variables %j, a wave that takes one is awaited as %s', (postBuild, awaited) => {
    const { app, shop } = newShop({ flux: { version: '2.7', postBuild } });
    const [first] = addChain(shop, [0, 0]);
    first.addDependency(configure(configMap(shop, 'region', { name: '${REGION}' }), { substitute: true }));
    expect(waitsOf(app, 'shop-wave-99')).toEqual([awaited, 'shop-wave-98?']);
  });

  test.each([100, 20, 1])(
    'the wiring of a long chain stays short when one release in %i has an outside wait',
    (every) => {
      const app = newApp(NEW_FLUX);
      let previous: Release | undefined;
      for (let index = 0; index < 100; index++) {
        const dependsOn = index % every === 0 ? [{ name: `own-${index}` }] : [];
        const release = new Release(app, `r${index}`, { namespace: 'default', flux: { dependsOn } });
        configMap(release, `c${index}`);
        if (previous) release.addDependency(previous);
        previous = release;
      }
      const wiring = [...app.preview().files].filter(([path]) => path.startsWith('flux/waves/r'));
      expect(wiring).toHaveLength(100);
      expect(Math.max(...wiring.map(([, text]) => text.match(/- name:/g)!.length))).toBeLessThan(16);
    },
  );
});

describe('between releases', () => {
  test.each<[GitOpsAppProps, string[]]>([
    [{}, ['operator-wave-98']],
    [NEW_FLUX, ['operator-wave-98?']],
  ])('with %j, an object waits for the wave that it needs', (props, waits) => {
    const app = newApp(props);
    const operator = new Release(app, 'operator', { namespace: 'operator' });
    deployment(operator, 'dashboard').addDependency(crd(operator, 'Widget'));
    object(new Release(app, 'shop', { namespace: 'shop' }), 'example.com/v1', 'Widget', 'cart');
    expect(waitsOf(app, 'shop-wave-99')).toEqual(waits);
  });

  test("a chart's tests wait for its other waves, and no release waits for them", () => {
    const { app, shop } = newShop(NEW_FLUX);
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'app:1' }] } };
    const metadata = { annotations: { [HOOKLESS.runsAt]: 'test' } };
    object(shop, 'batch/v1', 'Job', 'smoke', { metadata, spec: { template } }).addDependency(deployment(shop, 'web'));
    const reports = new Release(app, 'reports', { namespace: 'reports' });
    deployment(reports, 'reports');
    reports.addDependency(shop);

    const [ofWeb, ofTests] = app.preview().synthesis.releases.find(({ name }) => name === 'shop')!.waves;
    expect(waitsOf(app, `shop-wave-${ofTests.number}`)).toEqual([`shop-wave-${ofWeb.number}?`]);
    expect(waitsOf(app, 'reports-wave-99')).toEqual([`shop-wave-${ofWeb.number}?`]);
  });

  test("a Kustomization of the user's is awaited at every commit, by every wave behind it", () => {
    const app = newApp(NEW_FLUX);
    const base = new Release(app, 'base', { flux: { dependsOn: [{ name: 'operators' }] } });
    const shop = new Release(app, 'shop', { namespace: 'shop' });
    addChain(shop, [0, 0]);
    shop.addDependency(base);
    expect(waitsOf(app, 'shop-wave-99')).toEqual(['operators', 'shop-wave-98?']);
  });
});

test('a release has a label, its own interval, and a suspension that synth warns of where it holds others up', () => {
  const app = newApp({ cluster: 'eu' });
  const db = new Release(app, 'db', { namespace: 'db', flux: { interval: '5m', suspend: true } });
  const shop = new Release(app, 'shop', { namespace: 'shop' });
  deployment(db, 'db');
  deployment(shop, 'web');
  expect(fileOf(app, 'flux/waves/db-wave-99.yaml')).toMatchObject({
    metadata: { labels: { 'hookless.dev/release': 'db', 'hookless.dev/cluster': 'eu' } },
    spec: { interval: '5m', suspend: true },
  });
  expect(specOf(app, 'shop-wave-99').interval).toBe('1h');
  expect(specOf(app, 'shop-wave-99')).not.toHaveProperty('suspend');
  expect(app.preview().synthesis.warnings).toEqual([]);

  shop.addDependency(db);
  expect(app.preview().synthesis.warnings).toMatchObject([{ place: 'db', message: expect.stringMatching(/up shop$/) }]);
});

test("a patch that replaces a Kustomization's labels keeps ours", () => {
  const app = chain({ cluster: 'eu' });
  app.patch('Kustomization', '*', ({ metadata }) => void (metadata.labels = { team: 'platform' }));
  expect(fileOf(app, 'flux/entry.yaml').metadata.labels).toMatchObject({
    team: 'platform',
    'hookless.dev/cluster': 'eu',
  });
});

test('without waitForLastWaves, only waves that another waits for are checked for health', () => {
  const app = chain({ flux: { waitForLastWaves: false } });
  expect([97, 98, 99].map((wave) => specOf(app, `shop-wave-${wave}`).wait)).toEqual([true, true, false]);
});

test("an orphaned release's Kustomizations apply an empty folder, which goes when they do", () => {
  const dir = tempDir();
  chain({ dir }).synth();
  const orphaning = newApp({ dir });
  orphaning.removeRelease('shop', 'orphan');
  const spec = specOf(orphaning, 'shop-wave-98');
  expect(spec).toMatchObject({ path: './dist/flux/orphaned', prune: false, deletionPolicy: 'Orphan' });
  expect(spec).not.toHaveProperty('suspend');
  expect(fileOf(orphaning, 'flux/orphaned/kustomization.yaml').resources).toEqual([]);
  expect(fileOf(orphaning, 'releases/shop/wave-98/kustomization.yaml')).toBeUndefined();

  stderrOf(() => orphaning.synth());
  newApp({ dir }).synth();
  expect(Object.keys(readFiles(dir)).filter((path) => path.includes('orphaned'))).toEqual([]);
});

describe('a custom resource with a known condition', () => {
  const HIBERNATED = { 'cnpg.io/hibernation': 'on' };

  function healthOf(...clusters: { name: string; namespace?: string; annotations?: object }[]) {
    const { app, shop } = newShop();
    for (const [index, metadata] of clusters.entries()) {
      const manifest = { apiVersion: 'postgresql.cnpg.io/v1', kind: 'Cluster', metadata, spec: { instances: 1 } };
      new Manifest(shop, String(index), manifest as any);
    }
    const [{ current }] = specOf(app, 'shop-wave-99').healthCheckExprs;
    return (name: string, namespace: string, ready?: string) => {
      const status = ready ? { status: { conditions: [{ type: 'Ready', status: ready }] } } : {};
      return evaluate(current, { metadata: { name, namespace }, ...status }) === true;
    };
  }

  test('is healthy only once it has it', () => {
    const isHealthy = healthOf({ name: 'db' });
    expect([undefined, 'False', 'True'].map((ready) => isHealthy('db', 'shop', ready))).toEqual([false, false, true]);
  });

  test('is not awaited if it is stopped on purpose, though its namesake elsewhere is', () => {
    expect(healthOf({ name: 'db', annotations: HIBERNATED })('db', 'shop', 'False')).toBe(true);
    const isHealthy = healthOf({ name: 'db', annotations: HIBERNATED }, { name: 'db', namespace: 'default' });
    expect([isHealthy('db', 'shop', 'False'), isHealthy('db', 'default', 'False')]).toEqual([true, false]);
  });
});
