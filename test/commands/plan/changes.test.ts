import {
  annotated,
  changeOf,
  changesOf,
  claim,
  deployment,
  idsOf,
  job,
  mounting,
  object,
  planOf,
  protect,
  revision,
  treeOf,
  workload,
} from './support';

const service = (name: string, spec = {}) =>
  object('v1', 'Service', name, { spec: { ports: [{ port: 80 }], ...spec } });
const brief = (plan: ReturnType<typeof planOf>) =>
  changesOf(plan).map((c) => `${c.release}/${c.wave} ${c.action} ${c.kind} ${c.name}`);

describe('what changes', () => {
  test('nothing, for equal outputs', () => {
    expect(planOf([deployment('web')], [deployment('web')])).toMatchObject({ clusters: [], dangers: [] });
  });

  test('created, changed, pruned and left behind, by release and wave', () => {
    const plan = planOf(
      [service('gone'), protect(service('kept')), deployment('web', { replicas: 1 }), service('same')],
      [
        deployment('web', { replicas: 3 }),
        service('same'),
        [service('early'), 'shop/98'],
        [service('other'), 'auth/99'],
      ],
    );
    expect(brief(plan)).toEqual([
      'auth/99 create Service other',
      'shop/98 create Service early',
      'shop/99 change Deployment web',
      'shop/99 prune Service gone',
      'shop/99 leave Service kept',
    ]);
    expect(changeOf(plan, 'Deployment')).toMatchObject({
      fields: [{ path: 'spec.replicas', before: '1', after: '3' }],
    });
    expect(changeOf(plan, 'Deployment').restarts).toBeUndefined();
  });

  test("Argo CD's protection alone does not stop Flux", () => {
    const kept = annotated(service('a'), { 'argocd.argoproj.io/sync-options': 'Prune=false' });
    expect(brief(planOf([kept, service('b')], [service('b')]))).toEqual(['shop/99 prune Service a']);
    expect(brief(planOf(treeOf([kept], { flux: false }), treeOf([], { flux: false })))).toEqual([
      'shop/99 leave Service a',
    ]);
  });

  test('a file that its wave does not list is not applied', () => {
    const tree = new Map(treeOf([service('a')])).set('releases/shop/wave-99/stray.yaml', 'not: [yaml');
    expect(planOf([service('a')], tree).clusters).toEqual([]);
  });

  test('a listed file that is missing is refused', () => {
    const tree = new Map(treeOf([service('a')]));
    tree.delete('releases/shop/wave-99/service-a.yaml');
    expect(() => planOf([], tree)).toThrow(
      'new/releases/shop/wave-99/kustomization.yaml: it lists service-a.yaml, which is missing',
    );
  });

  test('a file that is the same on both sides is not parsed', () => {
    const [from, to] = [1, 2].map((replicas) =>
      new Map(treeOf([deployment('web', { replicas }), service('big')])).set(
        'releases/shop/wave-99/service-big.yaml',
        'kind: Service\nspec: [oops',
      ),
    );
    expect(brief(planOf(from, to))).toEqual(['shop/99 change Deployment web']);
  });

  test('plain cdk8s output, with several objects in a file', () => {
    const file = (...objects: object[]) =>
      new Map([['app.k8s.yaml', objects.map((item) => JSON.stringify(item)).join('\n---\n')]]);
    const plan = planOf(file(service('a'), service('b')), file(service('b'), service('c')));
    expect(changesOf(plan).map(({ action, name }) => `${action} ${name}`)).toEqual(['prune a', 'create c']);
  });

  test('each cluster on its own', () => {
    const both = (east: number, west: number) =>
      new Map(
        Object.entries({ east, west }).flatMap(([name, replicas]) =>
          [...treeOf([deployment('web', { replicas })])].map(([path, text]) => [`${name}/${path}`, text] as const),
        ),
      );
    expect(planOf(both(1, 1), both(1, 2)).clusters.map(({ cluster }) => cluster)).toEqual(['west']);
    expect(planOf(both(1, 1), both(2, 2), { cluster: 'east' }).clusters.map(({ cluster }) => cluster)).toEqual([
      'east',
    ]);
    expect(() => planOf(both(1, 1), both(2, 2), { cluster: 'est' })).toThrow('did you mean "east"?');
  });
});

describe('restarts', () => {
  const first = revision('settings', 'aaaaaaaaaa', { 'app.ini': 'a = 1\nb = 2\n' });
  const second = revision('settings', 'bbbbbbbbbb', { 'app.ini': 'a = 1\nb = 3\n' });

  test('an edited config is one change with a line diff, and the reason for a restart', () => {
    const plan = planOf(
      [first, deployment('web', mounting(first.metadata.name))],
      [
        revision('settings', 'aaaaaaaaaa', first.data, false),
        second,
        deployment('web', mounting(second.metadata.name)),
      ],
    );
    expect(brief(plan)).toEqual(['shop/99 change ConfigMap settings-bbbbbbbbbb', 'shop/99 change Deployment web']);
    expect(changeOf(plan, 'ConfigMap')).toMatchObject({
      logicalName: 'settings',
      previous: { name: 'settings-aaaaaaaaaa', fate: 'kept' },
      fields: [{ path: 'data["app.ini"]', diff: ['@@ -1,2 +1,2 @@', ' a = 1', '-b = 2', '+b = 3'] }],
    });
    expect(changeOf(plan, 'Deployment').restarts).toEqual(['ConfigMap settings changes']);
    expect(idsOf(plan)).toEqual([]);
  });

  test('a changed field of the pod template is named', () => {
    const plan = planOf([deployment('web')], [deployment('web', { container: { image: 'web:2.0' } })]);
    expect(changeOf(plan, 'Deployment').restarts).toEqual(['containers[main].image changes']);
  });

  test.each([
    [
      'defaults that are spelled out',
      {
        container: { imagePullPolicy: 'IfNotPresent', env: [] },
        pod: { dnsPolicy: 'ClusterFirst', securityContext: {} },
      },
    ],
    ['no replicas', { replicas: 0, container: { image: 'web:2.0' } }],
    ['a pause', { paused: true, container: { image: 'web:2.0' } }],
  ])('none for %s', (_, options) => {
    expect(changeOf(planOf([deployment('web')], [deployment('web', options)]), 'Deployment').restarts).toBeUndefined();
  });

  test('none for a workload that had no pods', () => {
    const plan = planOf(
      [deployment('web', { replicas: 0 })],
      [deployment('web', { replicas: 2, container: { image: 'web:2.0' } })],
    );
    expect(changeOf(plan, 'Deployment').restarts).toBeUndefined();
  });

  test('none under OnDelete, and the plan says so', () => {
    const [from, to] = ['db:1', 'db:2'].map((image) => [
      workload('StatefulSet', 'db', { updateStrategy: { type: 'OnDelete' }, container: { image } }),
    ]);
    expect(changeOf(planOf(from, to), 'StatefulSet').notes).toEqual([expect.stringContaining('no pod restarts')]);
  });

  test('a plain ConfigMap that changes restarts nothing, and the plan says so', () => {
    const [from, to] = ['1', '2'].map((a) => [
      object('v1', 'ConfigMap', 'plain', { data: { a } }),
      deployment('web', mounting('plain')),
    ]);
    expect(changeOf(planOf(from, to), 'ConfigMap').notes).toEqual(['Deployment shop/web uses it and does not restart']);
  });

  test('an object that Flux only creates is not changed', () => {
    const [from, to] = ['1Gi', '1Mi'].map((storage) => [
      annotated(claim('data', { resources: { requests: { storage } } }), {
        'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent',
      }),
    ]);
    expect(changeOf(planOf(from, to), 'PersistentVolumeClaim').notes).toEqual([
      expect.stringContaining('Flux does not apply'),
    ]);
    expect(idsOf(planOf(from, to))).toEqual([]);
  });
});

test('a Job with a new hash is one change, and runs again', () => {
  const plan = planOf(
    [job('migrate', 'aaa')],
    [job('migrate', 'bbb', { container: { image: 'web:1.1' } }), job('seed', 'ccc')],
  );
  expect(changesOf(plan)).toMatchObject([
    { action: 'change', name: 'migrate-bbb', runs: 'again', previous: { name: 'migrate-aaa', fate: 'pruned' } },
    { action: 'create', name: 'seed-ccc', runs: 'first' },
  ]);
  expect(idsOf(plan)).toEqual([]);
});

describe('what must newly exist', () => {
  const reading = (...keys: string[]) =>
    deployment('web', {
      container: { env: keys.map((key) => ({ name: key, valueFrom: { secretKeyRef: { name: 'db', key } } })) },
    });
  const external = object('external-secrets.io/v1', 'ExternalSecret', 'fetch', { spec: { target: { name: 'db' } } });
  const needs = (from: object[], to: object[]) =>
    planOf(from, to).clusters[0].requires.map(({ name, keys }) => [name, ...keys].join(' '));

  test('a Secret, and then only its new keys', () => {
    expect(needs([], [reading('user')])).toEqual(['db user']);
    expect(needs([reading('user')], [reading('user', 'password')])).toEqual(['db password']);
    expect(needs([reading('user', 'password')], [reading('user')])).toEqual([]);
  });

  test('not a Secret that the output makes, but the CRD of what makes it', () => {
    expect(needs([], [reading('user'), external])).toEqual(['ExternalSecret.external-secrets.io']);
  });

  describe("a Secret that the output's generator makes", () => {
    const generator = (namespace: string, ...names: string[]) =>
      annotated(job('generator', 'aaa'), {
        'hookless.dev/generates': JSON.stringify(names.map((name) => ({ namespace, name, keys: ['user'] }))),
      });
    const { namespace } = reading().metadata;

    test('is not asked for, alone or among others', () => {
      expect(needs([], [reading('user'), generator(namespace, 'db')])).toEqual([]);
      expect(needs([], [reading('user'), generator(namespace, 'cache', 'db')])).toEqual([]);
    });

    test('is not asked for when the generator takes it over', () => {
      expect(needs([reading('user'), external], [reading('user'), generator(namespace, 'db')])).toEqual([]);
    });

    test('does not stand for another name or namespace', () => {
      expect(needs([], [reading('user'), generator(namespace, 'cache')])).toEqual(['db user']);
      expect(needs([], [reading('user'), generator('other', 'db')])).toEqual(['db user']);
    });
  });

  test('a Secret that a Job seems to make is listed with that Job', () => {
    const maker = (name: string) =>
      job('certgen', 'aaa', { pod: { serviceAccountName: 'admin' }, container: { args: [`--secret-name=${name}`] } });
    const requiresWith = (name: string) => planOf([], [reading('user'), maker(name)]).clusters[0].requires;
    expect(requiresWith('db')).toMatchObject([
      { name: 'db', likelyMadeBy: [expect.stringMatching(/^Job .*certgen$/)] },
    ]);
    expect(requiresWith('cache')[0]).not.toHaveProperty('likelyMadeBy');
  });

  test('a Secret that the output stops making', () => {
    expect(needs([reading('user'), external], [reading('user')])).toEqual(['db user']);
  });

  test('not a CRD that the output holds, or that was needed before', () => {
    const widget = (name: string) => object('example.com/v1', 'Widget', name);
    const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', {
      spec: { group: 'example.com', names: { kind: 'Widget' } },
    });
    expect(needs([], [widget('a'), crd])).toEqual([]);
    expect(needs([widget('a')], [widget('a'), widget('b')])).toEqual([]);
  });
});
