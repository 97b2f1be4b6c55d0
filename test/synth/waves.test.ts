import * as plus from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { tempDir } from '../support/files';
import { claim, configMap, crd, cronJob, deployment, job, mounts, object } from '../support/objects';
import { fileOf, newShop, problemsOf, wavesOf } from '../support/synth';

const RBAC = 'rbac.authorization.k8s.io/v1';

test('what an early pod needs comes with it, and the rest goes last', () => {
  const { app, shop } = newShop();
  object(shop, 'v1', 'ServiceAccount', 'migrate');
  object(shop, RBAC, 'Role', 'migrate', {
    rules: [{ apiGroups: [''], resources: ['configmaps'], resourceNames: ['named'], verbs: ['get'] }],
  });
  object(shop, RBAC, 'RoleBinding', 'migrate', {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'migrate' },
    subjects: [{ kind: 'ServiceAccount', name: 'migrate', namespace: 'shop' }],
  });
  for (const name of ['mounted', 'named', 'unused']) configMap(shop, name);
  object(shop, 'v1', 'Service', 'migrate', { spec: { selector: { app: 'migrate' } } });
  object(shop, 'networking.k8s.io/v1', 'NetworkPolicy', 'all', { spec: { podSelector: {} } });
  deployment(shop, 'web').addDependency(
    job(shop, 'migrate', { serviceAccountName: 'migrate', ...mounts.config('mounted') }),
  );

  const waves = Object.entries(wavesOf(app));
  expect(waves.filter(([, wave]) => wave !== 98)).toEqual([
    ['ConfigMap unused', 99],
    ['Deployment web', 99],
  ]);
  expect(waves).toHaveLength(11);
});

test('a CRD is ready before its resources', () => {
  const { app, shop } = newShop();
  object(shop, 'example.com/v1', 'Widget', 'one');
  crd(shop, 'Widget');
  expect(wavesOf(app)).toMatchObject({ 'CustomResourceDefinition widgets.example.com': 98, 'Widget one': 99 });
});

describe('a claim', () => {
  test('shares the wave of its first consumer, even when something depends on it', () => {
    const { app, shop } = newShop();
    const data = claim(shop, 'data');
    const web = deployment(shop, 'web', mounts.claim('data'));
    web.addDependency(data, job(shop, 'prepare'));
    expect(wavesOf(app)).toMatchObject({ 'Job prepare': 98, 'PersistentVolumeClaim data': 99, 'Deployment web': 99 });
  });

  test('that only a CronJob mounts does not hold up its wave', () => {
    const { app, shop } = newShop();
    claim(shop, 'backups');
    cronJob(shop, 'backup', mounts.claim('backups'));
    expect(fileOf(app, 'flux/waves/shop-wave-99.yaml').spec.healthCheckExprs).toMatchObject([
      { kind: 'PersistentVolumeClaim', current: expect.stringContaining('metadata.name in ["backups"]') },
    ]);
  });
});

test('CronJobs and Ingresses go last inside a construct that something depends on', () => {
  const { app, shop } = newShop();
  const database = new Construct(shop, 'database');
  deployment(database, 'db');
  cronJob(database, 'backup');
  object(database, 'networking.k8s.io/v1', 'Ingress', 'admin');
  deployment(shop, 'web').addDependency(database);
  expect(wavesOf(app)).toMatchObject({
    'Deployment db': 98,
    'CronJob backup': 99,
    'Ingress admin': 99,
    'Deployment web': 99,
  });
});

test('a StatefulSet shares a wave with its Service', () => {
  const { app, shop } = newShop();
  new plus.StatefulSet(shop, 'db', { containers: [{ image: 'db:1', portNumber: 5432 }] });
  expect(wavesOf(app)).toMatchObject({ 'StatefulSet shop-db': 99, 'Service shop-db-service': 99 });
});

test('children that depend on their parent make no cycle', () => {
  const { app, shop } = newShop();
  const parent = new Construct(shop, 'parent');
  deployment(parent, 'db');
  for (const name of ['a', 'b']) job(parent, name).addDependency(parent);
  expect(wavesOf(app)).toMatchObject({ 'Deployment db': 98, 'Job a': 99, 'Job b': 99 });
});

test('sync-wave annotations are kept as relative order', () => {
  const { app, shop } = newShop();
  job(shop, 'first').metadata.addAnnotation('argocd.argoproj.io/sync-wave', '-10');
  deployment(shop, 'middle');
  job(shop, 'last').metadata.addAnnotation('argocd.argoproj.io/sync-wave', '5');
  expect(wavesOf(app)).toMatchObject({ 'Job first': 97, 'Deployment middle': 98, 'Job last': 99 });
});

test('a cycle is shown in full', () => {
  const { app, shop } = newShop();
  const [a, b, c] = ['a', 'b', 'c'].map((name) => job(shop, name));
  a.addDependency(b);
  b.addDependency(c);
  c.addDependency(a);
  const [problem, ...others] = problemsOf(() => app.preview());
  expect(others).toEqual([]);
  for (const name of 'abc') expect(problem.message).toContain(`Job shop/${name} (shop/Job-${name}) depends on`);
});

test('a chain past the limit on depth is refused', () => {
  const { app, shop } = newShop();
  Array.from({ length: 101 }, (_, index) => job(shop, `j${index}`)).reduce(
    (before, next) => (next.addDependency(before), next),
  );
  expect(problemsOf(() => app.preview())).toMatchObject([
    { message: expect.stringContaining('the limit on dependency depth is 100') },
  ]);
});

describe('the lock', () => {
  const commit = (dir: string, objects: string[], dependency: boolean) => {
    const { app, shop } = newShop({ dir });
    const web = deployment(shop, 'web');
    for (const name of objects) web.addDependency(...[job(shop, name)].filter(() => dependency));
    app.synth();
    return app;
  };

  test('keeps an object in its wave when the dependency goes', () => {
    const dir = tempDir();
    commit(dir, ['migrate'], true);
    expect(wavesOf(commit(dir, ['migrate'], false))['Job migrate']).toBe(98);
  });

  test('remembers an object that was removed for a commit', () => {
    const dir = tempDir();
    commit(dir, ['migrate'], true);
    commit(dir, [], false);
    expect(wavesOf(commit(dir, ['migrate'], false))['Job migrate']).toBe(98);
  });
});
