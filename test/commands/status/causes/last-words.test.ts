import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { isOurs } from '../../../../lib/commands/status/causes/last-words';
import { GeneratedSecret, LitmusAgent, PuppetStack, Release, SecretRef } from '../../../../lib';
import { containersOf, podSpecsOf } from '../../../../lib/manifest/pods';
import { describeMissing } from '../../../../lib/programs/generator/waiting';
import { newApp, objectsOf } from '../../../support/synth';
import { Recorded } from './recorded';

const COMMON = join(__dirname, '../../../../lib/charts/puppet/scripts/common.sh');

function runningOurs(name: string, command: string[], log: string) {
  const cluster = new Recorded(name);
  cluster.one('Pod').spec.containers[0].command = command;
  cluster.setLog(log);
  return cluster;
}

test('our programs are known by the commands that synth gives them, and no others', () => {
  const app = newApp();
  new PuppetStack(app, 'puppet', { namespace: 'puppet' });
  const chaosCenter = {
    url: 'https://chaos.example.com',
    name: 'eu',
    environmentId: 'eu',
    secret: SecretRef.existing('login'),
  };
  new LitmusAgent(app, 'litmus', { namespace: 'litmus', chaosCenter });
  new GeneratedSecret(new Release(app, 'shop', { namespace: 'shop' }), 'db', {
    keys: { password: { generate: 'text' } },
  });
  const containers = objectsOf(app)
    .flatMap(podSpecsOf)
    .flatMap(({ spec }) => containersOf(spec))
    .map(({ container }) => container as any);
  const ours = containers.filter((spec) => isOurs({ spec })).map(({ name }) => name);
  expect(ours).toEqual(expect.arrayContaining(['generator', 'registrar', 'ca']));
  expect(ours).not.toContain('subscriber');
});

test('a script that stops gives its own cause and fix', async () => {
  const { stderr } = spawnSync('sh', ['-c', '. "$0"; stop "the CA has expired" "renew it"', COMMON], {
    encoding: 'utf8',
  });
  const { causes } = await runningOurs('crash', ['/hookless/scripts/ensure-ca.sh'], stderr).diagnose();
  expect(causes).toMatchObject([
    { id: 'pod-error', message: 'container main says: the CA has expired', fix: 'renew it' },
  ]);
});

test("the registrar's error is the cause, and not its readiness probe or a later warning", async () => {
  const log = 'error: cannot reach ChaosCenter\nwarning: the subscriber cannot connect through an https:// proxy\n';
  const { causes } = await runningOurs('unready', ['node', '/registrar/program/main.js'], log).diagnose();
  expect(causes).toMatchObject([{ id: 'pod-error', message: 'container main says: cannot reach ChaosCenter' }]);
});

test.each([[[]], [['Secret']]])(
  'the generator is followed to the key that it waits for, with %j forbidden',
  async (forbidden) => {
    const log = describeMissing(
      { namespace: 'hanging-job', secret: 'db', key: 'password' } as any,
      'the key url',
      {} as any,
    );
    const cluster = runningOurs('hanging-job', ['node', '/generator/program/main.js'], log);
    cluster.add({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, data: { user: '' } });
    const { causes } = await cluster.diagnose({ forbidden });
    expect(causes).toMatchObject([{ id: 'missing-key', waitsFor: { kind: 'Secret', name: 'db' } }]);
  },
);

test("another program's words are only evidence", async () => {
  const cluster = new Recorded('unready');
  cluster.setLog('waiting for connections');
  expect((await cluster.diagnose()).ids).toEqual(['probe-failing']);
});
