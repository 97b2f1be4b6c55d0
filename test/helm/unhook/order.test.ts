import {
  annotated,
  claim,
  configMap,
  deployment,
  hook,
  inWave,
  job,
  plain,
  role,
  service,
  statefulSet,
} from '../../support/manifests';
import { mounts } from '../../support/objects';
import { binding, unhook } from './support';

const argoHook = (phase: string, object: object) => annotated(object, { 'argocd.argoproj.io/hook': phase });
const account = (name: string) => plain('v1', 'ServiceAccount', name);
const withTarget = (value: string) => ({ container: { env: [{ name: 'TARGET', value }] } });

test('pre hooks come before the workloads and post hooks after, each by weight and then by name', async () => {
  const { waves, stdout, stderr } = await unhook(
    [
      hook('post-install,post-upgrade', job('d'), 10),
      hook('post-install', job('c'), -20),
      deployment('web'),
      hook('pre-install, pre-upgrade', job('b'), 10),
      hook('pre-install', job('a2'), 9),
      hook('pre-install', job('a'), 9),
    ],
    '--first-install',
    '1',
  );
  expect(waves('Job/a', 'Job/a2', 'Job/b', 'Deployment/web', 'Job/c', 'Job/d')).toEqual([94, 95, 96, 97, 98, 99]);
  expect(stdout).not.toContain('helm.sh/');
  expect(stderr).toBe('');
});

test("Argo CD's hooks are read too, win over Helm's, and stay outside the sync-waves of ordinary objects", async () => {
  const { waves, stdout } = await unhook([
    inWave(50, argoHook('PreSync', job('a'))),
    inWave(-9, deployment('early')),
    inWave(1, argoHook('Sync', hook('pre-install', job('b')))),
    inWave(7, deployment('late')),
    annotated(argoHook('PostSync', job('c')), { 'argocd.argoproj.io/hook-delete-policy': 'HookSucceeded' }),
  ]);
  expect(waves('Job/a', 'Deployment/early', 'Job/b', 'Deployment/late', 'Job/c')).toEqual([95, 96, 97, 98, 99]);
  expect(stdout).not.toContain('argoproj.io/hook');
});

test("what a hook needs comes with it: its config, its claim, its account and that account's rights", async () => {
  const pod = {
    serviceAccountName: 'setup',
    volumes: [...mounts.config('scripts').volumes, ...mounts.claim('data').volumes],
  };
  const { waves, get } = await unhook([
    hook('pre-install', job('setup', pod), 10),
    hook('pre-install', claim('data')),
    configMap('scripts'),
    configMap('other'),
    account('setup'),
    role('setup'),
    binding('setup'),
    deployment('web', mounts.claim('data')),
  ]);
  expect(
    waves(
      'Job/setup',
      'ConfigMap/scripts',
      'PersistentVolumeClaim/data',
      'ServiceAccount/setup',
      'Role/setup',
      'RoleBinding/setup',
    ),
  ).toEqual([98, 98, 98, 98, 98, 98]);
  expect(waves('Deployment/web', 'ConfigMap/other')).toEqual([99, 99]);
  expect(get('PersistentVolumeClaim', 'data').metadata.annotations).toMatchObject({
    'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  });
});

test('a hook claim that only a workload mounts waits for that workload', async () => {
  const { waves } = await unhook([
    hook('pre-install', claim('data'), -1),
    hook('pre-install', job('a')),
    deployment('web', mounts.claim('data')),
  ]);
  expect(waves('Job/a', 'PersistentVolumeClaim/data', 'Deployment/web')).toEqual([98, 99, 99]);
});

test('hooks that are ready at once share the wave of the next', async () => {
  const { waves } = await unhook([
    hook('pre-install', account('a'), -3),
    hook('pre-install', role('a'), -2),
    hook('pre-install', job('a'), -1),
    hook('pre-install', configMap('b'), 1),
    deployment('web'),
  ]);
  expect(waves('ServiceAccount/a', 'Role/a', 'Job/a', 'ConfigMap/b', 'Deployment/web')).toEqual([97, 97, 97, 98, 99]);
});

test('an Ingress holds up no post hook', async () => {
  const { waves } = await unhook([
    deployment('web'),
    plain('networking.k8s.io/v1', 'Ingress', 'web'),
    hook('post-install', job('a')),
  ]);
  expect(waves('Deployment/web', 'Ingress/web', 'Job/a')).toEqual([98, 99, 99]);
});

test.each(['test', 'test-success', 'pre-delete', 'post-delete', 'pre-rollback', 'post-rollback'])(
  'a %s hook is left out with a warning',
  async (event) => {
    const input = [deployment('web'), hook(event, job('extra'))];
    const { objects, stderr } = await unhook(input);
    expect(objects.map(({ kind }) => kind)).toEqual(['Deployment']);
    expect(stderr).toMatch(new RegExp(`^warning: stdin:\\d+: Job shop/extra is a ${event} hook, and is left out`));
    expect(await unhook(input, '--strict')).toMatchObject({ code: 1, stdout: '' });
    expect(await unhook(input, '--strict', '--phase', 'extra=skip')).toMatchObject({ code: 0, stderr: '' });
    expect((await unhook(input, '--phase', '*=main')).objects).toHaveLength(1);
  },
);

test.each(['PostDelete', 'SyncFail', 'Skip'])("so is Argo CD's %s", async (phase) => {
  expect(await unhook([deployment('web'), argoHook(phase, job('extra'))])).toMatchObject({
    objects: [{}],
    stderr: expect.stringContaining('left out'),
  });
});

test('a misspelt event is refused, and a weight that is no number counts as 0', async () => {
  expect(await unhook([hook('pre-instal', job('a'))])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('did you mean "pre-install"'),
  });
  const { waves, stderr } = await unhook([
    annotated(hook('pre-install', job('a')), { 'helm.sh/hook-weight': 'high' }),
    hook('pre-install', job('b'), 1),
  ]);
  expect([waves('Job/a', 'Job/b'), stderr]).toEqual([[98, 99], expect.stringContaining('counts as 0')]);
});

test('an object that is both a hook and an ordinary one is emitted once, early', async () => {
  const input = [
    hook('pre-install', configMap('env', { a: 'hook' }), -1),
    configMap('env', { a: 'plain' }),
    hook('pre-install', job('a')),
    deployment('web'),
  ];
  const { get, waves, stderr } = await unhook(input);
  expect([get('ConfigMap', 'env').data, waves('ConfigMap/env')]).toEqual([{ a: 'plain' }, [98]]);
  expect(stderr).toContain('differs from the object of that name');
  expect(await unhook([configMap('env'), configMap('env')])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('[duplicate]'),
  });
});

test('of a CRD that is rendered twice the first counts, as in Helm', async () => {
  const crd = (plural: string) =>
    plain('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'toys.example.com', {
      spec: { group: 'example.com', scope: 'Namespaced', names: { kind: 'Toy', plural } },
    });
  expect(await unhook([crd('toys'), crd('toys')])).toMatchObject({ objects: [{}], stderr: '' });
  expect(await unhook([crd('toys'), crd('games')])).toMatchObject({
    objects: [{ spec: { names: { plural: 'toys' } } }],
    stderr: expect.stringContaining('differs from the object of that name'),
  });
});

test("Helm's keep policy protects in any case", async () => {
  const { objects } = await unhook([annotated(configMap('a'), { 'helm.sh/resource-policy': ' Keep' })]);
  expect(objects[0].metadata.annotations).toMatchObject({ 'kustomize.toolkit.fluxcd.io/prune': 'disabled' });
});

describe('a Job that a first install could hang on', () => {
  test('post-install,pre-upgrade starts with the workloads, unless told otherwise', async () => {
    const input = [hook('post-install,pre-upgrade', job('schema'), -5), deployment('web')];
    const { waves, stderr } = await unhook(input);
    expect([waves('Job/schema', 'Deployment/web'), stderr]).toEqual([
      [99, 99],
      expect.stringContaining('starts together with the workloads'),
    ]);
    const chosen = await unhook(input, '--phase', 'schema=pre');
    expect([chosen.waves('Job/schema', 'Deployment/web'), chosen.stderr]).toEqual([[98, 99], '']);
  });

  test('a hook brings a StatefulSet whose name is a mere word in its text, and no other workload', async () => {
    const input = [statefulSet('db'), service('db'), deployment('web'), service('web')];
    const { waves } = await unhook([hook('pre-install', job('schema', withTarget('db web'))), ...input]);
    expect(waves('Job/schema', 'StatefulSet/db', 'Deployment/web')).toEqual([98, 98, 99]);
  });

  test.each([
    ['by name', { container: { args: ['wait', 'job/db-migrate'] } }],
    ['for a Secret that it makes', mounts.secret('made')],
    ['in an init container', { initContainers: [{ name: 'wait-for-migrations' }] }],
  ])('a post hook that a workload waits for %s starts with it, as do lighter ones', async (_, pod) => {
    const { waves, stderr } = await unhook([
      deployment('web', pod),
      hook('post-install', job('create'), 1),
      hook('post-install', job('db-migrate', withTarget('made')), 2),
      hook('post-install', job('notify'), 3),
    ]);
    expect(waves('Deployment/web', 'Job/create', 'Job/db-migrate', 'Job/notify')).toEqual([98, 98, 98, 99]);
    expect(stderr).toContain('Job shop/db-migrate starts with the workloads, because Deployment shop/web waits for it');
  });

  test('a post hook stays when an earlier one makes the Secret that it is told of', async () => {
    const input = [
      hook('pre-install', job('create', withTarget('tls'))),
      deployment('web', mounts.secret('tls')),
      hook('post-install', job('patch', withTarget('tls'))),
    ];
    expect((await unhook(input)).waves('Job/create', 'Deployment/web', 'Job/patch')).toEqual([97, 98, 99]);
  });

  test('a post-install hook with the name of a set-up step draws a warning', async () => {
    expect((await unhook([statefulSet('db'), hook('post-install', job('db-init'))])).stderr).toContain(
      '--phase db-init=main',
    );
  });
});
