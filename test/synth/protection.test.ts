import { type GitOpsAppProps, Manifest } from '../../lib';
import { isProtected } from '../../lib/synth/protection';
import { find, newShop, objectsOf } from '../support/synth';

const resource = (apiVersion: string, kind: string, spec: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'orders' },
  spec,
});
const cnpg = (kind: string, spec?: object) => resource('postgresql.cnpg.io/v1', kind, spec);
const externalSecret = (spec: object) => resource('external-secrets.io/v1', 'ExternalSecret', spec);
const prometheus = (spec?: object) => resource('monitoring.coreos.com/v1', 'Prometheus', spec);
const generated = { dataFrom: [{ sourceRef: { generatorRef: { kind: 'Password', name: 'p' } } }] };

test.each([
  ['a database', cnpg('Cluster'), true],
  ['a topic', resource('kafka.strimzi.io/v1', 'KafkaTopic'), true],
  ['a Database that PostgreSQL keeps', cnpg('Database'), false],
  ['a Database that is dropped', cnpg('Database', { databaseReclaimPolicy: 'delete' }), true],
  ['a copy from a store', externalSecret({ dataFrom: [{ extract: { key: 'a' } }] }), false],
  ['a generated value', externalSecret(generated), true],
  [
    'a generated value in a Secret that stays',
    externalSecret({ ...generated, target: { creationPolicy: 'Orphan' } }),
    false,
  ],
  ['a Prometheus without a volume', prometheus(), false],
  ['a Prometheus with one', prometheus({ storage: { volumeClaimTemplate: {} } }), true],
  ['an unknown kind', resource('example.com/v1', 'Ledger'), false],
])('%s', (_, object, expected) => {
  expect(isProtected(object)).toBe(expected);
});

test('a revision is left to its history', () => {
  const metadata = { name: 'orders-1', labels: { 'hookless.dev/revision': '1' } };
  expect(isProtected({ ...externalSecret(generated), metadata })).toBe(false);
});

describe("an app's entries", () => {
  function synthesized(object: ReturnType<typeof resource>, kinds: GitOpsAppProps['kinds']) {
    const { app, shop } = newShop({ kinds });
    new Manifest(shop, 'it', object);
    return find(objectsOf(app), object.kind, 'orders');
  }

  test('protect for both engines, and change nothing in the spec', () => {
    const object = resource('example.com/v1', 'ledger', { durable: true });
    const holdsData = { when: [{ path: 'spec.durable', values: [true] }] };
    const { metadata, spec } = synthesized(object, [{ group: 'example.com', kind: 'ledger', holdsData }]);
    expect(metadata.annotations).toMatchObject({
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
      'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
    });
    expect(spec).toEqual(object.spec);
  });

  test('overrule the table', () => {
    const kinds = [{ group: 'postgresql.cnpg.io', kind: 'Cluster', holdsData: false }];
    expect(
      synthesized(cnpg('Cluster'), kinds).metadata.annotations['kustomize.toolkit.fluxcd.io/prune'],
    ).toBeUndefined();
  });
});
