// Config in a Secret that `--existing-secret '*'` leaves to the user.
import { join } from 'node:path';
import { HelmChart } from '../../lib';
import { combineLocks } from '../../lib/lock/combine';
import { EMPTY_LOCK, IN_GIT } from '../../lib/lock/lock';
import { configDigest } from '../../lib/manifest/config-digest';
import { readLock } from '../../lib/workspace/read-lock';
import { type Chart, fromStream, template } from '../helm/secrets/support';
import { Folder, unhook } from '../helm/unhook/support';
import { readFiles, tempDir } from '../support/files';
import { deployment, secret, service } from '../support/manifests';
import { mounts } from '../support/objects';
import { standInHelm } from '../support/stand-in-helm';
import { newApp, stderrOf } from '../support/synth';

const STAR = ['--existing-secret', '*'];
const web = deployment('web', mounts.secret('app'));
const chart = (config: string, more = {}) => [
  secret('app', { 'app.toml': config, session: 'tangerine', ...more }),
  web,
];
const allText = (folder: Folder) => Object.values(readFiles(join(folder.cwd, 'shop'))).join('\n');

test('is left to the user until it is edited, and deployed from git from then on', async () => {
  const folder = new Folder();
  const first = await folder.commit(chart('level = "quiet"'), ...STAR);
  expect(first.stderr).toContain('its next edit will be committed');
  expect(first.jobs).toEqual([]);
  expect(allText(folder)).not.toContain('quiet');
  expect((await folder.commit(chart('level = "quiet"'), ...STAR)).stdout).toContain('up to date');

  const edited = await folder.commit(chart('level = "chatty"'), ...STAR);
  expect(edited).toMatchObject({ code: 0, runs: ['hookless-shop-secrets'] });
  expect(edited.stderr).toContain('which was edited');
  expect(edited.get('Deployment', 'web').spec.template).not.toEqual(first.get('Deployment', 'web').spec.template);
  expect(allText(folder)).toContain('chatty');
  expect(allText(folder)).not.toContain('tangerine');
  expect((await folder.commit(chart('level = "chatty"'), ...STAR)).stdout).toContain('up to date');

  const reverted = await folder.commit(chart('level = "quiet"'), ...STAR);
  expect(reverted.runs).toEqual(['hookless-shop-secrets']);
  expect(allText(folder)).toContain('quiet');
});

test("may replace the chart's first text alone, however often it is edited", async () => {
  const folder = new Folder();
  for (const level of ['quiet', 'chatty', 'loud']) await folder.commit(chart(`level = "${level}"`), ...STAR);
  const replaces = new RegExp(`"replaces":\\s*{\\s*"app.toml":\\s*"${configDigest('level = "quiet"')}"`);
  expect(allText(folder)).toMatch(replaces);
});

test('stays in git when the base has no lock in this folder', async () => {
  const folder = new Folder();
  for (const level of ['quiet', 'chatty']) await folder.commit(chart(`level = "${level}"`), ...STAR);
  const { releases } = combineLocks(EMPTY_LOCK, readLock(join(folder.cwd, 'shop/hookless-lock')));
  expect(Object.values(releases.get('shop')!.existingConfig!)).toEqual([IN_GIT + configDigest('level = "quiet"')]);
});

test('joins the keys that the user has listed', async () => {
  const folder = new Folder();
  const flags = [...STAR, '--not-secret', 'app/motto'];
  await folder.commit(chart('level = "quiet"', { motto: 'onward' }), ...flags);
  await folder.commit(chart('level = "chatty"', { motto: 'onward' }), ...flags);
  expect(allText(folder)).toMatch(/chatty[^]*onward|onward[^]*chatty/);
});

test('is refused once it is in git and may hold a secret, and each fix that is printed works', async () => {
  const folder = new Folder();
  await folder.commit(chart('level = "quiet"'), ...STAR);
  await folder.commit(chart('level = "chatty"'), ...STAR);
  const doubtful = chart('level = "chatty"\nhook = "https://chat.example.com/abc"');
  const refused = await folder.commit(doubtful, ...STAR);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('--not-secret app/app.toml') });
  expect(allText(folder)).not.toContain('chat.example');

  expect(await folder.commit(doubtful, ...STAR, '--not-secret', 'app/app.toml')).toMatchObject({ code: 0, stderr: '' });
  expect(await folder.commit(doubtful, '--existing-secret', 'app')).toMatchObject({ code: 0, stderr: '', jobs: [] });
});

test("stays the user's in a Secret that is chosen by name, and without a lock", async () => {
  const folder = new Folder();
  await folder.commit(chart('level = "quiet"'), '--existing-secret', 'app');
  expect((await folder.commit(chart('level = "chatty"'), '--existing-secret', 'app')).stdout).toContain('up to date');

  const { stdout, stderr } = await unhook(chart('level = "chatty"'), ...STAR);
  expect(stdout).not.toContain('chatty');
  expect(stderr).toContain('no edit of that reaches the cluster');
});

test('is deployed in an app too', () => {
  const dir = tempDir();
  const { helm, publish } = standInHelm([]);
  const outputFor = (config: string) => {
    const app = newApp({ dir });
    const props = { chart: publish(chart(config)), namespace: 'shop', helmExecutable: helm };
    new HelmChart(app, 'shop', { ...props, secrets: { '*': 'existing' } });
    stderrOf(() => app.synth());
    return Object.values(readFiles(dir)).join('\n');
  };
  expect(outputFor('level = "quiet"')).not.toContain('quiet');
  expect(outputFor('level = "chatty"')).toContain('chatty');
});

describe('counts as plain', () => {
  const options = { secrets: { '*': 'existing' as const } };

  test.each([
    [true, '[log]\nlevel = "debug"\nkeep = 14d'],
    [true, '{"cache": {"size": "512Mi", "on": true}, "upstream": "db-primary"}'],
    [true, 'formats:\n  - json\n  - text\n'],
    [false, 'bindpw: letmein'],
    [false, 'users:\n  alice: letmein'],
    [false, 'door: 483920'],
    [false, 'upstream: db-elsewhere'],
    [false, 'fruit: tangerine'],
    [false, 'level: debug # was letmein'],
    [false, 'alice letmein'],
    [false, 'alice:letmein'],
    [false, 'snmp:\n  community: letmein'],
    [false, 'psk = letmein'],
    [true, '{"workers":4}\n'],
  ])('in a stream: %s for %j', (isPlain, text) => {
    const [{ plain }] = fromStream([[...chart(text), service('db-primary')]], options).existingConfig;
    expect('app.toml' in plain).toBe(isPlain);
  });

  test.each([
    ['unseal', 'walnut\nharbour\nviolet\n'],
    ['users.yaml', 'alice: letmein\n'],
  ])('in a stream: never the key %s', (key, text) => {
    const [{ plain, others }] = fromStream([[secret('app', { [key]: text }), web]], options).existingConfig;
    expect({ plain, others }).toEqual({ plain: {}, others: [key] });
  });

  const withValues: Chart = {
    defaults: { extra: '', admin: { password: '' } },
    render: ({ extra, admin }) => chart(`# The chart's own.\nurl = "http://localhost/a"\n${extra}${admin.password}`),
  };
  test.each([
    [true, {}, []],
    [false, { extra: 'hook = "https://chat.example.com/abc"' }, []],
    [true, { extra: 'hook = "https://chat.example.com/abc"' }, ['extra']],
    [false, { admin: { password: 'letmein' } }, []],
  ])('in a chart: %s with the values %j, of which %j are listed', (isPlain, values, notSecret) => {
    const [{ plain }] = template(withValues, values, { ...options, notSecret }).existingConfig;
    expect('app.toml' in plain).toBe(isPlain);
  });
});
