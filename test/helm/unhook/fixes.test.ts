// Applies each flag that a warning about hooks prints.
import {
  annotated,
  configMap,
  deployment,
  hook,
  job,
  plain,
  role,
  service,
  statefulSet,
} from '../../support/manifests';
import { binding, unhook } from './support';

const AFTER = 'post-install,post-upgrade';
const webhook = (events: string, failurePolicy: string) =>
  hook(
    events,
    plain('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'verify', {
      webhooks: [{ name: 'a.example.com', failurePolicy }],
    }),
  );
const waiter = deployment('web', { initContainers: [{ name: 'wait', args: ['job', 'db-migrate'] }] });
const onceOnly = { restartPolicy: 'Never', containers: [{ name: 'main', image: 'app:1' }] };

/** Each has its warning, and pairs of objects of which the first must come no later. */
const CASES: [warning: string, input: object[], order: string[][]][] = [
  [
    'starts with the workloads',
    [waiter, hook(`${AFTER},post-rollback`, job('db-migrate'))],
    [['Job/db-migrate', 'Deployment/web']],
  ],
  [
    'is left out',
    [deployment('verify'), webhook('post-delete', 'Ignore'), webhook(AFTER, 'Fail')],
    [['Deployment/verify', 'ValidatingWebhookConfiguration/verify']],
  ],
  ['is a test hook', [deployment('web'), hook('test', job('web')), hook(AFTER, configMap('web'))], []],
  [
    'needs StatefulSet',
    [
      statefulSet('db'),
      service('db'),
      hook('pre-install,pre-upgrade', job('schema', { container: { args: ['db:5432'] } })),
    ],
    [['StatefulSet/db', 'Job/schema']],
  ],
  [
    'now waits until',
    [statefulSet('db'), hook(AFTER, job('create'), 1), hook(AFTER, job('db-init'), 2)],
    [['Job/create', 'Job/db-init']],
  ],
  [
    'starts together',
    [statefulSet('db'), hook('post-install,pre-upgrade', job('schema'))],
    [['StatefulSet/db', 'Job/schema']],
  ],
  [
    'runs once, before',
    [deployment('web'), hook('pre-install,post-upgrade', job('keys'))],
    [['Job/keys', 'Deployment/web']],
  ],
  ['becomes a Job', [hook(AFTER, plain('v1', 'Pod', 'probe', { spec: onceOnly }))], []],
  [
    'Helm deletes',
    [role('setup'), annotated(hook(AFTER, binding('setup')), { 'helm.sh/hook-delete-policy': 'hook-succeeded' })],
    [],
  ],
  ['gains a hash', [job('db-setup'), configMap('script', { 'wait.sh': 'kubectl wait job/db-setup' })], []],
];

const namesOf = (objects: any[]) =>
  objects.map(({ kind, metadata }) => `${kind}/${metadata.annotations['hookless.dev/name'] ?? metadata.name}`);

test.each(CASES)('the fixes for "%s" silence it, drop nothing and keep the order', async (warning, input, order) => {
  const before = await unhook(input);
  expect(before.stderr).toContain(warning);
  const fixLines = before.stderr.split('\n').filter((line) => line.trimStart().startsWith('fix:'));
  const fixes = new Set(fixLines.flatMap((line) => line.match(/--(?:keep-tests|[a-z-]+ [^\s;]+)/g) ?? []));
  expect(fixes.size).toBeGreaterThan(0);

  for (const fix of fixes) {
    const after = await unhook(input, ...fix.split(' '));
    expect([fix, after.code, after.stderr]).toEqual([fix, 0, '']);
    expect(namesOf(after.objects)).toEqual(expect.arrayContaining(namesOf(before.objects)));
    for (const pair of order) {
      const [first, second] = after.waves(...pair);
      expect(first).toBeLessThanOrEqual(second);
    }
    if (fix.endsWith('=auto')) expect(after.stdout).toBe(before.stdout);
  }
});

test('a choice that would hang is reported, with the way back', async () => {
  const { stderr } = await unhook([waiter, hook(AFTER, job('db-migrate'))], '--phase', 'db-migrate=post');
  expect(stderr).toMatch(/may wait for it\n.*--phase db-migrate=auto/);
});
