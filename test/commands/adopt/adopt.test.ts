import { execFileSync } from 'node:child_process';
import { adoptionSteps, type AdoptOptions } from '../../../lib/commands/adopt/adopt';
import { quote } from '../../../lib/commands/adopt/kubectl';
import { parseOwner } from '../../../lib/commands/adopt/owner';
import { toScript } from '../../../lib/commands/adopt/step';
import { Snapshot } from '../../../lib/output/read/snapshot';
import { problemsOf } from '../../support/synth';
import {
  annotated,
  claim,
  claiming,
  deployment,
  type Item,
  mounting,
  object,
  protect,
  treeOf,
  workload,
} from '../plan/support';

const SERVICE = object('v1', 'Service', 'anchor', { spec: { ports: [{ name: 'http', port: 80 }] } });

/**
 * The steps by id, each as its notes and its commands on one line each.
 * Both sides also get a Service, to have something in common.
 */
function adopt(installed: any[], ours: Item[], options?: AdoptOptions) {
  const snapshot = new Snapshot(treeOf([SERVICE, ...ours]), '', new Map());
  const output = {
    path: 'dist',
    isFile: false,
    entries: [...snapshot.files.keys()].flatMap((file) => snapshot.entriesIn(file)),
  };
  const steps = adoptionSteps({ name: 'shop', namespace: 'shop' }, [SERVICE, ...installed], output, options);
  const lines = ({ notes, listing = [], commands }: any) =>
    [...notes, ...listing, ...commands.map((command) => command.replace(/ \\\n {2}/g, ' '))].join('\n');
  const byId: Record<string, string> = Object.fromEntries(steps.map((step) => [step.id, lines(step)]));
  return { ...byId, order: steps.map(({ id }) => id).join(' '), script: toScript('', steps) } as Record<string, string>;
}

const labelled = (base: any, labels: object) => ({ ...base, metadata: { ...base.metadata, labels } });
const live = (base: any) => ({ ...base, metadata: { ...base.metadata, uid: '1' } });
const ofRelease = (base: any, name = 'shop') =>
  live(annotated(base, { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': 'shop' }));
const templates = (name: string, size = '1Gi') => [
  { metadata: { name }, spec: { resources: { requests: { storage: size } } } },
];
const refusal = (...args: Parameters<typeof adopt>) =>
  problemsOf(() => adopt(...args))
    .map(({ place, message, fix }) => `${place}: ${message}; ${fix}`)
    .join('\n');

describe('a workload', () => {
  test('that ours covers is taken over in place, whatever the server filled in', () => {
    const filled = deployment('web', {
      revisionHistoryLimit: 10,
      pod: { dnsPolicy: 'ClusterFirst', securityContext: {} },
    });
    expect(adopt([ofRelease(filled)], [deployment('web', { container: { image: 'web:2.0' } })]).order).toBe(
      'differences check deploy clean retire',
    );
  });

  test.each([
    [
      { container: { name: 'old' }, pod: { initContainers: [{ name: 'perms' }] } },
      'the old containers old, perms would linger',
    ],
    [{ container: { env: [{ name: 'DEBUG', value: '1' }] } }, 'containers[main].env[DEBUG] would linger'],
    [{ pod: { securityContext: { runAsUser: 0 } } }, 'securityContext would linger'],
    [{ selector: { matchLabels: { app: 'web', tier: 'front' } } }, 'spec.selector cannot be changed'],
  ])('with %j is replaced, and its pods run on', (options, reason) => {
    const { replace } = adopt([deployment('web', options)], [deployment('web')]);
    expect(replace).toContain(reason);
    expect(replace).toContain('kubectl -n shop delete deployment.apps/web --cascade=orphan');
  });

  test.each([
    [
      'our selector does not match',
      deployment('web'),
      deployment('web', { selector: { matchLabels: { name: 'web' } } }),
    ],
    [
      'would need other claims',
      workload('StatefulSet', 'web'),
      workload('StatefulSet', 'web', { volumeClaimTemplates: templates('data') }),
    ],
  ])('goes with its pods where they %s', (_, before, ours) => {
    expect(adopt([before], [ours]).replace).toMatch(
      /It is gone until its wave is applied.\nkubectl -n shop delete \S+\/web --cascade=foreground/,
    );
  });

  test('that is not in the output goes afterwards, or first if it shares a claim', () => {
    const steps = adopt(
      [claim('data'), deployment('idle'), deployment('old', claiming('data'))],
      [claim('data'), deployment('new', claiming('data'))],
    );
    expect([steps.replace.match(/delete \S+/g), steps.clean.match(/delete \S+/g)]).toEqual([
      ['delete deployment.apps/old'],
      ['delete deployment.apps/idle'],
    ]);
  });

  test('goes with its pods where they hold a claim, and ours would not find their node', () => {
    const affinity = {
      podAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector: { matchLabels: { with: 'data' } } }],
      },
    };
    const ours = deployment('web', { pod: { ...claiming('data').pod, affinity } });
    ours.spec.template.metadata.labels.with = 'data';
    expect(adopt([claim('data'), deployment('web', claiming('data'))], [claim('data'), ours]).replace).toContain(
      '--cascade=foreground',
    );
  });

  test('that ours still dials stays, with its Services, its config and its claims', () => {
    const service = (name: string) => object('v1', 'Service', name, { spec: { selector: { app: 'db' } } });
    const db = workload('StatefulSet', 'db', { ...mounting('db-config'), volumeClaimTemplates: templates('data') });
    const installed = [db, service('db'), service('db-hl'), object('v1', 'ConfigMap', 'db-config'), deployment('idle')];
    const { script, review } = adopt(installed, [
      deployment('web', { container: { env: [{ name: 'HOST', value: 'db-hl.shop.svc' }] } }),
    ]);
    expect(script.match(/delete \S+\/.*/g)).toEqual(['delete deployment.apps/idle --ignore-not-found']);
    expect(review).toContain('StatefulSet shop/db is used by the output');
  });

  test('that owns its claims is never deleted with them', () => {
    const db = workload('StatefulSet', 'db', {
      volumeClaimTemplates: templates('data'),
      persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' },
    });
    expect(adopt([db], [], { abandon: ['data-db'] }).clean.match(/delete .*/g)).toEqual([
      'delete statefulset.apps/db --cascade=orphan --ignore-not-found',
      'delete pod --selector=app=db,statefulset.kubernetes.io/pod-name',
    ]);
  });
});

describe('a claim', () => {
  test.each([
    [{ accessModes: ['ReadWriteMany'] }, 'spec.accessModes cannot be changed'],
    [{ resources: { requests: { storage: '500Mi' } } }, 'cannot shrink ("1Gi" -> "500Mi")'],
    [{ storageClassName: 'fast' }, 'add the live object'],
  ])('that ours gives %j stops the move', (spec, message) =>
    expect(refusal([claim('data')], [claim('data', spec)])).toContain(message),
  );

  test('is judged by the live object where there is one, and keeps what ours leaves out', () => {
    const installed = [
      claim('data'),
      live(claim('data', { storageClassName: 'fast', selector: { matchLabels: { a: 'b' } } })),
    ];
    expect(adopt(installed, [protect(claim('data', { storageClassName: 'fast' }))]).protect).toContain(
      'patch persistentvolumeclaim/data',
    );
  });

  test.each([
    ['rendered', (base: any) => base],
    ['live', ofRelease],
  ])('that an engine applied must keep its class, by the %s object', (_, form) => {
    const owner = parseOwner('Kustomization/flux-system/apps');
    const installed = [form(claim('data', { storageClassName: 'fast', volumeMode: 'Filesystem' }))];
    expect(refusal(installed, [claim('data')], { owner })).toContain('spec.storageClassName cannot be changed');
    expect(adopt(installed, [claim('data', { storageClassName: 'fast' })], { owner }).order).toContain('release');
  });

  test('that nothing of ours uses stops the move until it is abandoned, and is then kept', () => {
    const installed = [claim('ca'), deployment('web', claiming('ca'))];
    const ours = [claim('new-ca'), deployment('web', claiming('new-ca'))];
    expect(refusal(installed, ours)).toMatch(
      /^PersistentVolumeClaim shop\/ca: .* new-ca would start empty; .* --abandon ca /,
    );
    const steps = adopt(installed, ours, { abandon: ['ca'] });
    expect(steps.review).toBe('PersistentVolumeClaim shop/ca is not in the output. Delete it once you are sure.');
    expect(steps.script).not.toMatch(/delete .*persistentvolumeclaim/);
    expect(refusal(installed, ours, { abandon: ['ca', 'cb'] })).toContain('did you mean "ca"?');
  });

  test('counts if the chart only mounts it, or a StatefulSet made it', () => {
    const db = workload('StatefulSet', 'db', { volumeClaimTemplates: templates('data') });
    expect(refusal([deployment('web', claiming('own')), db], [deployment('web')])).toMatch(
      /shop\/own: .*\n.*shop\/data-db-\*: /,
    );
    expect(adopt([db], [deployment('db', claiming('data-db-0'))]).protect).toContain('get pvc --selector=app=db');
  });

  test('loses its hook marks, by a command that allows for its absence', () => {
    expect(adopt([annotated(claim('data'), { 'helm.sh/hook': 'pre-install' })], [claim('data')]).replace).toMatch(
      /get persistentvolumeclaim\/data --ignore-not-found -o name \|\n {2}xargs -r kubectl .*"helm.sh\/hook":null/,
    );
  });
});

test('what our charts know of their Helm charts stops the move too', () => {
  const master = deployment('master', {
    pod: { initContainers: [{ name: 'ca', command: ['/hookless/scripts/ensure-ca.sh'] }] },
  });
  expect(refusal([deployment('master')], [master])).toContain('set ca.expectedFingerprint');
});

describe('Secrets', () => {
  const secret = object('v1', 'Secret', 'login', { stringData: { password: 'hunter2' } });
  const reading = (name: string, key: string) =>
    deployment('web', { container: { env: [{ name: 'A', valueFrom: { secretKeyRef: { name, key } } }] } });
  const external = object('external-secrets.io/v1', 'ExternalSecret', 'login');

  test.each([
    ['used', [reading('login', 'password')], 'review', 'Secret shop/login is used by the output'],
    ['used with another key', [reading('login', 'token')], 'check', 'Add token to Secret shop/login.'],
    ['unused', [reading('other', 'token')], 'check', 'Secret shop/other must exist, with token.'],
    ['made by an ExternalSecret', [external], 'check', 'Secret shop/login will be overwritten'],
    ['filled in the cluster', [object('v1', 'Secret', 'login')], 'protect', 'patch secret/login'],
  ])('one that is %s is neither shown, emptied nor deleted', (_, ours, step, text) => {
    const steps = adopt([secret], ours);
    expect(steps[step]).toContain(text);
    expect(steps.script).not.toMatch(/hunter2|aHVudGVyMg|delete secret\/|"(stringD|d)ata"/);
  });

  test('one that was a hook may be gone, and must be made again', () => {
    const { check } = adopt([annotated(secret, { 'helm.sh/hook': 'pre-install' })], [reading('login', 'password')]);
    expect(check).toContain('Secret shop/login must exist, with password.');
  });
});

test('fields that only Helm set are removed afterwards, but first where they would make the apply invalid', () => {
  const budget = (spec: object) => object('policy/v1', 'PodDisruptionBudget', 'web', { spec });
  const config = (data: object) => object('v1', 'ConfigMap', 'settings', { data });
  const steps = adopt(
    [budget({ minAvailable: 1 }), config({ a: '1', b: '2' })],
    [budget({ maxUnavailable: 1 }), config({ a: '1' })],
  );
  expect(steps.replace).toContain('\'{"spec":{"minAvailable":null,"maxUnavailable":1}}\'');
  expect(steps.clean).toMatch(/patch configmap\/settings .*\{"data":\{"b":null\}/);
});

test('a headless Service that ours gives an address is replaced', () => {
  const service = (clusterIP?: string) => object('v1', 'Service', 'db', { spec: { clusterIP, ports: [{ port: 1 }] } });
  expect(adopt([service('None')], [service()]).replace).toContain('delete service/db');
});

test("of live objects, only the release's own are deleted, and never a custom resource or a CRD", () => {
  const config = (name: string) => object('v1', 'ConfigMap', name);
  const steps = adopt(
    [
      ofRelease(config('own')),
      live(
        labelled(config('labelled'), { 'app.kubernetes.io/instance': 'shop', 'app.kubernetes.io/managed-by': 'Helm' }),
      ),
      ofRelease(config('of-another-release'), 'auth'),
      live(labelled(config('of-an-operator'), { 'app.kubernetes.io/instance': 'shop' })),
      ofRelease(object('postgresql.cnpg.io/v1', 'Cluster', 'db')),
      ofRelease(object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'things.example.com')),
    ],
    [],
  );
  expect(steps.clean.match(/delete .*/g)).toEqual(['delete configmap/own configmap/labelled --ignore-not-found']);
  expect(steps.review).toMatch(/^Cluster shop\/db .*\nCustomResourceDefinition things.example.com /);
  expect(refusal([ofRelease(config('a'), 'auth')], [config('a'), deployment('web', mounting('a'))])).toContain(
    'it belongs to the Helm release shop/auth',
  );
});

test.each([
  [
    { 'helm.toolkit.fluxcd.io/name': 'shop', 'helm.toolkit.fluxcd.io/namespace': 'flux-system' },
    {},
    'differences check pause deploy clean retire',
    /-n flux-system patch helmrelease.helm.toolkit.fluxcd.io\/shop[^]*--for=delete[^]*-n flux-system delete secret --selector=owner=helm,name=shop/,
  ],
  [
    { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' },
    {},
    'differences check pause release deploy clean',
    /Take the chart out of Kustomization flux-system\/apps/,
  ],
  [
    { 'kustomize.toolkit.fluxcd.io/name': 'shop-wave-99', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' },
    {},
    'differences check deploy clean retire',
    /-n shop delete secret/,
  ],
  [
    {},
    { 'argocd.argoproj.io/tracking-id': 'old:apps/Deployment:shop/web' },
    'differences check pause release deploy clean',
    /Prune=false,Delete=false[^]*-n argocd wait application.argoproj.io\/old --for=delete/,
  ],
])('the owner is known by %j %j', (labels, annotations, order, script) => {
  expect(
    adopt([ofRelease(annotated(labelled(deployment('web'), labels), annotations))], [deployment('web')]),
  ).toMatchObject({ order, script: expect.stringMatching(script) });
});

test('a name stays text, in a command and in a comment', () => {
  const name = "a'b $(echo c)\necho d";
  const role = (roleRef: object) => object('rbac.authorization.k8s.io/v1', 'RoleBinding', name, { roleRef });
  const { script } = adopt([role({ name: 'edit' })], [role({ name: 'view' })]);
  const step = script.split(/\n\n(?=# \d)/).find((block) => block.includes('Clear what'))!;
  expect(execFileSync('sh', ['-c', `kubectl() { printf %s "$4"; }\n${step}`], { encoding: 'utf8' })).toBe(
    `rolebinding.rbac.authorization.k8s.io/${name}`,
  );
});

describe('a name that only looks like one of ours', () => {
  test("a Kustomization of our wiring's name in another namespace is the old owner", () => {
    const appliedFrom = (namespace: string) =>
      labelled(deployment('web'), {
        'kustomize.toolkit.fluxcd.io/name': 'entry',
        'kustomize.toolkit.fluxcd.io/namespace': namespace,
      });
    expect(adopt([appliedFrom('tenant')], [deployment('web')]).release).toContain(
      'kubectl -n tenant get kustomization',
    );
    expect(adopt([appliedFrom('flux-system')], [deployment('web')]).release).toBeUndefined();
  });

  test("a claim whose number is no ordinal is not the StatefulSet's", () => {
    const db = workload('StatefulSet', 'db', { volumeClaimTemplates: templates('data') });
    expect(refusal([db, claim('data-db-01')], [db])).toContain('shop/data-db-01: the output does not use this claim');
    expect(adopt([db, claim('data-db-10')], [db]).review).toContain('data-db-10 is used by the output');
  });

  test("a release with the shared release's name and a workload is left alone", () => {
    const { deploy } = adopt([], [[deployment('billing'), 'entry-shared/99']], { engine: 'kubectl' });
    expect(deploy).toContain('releases/shop/');
    expect(deploy).not.toContain('entry-shared');
  });
});

test('a word with control characters is shown escaped, and reaches the command whole', () => {
  const word = "a\x1b[2J\x9b1\u202e\r\n'\\n%s$(echo b)é";
  expect(quote(word)).toMatch(/^[ -~é]+$/);
  expect(execFileSync('sh', ['-c', `printf %s ${quote(word)}`], { encoding: 'utf8' })).toBe(word);
  expect(() => quote('admin\n')).toThrow('ends in a line break');
});
