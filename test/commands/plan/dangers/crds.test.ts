import { claim, idsOf, planOf } from '../support';
import { crd, CRD_CASES, kite, version } from './crd-cases';

const GROUP = 'example.com';

// test/real/plan puts the same cases to the API server.
test.each(CRD_CASES.map((each) => [each[0], each] as const))('%s', (_, [, from, to, was, now, kind]) => {
  const plan = planOf(
    [[crd(GROUP, from), 'platform/99'], kite(GROUP, was)],
    [[crd(GROUP, to), 'platform/99'], kite(GROUP, now)],
  );
  expect(plan.dangers).toMatchObject(kind ? [{ kind, message: expect.stringContaining('Kite shop/red') }] : []);
});

test('a version that may have been stored, with no object in the output', () => {
  const from = crd(GROUP, [version('v1beta1', {}, { storage: false }), version('v1')]);
  expect(planOf([from], [crd(GROUP, [version('v1')])]).dangers).toMatchObject([
    {
      id: 'version-dropped:CustomResourceDefinition/kites.example.com',
      fix: expect.stringContaining('storedVersions'),
    },
  ]);
});

test.each([
  [undefined, ['immutable-field:PersistentVolumeClaim/shop/data']],
  [true, []],
])('a claim grows, in a class with allowVolumeExpansion %s', (allowVolumeExpansion, ids) => {
  const local = {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: 'local' },
    allowVolumeExpansion,
  };
  const sized = (storage: string) => [
    local,
    claim('data', { storageClassName: 'local', resources: { requests: { storage } } }),
  ];
  expect(idsOf(planOf(sized('1Gi'), sized('2Gi')))).toEqual(ids);
});
