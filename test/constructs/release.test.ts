import { Lazy } from 'cdk8s';
import * as plus from 'cdk8s-plus-28';
import { configure, ExternalSecret, Release, RevisionedConfigMap, SecretRef } from '../../lib';
import { configMap, deployment, job, mounts, object } from '../support/objects';
import { fileOf, find, newApp, newShop, objectsOf, problemsOf, wavesOf } from '../support/synth';

const store = { name: 'vault' };

describe('the Namespace', () => {
  test('comes with the release, and Flux neither changes nor prunes it', () => {
    expect(find(objectsOf(newShop().app), 'Namespace', 'shop').metadata.annotations).toMatchObject({
      'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent',
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    });
  });

  test('is left out on request, when declared as existing, and when built in', () => {
    const app = newApp();
    new Release(app, 'a', { namespace: 'a', createNamespace: false });
    new Release(app, 'b', { namespace: 'b' }).addExisting('Namespace', 'b');
    new Release(app, 'c', { namespace: 'kube-system' });
    expect(objectsOf(app)).toEqual([]);
  });

  test('has one owner, which both wait for, when two releases share it', () => {
    const { app, shop } = newShop();
    configMap(shop, 'a');
    configMap(new Release(app, 'blog', { namespace: 'shop' }), 'b');
    expect(app.preview().synthesis.releases.map(({ name, waves }) => [name, waves[0].waitsFor])).toEqual([
      ['blog', [{ release: 'hookless-shared', wave: 99 }]],
      ['hookless-shared', []],
      ['shop', [{ release: 'hookless-shared', wave: 99 }]],
    ]);
  });

  test('becomes an ordinary object once it is patched', () => {
    const { app, shop } = newShop();
    shop.patch('Namespace', 'shop', ({ metadata }) => (metadata.labels = { team: 'a' }));
    const { metadata } = find(objectsOf(app), 'Namespace', 'shop');
    expect(metadata.labels).toEqual({ team: 'a' });
    expect(Object.keys(metadata.annotations)).not.toContain('kustomize.toolkit.fluxcd.io/ssa');
  });
});

describe('references', () => {
  test('may name what is declared as existing, in any of three ways', () => {
    const { app, shop } = newShop();
    deployment(shop, 'a', mounts.secret(shop.useSecret(SecretRef.existing('one'))));
    deployment(shop, 'b', mounts.secret(plus.Secret.fromSecretName(shop, 'import', 'two').name));
    shop.addExisting('Secret', 'three');
    deployment(shop, 'c', mounts.secret('three'));
    expect(app.preview().synthesis.releases[0].expects.map(({ name }) => name)).toEqual(['one', 'three', 'two']);
  });

  test('are not excused by a declaration for another namespace', () => {
    const { app, shop } = newShop();
    new Release(app, 'blog', { namespace: 'blog' }).addExisting('Secret', 'db');
    deployment(shop, 'web', mounts.secret('db'));
    expect(problemsOf(() => app.preview())).toMatchObject([{ rule: 'missing-reference' }]);
  });

  test('a value given for a SecretRef is refused and not shown', () => {
    const [problem] = problemsOf(() => newShop().shop.useSecret('hunter2' as any));
    expect(problem.fix).toContain('SecretRef.existing');
    expect(JSON.stringify(problem)).not.toContain('hunter2');
  });
});

describe('ExternalSecret', () => {
  test('is ready a wave before what uses it, and Flux waits for its condition', () => {
    const { app, shop } = newShop();
    const secret = new ExternalSecret(shop, 'db', { store, data: { url: 'shop/url' } });
    new plus.Deployment(shop, 'web', {
      containers: [{ image: 'app:1', envVariables: { URL: secret.envValue('url') } }],
    });

    expect(wavesOf(app)).toMatchObject({ 'ExternalSecret shop-db': 98, 'Deployment shop-web': 99 });
    expect(find(objectsOf(app), 'ExternalSecret', 'shop-db').spec).toEqual({
      refreshInterval: '1h',
      secretStoreRef: { name: 'vault', kind: 'SecretStore' },
      target: { name: 'shop-db' },
      data: [{ secretKey: 'url', remoteRef: { key: 'shop/url' } }],
    });
    expect(fileOf(app, 'flux/waves/shop-wave-98.yaml').spec.healthCheckExprs).toMatchObject([
      { kind: 'ExternalSecret' },
    ]);
  });

  test('in another namespace does not pass for the Secret', () => {
    const { app, shop } = newShop();
    const elsewhere = new ExternalSecret(new Release(app, 'blog', { namespace: 'blog' }), 'db', {
      store,
      extract: 'db',
    });
    deployment(shop, 'web', mounts.secret(shop.useSecret(elsewhere)));
    expect(problemsOf(() => app.preview())).toMatchObject([{ rule: 'missing-reference' }]);
  });

  test('lists all its bad props at once', () => {
    const problems = problemsOf(() => new ExternalSecret(newShop().shop, 'db', { refreshInterval: '1d' } as any));
    expect(problems.map(({ place }) => place)).toEqual(['shop/db: store', 'shop/db: refreshInterval']);
  });

  test('Reloader annotations name the Secrets that a workload uses', () => {
    const app = newApp();
    const shop = new Release(app, 'shop', { namespace: 'shop', reloader: true });
    deployment(shop, 'web', mounts.secret(new ExternalSecret(shop, 'db', { store, extract: 'db' }).secretName));
    expect(find(objectsOf(app), 'Deployment', 'web').metadata.annotations['secret.reloader.stakater.com/reload']).toBe(
      'shop-db',
    );
  });
});

describe('patches', () => {
  test('apply before hashing', () => {
    const names = (patched: boolean) => {
      const { app, shop } = newShop();
      job(shop, 'migrate');
      new RevisionedConfigMap(shop, 'settings', { data: { a: '1' } });
      if (patched) {
        shop.patch('Job', 'migrate', ({ spec }) => (spec!.backoffLimit = 1));
        app.patch('ConfigMap', '*', (config) => (config.data = { a: '2' }));
      }
      return [find(objectsOf(app), 'Job', 'migrate'), find(objectsOf(app), 'ConfigMap', 'shop-settings')].map(
        ({ metadata }) => metadata.name,
      );
    };
    expect(new Set([...names(false), ...names(true)]).size).toBe(4);
  });

  test('of the app reach the wiring and the records', () => {
    const { app, shop } = newShop({ argoCd: { repoURL: 'https://git.example.com/infra.git' }, revisionRecords: true });
    new RevisionedConfigMap(shop, 'settings');
    app.patch('Kustomization', 'shop-wave-99', ({ spec }) => (spec.postBuild = { substitute: { A: 'b' } }));
    app.patch('Application', 'shop', ({ spec }) => (spec.project = 'team'));
    app.patch('ConfigRevision', 'shop-settings', ({ metadata }) => (metadata.labels!.team = 'a'));
    expect(fileOf(app, 'flux/waves/shop-wave-99.yaml').spec.postBuild).toEqual({ substitute: { A: 'b' } });
    expect(fileOf(app, 'argocd/shop.yaml').spec.project).toBe('team');
    expect(find(objectsOf(app), 'ConfigRevision', 'shop-settings').metadata.labels.team).toBe('a');
  });

  test.each(['shop', 'app'] as const)('of the %s that match nothing are refused with the nearest name', (target) => {
    const made = newShop();
    deployment(made.shop, 'web');
    made[target].patch('Deployment', 'wbe', () => {});
    expect(problemsOf(() => made.app.preview())).toMatchObject([
      { fix: expect.stringContaining('did you mean "web"?') },
    ]);
  });

  test('that return a new object are refused, since it would be lost', () => {
    const { app, shop } = newShop();
    deployment(shop, 'web');
    shop.patch('Deployment', 'web', (web) => ({ ...web, spec: undefined }));
    expect(problemsOf(() => app.preview())).toMatchObject([
      { message: expect.stringContaining('returns a new object') },
    ]);
  });
});

describe('Jobs', () => {
  const nameOf = (image: string, options = {}, dependent = false) => {
    const { app, shop } = newShop();
    const migrate = configure(job(shop, 'migrate', { containers: [{ name: 'main', image }] }), options);
    if (dependent) deployment(shop, 'web').addDependency(migrate);
    return find(objectsOf(app), 'Job', 'migrate').metadata.name;
  };

  test('are named by their spec and rerun token, and not by their wave', () => {
    expect(nameOf('a:1')).toMatch(/^migrate-[0-9a-f]{10}$/);
    expect(nameOf('a:1', {}, true)).toBe(nameOf('a:1'));
    expect(new Set([nameOf('a:1'), nameOf('a:2'), nameOf('a:1', { rerunToken: 'again' })]).size).toBe(3);
    expect(nameOf('a:1', { fixedName: true })).toBe('migrate');
  });

  test('are followed by the Roles that name them', () => {
    const { app, shop } = newShop();
    job(shop, 'migrate');
    object(shop, 'rbac.authorization.k8s.io/v1', 'Role', 'waiter', {
      rules: [{ apiGroups: ['batch'], resources: ['jobs'], resourceNames: ['migrate'], verbs: ['get'] }],
    });
    const objects = objectsOf(app);
    expect(find(objects, 'Role', 'waiter').rules[0].resourceNames).toEqual([
      find(objects, 'Job', 'migrate').metadata.name,
    ]);
  });
});

test('a Manifest keeps keys that are special to JavaScript, and resolves lazy values', () => {
  const { app, shop } = newShop();
  configMap(shop, 'special', JSON.parse('{"constructor": "a", "__proto__": "b"}'));
  configMap(shop, 'lazy', { late: Lazy.any({ produce: () => 'value' }) });
  expect(Object.entries(fileOf(app, 'releases/shop/wave-99/configmap-special.yaml').data)).toEqual([
    ['__proto__', 'b'],
    ['constructor', 'a'],
  ]);
  expect(find(objectsOf(app), 'ConfigMap', 'lazy').data).toEqual({ late: 'value' });
});
