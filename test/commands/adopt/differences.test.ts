import { generateKeyPairSync } from 'node:crypto';
import { GeneratedSecret, Manifest, Release, SecretRef } from '../../../lib';
import type { Step } from '../../../lib/commands/adopt/step';
import { hookless } from '../../support/cli';
import { tempDir } from '../../support/files';
import { stream } from '../../support/manifests';
import { newApp } from '../../support/synth';

const named = (apiVersion: string, kind: string, name: string, rest: object) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'shop' },
  ...rest,
});
const web = (container: object = {}, spec: object = {}) =>
  named('apps/v1', 'Deployment', 'web', {
    spec: {
      selector: { matchLabels: { app: 'web' } },
      template: {
        metadata: { labels: { app: 'web' } },
        spec: { containers: [{ name: 'web', image: 'web:1', ...container }] },
      },
      ...spec,
    },
  });
const reading = (name: string) => web({ envFrom: [{ secretRef: { name } }] });
const secret = (name: string, stringData: object) => named('v1', 'Secret', name, { stringData });
const live = (object: any) => ({
  ...object,
  metadata: { ...object.metadata, uid: '1', annotations: { 'meta.helm.sh/release-name': 'shop' } },
  status: {},
});

async function adopt(installed: object[], ours: any[], more?: (release: Release) => unknown, flags: string[] = []) {
  const dir = tempDir();
  const app = newApp({ dir });
  const release = new Release(app, 'shop', { namespace: 'shop' });
  for (const object of ours) new Manifest(release, object.kind, object);
  more?.(release);
  app.synth();
  const args = ['adopt', 'shop', '-', '-n', 'shop', '--format=json', ...flags];
  const result = await hookless(args, { cwd: dir, stdin: stream(...installed) });
  const steps: Step[] = JSON.parse(result.stdout || '[]');
  return { ...result, steps, first: steps[0] };
}

test('a quantity that differs is shown as it is written', async () => {
  const sized = (cpu: string, memory: string) => web({ resources: { limits: { cpu, memory } } });
  const { first } = await adopt([live(sized('500m', '64Mi'))], [sized('0.5', '1Gi')]);
  expect(first.listing).toEqual([
    'Deployment shop/web',
    '  spec.template.spec.containers[web].resources.limits.memory: "64Mi" -> "1Gi"',
  ]);
});

test('what differs comes first, without what the server or a tool has added', async () => {
  const filled = { imagePullPolicy: 'IfNotPresent', resources: { limits: { cpu: '1000m' } } };
  const { first } = await adopt(
    [
      web(filled, { replicas: 5, revisionHistoryLimit: 10 }),
      named('v1', 'ConfigMap', 'c', { data: { a: '1', b: '2' } }),
    ].map(live),
    [
      web({ image: 'web:2', resources: { limits: { cpu: 1 } } }, { replicas: 2 }),
      named('v1', 'ConfigMap', 'c', { data: { a: '1' } }),
    ],
  );
  expect(first.listing).toEqual([
    'Deployment shop/web',
    '  spec.template.spec.containers[web].image: "web:1" -> "web:2"',
    '  spec.replicas: 5 -> 2',
    'ConfigMap shop/c',
    '  data.b:',
    '    @@ -1,1 +0,0 @@',
    '    -2',
  ]);
});

test('no secret is shown, whether it is known by its name, its form or a Secret', async () => {
  const env = [
    { name: 'DB_PASSWORD', value: 'swordfish' },
    { name: 'URL', value: 'postgres://app:tOp5ecret@db/app' },
    { name: 'SEED', value: 'x plain words here' },
  ];
  const { stdout, first } = await adopt([web({ env }), secret('s', { seed: 'plain words here' })], [web()]);
  expect(first.listing?.join()).toContain('(hidden 1)');
  expect(stdout).not.toMatch(/swordfish|tOp5ecret|plain words/);
});

test("a config file's edit is shown without the body of a key, or the rest of a password", async () => {
  const { privateKey } = generateKeyPairSync('ed25519');
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  const config = (text: string) => named('v1', 'ConfigMap', 'c', { data: { 'app.conf': text } });
  const running = config(`workers = 4\npassword: open sesame\n${pem}`);
  const { stdout, first } = await adopt([running], [config('workers = 2\n')]);
  expect(first.listing?.join()).toMatch(/-workers = 4.*\+workers = 2/);
  expect(stdout).not.toContain(pem.split('\n')[1]);
  expect(stdout).not.toContain('sesame');
});

describe('a generated Secret', () => {
  const generate = (release: Release) =>
    new GeneratedSecret(release, 'db', {
      name: 'db',
      keys: { password: { generate: 'text' }, url: ['db://app:', { key: 'password' }, '@db'], user: 'app' },
    });
  const HELMS = { password: 'tOp5ecret', url: 'db://app:tOp5ecret@db', user: 'app' };

  test('is protected, never deleted, and said to keep its keys', async () => {
    const { steps, first } = await adopt([reading('db'), secret('db', HELMS)].map(live), [reading('db')], generate);
    expect(first.notes).toContain('Secret shop/db keeps password, url, user.');
    expect(steps.filter(({ commands }) => commands.join().includes('secret/db')).map(({ id }) => id)).toEqual([
      'protect',
    ]);
    expect(steps.at(-1)?.notes.join()).not.toContain('Delete it');
  });

  test.each([
    ['is not in the input', [reading('db')], 'kubectl get secret db'],
    ['has copies that disagree', [reading('db'), secret('db', { ...HELMS, password: 'other' })], 'holds another'],
    ['cannot be read', [reading('db'), secret('db', { url: 'tOp5ecret' })], 'cannot read the value in its key url'],
    ['has other text', [reading('db'), secret('db', { ...HELMS, user: 'root' })], '--new-value db/user'],
    ['is immutable', [reading('db'), { ...secret('db', { password: 'a' }), immutable: true }], 'lacks url, user'],
    ['had another name', [reading('old'), secret('old', HELMS)], 'Secret shop/old is no longer used'],
  ])('that %s is refused', async (_, installed, message) => {
    const result = await adopt(installed, [reading('db')], generate);
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
    expect(result.stderr).not.toContain('tOp5ecret');
  });

  test('is refused if it would replace a value that pods have in a variable', async () => {
    const valueFrom = { secretKeyRef: { name: 'db', key: 'password' } };
    const installed = [web({ env: [{ name: 'SEED', value: 'tOp5ecret' }] })];
    const ours = [web({ env: [{ name: 'SEED', valueFrom }] })];
    expect((await adopt(installed, ours, generate)).stderr).toContain('has one in web/SEED');
    const accepted = await adopt(installed, ours, generate, ['--new-value=db']);
    expect(accepted.first.listing?.join()).toContain('env[SEED].value');
    expect(accepted.stdout).not.toContain('tOp5ecret');
  });

  test('may lose a value that --new-value names', async () => {
    const installed = [reading('db'), secret('db', { ...HELMS, user: 'root' })];
    expect(await adopt(installed, [reading('db')], generate, ['--new-value=db/user'])).toMatchObject({ code: 0 });
  });

  test("that follows the user's Secret is refused unless that holds the value in use", async () => {
    const follow = (release: Release) =>
      new GeneratedSecret(release, 'db', {
        name: 'db',
        keys: { password: [{ secret: SecretRef.existing('mine'), key: 'password' }] },
      });
    const codeWith = async (...mine: object[]) =>
      (await adopt([reading('db'), secret('db', { password: 'a' }), ...mine], [reading('db')], follow)).code;
    expect(await codeWith()).toBe(1);
    expect(await codeWith(secret('mine', { password: 'b' }))).toBe(1);
    expect(await codeWith(secret('mine', { password: 'a' }))).toBe(0);
  });
});
