import { annotated, deployment, idsOf, object, planOf, protect, treeOf } from '../support';

const keeper = object('v1', 'ConfigMap', 'keeper');
const database = (name: string) => object('postgresql.cnpg.io/v1', 'Cluster', name, { spec: { instances: 1 } });
const ledger = (name: string) => object('example.com/v1', 'Ledger', name);
const stating = (base: any, holdsData: boolean) =>
  annotated(base, { 'hookless.dev/kind': JSON.stringify({ holdsData }) });
const client = (secret: string) => deployment('web', { container: { envFrom: [{ secretRef: { name: secret } }] } });

describe('a pruned custom resource', () => {
  test.each([
    ['of a kind with data', database('a'), 'and with it its data'],
    ['of an unknown kind', ledger('a'), 'not known to hold no data'],
    ['that the app says holds data', stating(ledger('a'), true), 'and with it its data'],
    ['that only has the name of a harmless kind', object('example.com/v1', 'Certificate', 'a'), 'not known'],
  ])('%s is a danger', (_, item, words) => {
    expect(planOf([keeper, item], [keeper]).dangers).toMatchObject([
      { id: `data-deleted:${item.kind}/shop/a`, message: expect.stringContaining(words) },
    ]);
  });

  test.each([
    object('monitoring.coreos.com/v1', 'ServiceMonitor', 'a'),
    object('hookless.dev/v1', 'ConfigRevision', 'a'),
    object('external-secrets.io/v1', 'ExternalSecret', 'a', { spec: {} }),
    stating(ledger('a'), false),
    stating(database('a'), false),
    protect(database('a')),
  ])('$kind with $metadata.annotations is none', (item) => {
    expect(idsOf(planOf([keeper, item], [keeper]))).toEqual([]);
  });

  test('an entry that comes with a rename counts', () => {
    expect(idsOf(planOf([ledger('a')], [stating(ledger('b'), false)]))).toEqual([]);
  });

  test('so does the deletion on a move to a later wave', () => {
    const to = treeOf([database('a')], { emptyWaves: ['shop/98'] });
    expect(idsOf(planOf([[database('a'), 'shop/98']], to))).toContain('data-deleted:Cluster/shop/a');
  });
});

test('a protected database that is renamed leaves its clients with an empty one', () => {
  const plan = planOf([protect(database('a')), client('a-app')], [protect(database('b')), client('b-app')]);
  expect(plan.dangers).toMatchObject([
    {
      id: 'data-left:Cluster/shop/a',
      message: expect.stringMatching(/shop\/b starts without it, for Deployment shop\/web$/),
    },
  ]);
});

describe('what is left behind', () => {
  const inStore = (base: any) => ({ ...base, metadata: { ...base.metadata, namespace: 'store' } });

  test.each([
    ['of an unknown kind', ledger('a'), ledger('b')],
    ['with a successor in another release', database('a'), [database('b'), 'store/99']],
    ['with a namesake in another release and namespace', database('a'), [inStore(database('a')), 'store/99']],
  ])('%s is a danger', (_, left, created) => {
    expect(idsOf(planOf([keeper, protect(left)], [keeper, created]))).toEqual([`data-left:${left.kind}/shop/a`]);
  });

  test.each([
    ['without data', stating(ledger('a'), false), ledger('b')],
    ['beside an unrelated one', database('a'), [inStore(database('b')), 'store/99']],
  ])('%s is none', (_, left, created) => {
    expect(idsOf(planOf([keeper, protect(left)], [keeper, created]))).toEqual([]);
  });
});

test('a pruned Namespace names what other releases have in it', () => {
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
  expect(planOf([[namespace, 'plain'], keeper], [keeper]).dangers).toMatchObject([
    { id: 'data-deleted:Namespace/shop', message: expect.stringContaining('such as ConfigMap shop/keeper') },
  ]);
});
