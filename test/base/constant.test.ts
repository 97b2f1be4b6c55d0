import { Manifest, Release } from '../../lib';
import { constant } from '../../lib/chart-kit';
import { toYaml } from '../../lib/manifest/write-yaml';
import { find, newApp, objectsOf, problemsOf } from '../support/synth';

function synthWith(spec: object, edit?: (object: any) => void) {
  const app = newApp();
  const release = new Release(app, 'shop', { namespace: 'shop' });
  new Manifest(release, 'a', { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' }, spec });
  if (edit) release.patch('Widget', 'a', edit);
  return find(objectsOf(app), 'Widget', 'a');
}

test('a constant gives the output of the data that it was made from, each time', () => {
  const data = { z: [1, { b: 'two\nlines', a: '${HOME}' }], unset: undefined };
  const spec = constant(data);
  const expected = toYaml(synthWith(data));
  expect(expected).toContain('substitute: disabled');
  expect([toYaml(synthWith(spec)), toYaml(synthWith(spec))]).toEqual([expected, expected]);
});

test('a patch changes a copy', () => {
  const spec = constant({ size: 1 });
  expect(synthWith(spec, (widget) => (widget.spec.size = 2)).spec).toEqual({ size: 2 });
  expect(synthWith(spec).spec).toEqual({ size: 1 });
});

test.each([
  ['secret-text', { url: 'postgres://app:Zk8qLm2xVt9w@db/app' }],
  ['unsafe-text', { text: 'a\u2028b' }],
])('%s is found in a constant, each time', (rule, data) => {
  const spec = constant(data);
  for (let run = 0; run < 2; run++) expect(problemsOf(() => synthWith(spec))).toMatchObject([{ rule }]);
});
