import type { Construct } from 'constructs';
import { dropDependency, Release } from '../../lib';
import { claim, configMap, crd, deployment, job, mounts, object } from '../support/objects';
import { newApp, newShop, problemsOf, wavesOf } from '../support/synth';

const RBAC = 'rbac.authorization.k8s.io/v1';
const ALL = ['get', 'list', 'watch', 'update'];
const WEBHOOKS = {
  apiGroups: ['admissionregistration.k8s.io'],
  resources: ['validatingwebhookconfigurations'],
  verbs: ['get', 'update'],
};

const widget = (scope: Construct, name: string, spec: object = {}) =>
  object(scope, 'example.com/v1', 'Widget', name, { spec });
const service = (scope: Construct, name: string) =>
  object(scope, 'v1', 'Service', name, { spec: { selector: { app: name } } });
const inSyncWave = (construct, wave: number) => {
  construct.metadata.addAnnotation('argocd.argoproj.io/sync-wave', String(wave));
  return construct;
};
const command = (...args: string[]) => ({ containers: [{ name: 'main', image: 'app:1', args }] });

/** Pod fields for a ServiceAccount with these rules. */
function account(scope: Release, name: string, rules: object[], binding = 'ClusterRoleBinding') {
  object(scope, 'v1', 'ServiceAccount', name);
  object(scope, RBAC, 'ClusterRole', name, { rules });
  object(scope, RBAC, binding, name, {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
    subjects: [{ kind: 'ServiceAccount', name, namespace: scope.namespace }],
  });
  return { serviceAccountName: name };
}

function onWidgets(verbs = ALL, resources = ['widgets'], apiGroups = ['example.com']) {
  return { apiGroups, resources, verbs };
}

/** A shop whose Widget `early` is needed a wave before the last. */
function withEarlyWidget(spec: object = {}) {
  const { app, shop } = newShop();
  const early = widget(shop, 'early', spec);
  const last = job(shop, 'last');
  last.addDependency(early);
  return { app, shop, early, last };
}

function reasonsOf(app) {
  return app.preview().synthesis.releases.flatMap((release) => [...release.reasons, ...release.outsideReasons]);
}

function waitsOf(app, name: string) {
  const release = app.preview().synthesis.releases.find((other) => other.name === name);
  return release.waves.flatMap(({ waitsFor }) => waitsFor.map((wait) => wait.release));
}

describe('a name in a custom resource', () => {
  test.each([
    ['plainly', { fuel: 'coal' }],
    ['in a list', { a: [{ b: ['coal'] }] }],
    ['with its namespace', { fuel: 'shop/coal' }],
    ['in a URL', { fuel: 'k8s://shop/coal?key=a' }],
    ['in a script', { script: 'burn --from shop/coal now' }],
  ])('brings its object along: %s', (_, spec) => {
    const { app, shop } = withEarlyWidget(spec);
    for (const name of ['coal', 'burn']) configMap(shop, name);
    expect(wavesOf(app)).toMatchObject({ 'ConfigMap coal': 98, 'ConfigMap burn': 99 });
  });

  test('is a guess whose cause gives the field', () => {
    const { app, shop } = withEarlyWidget({ boiler: { fuel: 'coal' } });
    configMap(shop, 'coal');
    expect(reasonsOf(app)).toContainEqual(
      expect.objectContaining({
        to: ['ConfigMap/shop/coal'],
        guess: true,
        why: expect.stringContaining('boiler.fuel'),
      }),
    );
  });

  test('counts in a kind without a spec', () => {
    const { app, shop } = newShop();
    job(shop, 'last').addDependency(object(shop, 'example.com/v1', 'Policy', 'p', { rules: [{ from: 'coal' }] }));
    configMap(shop, 'coal');
    expect(wavesOf(app)['ConfigMap coal']).toBe(98);
  });

  test.each(['https://safe:8200/v1', 'safe.shop.svc.cluster.local', 'safe-0.safe.shop:8200', 'db://user@safe/x'])(
    'as the host in %s brings the Service and its pods',
    (address) => {
      const { app, shop } = withEarlyWidget({ where: address });
      service(shop, 'safe');
      deployment(shop, 'safe');
      expect(wavesOf(app)).toMatchObject({ 'Service safe': 98, 'Deployment safe': 98 });
    },
  );

  test("brings a ServiceAccount's rights too", () => {
    const { app, shop } = withEarlyWidget({ login: 'robot' });
    object(shop, 'v1', 'ServiceAccount', 'robot');
    object(shop, RBAC, 'RoleBinding', 'rights', {
      roleRef: { kind: 'ClusterRole', name: 'view' },
      subjects: [{ kind: 'ServiceAccount', name: 'robot' }],
    });
    expect(wavesOf(app)['RoleBinding rights']).toBe(98);
  });

  test('gives way for the one namesake that would close a cycle', () => {
    const { app, shop } = withEarlyWidget({ login: 'last' });
    object(shop, 'v1', 'ServiceAccount', 'last');
    expect(wavesOf(app)).toMatchObject({ 'ServiceAccount last': 98, 'Widget early': 98, 'Job last': 99 });
  });

  test('does not pull a workload ahead of the hook before it', () => {
    const { app, shop } = newShop();
    inSyncWave(widget(shop, 'early', { title: 'web' }), -1);
    inSyncWave(job(shop, 'migrate'), -1);
    deployment(shop, 'web');
    expect(wavesOf(app)).toMatchObject({ 'Job migrate': 98, 'Deployment web': 99 });
  });

  test('moves no Ingress, and a claim only with its pod', () => {
    const { app, shop } = withEarlyWidget({ title: 'door', claimName: 'data' });
    object(shop, 'networking.k8s.io/v1', 'Ingress', 'door');
    claim(shop, 'data');
    deployment(shop, 'db', mounts.claim('data'));
    expect(wavesOf(app)).toMatchObject({ 'Ingress door': 99, 'PersistentVolumeClaim data': 98, 'Deployment db': 98 });
  });

  test('of a Secret brings the resource that may make it', () => {
    const { app, shop } = withEarlyWidget({ ca: { secretName: 'root-key' } });
    widget(shop, 'maker', { secretName: 'root-key' });
    widget(shop, 'reader', { secretRef: { name: 'root-key' } });
    expect(wavesOf(app)).toMatchObject({ 'Widget maker': 98, 'Widget reader': 99 });
  });

  test("of an empty Secret puts the resource between that Secret and the Secret's readers", () => {
    const { app, shop } = newShop();
    object(shop, 'v1', 'Secret', 'vessel');
    widget(shop, 'filler', { into: 'vessel' });
    deployment(shop, 'web', mounts.secret('vessel'));
    expect(wavesOf(app)).toMatchObject({ 'Secret vessel': 97, 'Widget filler': 98, 'Deployment web': 99 });
  });
});

test("a CSI volume's attributes may name a custom resource", () => {
  const { app, shop } = newShop();
  widget(shop, 'keys');
  const volumes = [{ name: 'v', csi: { driver: 'example.com', volumeAttributes: { recipe: 'keys' } } }];
  deployment(shop, 'web').addDependency(job(shop, 'migrate', { volumes }));
  expect(wavesOf(app)['Widget keys']).toBe(98);
});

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

test('at the limit of waves a guess costs no wave, and then gives way', () => {
  const { app, shop } = newShop();
  const chain = (prefix: string, first) =>
    Array.from({ length: 99 }, (_, index) => job(shop, `${prefix}${index}`)).reduce(
      (before, next) => (next.addDependency(before), next),
      first,
    );
  chain('a', widget(shop, 'deepest', { title: 'b98' }));
  chain('b', job(shop, 'start'));
  deployment(shop, 'operator', account(shop, 'operator', [onWidgets()]));
  expect(wavesOf(app)).toMatchObject({ 'Widget deepest': 0, 'Deployment operator': 0, 'Job b98': 99 });
});

test('a policy that depends on a pod does not cost that pod the other policies', () => {
  const { app, shop } = newShop();
  const migrate = job(shop, 'migrate');
  const [late] = ['late', 'a', 'b'].map((name) =>
    object(shop, 'networking.k8s.io/v1', 'NetworkPolicy', name, { spec: { podSelector: {} } }),
  );
  late.addDependency(migrate);
  expect(wavesOf(app)).toMatchObject({ 'NetworkPolicy a': 98, 'NetworkPolicy b': 98, 'NetworkPolicy late': 99 });
});

describe('dropDependency', () => {
  test('takes out one inferred need and leaves the rest', () => {
    const { app, shop, early } = withEarlyWidget({ fuels: ['coal', 'oil'] });
    configMap(shop, 'oil');
    dropDependency(early, configMap(shop, 'coal'));
    expect(wavesOf(app)).toMatchObject({ 'ConfigMap coal': 99, 'ConfigMap oil': 98 });
  });

  test('takes out the wait for another release', () => {
    const { app, shop } = withEarlyWidget();
    const platform = new Release(app, 'platform', { namespace: 'platform' });
    deployment(platform, 'operator', account(platform, 'operator', [onWidgets()]));
    expect(waitsOf(app, 'shop')).toEqual(['platform']);
    dropDependency(shop, platform);
    expect(waitsOf(app, 'shop')).toEqual([]);
  });

  test('leaves a declared dependency, and warns that it dropped nothing', () => {
    const { app, early, last } = withEarlyWidget();
    dropDependency(last, early);
    expect(wavesOf(app)['Widget early']).toBe(98);
    expect(app.preview().synthesis.warnings).toMatchObject([
      { message: 'no dependency of Job shop/last on Widget shop/early is inferred, so none is dropped' },
    ]);
  });

  test('refuses a name, and a construct of another app', () => {
    const { app, early } = withEarlyWidget();
    expect(problemsOf(() => dropDependency(early, 'coal' as any))[0].fix).toContain('constructs and not names');
    dropDependency(early, configMap(new Release(newApp(), 'other', { namespace: 'other' }), 'coal'));
    expect(problemsOf(() => app.preview())[0].message).toContain('has no object in a release of this app');
  });
});

describe('a guess between releases that gives way', () => {
  function contradicting() {
    const { app, shop } = newShop();
    const other = new Release(app, 'other', { namespace: 'shop', createNamespace: false });
    return { app, mill: widget(shop, 'mill', { drive: 'river' }), river: widget(other, 'river', { title: 'mill' }) };
  }
  const warningsOf = (app) => app.preview().synthesis.warnings.map(({ message }) => message);

  test('to another guess gets a warning', () => {
    expect(warningsOf(contradicting().app)).toEqual([
      expect.stringMatching(/^Widget shop\/mill .*spec.drive.* Widget shop\/river of the release other/),
      expect.stringMatching(/^Widget shop\/river .*spec.title.* Widget shop\/mill of the release shop/),
    ]);
  });

  test.each([
    ['the true one is stated', ({ mill, river }) => mill.addDependency(river)],
    ['the false one is dropped', ({ mill, river }) => dropDependency(river, mill)],
  ])('gets none once %s', (_, settle) => {
    const { app, ...widgets } = contradicting();
    settle(widgets as any);
    expect(warningsOf(app)).toEqual([]);
    expect(waitsOf(app, 'shop')).toEqual(['other']);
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
