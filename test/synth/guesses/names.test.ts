import { claim, configMap, deployment, job, mounts, object } from '../../support/objects';
import { newShop, wavesOf } from '../../support/synth';
import { inSyncWave, RBAC, reasonsOf, service, widget, withEarlyWidget } from './support';

describe('a name in a custom resource', () => {
  test.each([
    ['plainly', { fuel: 'coal' }],
    ['in a list', { a: [{ b: ['coal'] }] }],
    ['with its namespace', { fuel: 'shop/coal' }],
    ['in a URL', { fuel: 'k8s://shop/coal?key=a' }],
    ['in a script', { script: 'burn --from shop/coal now' }],
  ])('brings its object along: %s', (_, spec) => {
    const { app, shop } = withEarlyWidget(spec);
    for (const name of ['coal', 'burn']) configMap(shop, name);
    expect(wavesOf(app)).toMatchObject({ 'ConfigMap coal': 98, 'ConfigMap burn': 99 });
  });

  test('is a guess whose cause gives the field', () => {
    const { app, shop } = withEarlyWidget({ boiler: { fuel: 'coal' } });
    configMap(shop, 'coal');
    expect(reasonsOf(app)).toContainEqual(
      expect.objectContaining({
        to: ['ConfigMap/shop/coal'],
        guess: true,
        why: expect.stringContaining('boiler.fuel'),
      }),
    );
  });

  test('counts in a kind without a spec', () => {
    const { app, shop } = newShop();
    job(shop, 'last').addDependency(object(shop, 'example.com/v1', 'Policy', 'p', { rules: [{ from: 'coal' }] }));
    configMap(shop, 'coal');
    expect(wavesOf(app)['ConfigMap coal']).toBe(98);
  });

  test.each(['https://safe:8200/v1', 'safe.shop.svc.cluster.local', 'safe-0.safe.shop:8200', 'db://user@safe/x'])(
    'as the host in %s brings the Service and its pods',
    (address) => {
      const { app, shop } = withEarlyWidget({ where: address });
      service(shop, 'safe');
      deployment(shop, 'safe');
      expect(wavesOf(app)).toMatchObject({ 'Service safe': 98, 'Deployment safe': 98 });
    },
  );

  test("brings a ServiceAccount's rights too", () => {
    const { app, shop } = withEarlyWidget({ login: 'robot' });
    object(shop, 'v1', 'ServiceAccount', 'robot');
    object(shop, RBAC, 'RoleBinding', 'rights', {
      roleRef: { kind: 'ClusterRole', name: 'view' },
      subjects: [{ kind: 'ServiceAccount', name: 'robot' }],
    });
    expect(wavesOf(app)['RoleBinding rights']).toBe(98);
  });

  test('gives way for the one namesake that would close a cycle', () => {
    const { app, shop } = withEarlyWidget({ login: 'last' });
    object(shop, 'v1', 'ServiceAccount', 'last');
    expect(wavesOf(app)).toMatchObject({ 'ServiceAccount last': 98, 'Widget early': 98, 'Job last': 99 });
  });

  test('does not pull a workload ahead of the hook before it', () => {
    const { app, shop } = newShop();
    inSyncWave(widget(shop, 'early', { title: 'web' }), -1);
    inSyncWave(job(shop, 'migrate'), -1);
    deployment(shop, 'web');
    expect(wavesOf(app)).toMatchObject({ 'Job migrate': 98, 'Deployment web': 99 });
  });

  test('moves no Ingress, and a claim only with its pod', () => {
    const { app, shop } = withEarlyWidget({ title: 'door', claimName: 'data' });
    object(shop, 'networking.k8s.io/v1', 'Ingress', 'door');
    claim(shop, 'data');
    deployment(shop, 'db', mounts.claim('data'));
    expect(wavesOf(app)).toMatchObject({ 'Ingress door': 99, 'PersistentVolumeClaim data': 98, 'Deployment db': 98 });
  });

  test('of a Secret brings the resource that may make it', () => {
    const { app, shop } = withEarlyWidget({ ca: { secretName: 'root-key' } });
    widget(shop, 'maker', { secretName: 'root-key' });
    widget(shop, 'reader', { secretRef: { name: 'root-key' } });
    expect(wavesOf(app)).toMatchObject({ 'Widget maker': 98, 'Widget reader': 99 });
  });

  test("of an empty Secret puts the resource between that Secret and the Secret's readers", () => {
    const { app, shop } = newShop();
    object(shop, 'v1', 'Secret', 'vessel');
    widget(shop, 'filler', { into: 'vessel' });
    deployment(shop, 'web', mounts.secret('vessel'));
    expect(wavesOf(app)).toMatchObject({ 'Secret vessel': 97, 'Widget filler': 98, 'Deployment web': 99 });
  });
});

test("a CSI volume's attributes may name a custom resource", () => {
  const { app, shop } = newShop();
  widget(shop, 'keys');
  const volumes = [{ name: 'v', csi: { driver: 'example.com', volumeAttributes: { recipe: 'keys' } } }];
  deployment(shop, 'web').addDependency(job(shop, 'migrate', { volumes }));
  expect(wavesOf(app)['Widget keys']).toBe(98);
});
