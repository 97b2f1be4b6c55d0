import { isConstant } from '../../lib/base/constant';
import { Manifest, Release } from '../../lib';
import { deployment } from '../support/objects';
import { find, newApp, newShop, objectsOf, problemsOf, wavesOf } from '../support/synth';

const CLUSTERS = 4;

function cluster(name: string, spec: object) {
  const app = newApp();
  const release = new Release(app, 'shop', { namespace: 'shop' });
  new Manifest(release, 'a', { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name }, spec });
  return app;
}

test('clusters that are alike get the same files, from one shared object', () => {
  const apps = Array.from({ length: CLUSTERS }, () =>
    cluster('alike', { values: { removed: null, list: [1, 'two\nlines'] } }),
  );
  const [first, ...others] = apps.map((app) => app.preview().files);
  for (const files of others) expect(files).toEqual(first);
  expect([...first.values()].join('')).toContain('removed: null');
  expect(isConstant(find(objectsOf(apps[0]), 'Widget', 'alike'))).toBe(true);
});

test.each([
  ['a deep value', { a: { list: [1, 3] } }],
  ['a longer list', { a: { list: [1, 2, 3] } }],
  ['a map for a list', { a: { list: { 0: 1, 1: 2 } } }],
  ['text for a number', { a: { list: [1, '2'] } }],
  ['one more key', { a: { list: [1, 2], more: true } }],
  ['another key', { a: { other: [1, 2] } }],
])('a cluster that differs by %s gets its own object', (_, spec) => {
  for (let count = 0; count < CLUSTERS; count++) cluster('differs', { a: { list: [1, 2] } }).preview();
  expect(find(objectsOf(cluster('differs', spec)), 'Widget', 'differs').spec).toEqual(spec);
});

test('an item where the last cluster has a hole in its list is kept', () => {
  const withHole = ['a', 'b'];
  delete withHole[1];
  for (let count = 0; count < CLUSTERS; count++) cluster('holes', { list: withHole }).preview();
  expect(find(objectsOf(cluster('holes', { list: ['a', 'b'] })), 'Widget', 'holes').spec).toEqual({ list: ['a', 'b'] });
});

test("the user's data is not frozen, and an edit to it between clusters counts", () => {
  const spec = { sizes: [1] };
  for (let count = 0; count < CLUSTERS; count++) cluster('edited', spec).preview();
  spec.sizes.push(2);
  expect(find(objectsOf(cluster('edited', spec)), 'Widget', 'edited').spec).toEqual({ sizes: [1, 2] });
});

test('the same object gets the wave that it has in each cluster', () => {
  const waveInCluster = (isNeeded: boolean) => {
    const { app, shop } = newShop();
    const database = deployment(shop, 'database');
    if (isNeeded) deployment(shop, 'web').node.addDependency(database);
    return wavesOf(app)['Deployment database'];
  };
  expect([false, false, false, true, false].map(waveInCluster)).toEqual([99, 99, 99, 98, 99]);
});

test.each([
  ['secret-text', 'leaks', { url: 'postgres://app:Zk8qLm2xVt9w@db/app' }],
  ['invalid-name', 'Not_A_Name', {}],
])('%s is found in every cluster', (rule, name, spec) => {
  for (let count = 0; count < CLUSTERS; count++)
    expect(problemsOf(() => cluster(name, spec).preview())).toMatchObject([{ rule }]);
});
