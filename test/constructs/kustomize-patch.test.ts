import { kustomizePatch } from '../../lib';

function patched(patch: object, apiVersion = 'v1') {
  const containers = [
    { name: 'a', image: 'a:1' },
    { name: 'b', image: 'b:1', args: ['x'] },
  ];
  const pod = { apiVersion, kind: 'Pod', metadata: { name: 'web' }, spec: { hostname: 'web', containers } };
  kustomizePatch(patch)(pod);
  return pod.spec;
}

test("merges the lists of built-in kinds by key, with the patch's items first", () => {
  const spec = { hostname: null, containers: [{ name: 'b', args: ['y'] }] };
  expect(patched({ spec })).toEqual({
    containers: [
      { name: 'b', image: 'b:1', args: ['y'] },
      { name: 'a', image: 'a:1' },
    ],
  });
  expect(patched({ spec }, 'example.com/v1')).toEqual({ containers: spec.containers });
});

test.each([
  [[{ name: 'a', $patch: 'delete' }], ['b']],
  [[{ name: 'c' }, { $patch: 'replace' }], ['c']],
])('follows the directive in %j', (containers, names) => {
  expect(patched({ spec: { containers } }).containers.map(({ name }) => name)).toEqual(names);
});

test('applies operations, and names the one that fails', () => {
  expect(patched([{ op: 'move', from: '/spec/hostname', path: '/spec/subdomain' }])).toMatchObject({
    subdomain: 'web',
  });
  expect(() => patched([{ op: 'remove', path: '/spec/no/such' }])).toThrow('the patch cannot remove /spec/no/such');
});
