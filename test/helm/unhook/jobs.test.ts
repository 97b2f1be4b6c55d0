import { annotated, configMap, deployment, hook, job, plain, role } from '../../support/manifests';
import { mounts } from '../../support/objects';
import { unhook } from './support';

const nameOf = async (...input: object[]) => (await unhook(input)).get('Job', 'migrate').metadata.name;
const containerOf = (object: any) => object.spec.template.spec.containers[0];

test('a Job gets a content name, and loses whatever would run it again', async () => {
  const source = annotated(hook('pre-install,pre-upgrade', job('migrate', {}, { ttlSecondsAfterFinished: 60 })), {
    'helm.sh/hook-delete-policy': 'hook-succeeded',
    'argocd.argoproj.io/sync-options': 'Force=true,Replace=true,Validate=false',
  });
  source.spec.template.metadata.annotations = { 'helm.sh/hook': 'pre-install', mesh: 'off' };
  const { metadata, spec } = (await unhook([source])).get('Job', 'migrate');
  expect(metadata.name).toMatch(/^migrate-[\da-f]{10}$/);
  expect(metadata.annotations).toEqual({
    'argocd.argoproj.io/sync-options': 'Validate=false',
    'argocd.argoproj.io/sync-wave': '99',
    'hookless.dev/name': 'migrate',
    'hookless.dev/runs-at': 'install,upgrade',
  });
  expect(spec).toEqual({
    template: { ...source.spec.template, metadata: { labels: { app: 'migrate' }, annotations: { mesh: 'off' } } },
  });
});

test('the name follows the spec and the scripts that a hook mounts, and nothing else', async () => {
  const migrate = (weight: number, image = 'app:1') =>
    hook('pre-install,pre-upgrade', job('migrate', { ...mounts.config('script'), container: { image } }), weight);
  const name = await nameOf(migrate(0), configMap('script'));
  expect(await nameOf(configMap('other'), configMap('script'), migrate(5))).toBe(name);
  expect(await nameOf(migrate(0, 'app:2'), configMap('script'))).not.toBe(name);
  expect(await nameOf(migrate(0), configMap('script', { key: 'edited' }))).not.toBe(name);
});

test('generateName becomes a name', async () => {
  const { objects } = await unhook([
    hook('pre-install,pre-upgrade', { ...job('migrate'), metadata: { generateName: 'migrate-' } }),
  ]);
  expect(objects[0].metadata).toEqual({
    name: expect.stringMatching(/^migrate-[\da-f]{10}$/),
    namespace: 'shop',
    annotations: expect.anything(),
  });
});

test('names too long for a hash are cut and stay distinct, and references follow', async () => {
  const [one, two] = ['one', 'two'].map((end) => `${'a'.repeat(58)}-${end}`);
  const { objects, get, stderr } = await unhook([
    job(one),
    job(two),
    role('watch', { resources: ['jobs'], resourceNames: [one] }),
    deployment('web', { container: { args: [`job/${one}`] } }),
  ]);
  const names = objects.filter(({ kind }) => kind === 'Job').map(({ metadata }) => metadata.name);
  expect([new Set(names).size, names.map(({ length }) => length), stderr]).toEqual([2, [63, 63], '']);
  const [granted] = get('Role', 'watch').rules[0].resourceNames;
  expect(names).toContain(granted);
  expect(containerOf(get('Deployment', 'web')).args).toEqual([`job/${granted}`]);
});

test.each<[string, (name: string) => object]>([
  [
    'kubectl wait',
    (name) => ({ command: ['sh', '-c', `kubectl wait --for=condition=complete "job/${name}" && migrate --check`] }),
  ],
  ['kubectl get', (name) => ({ args: [`until kubectl get jobs.batch ${name}; do sleep 1; done`] })],
  ['a selector', (name) => ({ args: ['logs', `-l=job-name=${name}`] })],
  ['separate words', (name) => ({ command: ['wait_for.sh', 'job-wr'], args: [name] })],
  ['a flag', (name) => ({ args: [`--job=${name}`] })],
  ['a variable', (name) => ({ env: [{ name: 'WAIT_FOR_JOB', value: name }] })],
  ['a list', (name) => ({ env: [{ name: 'DEPENDENCY_JOBS', value: `other,shop:${name}` }] })],
])("a Job's name in %s follows it", async (_, container) => {
  const { get } = await unhook([job('migrate'), deployment('web', { container: container('migrate') })]);
  expect(containerOf(get('Deployment', 'web'))).toMatchObject(container(get('Job', 'migrate').metadata.name));
});

test('a Job that waits for others follows their names, and is renamed with any of them', async () => {
  const waitsFor = (name: string, other: string) => job(name, { container: { args: [`job/${other}`] } });
  const chain = (image: string) => unhook([job('a', { container: { image } }), waitsFor('b', 'a'), waitsFor('c', 'b')]);
  const before = await chain('app:1');
  const { get, stderr } = await chain('app:2');
  expect([containerOf(get('Job', 'c')).args, stderr]).toEqual([[`job/${get('Job', 'b').metadata.name}`], '']);
  expect(get('Job', 'c').metadata.name).not.toBe(before.get('Job', 'c').metadata.name);
});

test('text that does not mean the Job is left alone', async () => {
  const container = { args: ['migrate', 'cronjob/db-setup', 'job/db-setup-2', '--host=db-setup'] };
  const { get } = await unhook([
    job('migrate'),
    job('db-setup'),
    configMap('db-setup'),
    deployment('web', { container }),
  ]);
  expect(containerOf(get('Deployment', 'web'))).toMatchObject(container);
  expect((await unhook([job('migrate'), deployment('web', { container: { args: ['rake', 'migrate'] } })])).stderr).toBe(
    '',
  );
});

test.each([
  ['a script', configMap('script', { 'wait.sh': 'kubectl wait job/db-setup' }), 'data.wait.sh'],
  [
    'a Job that deletes it',
    job('after', { container: { args: ['delete', 'job', 'db-setup'] } }),
    'spec.template.spec.containers[0].args',
  ],
  [
    'a bare word',
    deployment('web', { container: { args: ['await', 'db-setup'] } }),
    'spec.template.spec.containers[0].args',
  ],
])('a name in %s is reported, and --keep-job-name settles it', async (_, other, path) => {
  expect((await unhook([job('db-setup'), other])).stderr).toContain(`names Job shop/db-setup at ${path}`);
  const { get, stderr } = await unhook([job('db-setup'), other], '--keep-job-name', 'db-setup');
  expect(stderr).toBe('');
  expect(get('Job', 'db-setup').metadata).toMatchObject({
    name: 'db-setup',
    annotations: { 'kustomize.toolkit.fluxcd.io/force': 'enabled' },
  });
});

test('a hook Pod becomes a Job, which both engines wait for', async () => {
  const spec = { restartPolicy: 'Never', containers: [{ name: 'main', image: 'app:1' }] };
  const { get, stderr } = await unhook([
    hook('pre-install,pre-upgrade', plain('v1', 'Pod', 'probe', { metadata: { labels: { a: 'b' } }, spec })),
  ]);
  expect(get('Job', 'probe').spec).toEqual({ backoffLimit: 0, template: { metadata: { labels: { a: 'b' } }, spec } });
  expect(stderr).toContain('becomes a Job');
});
