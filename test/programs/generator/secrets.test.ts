// A Secret that the user creates, with a key of config that comes from git.
import { configDigest } from '../../../lib/manifest/config-digest';
import { Secrets } from './support';

let secrets: Secrets;
const deploy = (text: string) => secrets.run({}, { alerts: { 'routes.yaml': [text] } });

beforeEach(() => {
  secrets = new Secrets();
  secrets.shared = { replaces: { 'routes.yaml': configDigest('to: nobody\n') } };
});

test.each(['to: nobody', 'to: nobody\n', 'to: ops', ''])('each edit replaces the text %j', async (text) => {
  secrets.set('alerts', { 'routes.yaml': text, token: 'mine' });
  for (const edit of ['to: ops\n', 'to: all\n']) {
    expect(await deploy(edit)).toEqual([]);
    expect(secrets.get('alerts')).toEqual({ 'routes.yaml': edit, token: 'mine' });
  }
});

test("the user's own text stays, until they list the key", async () => {
  secrets.set('alerts', { 'routes.yaml': 'to: pager-4711' });
  await deploy('to: ops');
  const waits = await deploy('to: ops');
  expect(waits).toEqual([expect.stringContaining('routes.yaml of Secret shop/alerts holds text of your own')]);
  expect(secrets.get('alerts')).toEqual({ 'routes.yaml': 'to: pager-4711' });
  expect([...waits, ...secrets.log].join()).not.toContain('4711');

  secrets.shared = { replaces: {} };
  expect(await deploy('to: ops')).toEqual([]);
  expect(secrets.get('alerts')).toEqual({ 'routes.yaml': 'to: ops' });
});

test('text that is put there by hand later stays too', async () => {
  secrets.set('alerts', { token: 'mine' });
  await deploy('to: ops');
  secrets.set('alerts', { 'routes.yaml': 'to: pager-4711' });
  expect(await deploy('to: ops')).toEqual([]);
  expect(await deploy('to: all')).toHaveLength(1);
  expect(secrets.get('alerts')).toEqual({ 'routes.yaml': 'to: pager-4711', token: 'mine' });
});

test('the Secret is not created in their place', async () => {
  expect(await deploy('to: ops')).toEqual(['waiting for Secret shop/alerts, which is yours to create']);
  expect(secrets.get('alerts')).toBeUndefined();
});

test('a key that the user takes back is not removed', async () => {
  secrets.set('alerts', {});
  await secrets.run({}, { alerts: { 'routes.yaml': ['to: ops'], motto: ['onward'] } });
  secrets.shared = { replaces: {} };
  expect(await secrets.run({}, { alerts: { motto: ['onward'] } })).toEqual([]);
  expect(secrets.get('alerts')).toEqual({ 'routes.yaml': 'to: ops', motto: 'onward' });
});
