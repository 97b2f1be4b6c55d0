// The generator as synth emits it, against the API server and with only its own ServiceAccount's rights.
import { createPublicKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compareSync } from 'bcryptjs';
import { GeneratedSecret, type Release, SecretRef } from '../../../lib';
import { Cluster as Client } from '../../../lib/programs/generator/cluster';
import { ApiServer, Conflict } from '../../../lib/programs/kit/api-server';
import { tempDir } from '../../support/files';
import { configMap, deployment, mounts, object } from '../../support/objects';
import { ref } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { runGenerator } from '../support/generator';
import { run, waitFor } from '../support/processes';
import { tool } from '../support/tools';
import { Installation, verify } from './support';

const MINUTES = 1 / (24 * 60);
let cluster: Cluster;

beforeAll(async () => void (cluster = await startCluster({ controllers: false, podSecurity: 'baseline' })));
afterAll(() => cluster.stop());

const install = (namespace: string, build: (release: Release) => unknown) =>
  new Installation(cluster, namespace).deploy(build);

function database(release: Release, host = 'db') {
  const db = new GeneratedSecret(release, 'db', { name: 'db', keys: { password: { generate: 'text' } } });
  const url = ['postgres://shop:', { secret: db, key: 'password', encode: 'url' }, `@${host}/shop`] as const;
  new GeneratedSecret(release, 'web', { name: 'web', keys: { url } });
}

function webhook(release: Release, resources = ['widgets'], apiGroups = ['example.com']) {
  const { namespace } = release;
  const tls = new GeneratedSecret(release, 'tls', {
    name: 'tls',
    certificate: { dnsNames: [`hook.${namespace}.svc`] },
  });
  release.addExisting('Service', 'hook');
  deployment(release, 'hook', mounts.secret('tls'));
  const hook = {
    name: 'check.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 1,
    // Nothing serves it, so whatever it is asked about is refused.
    clientConfig: { service: { namespace, name: 'hook' } },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    rules: [{ apiGroups, apiVersions: ['*'], operations: ['*'], resources, scope: 'Namespaced' }],
  };
  tls.fillCaBundle(
    object(release, 'admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', namespace!, {
      webhooks: [hook],
    }),
  );
}

const webhookRef = (name: string) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name },
});

async function bundleOf({ namespace }: Installation) {
  const { webhooks } = (await cluster.api.get(webhookRef(namespace))) as any;
  return atob(webhooks[0].clientConfig.caBundle ?? '');
}

async function generationOf({ namespace }: Installation) {
  return (await cluster.api.get(ref('Deployment', namespace, 'hook'))).metadata.generation;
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
      expect(await verify((await app.secret('tls'))['tls.crt'], await bundleOf(app))).toBe('OK');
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
    expect(await bundleOf(app)).toBe(saved[2]['ca.crt']);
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

describe('certificates', () => {
  test('OpenSSL accepts a chain of every kind of key, for its names and usages only', async () => {
    const app = await install('chain', (release) => {
      const make = (name: string, certificate: object) => new GeneratedSecret(release, name, { name, certificate });
      const root = make('root', { isCa: true, algorithm: 'rsa-2048', organizations: ['Läden'], days: 20_000 });
      const middle = make('middle', { isCa: true, algorithm: 'ed25519', issuer: root });
      const lower = make('lower', { isCa: true, algorithm: 'ecdsa-p384', issuer: middle });
      const leaf = make('leaf', {
        issuer: lower,
        dnsNames: ['*.db.svc'],
        ipAddresses: ['10.0.0.1', '::1'],
        usages: ['serverAuth'],
      });
      leaf.fillCaBundle(configMap(release, 'trust', { note: 'kept' }));
    });
    await app.run({}, app.job);
    const leaf = await app.secret('leaf');
    const check = (...flags: string[]) => verify(leaf['tls.crt'], leaf['ca.crt'], { flags });
    expect(await check('-purpose', 'sslserver', '-verify_hostname', 'a.db.svc', '-verify_ip', '::1')).toBe('OK');
    expect(await check('-purpose', 'sslclient')).toContain('purpose');
    expect(await check('-verify_hostname', 'other.svc')).toContain('mismatch');
    expect(new X509Certificate(leaf['ca.crt']).subject).toBe('O=Läden\nCN=root');

    await app.sync();
    expect((await cluster.api.get(ref('ConfigMap', 'chain', 'trust'))).data).toEqual({
      note: 'kept',
      'ca.crt': leaf['ca.crt'],
    });
    await app.delete('hookless-app-values');
    expect(await app.run()).not.toContain('issued');
    expect(await app.secret('leaf')).toEqual(leaf);
  });

  test('an APIService and a conversion webhook get their bundles, and keep them at the next sync', async () => {
    const service = { namespace: 'served', name: 'api' };
    const app = await install('served', (release) => {
      release.addExisting('Service', 'api');
      const tls = new GeneratedSecret(release, 'tls', { name: 'tls', certificate: { dnsNames: ['api.served.svc'] } });
      const spec = {
        group: 'served.example.com',
        version: 'v1',
        groupPriorityMinimum: 100,
        versionPriority: 100,
        service,
      };
      tls.fillCaBundle(object(release, 'apiregistration.k8s.io/v1', 'APIService', 'v1.served.example.com', { spec }));
      const crd = {
        group: 'example.org',
        scope: 'Namespaced',
        names: { kind: 'Gadget', plural: 'gadgets' },
        versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
        conversion: { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig: { service } } },
      };
      tls.fillCaBundle(
        object(release, 'apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'gadgets.example.org', { spec: crd }),
      );
    });
    await app.run({ waitSeconds: 30 }, app.job);
    await app.sync();
    const live = (kind: string) => cluster.api.get(app.objects.find((each) => each.kind === kind));
    const expected = btoa((await app.secret('tls'))['ca.crt']);
    const apiService = await live('APIService');
    expect(apiService.spec.caBundle).toBe(expected);
    expect((await live('CustomResourceDefinition')).spec.conversion.webhook.clientConfig.caBundle).toBe(expected);
    // It is never available, which would fail kubectl's discovery.
    await cluster.api.delete(apiService);
  });

  test("a bundle's Job waits for its webhook configuration, and neither kind of apply resets the bundle", async () => {
    const app = await install('applied', webhook);
    const configuration = app.objects.find(({ kind }) => kind === 'ValidatingWebhookConfiguration');
    await cluster.api.delete(configuration);
    await app.run({}, app.job);
    expect((await app.attempt({}, app.bundleJobs[0])).stdout).toContain(
      'waiting for ValidatingWebhookConfiguration applied',
    );

    const applyAsArgoCd = (timeoutSeconds: number) => {
      const webhooks = [{ ...configuration.webhooks[0], timeoutSeconds }];
      return cluster.kubectl(['apply', '-f', '-'], { input: JSON.stringify({ ...configuration, webhooks }) });
    };
    await applyAsArgoCd(2);
    await app.run({}, app.bundleJobs[0]);
    await applyAsArgoCd(3);
    await app.sync();
    expect(await bundleOf(app)).toBe((await app.secret('tls'))['ca.crt']);
  });

  test('a certificate is renewed after two thirds of its life, and its pods restart once', async () => {
    const app = await install('renewed', webhook);
    await app.run();
    const first = await app.secret('tls');
    await app.run({ daysLater: 240 });
    expect(await app.secret('tls')).toEqual(first);
    expect(await generationOf(app)).toBe(1);

    await app.run({ daysLater: 250 });
    await app.sync();
    await app.run({ daysLater: 251 });
    const second = await app.secret('tls');
    expect(await verify(first['tls.crt'], first['ca.crt'], { daysLater: 400 })).toContain('expired');
    expect(await verify(second['tls.crt'], first['ca.crt'], { daysLater: 400 })).toBe('OK');
    expect(await generationOf(app)).toBe(2);
  });

  test("Helm's certificate stays, though its CA's key is lost, and is replaced with no moment of mistrust", async () => {
    const app = await install('lost', webhook);
    const cwd = tempDir();
    const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '365'];
    await run(
      tool('openssl'),
      [...request, '-subj', '/CN=old', '-addext', 'keyUsage=keyCertSign', '-keyout', 'ca.key', '-out', 'ca.crt'],
      { cwd },
    );
    const leaf = [
      '-subj',
      '/CN=hook',
      '-addext',
      'subjectAltName=DNS:hook.lost.svc',
      '-keyout',
      'tls.key',
      '-out',
      'tls.crt',
    ];
    await run(
      tool('openssl'),
      [...request, ...leaf, '-addext', 'keyUsage=keyCertSign', '-CA', 'ca.crt', '-CAkey', 'ca.key'],
      { cwd },
    );
    const helms = Object.fromEntries(
      ['ca.crt', 'tls.crt', 'tls.key'].map((key) => [key, readFileSync(join(cwd, key), 'utf8')]),
    );
    await app.write('tls', helms, 'kubernetes.io/tls');
    await app.run();
    expect(await app.secret('tls')).toEqual(helms);
    expect(await bundleOf(app)).toBe(helms['ca.crt']);

    // Each run gets one write further, so every state in between is seen.
    const served = new Set([helms['tls.crt']]);
    for (const daysLater of [250, 250 + 15 * MINUTES]) {
      const bundleBefore = await bundleOf(app);
      for (let code: number | null = null; code === null;) {
        ({ code } = await app.attempt({ daysLater, killAtWrite: 2 }));
        served.add((await app.secret('tls'))['tls.crt']);
        for (const bundle of [bundleBefore, await bundleOf(app)]) {
          for (const certificate of served) expect(await verify(certificate, bundle, { daysLater })).toBe('OK');
        }
      }
    }
    expect(served.size).toBe(2);
    await app.run({ daysLater: 252 });
    expect(await verify([...served][1], await bundleOf(app), { daysLater: 500 })).toBe('OK');
    expect(await bundleOf(app)).not.toContain(helms['ca.crt']);
  });

  test('a rotated key is in use at once, and a rotated CA at the next run', async () => {
    const app = await install('rotated', webhook);
    await app.run();
    const first = await app.secret('tls');
    await app.rotate('tls/tls.key');
    await app.run();
    const second = await app.secret('tls');
    expect(second['tls.key']).not.toBe(first['tls.key']);
    expect(await verify(second['tls.crt'], first['ca.crt'])).toBe('OK');

    await app.rotate('tls/ca.crt');
    await app.run();
    expect((await app.secret('tls'))['tls.crt']).toBe(second['tls.crt']);
    await app.run({ daysLater: 15 * MINUTES });
    await app.run({ daysLater: 2 });
    expect(await verify((await app.secret('tls'))['tls.crt'], await bundleOf(app), { daysLater: 2 })).toBe('OK');
    expect(await verify(second['tls.crt'], await bundleOf(app))).toContain('unable to get local issuer');
  });

  test('a webhook that is down and intercepts everything lets the generator past, and no one else', async () => {
    const app = await install('blocked', (release) => webhook(release, ['*/*'], ['*']));
    const { template } = app.job.spec;
    const pod = (metadata: object) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace: 'blocked', ...metadata },
      spec: template.spec,
    });
    const refusalOf = (created: any) => cluster.api.create(created, { dryRun: true }).then(() => '', String);
    await waitFor('the webhook to be in force', async () =>
      (await refusalOf(pod({ name: 'web' }))).includes('failed calling webhook'),
    );

    expect(await refusalOf(pod({ generateName: 'web-' }))).toContain('failed calling webhook');
    expect(await refusalOf(ref('Secret', 'blocked', 'hookless-app-secrets-x'))).toContain('failed calling webhook');
    expect(await refusalOf(pod({ generateName: `${app.job.metadata.name}-` }))).toBe('');
    const [bundleJob] = app.bundleJobs;
    await cluster.api.delete(bundleJob);
    expect(await refusalOf(bundleJob)).toBe('');
    await app.run({}, bundleJob);
    await app.run({ daysLater: 250 });
    expect(await generationOf(app)).toBe(2);
  });
});
