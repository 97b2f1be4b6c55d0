import { Release } from '../../lib';
import { EMPTY_LOCK } from '../../lib/lock/lock';
import { synthesize } from '../../lib/synth/synthesize';
import { tempDir } from '../support/files';
import { claim, configMap, crd, deployment, job, mounts, object } from '../support/objects';
import { newApp, problemsOf, wavesOf } from '../support/synth';

const NETWORKING = 'networking.k8s.io/v1';

function newReleases(names: string[], dir?: string) {
  const app = newApp({ dir });
  return { app, releases: names.map((name) => new Release(app, name, { namespace: name })) };
}

/** What each wave waits for in other releases. */
function waitsOf(app: ReturnType<typeof newApp>) {
  return app
    .preview()
    .synthesis.releases.flatMap(({ name, waves }) =>
      waves.flatMap(({ number, waitsFor }) =>
        waitsFor.map(({ release, wave }) => `${name} ${number} <- ${release} ${wave}`),
      ),
    );
}

function monitorCrd(release: Release) {
  object(release, 'apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'servicemonitors.monitoring.coreos.com', {
    spec: {
      group: 'monitoring.coreos.com',
      scope: 'Namespaced',
      names: { kind: 'ServiceMonitor', plural: 'servicemonitors' },
    },
  });
}
const monitor = (release: Release, name: string) => object(release, 'monitoring.coreos.com/v1', 'ServiceMonitor', name);
const ingress = (release: Release, name: string, spec = {}) =>
  object(release, NETWORKING, 'Ingress', name, { spec: { ingressClassName: 'public', ...spec } });

function platform(dir?: string) {
  const { app, releases } = newReleases(['edge', 'metrics', 'shop'], dir);
  const [edge, metrics, shop] = releases;
  object(edge, NETWORKING, 'IngressClass', 'public');
  deployment(edge, 'proxy');
  monitor(edge, 'proxy-metrics');
  monitorCrd(metrics);
  deployment(metrics, 'prometheus');
  ingress(metrics, 'dashboards');
  deployment(shop, 'web');
  return { app, edge, metrics, shop };
}

test("releases that use each other's CRD and class wait for those alone, and hold up no workload", () => {
  const { app, shop } = platform();
  configMap(shop, 'read-through-the-api');
  ingress(shop, 'storefront');
  monitor(shop, 'web-metrics');
  expect(wavesOf(app)).toMatchObject({
    'IngressClass public': 97,
    'Deployment proxy': 98,
    'ServiceMonitor proxy-metrics': 99,
    'CustomResourceDefinition servicemonitors.monitoring.coreos.com': 97,
    'Deployment prometheus': 98,
    'Ingress dashboards': 99,
    'ConfigMap read-through-the-api': 98,
    'Deployment web': 98,
    'Ingress storefront': 99,
    'ServiceMonitor web-metrics': 99,
  });
  expect(waitsOf(app)).toEqual([
    'edge 99 <- metrics 97',
    'metrics 99 <- edge 97',
    'shop 99 <- edge 97',
    'shop 99 <- metrics 97',
  ]);
  expect(app.preview().synthesis.releases.flatMap(({ dependsOn }) => dependsOn)).toEqual([]);
});

test('the stream has each object after what it needs', () => {
  const kinds = [
    ...platform()
      .app.synthYaml()
      .matchAll(/^kind: (.*)/gm),
  ].map(([, kind]) => kind);
  expect(kinds.indexOf('CustomResourceDefinition')).toBeLessThan(kinds.indexOf('ServiceMonitor'));
  expect(kinds.indexOf('IngressClass')).toBeLessThan(kinds.indexOf('Ingress'));
  expect(kinds.filter((kind) => kind === 'Deployment')).toHaveLength(3);
});

test('a class that needs a Job goes right behind it', () => {
  const { app, releases } = newReleases(['edge', 'shop']);
  const [edge, shop] = releases;
  const prepare = job(edge, 'prepare');
  object(edge, NETWORKING, 'IngressClass', 'public').addDependency(prepare);
  deployment(edge, 'proxy').addDependency(prepare);
  ingress(shop, 'storefront');
  expect(wavesOf(app)).toMatchObject({ 'Job prepare': 97, 'IngressClass public': 98, 'Deployment proxy': 99 });
});

test('an Ingress does not hold up what a third release needs of its own', () => {
  const { app, shop } = platform();
  const routing = new Release(app, 'routing', { namespace: 'shop' });
  configMap(routing, 'hosts');
  ingress(routing, 'storefront');
  deployment(shop, 'worker', mounts.config('hosts'));
  expect(wavesOf(app)).toMatchObject({ 'ConfigMap hosts': 98, 'Ingress storefront': 99 });
});

test('a Certificate that only an Ingress uses holds no workload up', () => {
  const { app, metrics, shop } = platform();
  object(metrics, 'cert-manager.io/v1', 'ClusterIssuer', 'acme');
  object(shop, 'cert-manager.io/v1', 'Certificate', 'site', {
    spec: { secretName: 'site-tls', issuerRef: { kind: 'ClusterIssuer', name: 'acme' } },
  });
  ingress(shop, 'storefront', { tls: [{ secretName: 'site-tls' }] });
  const waves = wavesOf(app);
  expect(waves['Deployment web']).toBeLessThan(waves['Certificate site']);
});

test('an unknown custom resource stays with the workloads, which may need it', () => {
  const { app, metrics, shop } = platform();
  crd(metrics, 'Database');
  object(shop, 'example.com/v1', 'Database', 'orders');
  expect(wavesOf(app)).toMatchObject({ 'Deployment web': 99, 'Database orders': 99 });
  expect(waitsOf(app)).toContain('shop 99 <- metrics 97');
});

test('an earlier wave does not wait for what a later one needs', () => {
  const { app, releases } = newReleases(['auth', 'shop']);
  const [auth, shop] = releases;
  const login = deployment(auth, 'login');
  deployment(auth, 'admin').addDependency(login);
  deployment(shop, 'web').addDependency(job(shop, 'migrate'), login);
  expect(waitsOf(app)).toEqual(['shop 99 <- auth 98']);
});

test('a dependency on a release means all of it, and moves nothing', () => {
  const { app, releases } = newReleases(['metrics', 'shop']);
  const [metrics, shop] = releases;
  monitorCrd(metrics);
  deployment(metrics, 'prometheus');
  deployment(shop, 'web');
  monitor(shop, 'web-metrics');
  shop.addDependency(metrics);
  expect(new Set(Object.values(wavesOf(app)))).toEqual(new Set([99]));
  expect(app.preview().synthesis.releases[1].dependsOn).toEqual(['metrics']);
});

test('a claim that another release mounts stays with its own first pod', () => {
  const app = newApp();
  const [files, shop] = ['files', 'shop'].map((name) => new Release(app, name, { namespace: 'shop' }));
  claim(files, 'uploads');
  deployment(files, 'indexer', mounts.claim('uploads')).addDependency(job(shop, 'prepare'));
  const indexed = deployment(shop, 'web', mounts.claim('uploads'));
  job(files, 'report').addDependency(indexed);
  const waves = wavesOf(app);
  expect(waves['PersistentVolumeClaim uploads']).toBe(waves['Deployment indexer']);
  expect(waves['Deployment indexer']).toBeLessThan(waves['Job report']);
});

describe('objects that need each other crosswise', () => {
  function crosswise(dir: string, alter: (jobs: Record<string, any>) => void) {
    const { app, releases } = newReleases(['blog', 'shop'], dir);
    const [blog, shop] = releases;
    alter({ a: job(shop, 'a'), b: job(blog, 'b'), c: job(blog, 'c'), d: job(shop, 'd') });
    return app;
  }
  const cross = ({ a, b, c, d }: Record<string, any>) => {
    a.addDependency(b);
    c.addDependency(d);
  };

  test('get waves that form no cycle', () => {
    expect(waitsOf(crosswise(tempDir(), cross))).toEqual(['blog 99 <- shop 98', 'shop 99 <- blog 98']);
  });

  test('do so too where the lock has them the wrong way round, and none moves later', () => {
    const dir = tempDir();
    crosswise(dir, ({ a, b, c, d }) => {
      d.addDependency(a);
      b.addDependency(c);
    }).synth();
    expect(wavesOf(crosswise(dir, cross))).toMatchObject({ 'Job a': 98, 'Job b': 97, 'Job c': 98, 'Job d': 97 });
  });
});

describe('a true cycle is shown', () => {
  test('between objects', () => {
    const { app, releases } = newReleases(['blog', 'shop']);
    const [a, b] = [job(releases[0], 'a'), job(releases[1], 'b')];
    a.addDependency(b);
    b.addDependency(a);
    const [problem, ...others] = problemsOf(() => app.preview());
    expect(others).toEqual([]);
    expect(problem.message).toMatch(/cycle between releases/);
    expect(problem.message).toContain('Job blog/a (blog/Job-a) depends on');
    expect(problem.message).toContain('Job shop/b (shop/Job-b) depends on');
  });

  test('between whole releases', () => {
    const { app, edge, metrics } = platform();
    metrics.addDependency(edge);
    edge.addDependency(metrics);
    expect(problemsOf(() => app.preview())).toMatchObject([
      { message: expect.stringContaining('edge needs metrics: addDependency') },
    ]);
  });

  test('through a dependency on a whole release', () => {
    const { app, edge, metrics } = platform();
    metrics.addDependency(edge);
    const [{ message }] = problemsOf(() => app.preview());
    expect(message).toMatch(/the release metrics, which depends on\n.*all of the release edge, which includes\n/);
    expect(message).toContain('ServiceMonitor edge/proxy-metrics');
  });
});

describe('a guess about another release', () => {
  /** In each of two releases, the start of a chain of Jobs seems to need a ConfigMap of the other. */
  function mutual(depth: number) {
    const app = newApp();
    for (const [name, other] of [
      ['blog', 'shop'],
      ['shop', 'blog'],
    ]) {
      const release = new Release(app, name, { namespace: 'apps', createNamespace: false });
      configMap(release, `${name}-settings`);
      let previous = object(release, 'example.com/v1', 'Widget', `${name}-widget`, {
        spec: { config: `${other}-settings` },
      });
      for (let index = 1; index < depth; index++) {
        const next = job(release, `${name}-${index}`);
        next.addDependency(previous);
        previous = next;
      }
    }
    return app;
  }

  test('is kept where waves can be split for it', () => {
    expect(waitsOf(mutual(2))).toEqual(['blog 98 <- shop 97', 'shop 98 <- blog 97']);
  });

  test('gives way where there is no number left', () => {
    expect(waitsOf(mutual(100))).toEqual([]);
  });
});

test('a ring of 2,000 releases, each waiting for the one before, needs two waves at most', () => {
  const names = Array.from({ length: 2000 }, (_, index) => `r${index}`);
  const resource = (release: string, name: string) => ({
    release,
    place: name,
    object: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'default' } },
  });
  const need = (from: string, to: string) => ({
    from: [`ConfigMap/default/${from}`],
    to: [`ConfigMap/default/${to}`],
    place: from,
  });
  const { releases } = synthesize(
    {
      releases: names.map((name) => ({ name, place: name })),
      resources: [...names.map((name) => resource(name, name)), resource('r0', 'last')],
      dependencies: [...names.slice(1).map((name, index) => need(name, names[index])), need('last', 'r1999')],
    },
    EMPTY_LOCK,
  );
  expect(releases.filter(({ waves }) => waves.length > 1).map(({ name }) => name)).toEqual(['r0']);
  expect(releases.flatMap(({ waves }) => waves.flatMap(({ waitsFor }) => waitsFor))).toHaveLength(2000);
});
