import { EMPTY_LOCK } from '../../lib/lock/lock';
import { toWaveList } from '../../lib/commands/graph/wave-list';
import { synthesize } from '../../lib/synth/synthesize';
import { podTemplate } from '../support/objects';

const RBAC = 'rbac.authorization.k8s.io/v1';

const object = (apiVersion: string, kind: string, name: string, body: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name },
  ...body,
});
const pod = (name: string, spec: object = {}) =>
  object('apps/v1', 'Deployment', name, { spec: { template: podTemplate(name, spec) } });
const widget = (name: string, spec: object) => object('example.com/v1', 'Widget', name, { spec });

/** Each gives the objects that it adds for one number. */
const SHAPES: Record<string, (index: number) => object[]> = {
  'policies that select all': (index) => [
    pod(`pod-${index}`),
    object('networking.k8s.io/v1', 'NetworkPolicy', `policy-${index}`, { spec: { podSelector: {} } }),
  ],
  'bindings of one account': (index) => [
    pod(`pod-${index}`),
    object(RBAC, 'Role', `role-${index}`, {
      rules: [{ apiGroups: ['example.com'], resources: ['*'], verbs: ['*'] }],
    }),
    object(RBAC, 'RoleBinding', `binding-${index}`, {
      roleRef: { kind: 'Role', name: `role-${index}` },
      subjects: [{ kind: 'ServiceAccount', name: 'default' }],
    }),
    widget(`widget-${index}`, {}),
  ],
  'resources and pods that name one Secret': (index) => [
    pod(`pod-${index}`, { volumes: [{ name: 'v', secret: { secretName: 'shared' } }] }),
    widget(`widget-${index}`, { secretName: 'shared' }),
  ],
  'webhooks for everything': (index) => [
    pod(`pod-${index}`),
    object('v1', 'Service', `pod-${index}`, { spec: { selector: { app: `pod-${index}` } } }),
    object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', `webhook-${index}`, {
      webhooks: [
        {
          clientConfig: { service: { name: `pod-${index}`, namespace: 'shop' } },
          rules: [{ apiGroups: ['*'], resources: ['*'], operations: ['*'] }],
        },
      ],
    }),
    widget(`widget-${index}`, { title: 'pod-0' }),
  ],
};

/** The keys in all edges, where a list that edges share counts once, and the characters that `graph` prints. */
function sizesOf(shape: string, count: number) {
  const objects = Array.from({ length: count }, (_, index) => SHAPES[shape](index)).flat();
  const resources = objects.map((item: any) => ({ object: item, release: 'shop', place: 'test' }));
  const releases = [{ name: 'shop', namespace: 'shop', place: 'test' }];
  const synthesis = synthesize({ releases, resources, unknownReferences: 'expect' }, EMPTY_LOCK);
  const lists = new Set(synthesis.releases[0].reasons.flatMap(({ from, to }) => [from, to]));
  return { keys: [...lists].flat().length, characters: toWaveList(synthesis.releases).length };
}

test.each(Object.keys(SHAPES))('edges and their list grow linearly with %s', (shape) => {
  const small = sizesOf(shape, 150);
  const large = sizesOf(shape, 300);
  expect(small.keys).toBeGreaterThan(150);
  expect(large.keys / small.keys).toBeLessThan(2.2);
  expect(large.characters / small.characters).toBeLessThan(2.2);
});
