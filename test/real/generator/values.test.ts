// The generator as synth emits it, against the API server and with only its own ServiceAccount's rights.
import { createPublicKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { compareSync } from 'bcryptjs';
import { GeneratedSecret, type Release, SecretRef } from '../../../lib';
import { Cluster as Client } from '../../../lib/programs/generator/cluster';
import { ApiServer, Conflict } from '../../../lib/programs/kit/api-server';
import { tempDir } from '../../support/files';
import { ref } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { runGenerator } from '../support/generator';
import { Installation, verify } from './support';
import { bundleOf, webhook } from './webhook';

let cluster: Cluster;

beforeAll(async () => {
  cluster = await startCluster({ controllers: false, podSecurity: 'baseline' });
}, 600_000);
afterAll(() => cluster?.stop());

const install = (namespace: string, build: (release: Release) => unknown) =>
  new Installation(cluster, namespace).deploy(build);

function database(release: Release, host = 'db') {
  const db = new GeneratedSecret(release, 'db', { name: 'db', keys: { password: { generate: 'text' } } });
  const url = ['postgres://shop:', { secret: db, key: 'password', encode: 'url' }, `@${host}/shop`] as const;
  new GeneratedSecret(release, 'web', { name: 'web', keys: { url } });
}

describe('values', () => {
  test('each has its form, is shared between namespaces, stays out of the log, and is made once', async () => {
    await cluster.createNamespace('forms-other');
    const app = await install('forms', (release) => {
      release.addExisting('Namespace', 'forms-other');
      const all = new GeneratedSecret(release, 'all', {
        name: 'all',
        labels: { team: 'shop' },
        keys: {
          password: { generate: 'text', length: 40, alphabet: 'ascii' },
          key: { generate: 'bytes', length: 16, encode: 'hex' },
          id: { generate: 'uuid' },
          signing: { generate: 'privateKey', algorithm: 'rsa-2048', format: 'traditional' },
          verifying: { publicKeyOf: 'signing' },
          htpasswd: ['admin:', { key: 'password', encode: 'bcrypt' }],
          json: ['{"password":"', { key: 'password', encode: 'json' }, '"}'],
          empty: '',
        },
      });
      const url = ['redis://:', { secret: all, key: 'password', encode: 'url' }, '@cache'] as const;
      new GeneratedSecret(release, 'other', { name: 'other', namespace: 'forms-other', keys: { url } });
    });
    const log = await app.run({}, app.job);
    const all = await app.secret('all');
    expect(all).toMatchObject({
      password: expect.stringMatching(/^[!-~]{40}$/),
      key: expect.stringMatching(/^[\da-f]{32}$/),
      id: expect.stringMatching(/^[\da-f-]{36}$/),
      signing: expect.stringMatching(/^-----BEGIN RSA PRIVATE KEY-----\n/),
      verifying: createPublicKey(all.signing).export({ type: 'spki', format: 'pem' }),
      htpasswd: expect.stringMatching(/^admin:\$2a\$10\$/),
      empty: '',
    });
    expect(compareSync(all.password, all.htpasswd.slice('admin:'.length))).toBe(true);
    expect(JSON.parse(all.json).password).toBe(all.password);
    expect(decodeURIComponent(new URL((await app.secret('other', 'forms-other')).url).password)).toBe(all.password);
    for (const value of [all.password, all.key, all.id]) expect(log).not.toContain(value);

    expect((await cluster.api.get(ref('Secret', 'forms', 'all'))).metadata).toMatchObject({
      labels: { team: 'shop', 'hookless.dev/generated': 'true' },
      annotations: {
        'kustomize.toolkit.fluxcd.io/prune': 'disabled',
        'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
        'helm.sh/resource-policy': 'keep',
      },
    });
    expect(await app.run({ killAtWrite: 1 })).toBe('everything is up to date\n');

    await app.delete('hookless-app-values');
    await app.run();
    expect(await app.secret('all')).toEqual(all);
  });

  test('its account can touch no other Secret', async () => {
    const app = await install('rights', database);
    await app.write('private', { key: 'value' });
    const api = cluster.apiFor(await cluster.tokenFor('rights', 'hookless-app'));
    await expect(api.get(ref('Secret', 'rights', 'private'))).rejects.toMatchObject({ status: 403 });
    await expect(api.list(ref('Secret', 'rights'))).rejects.toMatchObject({ status: 403 });
    await expect(api.create(ref('Secret', 'rights', 'another'))).rejects.toMatchObject({ status: 403 });
    await expect(api.apply(ref('Secret', 'rights', 'another'))).rejects.toMatchObject({ status: 403 });
  });

  test('a kill at any write loses nothing that was shown', async () => {
    const app = await install('killed', database);
    let killAtWrite = 1;
    for (; (await app.attempt({ killAtWrite })).code === null; killAtWrite++) {
      const shown = await app.secret('db').catch(() => ({}));
      await app.run();
      const db = await app.secret('db');
      expect(db).toMatchObject(shown);
      expect((await app.secret('web')).url).toBe(`postgres://shop:${db.password}@db/shop`);
      for (const name of ['db', 'web', 'hookless-app-values']) await app.delete(name);
    }
    expect(killAtWrite).toBe(5);
  });

  test('runs at once make one password and one CA, and rotate once', async () => {
    const app = await install('racing', (release) => [database(release), webhook(release)]);
    for (const verb of ['made', 'rotated']) {
      const logs = await Promise.all([1, 2, 3, 4].map(() => app.run({ waitSeconds: 60 })));
      expect(logs.join('').match(new RegExp(`${verb} the value`, 'g'))).toHaveLength(1);
      expect((await app.secret('web')).url).toBe(`postgres://shop:${(await app.secret('db')).password}@db/shop`);
      expect(await verify((await app.secret('tls'))['tls.crt'], await bundleOf(cluster, app))).toBe('OK');
      await app.rotate('db/password');
    }
  });

  test('an edit of a template is written, a pod of the commit before does not undo it, and a deleted Secret returns', async () => {
    const app = await install('edited', database);
    await app.run();
    const { password } = await app.secret('db');
    const oldCronJob = app.cronJob;
    await app.deploy((release) => database(release, 'pooler'));
    await app.run();
    expect((await runGenerator(cluster, oldCronJob)).stdout).toContain('has another recipe than this pod');
    expect((await app.secret('web')).url).toBe(`postgres://shop:${password}@pooler/shop`);

    await app.delete('db');
    await app.run();
    expect(await app.secret('db')).toEqual({ password });
  });

  test('a password that lives only inside an older URL is taken, and one that is set by hand spreads', async () => {
    const app = await install('adopted', database);
    await app.write('web', { url: 'postgres://shop:p%40ss-w0rd@old-host/shop?sslmode=disable', other: 'kept' });
    expect(await app.run()).toContain('took the value "db/password" from the key url of Secret adopted/web');
    expect(await app.secret('db')).toEqual({ password: 'p@ss-w0rd' });
    expect(await app.secret('web')).toEqual({ url: 'postgres://shop:p%40ss-w0rd@db/shop', other: 'kept' });

    await app.write('db', { password: 'chosen' });
    await app.run();
    expect((await app.secret('web')).url).toBe('postgres://shop:chosen@db/shop');
  });

  test('a backup, restored as the manual says, brings the values back before or after the first run', async () => {
    const app = await install('restored', (release) => [database(release), webhook(release)]);
    const read = () => Promise.all(['db', 'web', 'tls'].map((name) => app.secret(name)));
    const selection = ['secrets', '-n', 'restored', '--selector', 'hookless.dev/generated'];
    await app.run();
    const saved = await read();
    const input = await cluster.kubectl(['get', ...selection, '--output', 'yaml']);

    await cluster.kubectl(['delete', ...selection]);
    await cluster.kubectl(['create', '-f', '-'], { input });
    expect(await app.run()).toBe('everything is up to date\n');

    await cluster.kubectl(['delete', ...selection]);
    await app.run();
    expect(await read()).not.toEqual(saved);
    await cluster.kubectl(['replace', '--force', '-f', '-'], { input });
    await app.run();
    expect(await read()).toEqual(saved);
    expect(await bundleOf(cluster, app)).toBe(saved[2]['ca.crt']);
  });

  test('a create never replaces a Secret that has appeared meanwhile', async () => {
    await cluster.createNamespace('appeared');
    const account = tempDir({ token: cluster.adminToken, 'ca.crt': readFileSync(cluster.caFile) });
    const client = new Client(new ApiServer(new URL(cluster.url), account, 30));
    const create = (key: string) =>
      client.create({ kind: 'Secret', namespace: 'appeared', name: 'db' }, { data: { key: btoa(key) } });
    await create('first');
    await expect(create('second')).rejects.toBeInstanceOf(Conflict);
  });

  test("it waits for the user's Secret, follows it, and then clears the Job that failed", async () => {
    const app = await install('waiting', (release) => {
      const url = [
        'smtp://shop:',
        { secret: SecretRef.existing('mail'), key: 'password', encode: 'url' },
        '@mail',
      ] as const;
      new GeneratedSecret(release, 'web', { name: 'web', keys: { url, session: { generate: 'bytes' } } });
    });
    const failed = await app.attempt({}, app.job);
    expect(failed.code).toBe(1);
    expect(failed.stdout).toContain('waiting for the key password of Secret waiting/mail');
    expect(await cluster.api.find(ref('Secret', 'waiting', 'web'))).toBeUndefined();
    const conditions = ['FailureTarget', 'Failed'].map((type) => ({
      type,
      status: 'True',
      reason: 'DeadlineExceeded',
    }));
    await cluster.api.setStatus(app.job, { startTime: new Date().toISOString(), conditions });

    await app.attempt();
    expect(await cluster.api.find(app.job)).toBeDefined();
    await app.write('mail', { password: 'first one' });
    await app.run();
    expect(await cluster.api.find(app.job)).toBeUndefined();
    const { url, session } = await app.secret('web');
    expect(url).toBe('smtp://shop:first%20one@mail');

    await app.write('mail', { password: 'second' });
    await app.run();
    expect(await app.secret('web')).toEqual({ url: 'smtp://shop:second@mail', session });
  });
});
