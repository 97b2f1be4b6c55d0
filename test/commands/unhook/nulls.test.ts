import { unhook } from '../../helm/unhook/support';
import { hookless } from '../../support/cli';
import { job, plain } from '../../support/manifests';

const spec = {
  type: 'object',
  properties: {
    workers: { type: 'array', items: { type: 'object', properties: { env: { type: 'array' } } } },
    limit: { type: 'integer', nullable: true },
    config: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  },
};
const crd = plain('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'pools.example.com', {
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Pool', plural: 'pools' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
      },
    ],
  },
});
const pool = plain('example.com/v1', 'Pool', 'main', {
  spec: { workers: [{ env: null }], limit: null, config: { off: null, row: [null] } },
});

test('with its CRD, a custom resource keeps only the nulls that the API server takes', async () => {
  const { get, stderr } = await unhook([crd, pool]);
  expect(get('Pool', 'main').spec).toEqual({ workers: [{}], limit: null, config: { off: null, row: [null] } });
  expect(stderr).toBe('');
});

test('without its CRD, they are left out with a warning that either of its fixes ends', async () => {
  const bare = { workers: [{}], config: { row: [null] } };
  const warned = await unhook([pool]);
  expect(warned.get('Pool', 'main').spec).toEqual(bare);
  expect(warned.stderr).toContain(
    'Pool shop/main: null is left out at spec.workers[0].env, spec.limit, spec.config.off',
  );

  const [kept, silenced] = [...warned.stderr.matchAll(/--keep-nulls '?([^;']*)/g)].map(([, pointer]) => pointer);
  const withKept = await unhook([pool], '--keep-nulls', kept);
  expect([withKept.get('Pool', 'main').spec.config, withKept.stderr]).toEqual([{ off: null, row: [null] }, '']);
  const withNone = await unhook([pool], '--keep-nulls', silenced);
  expect([withNone.get('Pool', 'main').spec, withNone.stderr]).toEqual([bare, '']);
});

test("a null in a HelmRelease's values stays", async () => {
  const body = { spec: { dependsOn: null, values: { probe: null } } };
  const { get, stderr } = await unhook([plain('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web', body)]);
  expect([get('HelmRelease', 'web').spec, stderr]).toEqual([{ values: { probe: null } }, '']);
});

test('a Job keeps its nulls, and so its name', async () => {
  const { get } = await unhook([job('migrate', { container: { envFrom: null } })]);
  expect(get('Job', 'migrate').spec.template.spec.containers[0].envFrom).toBeNull();
});

test.each(['spec.config', '/spec/config/'])('--keep-nulls refuses %s', async (pointer) => {
  const { code, stderr } = await unhook([pool], '--keep-nulls', pointer);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Write it as /spec/config')]);
});

test('import says where the flag goes in an app', async () => {
  const { code, stderr } = await hookless(['import', 'shop', './chart', '--keep-nulls', '/spec/config']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('configure the object with "keepNulls"')]);
});
