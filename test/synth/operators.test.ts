import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Construct } from 'constructs';
import type { GitOpsApp, KindFacts } from '../../lib';
import { compare } from '../../lib/commands/plan/compare';
import { EMPTY_LOCK, type Lock } from '../../lib/lock/lock';
import { misspeltFor } from '../../lib/manifest/misspelling';
import { Snapshot } from '../../lib/output/read/snapshot';
import { objectsInOrder } from '../../lib/output/stream';
import { synthesize } from '../../lib/synth/synthesize';
import { hookless } from '../support/cli';
import { tempDir } from '../support/files';
import * as chart from '../support/manifests';
import { configMap, crd, deployment, job, mounts, object } from '../support/objects';
import { find, newShop, objectsOf, problemsOf, wavesOf } from '../support/synth';

const ESO = 'external-secrets.io/v1';
const GATEWAY = 'gateway.networking.k8s.io/v1';
const RBAC = 'rbac.authorization.k8s.io/v1';

const warningsOf = (app: GitOpsApp) => app.preview().synthesis.warnings.map(({ message }) => message);
const refusalOf = (app: GitOpsApp) => problemsOf(() => app.preview()).map(({ message, fix }) => `${message}: ${fix}`);

/** The Secrets that the README asks for. */
function secretsToMake(app: GitOpsApp) {
  const [, readme] = [...app.preview().files].find(([path]) => path.endsWith('shop/README.md'))!;
  const section = readme.split('## ').find((text) => text.startsWith('What it expects to find'))!;
  return [...section.matchAll(/^\| Secret \| `(.*?)`/gm)].map(([, name]) => name);
}

function jobWithRights(scope: Construct, rule: object, container: object, pod: object = {}) {
  object(scope, 'v1', 'ServiceAccount', 'setup');
  object(scope, RBAC, 'Role', 'setup', { rules: [{ apiGroups: [''], resources: ['secrets'], ...rule }] });
  object(scope, RBAC, 'RoleBinding', 'setup', {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'setup' },
    subjects: [{ kind: 'ServiceAccount', name: 'setup', namespace: 'shop' }],
  });
  job(scope, 'setup', { serviceAccountName: 'setup', containers: [{ name: 'a', image: 'a:1', ...container }], ...pod });
}

describe('a Secret that an operator makes', () => {
  test.each([false, true])('puts a Job after its database, with addExisting: %s', (isDeclared) => {
    const { app, shop } = newShop();
    object(shop, 'postgresql.cnpg.io/v1', 'Cluster', 'orders', { spec: { instances: 1 } });
    deployment(shop, 'web').addDependency(job(shop, 'migrate', mounts.secret('orders-app')));
    if (isDeclared) shop.addExisting('Secret', 'orders-app');
    const waves = wavesOf(app);
    expect(waves['Cluster orders']).toBeLessThan(waves['Job migrate']);
    expect(secretsToMake(app)).toEqual([]);
  });

  test.each(['orders-ap', 'orders-superuser'])('is not taken for %s, which the operator does not make', (name) => {
    const { app, shop } = newShop();
    object(shop, 'postgresql.cnpg.io/v1', 'Cluster', 'orders', { spec: { instances: 1 } });
    job(shop, 'migrate', mounts.secret(name));
    expect(refusalOf(app)).toEqual([expect.stringContaining(`Secret shop/${name}`)]);
  });

  test.each([
    ['its spec', 'login', { writeConnectionSecretToRef: { name: 'login' } }],
    ['a field shaped like a reference', 'login', { output: { secretRef: { name: 'login' } } }],
    ['its own name', 'queue', {}],
    ['the start of its name', 'queue-default-user', {}],
    ['the middle of its name', 'admin.queue.credentials', {}],
  ])('is guessed for a kind in no table from %s', (_, name, spec) => {
    const { app, shop } = newShop();
    object(shop, 'example.com/v1', 'Broker', 'queue', { spec });
    job(shop, 'seed', mounts.secret(name));
    const waves = wavesOf(app);
    expect(waves['Broker queue']).toBeLessThan(waves['Job seed']);
    expect(secretsToMake(app)).toEqual([]);
  });

  test('is not one that the resource reads', () => {
    const { app, shop } = newShop();
    object(shop, 'example.com/v1', 'Broker', 'queue', { spec: { adminSecretRef: { name: 'queue-admin' } } });
    job(shop, 'seed', mounts.secret('queue-admin'));
    expect(refusalOf(app)).toEqual([expect.stringContaining('Secret shop/queue-admin')]);
    shop.addExisting('Secret', 'queue-admin');
    expect(secretsToMake(app)).toEqual(['shop/queue-admin']);
  });

  test('is not one that shares its name with a policy', () => {
    const { app, shop } = newShop();
    object(shop, 'example.com/v1', 'TrafficPolicy', 'web');
    deployment(shop, 'web', mounts.secret('web-login'));
    expect(refusalOf(app)).toEqual([expect.stringContaining('Secret shop/web-login')]);
  });

  test('does not hide a misspelling', () => {
    const { app, shop } = newShop();
    object(shop, 'example.com/v1', 'Broker', 'queue');
    object(shop, 'v1', 'Secret', 'queue-token');
    job(shop, 'seed', mounts.secret('queue-tokne'));
    expect(refusalOf(app)).toEqual([expect.stringContaining('did you mean "queue-token"?')]);
  });

  test('may have two makers, and its reader is after both', () => {
    const { app, shop } = newShop();
    object(shop, ESO, 'ExternalSecret', 'orders-app');
    object(shop, 'postgresql.cnpg.io/v1', 'Cluster', 'orders');
    job(shop, 'seed', mounts.secret('orders-app'));
    const waves = wavesOf(app);
    expect(Math.max(waves['Cluster orders'], waves['ExternalSecret orders-app'])).toBeLessThan(waves['Job seed']);
  });

  test('makes no cycle where the controller would take an existing one', () => {
    const { app, shop } = newShop();
    const ingress = object(shop, 'networking.k8s.io/v1', 'Ingress', 'site', {
      metadata: { annotations: { 'cert-manager.io/cluster-issuer': 'public' } },
      spec: { tls: [{ secretName: 'tls' }] },
    });
    ingress.addDependency(deployment(shop, 'web', mounts.secret('tls')));
    const waves = wavesOf(app);
    expect(waves['Deployment web']).toBeLessThan(waves['Ingress site']);
  });

  test('may come from a cluster-wide object', () => {
    const { app, shop } = newShop();
    object(shop, 'trust.cert-manager.io/v1alpha1', 'Bundle', 'roots', {
      spec: { target: { configMap: { key: 'a' } } },
    });
    deployment(shop, 'web').addDependency(job(shop, 'seed', mounts.config('roots')));
    const waves = wavesOf(app);
    expect(waves['Bundle roots']).toBeLessThanOrEqual(waves['Job seed']);
  });
});

describe('a Secret that a Job makes', () => {
  const script = { volumes: [{ name: 'script', configMap: { name: 'script' } }] };

  test.each([
    ['its arguments', { verbs: ['create'] }, { args: ['--secret-name=signing-key'] }, {}],
    ['its Role', { verbs: ['patch'], resourceNames: ['signing-key'] }, {}, {}],
    ['its script', { verbs: ['*'] }, {}, script],
  ])('is found by %s', (_, rule, container, pod) => {
    const { app, shop } = newShop();
    configMap(shop, 'script', { 'run.sh': 'kubectl create secret generic signing-key' });
    jobWithRights(shop, rule, container, pod);
    deployment(shop, 'web', mounts.secret('signing-key'));
    const waves = wavesOf(app);
    expect(waves['Job setup']).toBeLessThan(waves['Deployment web']);
    expect(secretsToMake(app)).toEqual([]);
  });

  test('needs the right to create it', () => {
    const { app, shop } = newShop();
    jobWithRights(shop, { verbs: ['get'] }, { args: ['signing-key'] });
    deployment(shop, 'web', mounts.secret('signing-key'));
    expect(refusalOf(app)).toEqual([expect.stringContaining('Secret shop/signing-key')]);
  });
});

test('the README asks for the keys that an existing Secret is declared with', () => {
  const resources = [{ object: chart.deployment('web', mounts.secret('login')), release: 'shop', place: 'a' }];
  const existing = [{ kind: 'Secret', name: 'login', namespace: 'shop', keys: ['user'] }];
  const releases = [{ name: 'shop', namespace: 'shop', place: 'shop' }];
  const [{ expects }] = synthesize({ releases, resources, existing }, EMPTY_LOCK).releases;
  expect(expects).toContainEqual({ ...existing[0], optional: false });
});

describe('a merge', () => {
  const merge = (scope: Construct) =>
    object(scope, ESO, 'ExternalSecret', 'extra', { spec: { target: { name: 'login', creationPolicy: 'Merge' } } });

  test('comes after its Secret and before the readers', () => {
    const { app, shop } = newShop();
    object(shop, 'v1', 'Secret', 'login');
    merge(shop);
    deployment(shop, 'web', mounts.secret('login'));
    const waves = wavesOf(app);
    expect(waves['Secret login']).toBeLessThan(waves['ExternalSecret extra']);
    expect(waves['ExternalSecret extra']).toBeLessThan(waves['Deployment web']);
  });

  test('leaves a Secret from outside the app to the user', () => {
    const { app, shop } = newShop();
    merge(shop);
    deployment(shop, 'web', mounts.secret('login'));
    expect(secretsToMake(app)).toEqual(['shop/login']);
  });
});

describe("the Secrets Store CSI driver's Secret", () => {
  const volumes = [
    { name: 'v', csi: { driver: 'secrets-store.csi.k8s.io', volumeAttributes: { secretProviderClass: 'cloud' } } },
  ];
  function shopWithReader() {
    const { app, shop } = newShop();
    object(shop, 'secrets-store.csi.x-k8s.io/v1', 'SecretProviderClass', 'cloud', {
      spec: { secretObjects: [{ secretName: 'login' }] },
    });
    deployment(shop, 'last').addDependency(job(shop, 'seed', mounts.secret('login')));
    return { app, shop };
  }

  test('brings along a pod that mounts the volume', () => {
    const { app, shop } = shopWithReader();
    deployment(shop, 'web', { volumes });
    const waves = wavesOf(app);
    expect(waves['SecretProviderClass cloud']).toBeLessThanOrEqual(waves['Deployment web']);
    expect(waves['Deployment web']).toBeLessThanOrEqual(waves['Job seed']);
    expect(warningsOf(app)).toEqual([]);
  });

  test('is warned of if no pod does', () => {
    expect(warningsOf(shopWithReader().app)).toEqual([expect.stringContaining('only while a pod mounts')]);
  });
});

test('a Gateway is not held back by the certificate that is issued through it', () => {
  const { app, shop } = newShop();
  object(shop, GATEWAY, 'Gateway', 'edge', {
    spec: { listeners: [{ tls: { certificateRefs: [{ kind: 'Secret', name: 'tls' }] } }] },
  });
  object(shop, 'cert-manager.io/v1', 'Issuer', 'acme', {
    spec: { acme: { solvers: [{ http01: { gatewayHTTPRoute: { parentRefs: [{ name: 'edge' }] } } }] } },
  });
  object(shop, 'cert-manager.io/v1', 'Certificate', 'site', {
    spec: { secretName: 'tls', issuerRef: { name: 'acme' } },
  });
  deployment(shop, 'web', mounts.secret('tls'));
  const waves = wavesOf(app);
  expect(waves['Gateway edge']).toBeLessThanOrEqual(waves['Certificate site']);
  expect(waves['Certificate site']).toBeLessThan(waves['Deployment web']);
});

describe('a reference that may lead outside the app', () => {
  function routeTo(name: string) {
    const { app, shop } = newShop();
    object(shop, 'v1', 'Service', 'checkout-v1');
    object(shop, GATEWAY, 'HTTPRoute', 'site', {
      spec: { parentRefs: [{ name: 'edge', namespace: 'net' }], rules: [{ backendRefs: [{ name }] }] },
    });
    return { app, shop };
  }
  function fetchFrom(name: string) {
    const { app, shop } = newShop();
    object(shop, ESO, 'ClusterSecretStore', 'vault');
    object(shop, ESO, 'ExternalSecret', 'login', { spec: { secretStoreRef: { kind: 'ClusterSecretStore', name } } });
    return app;
  }

  test('is refused if misspelt, until it is declared', () => {
    const { app, shop } = routeTo('chekout-v1');
    expect(refusalOf(app)).toEqual([expect.stringContaining('did you mean "checkout-v1"?')]);
    shop.addExisting('Service', 'chekout-v1');
    expect(warningsOf(app)).toEqual([]);
    expect(refusalOf(fetchFrom('valut'))).toEqual([expect.stringContaining('did you mean "vault"?')]);
  });

  test('passes otherwise, a Service with a warning', () => {
    expect(warningsOf(routeTo('checkout-v2').app)).toEqual([expect.stringContaining('Service shop/checkout-v2')]);
    expect(warningsOf(fetchFrom('platform'))).toEqual([]);
  });

  test.each([
    ['zone-a', 'zone-b'],
    ['db-ro', 'db-rw'],
    ['vault2', 'vault'],
    ['api', 'app'],
  ])('%s is no misspelling of %s', (name, candidate) => {
    expect(misspeltFor(name, [candidate])).toBeUndefined();
  });
});

describe('scope', () => {
  test.each([
    ['generators.external-secrets.io/v1alpha1', 'ClusterGenerator', undefined],
    ['trust.cert-manager.io/v1alpha1', 'Bundle', undefined],
    ['karpenter.sh/v1', 'NodePool', undefined],
    ['example.com/v1', 'ClusterBackupPolicy', undefined],
    ['example.com/v1', 'ClusterWidget', undefined],
    ['example.com/v1', 'ClusterInstallation', 'shop'],
    ['example.com/v1', 'ClusterAccessPolicy', 'shop'],
    ['addons.cluster.x-k8s.io/v1beta1', 'ClusterResourceSetBinding', 'shop'],
  ])('%s %s gets the namespace %s', (apiVersion, kind, namespace) => {
    const { app, shop } = newShop();
    crd(shop, 'ClusterAccessPolicy');
    object(shop, 'example.com/v1', 'Widget', 'twin');
    const subject = object(shop, apiVersion, kind, 'a');
    deployment(shop, 'web').addDependency(subject);
    expect(find(objectsOf(app), kind, 'a').metadata.namespace).toBe(namespace);
    const waves = wavesOf(app);
    expect(waves[`${kind} a`]).toBeLessThan(waves['Deployment web']);
  });

  test('a cluster-wide object follows the revisions of a config that it names', () => {
    const bundle = chart.plain('trust.cert-manager.io/v1alpha1', 'Bundle', 'roots', {
      spec: { sources: [{ configMap: { name: 'partners', key: 'key' } }] },
    });
    const resources = [
      { object: bundle, release: 'shop', place: 'a' },
      { object: chart.configMap('partners'), release: 'shop', place: 'b', revisioned: { history: 1 } },
    ];
    const releases = [{ name: 'shop', namespace: 'shop', place: 'shop' }];
    const objects = synthesize({ releases, resources }, EMPTY_LOCK).releases.flatMap(objectsInOrder);
    const { name } = find(objects, 'Bundle', 'roots').spec.sources[0].configMap;
    expect(name).toMatch(/^partners-/);
    expect(name).toBe(find(objects, 'ConfigMap', 'partners').metadata.name);
  });

  function afterUpgrade(apiVersion: string, kind: string) {
    const key = `${kind}.${apiVersion.split('/')[0]}/shop/a`;
    const objects = new Map([[key, { wave: 97, protected: true }]]);
    const lock: Lock = { ...EMPTY_LOCK, releases: new Map([['shop', { waves: [97, 99], objects }]]) };
    const resources = [{ object: chart.plain(apiVersion, kind, 'a'), release: 'shop', place: 'a' }];
    const synthesis = synthesize({ releases: [{ name: 'shop', namespace: 'shop', place: 'shop' }], resources }, lock);
    expect(synthesis.warnings).toEqual([]);
    return [...synthesis.lock.releases.get('shop')!.objects].map(([each, { wave }]) => [each, wave]);
  }

  test('an object that the lock has under a namespace keeps its wave', () => {
    expect(afterUpgrade('karpenter.sh/v1', 'NodePool')).toEqual([['NodePool.karpenter.sh//a', 97]]);
  });

  test('no guess takes the namespace off an object that is deployed with one', () => {
    expect(afterUpgrade('example.com/v1', 'ClusterPolicy')).toEqual([['ClusterPolicy.example.com/shop/a', 97]]);
  });

  test('plan finds no change from an output that had the namespace', () => {
    const { app, shop } = newShop();
    object(shop, 'karpenter.sh/v1', 'NodePool', 'spot');
    const files = new Map(app.preview().files);
    const [path, text] = [...files].find(([, content]) => content.includes('kind: NodePool'))!;
    files.set(path, text.replace('  name: spot\n', '  name: spot\n  namespace: shop\n'));
    expect(files.get(path)).not.toBe(text);
    const before = new Snapshot(files, '', new Map());
    const after = new Snapshot(app.preview().files, '', new Map());
    expect(before.ofKind('NodePool').has('NodePool.karpenter.sh/shop/spot')).toBe(true);
    expect(compare({ before, after })).toEqual([]);
  });
});

describe("an app's own entries", () => {
  const kinds: KindFacts[] = [
    {
      group: 'example.com',
      kind: 'Broker',
      references: [{ path: 'spec.realm', kind: 'Realm', group: 'example.com', need: 'required', waits: 'ready' }],
      makes: [{ kind: 'Secret', nameAt: ['spec.users.*'], prefix: 'user-' }],
    },
    { group: 'example.com', kind: 'Realm', clusterScoped: true },
  ];

  test('give references, Secrets and scope', () => {
    const { app, shop } = newShop({ kinds });
    object(shop, 'example.com/v1', 'Realm', 'staff');
    object(shop, 'example.com/v1', 'Broker', 'queue', { spec: { realm: 'staff', users: ['orders'] } });
    job(shop, 'seed', mounts.secret('user-orders'));
    expect(wavesOf(app)).toMatchObject({ 'Realm staff': 97, 'Broker queue': 98, 'Job seed': 99 });
    expect(find(objectsOf(app), 'Realm', 'staff').metadata.namespace).toBeUndefined();
    expect(warningsOf(app)).toEqual([]);

    job(shop, 'other', mounts.secret('queue-admin'));
    expect(refusalOf(app)).toEqual([expect.stringContaining('Secret shop/queue-admin')]);
  });

  test.each([
    [{ group: 'example.com/v1' }, 'kinds[0].group'],
    [{ make: [] }, 'kinds[0].make'],
    [{ references: [{ path: 'spec.users[0]', kind: 'Secret' }] }, 'kinds[0].references[0].path'],
    [{ ready: { condition: "a' || true" } }, 'kinds[0].ready.condition'],
    [{ makes: [{ kind: 'Secret', when: [{}] }] }, 'kinds[0].makes[0].when[0]'],
  ])('%j is refused', (fault, place) => {
    const problems = problemsOf(() => newShop({ kinds: [{ group: 'example.com', kind: 'Broker', ...fault }] }));
    expect(problems.map((problem) => problem.place)).toEqual([place]);
  });

  test.each([
    [{ kind: 'Brokerclaim' }, 'write BrokerClaim'],
    [{ references: [{ path: 'spec.config', kind: 'Configmap' }] }, 'write ConfigMap'],
  ])('%j is refused for its letter case', async (slip, fix) => {
    const cwd = tempDir({ 'kinds.yaml': JSON.stringify([{ group: 'example.com', kind: 'BrokerClaim', ...slip }]) });
    const stdin = chart.stream(chart.plain('example.com/v1', 'BrokerClaim', 'queue'));
    for (const command of ['unhook', 'check']) {
      const result = await hookless([command, '-', '-n', 'shop', '--kinds', 'kinds.yaml'], { cwd, stdin });
      expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(fix) });
    }
  });

  test('come from a file on the command line', async () => {
    const cwd = tempDir();
    const file = join(cwd, 'kinds.yaml');
    writeFileSync(file, JSON.stringify(kinds));
    const stdin = chart.stream(
      chart.plain('example.com/v1', 'Broker', 'queue', { spec: { users: ['orders'] } }),
      chart.deployment('web', mounts.secret('user-orders')),
    );
    const run = (...args: string[]) => hookless([...args, '-', '-n', 'shop'], { cwd, stdin });
    expect((await run('unhook', '--kinds', 'kinds.yaml')).stdout).toMatch(/sync-wave: ["']98/);
    expect((await run('check')).stdout).toContain('user-orders');
    expect((await run('check', '--kinds', 'kinds.yaml')).stdout).not.toContain('user-orders');

    writeFileSync(file, readFileSync(file, 'utf8').replace('nameAt', 'nameat'));
    const refused = await run('unhook', '--kinds', 'kinds.yaml');
    expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('nameAt') });
  });
});
