import { annotated, deployment, idsOf, object, planOf, protect } from '../support';

const global = (apiVersion: string, kind: string, name: string) => ({ apiVersion, kind, metadata: { name } });
const ingress = (spec = {}) => object('networking.k8s.io/v1', 'Ingress', 'site', { spec });
const widget = (spec: object) => object('example.com/v1', 'Widget', 'site', { spec });
const withEnv = (name: string, value: string) => deployment('site', { container: { env: [{ name, value }] } });
const inOther = (base: any) => ({ ...base, metadata: { ...base.metadata, namespace: 'other' } });
const reading = (name: string, rest = {}) =>
  deployment('site', { container: { envFrom: [{ secretRef: { name, ...rest } }] } });
const externalSecret = (name: string, target = {}) =>
  object('external-secrets.io/v1', 'ExternalSecret', name, { spec: { target: { name: 'login', ...target } } });

const edge = global('networking.k8s.io/v1', 'IngressClass', 'edge');
const issuer = global('cert-manager.io/v1', 'ClusterIssuer', 'acme');
const cache = object('v1', 'Service', 'cache');
const mesh = object('networking.istio.io/v1', 'Gateway', 'edge');
const analysis = object('argoproj.io/v1alpha1', 'AnalysisTemplate', 'rate');
const analysed = { spec: { steps: [{ templates: [{ templateName: 'rate' }] }] } };
const account = (name: string) => object('v1', 'ServiceAccount', name);
const certificate = (spec: object) => object('cert-manager.io/v1', 'Certificate', 'site', { spec });

const removal = (removed: any, user: any) => planOf([[removed, 'platform/99'], user], [user]);

test.each([
  ['a class', edge, ingress({ ingressClassName: 'edge' })],
  ['a class in an annotation', edge, annotated(ingress(), { 'kubernetes.io/ingress.class': 'edge' })],
  ['the default class', annotated(edge, { 'ingressclass.kubernetes.io/is-default-class': 'true' }), ingress()],
  ['an issuer', issuer, certificate({ issuerRef: { kind: 'ClusterIssuer', name: 'acme' } })],
  ['an issuer in an annotation', issuer, annotated(ingress(), { 'cert-manager.io/cluster-issuer': 'acme' })],
  ['an issuer of an unknown kind of user', issuer, widget({ tls: { from: { kind: 'ClusterIssuer', name: 'acme' } } })],
  [
    'a PriorityClass',
    global('scheduling.k8s.io/v1', 'PriorityClass', 'high'),
    deployment('site', { pod: { priorityClassName: 'high' } }),
  ],
  [
    'a Middleware in a list',
    object('traefik.io/v1alpha1', 'Middleware', 'auth'),
    widget({ routes: [{ middlewares: [{ name: 'auth' }] }] }),
  ],
  [
    "a Middleware in an Ingress's list",
    object('traefik.io/v1alpha1', 'Middleware', 'auth'),
    inOther(
      annotated(ingress(), {
        'traefik.ingress.kubernetes.io/router.middlewares': 'a-b@kubernetescrd, shop-auth@kubernetescrd',
      }),
    ),
  ],
  ['a Gateway with its namespace', mesh, inOther(widget({ gateways: ['shop/edge'] }))],
  [
    'a class whose kind two fields spell',
    global('snapshot.storage.k8s.io/v1', 'VolumeSnapshotClass', 'daily'),
    widget({ backup: { volumeSnapshot: { className: 'daily' } } }),
  ],
  ['a template of the same project', analysis, object('argoproj.io/v1alpha1', 'Rollout', 'site', analysed)],
  ['a Secret of a certificate', object('v1', 'Secret', 'tls'), ingress({ tls: [{ secretName: 'tls' }] })],
  [
    'the maker of a Secret that stays',
    object('cert-manager.io/v1', 'Certificate', 'c', { spec: { secretName: 'tls' } }),
    reading('tls'),
  ],
  ['a Service in a URL', cache, withEnv('URL', 'redis://cache/0')],
  ['a Service with a port', cache, withEnv('PEERS', 'a:1,cache:6379')],
  ['a Service in a custom resource', cache, widget({ url: 'http://cache:8080' })],
  ['a Service as a host', cache, withEnv('REDIS_HOST', 'cache')],
  ['a Service from another namespace', cache, inOther(withEnv('A', 'cache.shop.svc.cluster.local'))],
])('removing %s names its user', (_, removed, user) => {
  expect(removal(removed, user).dangers).toMatchObject([
    { kind: 'in-use', message: expect.stringMatching(new RegExp(`needed by ${user.kind} \\w+/site$`)) },
  ]);
});

test.each([
  ['another class', edge, ingress({ ingressClassName: 'edge-2' })],
  ['no class, where this is not the default', edge, ingress()],
  ['a namesake of another kind', issuer, certificate({ issuerRef: { kind: 'Issuer', name: 'acme' } })],
  ['a Gateway of another namespace', mesh, widget({ gateways: ['other/edge'] })],
  ['a template of another project', analysis, widget(analysed.spec)],
  [
    'a template that is only defined under the same name',
    analysis,
    object('argoproj.io/v1alpha1', 'Workflow', 'site', { spec: { templates: [{ name: 'rate' }] } }),
  ],
  ['a label', issuer, widget({ selector: { app: 'acme' } })],
  ['a word', cache, withEnv('MODE', 'cache')],
  ['an image', cache, withEnv('IMAGE', 'cache:11.8')],
  ['a pattern', cache, widget({ expr: 'up{job=~".*cache.*"}' })],
  ['a path', cache, withEnv('DIR', '/var/cache')],
  ['a bare host in another namespace', cache, inOther(withEnv('URL', 'redis://cache/0'))],
  ['an optional Secret', object('v1', 'Secret', 'tls'), reading('tls', { optional: true })],
  [
    'a subject of a binding',
    account('a'),
    object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'b', { subjects: [{ kind: 'ServiceAccount', name: 'a' }] }),
  ],
])('%s is no use', (_, removed, user) => {
  expect(idsOf(removal(removed, user))).toEqual([]);
});

test('a user that goes too does not suffer, and one that is left behind does', () => {
  const user = ingress({ ingressClassName: 'edge' });
  expect(idsOf(planOf([edge, user, cache], [cache]))).toEqual([]);
  expect(idsOf(planOf([edge, protect(user), cache], [cache]))).toEqual(['in-use:IngressClass/edge']);
});

test('a ConfigMap that is left behind needs nothing', () => {
  const settings = protect(object('v1', 'ConfigMap', 'settings', { data: { url: 'http://cache' } }));
  expect(idsOf(planOf([settings, cache, edge], [edge]))).toEqual([]);
});

describe('a renamed ExternalSecret', () => {
  const renamed = (target: object) =>
    planOf([externalSecret('a', target), reading('login')], [externalSecret('b', target), reading('login')]);

  test('takes its Secret with it', () => {
    expect(renamed({}).dangers).toMatchObject([
      {
        id: 'in-use:ExternalSecret/shop/a',
        message: expect.stringMatching(
          /Secret shop\/login, though needed by Deployment shop\/site.*until ExternalSecret shop\/b/,
        ),
      },
    ]);
  });

  test('unless it does not own that', () => expect(idsOf(renamed({ creationPolicy: 'Orphan' }))).toEqual([]));
});

test('a Secret that pods lose is reported once', () => {
  expect(idsOf(removal(externalSecret('a'), reading('login')))).toEqual(['config-pruned:ExternalSecret/shop/a']);
});

describe('a renamed ServiceAccount', () => {
  const runningAs = (name: string) => [account(name), deployment('site', { pod: { serviceAccountName: name } })];

  test('is lost to the old pods', () => {
    expect(planOf(runningAs('a'), runningAs('b')).dangers).toMatchObject([
      { id: 'in-use:ServiceAccount/shop/a', message: expect.stringContaining('running pods of Deployment shop/site') },
    ]);
  });

  test('but not in the two commits that the fix gives', () => {
    const between = [account('a'), ...runningAs('b')];
    expect([...idsOf(planOf(runningAs('a'), between)), ...idsOf(planOf(between, runningAs('b')))]).toEqual([]);
  });
});

describe('an operator that goes', () => {
  const crd = protect({
    ...global('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com'),
    spec: { group: 'example.com', names: { kind: 'Widget' } },
  });
  const operator = [crd, deployment('operator')].map((item) => [item, 'platform/99']);

  test('names the objects of its kind', () => {
    expect(planOf([...operator, widget({})], [widget({})]).dangers).toMatchObject([
      {
        id: 'in-use:CustomResourceDefinition/widgets.example.com',
        message: expect.stringContaining('Widget shop/site'),
      },
    ]);
  });

  test('is no danger without any', () => expect(idsOf(planOf([...operator, cache], [cache]))).toEqual([]));
});

test('removing the source that the waves come from names their Kustomizations', () => {
  const source = object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system', {
    metadata: { namespace: 'flux-system' },
  });
  expect(removal(source, cache).dangers).toMatchObject([
    { id: 'in-use:GitRepository/flux-system/flux-system', message: expect.stringContaining('shop-wave-99') },
  ]);
});
