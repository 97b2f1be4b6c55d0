import type { Construct } from 'constructs';
import { Release } from '../../../lib';
import { configMap, crd, deployment, job, mounts, object } from '../../support/objects';
import { newShop, wavesOf } from '../../support/synth';
import {
  account,
  ALL,
  command,
  inSyncWave,
  onWidgets,
  RBAC,
  service,
  waitsOf,
  WEBHOOKS,
  widget,
  withEarlyWidget,
} from './support';

describe('an operator', () => {
  test.each([
    ['the kind', [onWidgets()], 97],
    ['its status', [onWidgets(['patch'], ['widgets/status'])], 97],
    ['all of its group', [onWidgets(['*'], ['*'])], 97],
    ['it to read, and that makes Secrets', [onWidgets(['watch']), onWidgets(['create'], ['secrets'], [''])], 98],
    ['it only to read, as an exporter does', [onWidgets(['list', 'watch'])], 99],
    ['everything', [onWidgets(['*'], ['*'], ['*'])], 99],
    ['another kind', [onWidgets(ALL, ['gadgets'])], 99],
  ])('whose Role names %s', (_, rules, wave) => {
    const { app, shop } = withEarlyWidget();
    deployment(shop, 'operator', account(shop, 'operator', rules));
    expect(wavesOf(app)['Deployment operator']).toBe(wave);
  });

  test('that may do anything serves the CRDs that come with it', () => {
    const { app, shop } = withEarlyWidget();
    crd(shop, 'Widget');
    deployment(shop, 'operator', account(shop, 'operator', [onWidgets(['*'], ['*'], ['*'])]));
    expect(wavesOf(app)['Deployment operator']).toBe(98);
  });

  test('brings along its aggregated roles, its settings, what those name, and who makes its certificate', () => {
    const { app, shop } = withEarlyWidget();
    const rules = [onWidgets(), onWidgets(['get'], ['configmaps'], [''])];
    object(shop, RBAC, 'ClusterRole', 'core', { metadata: { labels: { part: 'yes' } }, rules });
    object(shop, RBAC, 'ClusterRole', 'sum', {
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: { part: 'yes' } }] },
    });
    object(shop, RBAC, 'ClusterRoleBinding', 'sum', {
      roleRef: { kind: 'ClusterRole', name: 'sum' },
      subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: 'shop' }],
    });
    deployment(shop, 'operator', { ...command('--cache=redis:6379'), ...mounts.secret('tls') });
    configMap(shop, 'settings');
    object(shop, 'v1', 'Secret', 'tls');
    deployment(shop, 'rotator', account(shop, 'rotator', [onWidgets(['update'], ['secrets'], [''])]));
    service(shop, 'redis');
    deployment(shop, 'redis', account(shop, 'redis', []));
    deployment(shop, 'other', account(shop, 'other', []));
    expect(wavesOf(app)).toMatchObject({
      'Deployment operator': 97,
      'ClusterRole core': 97,
      'ConfigMap settings': 97,
      'Deployment rotator': 97,
      'Deployment redis': 97,
      'Deployment other': 99,
    });
  });

  test('in another release is awaited, unless its rights are for another namespace', () => {
    const { app } = withEarlyWidget();
    for (const [name, binding] of Object.entries({ everywhere: 'ClusterRoleBinding', local: 'RoleBinding' })) {
      const release = new Release(app, name, { namespace: name });
      deployment(release, name, account(release, name, [onWidgets()], binding));
    }
    expect(waitsOf(app, 'shop')).toEqual(['everywhere']);
  });

  test('gives way to a declared dependency on its own resource', () => {
    const { app, shop, early } = withEarlyWidget();
    deployment(shop, 'operator', account(shop, 'operator', [onWidgets()])).addDependency(early);
    expect(wavesOf(app)).toMatchObject({ 'Widget early': 98, 'Deployment operator': 99 });
  });
});

describe('a webhook', () => {
  const CONFIGURATION = 'ValidatingWebhookConfiguration guard';
  const clientConfig = { service: { name: 'hook', namespace: 'shop' } };
  function withWebhook(webhook: object = {}, rules: object[] = [], kind = 'ValidatingWebhookConfiguration') {
    const { app, shop } = newShop();
    service(shop, 'hook');
    deployment(shop, 'hook', account(shop, 'hook', rules));
    object(shop, 'admissionregistration.k8s.io/v1', kind, 'guard', {
      webhooks: [{ name: 'a.example.com', clientConfig, rules: [{ ...onWidgets(), operations: ['*'] }], ...webhook }],
    });
    widget(shop, 'one');
    return { app, shop };
  }
  const everything = { rules: [{ apiGroups: ['*'], resources: ['*'], operations: ['CREATE'] }] };

  test.each([
    ['that names the kind', {}],
    ['for everything, its own pods and their RBAC included', everything],
  ])('%s comes after its pods and before the resource', (_, webhook) => {
    const { app } = withWebhook(webhook);
    expect(wavesOf(app)).toMatchObject({
      'ClusterRoleBinding hook': 97,
      'Deployment hook': 97,
      [CONFIGURATION]: 98,
      'Widget one': 99,
    });
  });

  test.each([
    ['another kind', { rules: [{ ...onWidgets(ALL, ['gadgets']), operations: ['*'] }] }],
    ['deletions', { rules: [{ ...onWidgets(), operations: ['DELETE'] }] }],
    ['other labels', { objectSelector: { matchLabels: { checked: 'yes' } } }],
    ['other namespaces', { namespaceSelector: { matchLabels: { checked: 'yes' } } }],
    ['advice only', { failurePolicy: 'Ignore' }],
  ])('for %s stays in the last wave', (_, webhook) => {
    expect(wavesOf(withWebhook(webhook).app)[CONFIGURATION]).toBe(99);
  });

  test('that changes pods comes before them even if it may fail', () => {
    const rules = [{ apiGroups: [''], resources: ['pods'], operations: ['CREATE'] }];
    const { app, shop } = withWebhook({ rules, failurePolicy: 'Ignore' }, [], 'MutatingWebhookConfiguration');
    deployment(shop, 'web');
    expect(wavesOf(app)).toMatchObject({ 'MutatingWebhookConfiguration guard': 98, 'Deployment web': 99 });
  });

  test('shares the wave of pods that look after it', () => {
    const { app } = withWebhook({}, [WEBHOOKS]);
    expect(wavesOf(app)).toMatchObject({ 'Deployment hook': 98, [CONFIGURATION]: 98, 'Widget one': 99 });
  });

  test('brings along an injector that serves any configuration', () => {
    const { app, shop } = withWebhook();
    deployment(shop, 'injector', account(shop, 'injector', [WEBHOOKS]));
    expect(wavesOf(app)).toMatchObject({ 'Deployment injector': 98, [CONFIGURATION]: 98 });
  });

  test('brings along the post hook that patches it, and leaves the pre hook that makes its certificate', () => {
    const { app, shop } = withWebhook();
    const pod = { ...account(shop, 'certgen', [WEBHOOKS]), ...command('--name=guard') };
    inSyncWave(job(shop, 'create', pod), -1);
    inSyncWave(job(shop, 'patch', pod), 1);
    expect(wavesOf(app)).toMatchObject({
      'Job create': 96,
      'Deployment hook': 97,
      [CONFIGURATION]: 98,
      'Job patch': 98,
      'Widget one': 99,
    });
  });

  test('that only gives advice still exists before the Job that patches it', () => {
    const { app, shop } = withWebhook({ failurePolicy: 'Ignore' });
    const patch = job(shop, 'patch', { ...account(shop, 'certgen', [WEBHOOKS]), ...command('--name=guard') });
    job(shop, 'last').addDependency(patch);
    expect(wavesOf(app)[CONFIGURATION]).toBe(98);
  });

  test('for everything makes other releases wait, but not the one that it depends on', () => {
    const { app, shop } = withWebhook(everything);
    const [base, blog] = ['base', 'blog'].map((name) => new Release(app, name, { namespace: name }));
    for (const release of [base, blog]) deployment(release, release.releaseName);
    shop.addDependency(base);
    expect(waitsOf(app, 'blog')).toEqual(['shop']);
    expect(waitsOf(app, 'base')).toEqual([]);
  });

  test('of an APIService comes between its pods and its resources', () => {
    const { app, shop } = newShop();
    service(shop, 'hook');
    deployment(shop, 'hook');
    const spec = { group: 'example.com', version: 'v1', ...clientConfig };
    object(shop, 'apiregistration.k8s.io/v1', 'APIService', 'v1.example.com', { spec });
    widget(shop, 'one');
    expect(wavesOf(app)).toMatchObject({ 'Deployment hook': 97, 'APIService v1.example.com': 98, 'Widget one': 99 });
  });

  test('for conversion has its pods ready before the resources', () => {
    const { app, shop } = newShop();
    service(shop, 'hook');
    deployment(shop, 'hook');
    object(shop, 'apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', {
      spec: {
        group: 'example.com',
        scope: 'Namespaced',
        names: { kind: 'Widget', plural: 'widgets' },
        conversion: { strategy: 'Webhook', webhook: { clientConfig } },
      },
    });
    widget(shop, 'one');
    expect(wavesOf(app)).toMatchObject({ 'Deployment hook': 98, 'Widget one': 99 });
  });
});

describe('what an operator finds without a reference', () => {
  const inBrew = (scope: Construct, kind: string, name: string, spec: object = {}) =>
    object(scope, `${kind.toLowerCase()}.brew.io/v1`, kind, name, { spec });

  test('comes with the resource that seems to make a Secret', () => {
    const { app, shop } = newShop();
    inBrew(shop, 'Tap', 'bar');
    inBrew(shop, 'Tap', 'garden');
    inBrew(shop, 'Cellar', 'default');
    inBrew(shop, 'Waiter', 'client', { url: 'http://web:80' });
    widget(shop, 'foreign');
    account(shop, 'brew-pods', []);
    service(shop, 'web');
    deployment(shop, 'web', { volumes: [{ name: 'login', secret: { secretName: 'bar-credentials' } }] });
    expect(wavesOf(app)).toMatchObject({
      'Tap bar': 98,
      'Cellar default': 98,
      'ServiceAccount brew-pods': 98,
      'ClusterRoleBinding brew-pods': 98,
      'Tap garden': 99,
      'Waiter client': 99,
      'Widget foreign': 99,
      'Deployment web': 99,
    });
  });

  test("is named by a label of the operator's own", () => {
    const { app, shop, early } = withEarlyWidget();
    early.metadata.addLabel('example.com/cluster', 'mine');
    early.metadata.addLabel('app.kubernetes.io/part-of', 'other');
    widget(shop, 'mine');
    widget(shop, 'other');
    expect(wavesOf(app)).toMatchObject({ 'Widget mine': 98, 'Widget other': 99 });
  });

  test('is selected by its labels', () => {
    const selector = (mill: string) => ({ matchLabels: { mill } });
    const { app, shop } = withEarlyWidget({ instanceSelector: selector('wind'), podSelector: selector('water') });
    for (const name of ['wind', 'water']) {
      object(shop, 'mills.example.com/v1', 'Mill', `${name}mill`).metadata.addLabel('mill', name);
    }
    expect(wavesOf(app)).toMatchObject({ 'Mill windmill': 98, 'Mill watermill': 99 });
  });

  test('shares the wave of the operator, if that takes its settings from it', () => {
    const { app, shop } = newShop();
    deployment(shop, 'operator', { ...account(shop, 'operator', [onWidgets()]), ...command('--settings=tuning') });
    widget(shop, 'tuning');
    widget(shop, 'served');
    expect(wavesOf(app)).toMatchObject({ 'Deployment operator': 98, 'Widget tuning': 98, 'Widget served': 99 });
  });

  test.each(['CiliumNetworkPolicy', 'CiliumClusterwideNetworkPolicy'])('may be a %s that selects a pod', (kind) => {
    const { app, shop } = newShop();
    deployment(shop, 'web').addDependency(deployment(shop, 'db'));
    for (const name of ['web', 'db']) {
      const spec = { endpointSelector: { matchLabels: { app: name } } };
      object(shop, 'cilium.io/v2', kind, `of-${name}`, { spec });
    }
    expect(wavesOf(app)).toMatchObject({ [`${kind} of-db`]: 98, [`${kind} of-web`]: 99 });
    expect(/name: of-db\n +namespace/.test(app.synthYaml())).toBe(kind === 'CiliumNetworkPolicy');
  });
});
