// A chart with PostgreSQL, a random password inside a URL, a migration hook and a webhook with its own CA.
import { join } from 'node:path';
import { NODE_IMAGE } from '../../../lib/manifest/node-image';
import { type LiveObject, ref } from '../../real/support/api';
import { tool } from '../../real/support/tools';
import { hookless } from '../../support/cli';
import { readFiles, tempDir } from '../../support/files';
import { lightImage } from '../puppet/images';
import { importImages } from '../support/images';
import { nodeLayer } from '../support/layers';
import { useNode } from '../support/site';

const NAMESPACE = 'ledger';
const WEBHOOK = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'MutatingWebhookConfiguration',
  metadata: { name: 'ledger' },
};
const site = useNode(NAMESPACE);
const { node, cluster } = site;
let cwd: string;
let password: string;

site.beforeAll(async () => {
  cwd = tempDir();
  cluster.onStop(() => cluster.api.delete(WEBHOOK));
  const postgres = lightImage('example.com/postgres:1');
  await importImages(
    { names: [NODE_IMAGE, 'example.com/node:1'], layers: [nodeLayer()] },
    { ...postgres, names: [...postgres.names, 'example.com/ledger:1', 'example.com/ledger:2'] },
  );
});

async function render(...flags: string[]) {
  const args = ['template', 'ledger', join(__dirname, 'chart'), '-n', NAMESPACE, '--helm', tool('helm')];
  const { code, stderr } = await hookless([...args, '--output-dir', 'ledger', ...flags], { cwd });
  expect({ code, stderr }).toMatchObject({ code: 0 });
  return readFiles(cwd);
}

const kubectl = (...args: string[]) => cluster.kubectl([...args, `--namespace=${NAMESPACE}`]);
const uids = async () => (await node.pods(NAMESPACE)).map(({ metadata }) => metadata.uid).sort();
const isNot = (old: LiveObject) => (pod: LiveObject) => pod.metadata.uid !== old.metadata.uid;

async function secret(name: string, key: string) {
  return atob((await cluster.api.get(ref('Secret', NAMESPACE, name))).data[key]);
}

/** Through the Service, with the URL that the pod started with. */
function migrationsSeenBy(web: LiveObject) {
  return node.exec(web, `psql "$DATABASE_URL" -Atc "select string_agg(tag, ',' order by tag) from migrations"`);
}

async function isStamped() {
  const probe = { ...ref('ConfigMap'), metadata: { name: 'probe', namespace: NAMESPACE, labels: { stamp: 'wanted' } } };
  return (await cluster.api.create(probe, { dryRun: true })).metadata.labels!.stamped === 'yes';
}

site.test('it installs from nothing, with no value in git', async () => {
  const files = await render();
  await site.flux.push(files);
  await site.flux.follow('./ledger');
  await site.flux.settled();

  password = await secret('ledger-db', 'password');
  expect(password).toMatch(/^[A-Za-z\d]{24}$/);
  expect(JSON.stringify(files)).not.toContain(password);
  expect(await migrationsSeenBy(await node.readyPod(NAMESPACE, 'app=web'))).toBe('1\n');
  expect((await cluster.api.get(ref('ConfigMap', NAMESPACE, 'ledger-policy'))).metadata.labels!.stamped).toBe('yes');
  for (const pod of await node.pods(NAMESPACE)) {
    expect(pod.status.phase).not.toBe('Failed');
    expect(await node.missedBy(pod)).toEqual([]);
  }
});

site.test('an upgrade migrates and brings the edited URL, and the database and the webhook run on', async () => {
  const web = await node.readyPod(NAMESPACE, 'app=web');
  const others = await node.pods(NAMESPACE, 'app in (db, hook)');
  await site.flux.sync(await render('--set-string', 'tag=2', '--set', 'connectTimeout=60'));

  const upgraded = await node.readyPod(NAMESPACE, 'app=web', isNot(web));
  expect(await node.exec(upgraded, 'echo "$DATABASE_URL"')).toBe(
    `postgres://ledger:${password}@ledger-db:5432/ledger?connect_timeout=60\n`,
  );
  expect(await migrationsSeenBy(upgraded)).toBe('1,2\n');
  expect(await uids()).toEqual(expect.arrayContaining(others.map(({ metadata }) => metadata.uid)));
});

site.test('a second sync keeps the data, the password, the bundle and every pod', async () => {
  const committed = readFiles(cwd);
  const before = await uids();
  expect(await render('--set-string', 'tag=2', '--set', 'connectTimeout=60')).toEqual(committed);
  await site.flux.sync(committed);

  expect(await uids()).toEqual(before);
  expect(await secret('ledger-db', 'password')).toBe(password);
  expect(await migrationsSeenBy(await node.readyPod(NAMESPACE, 'app=web'))).toBe('1,2\n');
  expect(await isStamped()).toBe(true);
});

site.test("the manual's steps rotate the password and the webhook's key", async () => {
  const web = await node.readyPod(NAMESPACE, 'app=web');
  const hook = await node.readyPod(NAMESPACE, 'app=hook');
  const key = await secret('ledger-hook', 'tls.key');
  await kubectl(
    'annotate',
    'secret',
    'hookless-ledger-values',
    'hookless.dev/rotate=ledger-db/password,ledger-hook/tls.key',
  );
  await kubectl('create', 'job', 'rotate', '--from=cronjob/hookless-ledger-secrets');
  await kubectl('wait', 'job/rotate', '--for=condition=Complete', '--timeout=10m');

  const rotated = await secret('ledger-db', 'password');
  expect(rotated).not.toBe(password);
  await node.exec(web, `psql "$DATABASE_URL" -c "alter user ledger password '${rotated}'"`);
  await expect(migrationsSeenBy(web)).rejects.toThrow('password authentication failed');
  await kubectl('rollout', 'restart', 'deployment/ledger-web');
  expect(await migrationsSeenBy(await node.readyPod(NAMESPACE, 'app=web', isNot(web)))).toBe('1,2\n');

  expect(await secret('ledger-hook', 'tls.key')).not.toBe(key);
  await node.readyPod(NAMESPACE, 'app=hook', isNot(hook));
  await node.until('the old pod to go', async () => !(await cluster.api.find(hook)));
  await node.until('the new pod to answer', () => isStamped().catch(() => false));
});
