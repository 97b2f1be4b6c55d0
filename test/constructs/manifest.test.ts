import { ManagedFieldsEntry, ObjectMeta } from '@kubernetes-models/apimachinery/apis/meta/v1';
import { Lazy } from 'cdk8s';
import { Deployment } from 'kubernetes-models/apps/v1';
import { Container, EnvVar } from 'kubernetes-models/v1';
import { parse } from 'yaml';
import { Manifest, synthForTest } from '../../lib';
import { newShop } from '../support/synth';

test('kubernetes-models classes, at any depth, give the same files as plain objects', () => {
  const filesOf = (make: (model: new (data: any) => object, data: object) => any) => {
    const { app, shop } = newShop();
    const labels = { app: 'web' };
    const env = [make(EnvVar, { name: 'LATE', value: Lazy.any({ produce: () => 'resolved' }) })];
    const containers = [make(Container, { name: 'web', image: 'example.com/web:1', env })];
    const body = make(Deployment, {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: make(ObjectMeta, { name: 'web', managedFields: [make(ManagedFieldsEntry, { manager: 'me' })] }),
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
    });
    new Manifest(shop, 'web', body);
    return synthForTest(app).files;
  };
  const files = filesOf((model, data) => new model(data));
  expect(files).toEqual(filesOf((_model, data) => data));
  expect(files.get('releases/shop/wave-99/deployment-web.yaml')).toContain('value: resolved');
});

test('the output differs from the body as "What synth changes" in docs/apps.md says', () => {
  const { app, shop } = newShop();
  new Manifest(shop, 'odd', {
    spec: { zero: 0, text: '', off: false, none: null, map: {}, list: [], items: [null, undefined], absent: undefined },
    metadata: { finalizers: [], labels: { empty: '' } },
    kind: 'Thing',
    apiVersion: 'example.com/v1',
    extra: 1,
  });
  const written = parse(synthForTest(app).files.get('releases/shop/wave-99/thing-shop-odd.yaml')!);
  // As text, so that the order of keys counts.
  expect(JSON.stringify(written)).toBe(
    JSON.stringify({
      apiVersion: 'example.com/v1',
      kind: 'Thing',
      metadata: {
        annotations: { 'argocd.argoproj.io/sync-wave': '99' },
        labels: { empty: '' },
        name: 'shop-odd',
        namespace: 'shop',
      },
      extra: 1,
      spec: { items: [null, null], list: [], map: {}, off: false, text: '', zero: 0 },
    }),
  );
});
