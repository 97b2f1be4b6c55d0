// Certificates of the generator, against the API server and OpenSSL.
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GeneratedSecret, type Release } from '../../../lib';
import { tempDir } from '../../support/files';
import { configMap, object } from '../../support/objects';
import { ref } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { run, waitFor } from '../support/processes';
import { tool } from '../support/tools';
import { Installation, verify } from './support';
import { bundleOf, webhook } from './webhook';

const MINUTES = 1 / (24 * 60);
let cluster: Cluster;

beforeAll(async () => {
  cluster = await startCluster({ controllers: false, podSecurity: 'baseline' });
}, 600_000);
afterAll(() => cluster?.stop());

const install = (namespace: string, build: (release: Release) => unknown) =>
  new Installation(cluster, namespace).deploy(build);

async function generationOf({ namespace }: Installation) {
  return (await cluster.api.get(ref('Deployment', namespace, 'hook'))).metadata.generation;
}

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
    expect(await bundleOf(cluster, app)).toBe((await app.secret('tls'))['ca.crt']);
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
    expect(await bundleOf(cluster, app)).toBe(helms['ca.crt']);

    // Each run gets one write further, so every state in between is seen.
    const served = new Set([helms['tls.crt']]);
    for (const daysLater of [250, 250 + 15 * MINUTES]) {
      const bundleBefore = await bundleOf(cluster, app);
      for (let code: number | null = null; code === null;) {
        ({ code } = await app.attempt({ daysLater, killAtWrite: 2 }));
        served.add((await app.secret('tls'))['tls.crt']);
        for (const bundle of [bundleBefore, await bundleOf(cluster, app)]) {
          for (const certificate of served) expect(await verify(certificate, bundle, { daysLater })).toBe('OK');
        }
      }
    }
    expect(served.size).toBe(2);
    await app.run({ daysLater: 252 });
    expect(await verify([...served][1], await bundleOf(cluster, app), { daysLater: 500 })).toBe('OK');
    expect(await bundleOf(cluster, app)).not.toContain(helms['ca.crt']);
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
    expect(await verify((await app.secret('tls'))['tls.crt'], await bundleOf(cluster, app), { daysLater: 2 })).toBe(
      'OK',
    );
    expect(await verify(second['tls.crt'], await bundleOf(cluster, app))).toContain('unable to get local issuer');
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
