import { join } from 'node:path';
import {
  configure,
  ExternalSecret,
  GeneratedSecret,
  Release,
  RevisionedSecret,
  SecretRef,
  synthForTest,
} from '../../../lib';
import { isGeneratorObject } from '../../../lib/manifest/generator';
import { hookless } from '../../support/cli';
import { tempDir } from '../../support/files';
import { configMap, deployment, job, mounts, object } from '../../support/objects';
import { find, newApp, newShop, objectsOf, problemsOf, stderrOf, wavesOf } from '../../support/synth';

const JOB = 'hookless-shop-secrets';
const password = { generate: 'text' } as const;

function reads(key: string) {
  const env = [{ name: 'VALUE', valueFrom: { secretKeyRef: { name: 'db', key } } }];
  return { containers: [{ name: 'main', image: 'app:1', env }] };
}

function database(shop: Release, host = 'db') {
  const url = ['postgres://shop:', { key: 'password' }, `@${host}/shop`];
  const secret = new GeneratedSecret(shop, 'db', { name: 'db', keys: { password, url } });
  deployment(shop, 'postgres', reads('password'));
  deployment(shop, 'web', reads('url'));
  return secret;
}

function webhook(shop: Release, hook: object = {}) {
  const tls = new GeneratedSecret(shop, 'tls', { name: 'tls', certificate: { dnsNames: ['hook.shop.svc'] } });
  deployment(shop, 'hook', mounts.secret('tls'));
  object(shop, 'v1', 'Service', 'hook', { spec: { selector: { app: 'hook' }, ports: [{ port: 443 }] } });
  const clientConfig = { service: { namespace: 'shop', name: 'hook' }, caBundle: 'Cg==' };
  const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['configmaps'] }];
  const webhooks = [{ name: 'check.example.com', clientConfig, rules, ...hook }];
  tls.fillCaBundle(
    object(shop, 'admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'check', { webhooks }),
  );
  return tls;
}

function shopWith(build: (shop: Release) => unknown) {
  const { app, shop } = newShop();
  build(shop);
  return app;
}

const messagesOf = (build: (shop: Release) => unknown) =>
  problemsOf(() => shopWith(build).preview()).map(({ message }) => message);

describe('order', () => {
  test('the Secret leaves the output, its readers come after the Job, and the CronJob no later', () => {
    const app = shopWith(database);
    expect(objectsOf(app).filter(({ kind }) => kind === 'Secret')).toEqual([]);
    expect(wavesOf(app)).toMatchObject({
      [`Job ${JOB}`]: 98,
      [`CronJob ${JOB}`]: 98,
      'Deployment postgres': 99,
      'Deployment web': 99,
    });
    expect(synthForTest(app).warnings).toEqual([]);
  });

  test('pods, then the webhook with the Job of its bundle, then what it intercepts', () => {
    const app = shopWith((shop) => [webhook(shop), configMap(shop, 'checked')]);
    const waves = wavesOf(app);
    const bundleJob = Object.keys(waves).find((name) => name.startsWith(`Job ${JOB}-`))!;
    expect(waves).toMatchObject({
      [`Job ${JOB}`]: 96,
      'Deployment hook': 97,
      'ValidatingWebhookConfiguration check': 98,
      [bundleJob]: 98,
      'ConfigMap checked': 99,
    });
    expect(find(objectsOf(app), 'ValidatingWebhookConfiguration', 'check').webhooks[0].clientConfig).not.toHaveProperty(
      'caBundle',
    );
  });

  test('a pod that trusts a ConfigMap waits until it is filled, and so does an explicit dependency', () => {
    const app = shopWith((shop) => {
      const tls = new GeneratedSecret(shop, 'tls', { certificate: {} });
      tls.fillCaBundle(configMap(shop, 'trust'));
      deployment(shop, 'client', mounts.config('trust'));
      job(shop, 'seed').node.addDependency(tls);
    });
    expect(wavesOf(app)).toMatchObject({
      'ConfigMap trust': 98,
      [`Job ${JOB}`]: 98,
      'Deployment client': 99,
      'Job seed': 99,
    });
  });

  test('the Job comes after an ExternalSecret that it reads, and follows the name of a revision', () => {
    const app = shopWith((shop) => {
      const store = { name: 'vault' };
      const mail = new ExternalSecret(shop, 'mail', { name: 'mail', store, data: { password: 'mail' } });
      const api = new RevisionedSecret(shop, 'api', {
        name: 'api',
        version: '1',
        external: { store, data: { token: 'api' } },
      });
      new GeneratedSecret(shop, 'web', {
        keys: { mail: { secret: mail, key: 'password' }, api: { secret: api, key: 'token' } },
      });
    });
    const objects = objectsOf(app);
    const revision = find(objects, 'ExternalSecret', 'api').metadata.name;
    expect(wavesOf(app)).toMatchObject({ 'ExternalSecret mail': 98, 'ExternalSecret api': 98, [`Job ${JOB}`]: 99 });
    expect(find(objects, 'Job', JOB).spec.template.spec.containers[0].env[0]).toEqual({
      name: 'SOURCE_0',
      value: revision,
    });
    expect(find(objects, 'Role', 'hookless-shop').rules).toContainEqual(
      expect.objectContaining({ resourceNames: [revision, 'mail'], verbs: ['get'] }),
    );
  });

  test('a Secret that the user makes too may be both read and written', () => {
    const app = shopWith(
      (shop) =>
        new GeneratedSecret(shop, 'hub', {
          name: 'hub',
          keys: { copy: { secret: SecretRef.existing('hub'), key: 'token' } },
        }),
    );
    expect(wavesOf(app)).toMatchObject({ [`Job ${JOB}`]: 99 });
  });

  test('a pod that may read the Secret through the API comes after the Job', () => {
    const app = shopWith((shop) => {
      new GeneratedSecret(shop, 'db', { name: 'db', keys: { password } });
      const apiVersion = 'rbac.authorization.k8s.io/v1';
      const rules = [{ apiGroups: [''], resources: ['secrets'], resourceNames: ['db'], verbs: ['get'] }];
      const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'reader' };
      object(shop, apiVersion, 'Role', 'reader', { rules });
      object(shop, apiVersion, 'RoleBinding', 'reader', {
        roleRef,
        subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: 'shop' }],
      });
      job(shop, 'reader');
    });
    expect(wavesOf(app)).toMatchObject({ [`Job ${JOB}`]: 98, 'Job reader': 99 });
  });

  test('a reader in another release waits for the Job', () => {
    const { app, shop } = newShop();
    database(shop);
    deployment(new Release(app, 'reports', { namespace: 'shop' }), 'reports', reads('url'));
    expect(app.preview().synthesis.releases.find(({ name }) => name === 'reports')!.outsideReasons).toContainEqual(
      expect.objectContaining({ to: [`Job.batch/shop/${JOB}`], needs: 'ready' }),
    );
  });
});

describe('restarts', () => {
  const templateOf = (objects: any[], name: string) => find(objects, 'Deployment', name).spec.template;

  test('an edit of a template runs the Job and rolls the pods that read that key, and no others', () => {
    const before = objectsOf(shopWith(database));
    const after = objectsOf(shopWith((shop) => database(shop, 'pooler')));
    expect(find(after, 'Job', JOB).metadata.name).not.toBe(find(before, 'Job', JOB).metadata.name);
    expect(templateOf(after, 'web')).not.toEqual(templateOf(before, 'web'));
    expect(templateOf(after, 'postgres')).toEqual(templateOf(before, 'postgres'));
  });

  test("another program or image changes none of the user's objects", () => {
    const app = newApp();
    const shop = new Release(app, 'shop', {
      namespace: 'shop',
      secretGenerator: { image: 'mirror.example.com/node:25' },
    });
    database(shop);
    // This brings the X.509 library into the program.
    new GeneratedSecret(shop, 'tls', { certificate: {} });
    const usersOwn = (objects: any[]) => objects.filter((each) => !isGeneratorObject(each));
    expect(usersOwn(objectsOf(app))).toEqual(usersOwn(objectsOf(shopWith(database))));
  });

  test('it may restart only the workloads that read a certificate', () => {
    const { rules } = find(objectsOf(shopWith((shop) => [database(shop), webhook(shop)])), 'Role', 'hookless-shop');
    expect(rules.filter(({ apiGroups }) => apiGroups[0] === 'apps')).toMatchObject([{ resourceNames: ['hook'] }]);
    for (const { resourceNames } of rules) expect(resourceNames.length).toBeGreaterThan(0);
  });
});

describe('its objects', () => {
  test('the libraries are shipped only where needed, and all fit in the annotation of a client-side apply', () => {
    const program = (build: (shop: Release) => unknown) =>
      find(objectsOf(shopWith(build)), 'ConfigMap', 'hookless-shop-program');
    expect(Object.keys(program(database).data).sort()).toEqual(['main.js', 'package.json']);
    const whole = program(
      (shop) =>
        new GeneratedSecret(shop, 'all', {
          certificate: {},
          keys: { password, hash: { key: 'password', encode: 'bcrypt' } },
        }),
    );
    expect(Object.keys(whole.data).sort()).toEqual(['bcrypt.js', 'main.js', 'package.json', 'x509.js']);
    expect(JSON.stringify(whole).length).toBeLessThan(240 * 1024);
  });

  test('the options reach every pod', () => {
    const app = newApp();
    const secretGenerator = {
      image: 'mirror.example.com/node:24',
      imagePullSecrets: ['pull'],
      runAsUser: 'platform',
      schedule: '@hourly',
      tolerations: [{ key: 'infra' }],
    } as const;
    const shop = new Release(app, 'shop', { namespace: 'shop', labels: { team: 'shop' }, secretGenerator });
    shop.addExisting('Secret', 'pull');
    database(shop);
    const { spec } = find(objectsOf(app), 'CronJob', JOB);
    expect(spec.schedule).toBe('@hourly');
    for (const { metadata } of objectsOf(app).filter(isGeneratorObject)) expect(metadata.labels.team).toBe('shop');
    for (const { template } of [spec.jobTemplate.spec, find(objectsOf(app), 'Job', JOB).spec]) {
      expect(template.spec).toMatchObject({
        containers: [{ image: secretGenerator.image }],
        imagePullSecrets: [{ name: 'pull' }],
        tolerations: [{ key: 'infra' }],
      });
      expect(template.spec.securityContext).not.toHaveProperty('runAsUser');
    }
  });

  test.each([
    [{ podSelector: {}, policyTypes: ['Egress'] }, true],
    [{ podSelector: {}, policyTypes: ['Ingress'] }, false],
    [{ podSelector: { matchLabels: { app: 'web' } }, policyTypes: ['Egress'] }, false],
  ])('beside the NetworkPolicy %j, it has one of its own: %s', (spec, expected) => {
    const app = shopWith((shop) => [
      database(shop),
      object(shop, 'networking.k8s.io/v1', 'NetworkPolicy', 'deny', { spec }),
    ]);
    expect('NetworkPolicy hookless-shop' in wavesOf(app)).toBe(expected);
  });

  test.each([
    [{}, 1],
    [{ failurePolicy: 'Ignore' }, 0],
    [{ rules: [{ apiGroups: ['networking.k8s.io'], resources: ['*'] }] }, 0],
  ])('a webhook with %j gets %d conditions', (hook, count) => {
    const { webhooks } = find(
      objectsOf(shopWith((shop) => webhook(shop, hook))),
      'ValidatingWebhookConfiguration',
      'check',
    );
    expect(webhooks[0].matchConditions ?? []).toHaveLength(count);
  });

  test('releases with the longest names, and one start, get generators of their own', () => {
    const app = newApp();
    for (const end of ['a', 'b']) {
      const release = new Release(app, `${'x'.repeat(50)}${end}`, { namespace: 'shop' });
      const tls = new GeneratedSecret(release, 'tls', { name: end, certificate: {} });
      tls.fillCaBundle(object(release, 'apiregistration.k8s.io/v1', 'APIService', `v1.${end}.example.com`));
    }
    expect(objectsOf(app).filter(({ kind }) => kind === 'Job')).toHaveLength(4);
  });

  test('check finds nothing in the output', async () => {
    const cwd = tempDir();
    const { app, shop } = newShop({ dir: cwd });
    database(shop);
    webhook(shop);
    stderrOf(() => app.synth());
    const { code, stdout, stderr } = await hookless(['check', join(cwd, 'dist')]);
    expect(code).toBe(0);
    expect(stdout + stderr).not.toMatch(/error|warning|note/);
  });
});

describe('refusals', () => {
  test('a key that the Secret does not have', () => {
    expect(messagesOf((shop) => [database(shop), deployment(shop, 'other', reads('pasword'))])).toEqual([
      expect.stringContaining('pasword'),
    ]);
  });

  test('a password in the literal text, unless the user says that it is none', () => {
    const build = (shop: Release) =>
      new GeneratedSecret(shop, 'web', { keys: { url: 'postgres://shop:Zk3vQ9xw1Lp@db/shop' } });
    const [message] = messagesOf(build);
    expect(message).toContain('Secret shop/shop-web: keys.url holds');
    expect(message).not.toContain('Zk3v');
    expect(objectsOf(shopWith((shop) => configure(build(shop), { notSecret: ['url'] })))).not.toEqual([]);
  });

  test('a second Secret of that name', () => {
    expect(messagesOf((shop) => [database(shop), object(shop, 'v1', 'Secret', 'db')])).toEqual([
      expect.stringContaining('Secret shop/db is also defined'),
    ]);
  });

  test('keys that are made from each other', () => {
    const messages = messagesOf(
      (shop) => new GeneratedSecret(shop, 'web', { keys: { a: { key: 'b' }, b: { key: 'a' } } }),
    );
    expect(messages).toContainEqual(expect.stringContaining('the key a is made from itself'));
  });

  test('a key that another generated Secret does not have', () => {
    const messages = messagesOf(
      (shop) => new GeneratedSecret(shop, 'web', { keys: { a: { secret: database(shop), key: 'pasword' } } }),
    );
    expect(messages).toEqual([expect.stringContaining('reads the key "pasword" of Secret shop/db')]);
  });

  test.each(['{', '[]', '{"keys":{"a":[7]}}', '{"values":{"a":{"type":"text"}}}'])('the recipe %s', (text) => {
    const metadata = { annotations: { 'hookless.dev/recipe': text } };
    expect(messagesOf((shop) => object(shop, 'v1', 'Secret', 'db', { metadata }))).toEqual([
      expect.stringContaining('holds no recipe'),
    ]);
  });
});

test("the README lists the keys of the user's Secret, and not the generated one", () => {
  const app = shopWith((shop) => {
    new GeneratedSecret(shop, 'web', { keys: { mail: { secret: SecretRef.existing('mail'), key: 'password' } } });
    deployment(shop, 'web', mounts.secret('shop-web'));
  });
  expect(app.preview().synthesis.releases[0].expects).toMatchObject([
    { kind: 'Secret', name: 'mail', keys: ['password'] },
  ]);
});

test('the flags reach the pods', async () => {
  const recipe = JSON.stringify({ values: { id: { type: 'uuid' } }, keys: { id: [{ value: 'id' }] } });
  const stdin = JSON.stringify({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'id', annotations: { 'hookless.dev/recipe': recipe } },
  });
  const flags = [
    '--generator-image',
    'mirror.example.com/node:24',
    '--generator-pull-secret',
    'pull',
    '--generator-user',
    '2000',
  ];
  const { stdout } = await hookless(['unhook', '-', '-n', 'shop', ...flags], { stdin });
  for (const line of ['image: mirror.example.com/node:24', '- name: pull', 'runAsUser: 2000'])
    expect(stdout).toContain(line);
  expect(await hookless(['unhook', '-', '--generator-user', '0'], { stdin })).toMatchObject({ code: 2 });
});
