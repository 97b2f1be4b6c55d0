import { hookless } from '../../support/cli';
import { tempDir } from '../../support/files';
import { configMap, deployment, hook, job, plain, role, secret, stream } from '../../support/manifests';
import { mounts } from '../../support/objects';
import { unhook } from './support';

const login = { ...secret('login', { password: 'correct-horse', note: '' }), type: 'kubernetes.io/basic-auth' };
const web = deployment('web', mounts.secret('login'));

describe('a Secret with values', () => {
  test('is refused by its keys', async () => {
    const { code, stdout, stderr } = await unhook([login, web]);
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(/Secret shop\/login has values for password.*\n.*--existing-secret login/);
    expect(stderr).not.toContain('horse');
  });

  test('is left out when it exists, and references follow another name', async () => {
    expect((await unhook([login, web], '--existing-secret', 'login')).objects).toMatchObject([{ spec: web.spec }]);
    const reader = job('a', { container: { args: ['--secret=login'] } });
    const { get, stderr } = await unhook([login, web, reader], '--existing-secret', 'shop/login=ours');
    expect(get('Deployment', 'web').spec.template.spec.volumes).toEqual(mounts.secret('ours').volumes);
    expect(stderr).toContain('Job shop/a names the Secret login');
  });

  test('becomes an ExternalSecret of the same type and keys, ready before its first user', async () => {
    const input = [login, web, hook('pre-install,pre-upgrade', job('a', mounts.secret('login')))];
    const { get, waves, stdout } = await unhook(
      input,
      '--external-secret',
      '*=prod/*',
      '--secret-store',
      'ClusterSecretStore/vault',
    );
    expect(get('ExternalSecret', 'login').spec).toEqual({
      refreshInterval: '1h',
      secretStoreRef: { kind: 'ClusterSecretStore', name: 'vault' },
      data: [{ secretKey: 'password', remoteRef: { key: 'prod/login', property: 'password' } }],
      target: {
        name: 'login',
        template: { type: 'kubernetes.io/basic-auth', metadata: {}, mergePolicy: 'Merge', data: { note: '' } },
      },
    });
    expect(waves('ExternalSecret/login', 'Job/a', 'Deployment/web')).toEqual([97, 98, 99]);
    expect(stdout).not.toContain('horse');
  });

  test('is kept on request; a name wins over a star, and a star spares an empty Secret', async () => {
    const { objects } = await unhook(
      [secret('ca'), secret('db'), plain('v1', 'Secret', 'token')],
      '--existing-secret',
      '*',
      '--keep-secret',
      'ca',
    );
    expect(objects).toMatchObject([
      { metadata: { name: 'ca' }, stringData: { password: 'correct-horse' } },
      { metadata: { name: 'token' } },
    ]);
  });

  test('a copy of a URL with a login is reported whatever its key', async () => {
    const data = { DATABASE_URL: 'postgres://shop:correct-horse@db/shop' };
    const input = [plain('v1', 'Secret', 'url', { stringData: data }), plain('v1', 'ConfigMap', 'copy', { data })];
    expect(await unhook(input, '--existing-secret', 'url')).toMatchObject({ code: 1, stdout: '' });
    const { stderr } = await unhook(input, '--existing-secret', 'url', '--ignore', 'secret-text');
    expect(stderr).toContain('repeats the key DATABASE_URL');
  });

  test('takes its checksum with it, and a copy of a value elsewhere is reported without the value', async () => {
    const hashed = deployment('web', {
      container: { env: [{ name: 'LOGIN', value: 'shop correct-horse' }] },
    });
    hashed.spec.template.metadata.annotations = {
      'checksum/secret': 'ab'.repeat(32),
      'checksum/config': 'cd'.repeat(32),
    };
    const { get, stderr } = await unhook([login, hashed], '--existing-secret', 'login');
    expect(Object.keys(get('Deployment', 'web').spec.template.metadata.annotations)).toEqual(['checksum/config']);
    expect(stderr).toContain(
      'repeats the key password of Secret shop/login at spec.template.spec.containers[0].env[0].value',
    );
    expect(stderr).not.toContain('horse');
  });

  test.each([
    [['--existing-secret', 'logn'], 1, 'did you mean "login"'],
    [['--existing-secret', 'login=No_Name'], 1, '"No_Name" is not valid'],
    [['--existing-secret', 'login', '--keep-secret', 'login'], 1, 'named twice'],
    [['--external-secret', 'login'], 2, 'needs --secret-store'],
    [['--external-secret', 'login', '--secret-store', 'Vault/a'], 2, 'ClusterSecretStore/NAME'],
  ])('%j is refused', async (flags, code, cause) => {
    expect(await unhook([login, web], ...flags)).toMatchObject({
      code,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  });
});

describe('placeholders', () => {
  const writer = role('writer', { resources: ['configmaps', 'secrets'], verbs: ['update'], resourceNames: ['state'] });

  test('are left out, and their objects protected, so that a sync keeps what the cluster wrote', async () => {
    const { get } = await unhook([
      writer,
      hook('pre-install', configMap('state', { id: null, mode: 'a' })),
      secret('state', { key: 'placeholder' }),
    ]);
    expect([get('ConfigMap', 'state').data, get('Secret', 'state').stringData]).toEqual([{ mode: 'a' }, undefined]);
    for (const kind of ['ConfigMap', 'Secret']) {
      expect(get(kind, 'state').metadata.annotations).toMatchObject({
        'kustomize.toolkit.fluxcd.io/ssa': 'Merge',
        'kustomize.toolkit.fluxcd.io/prune': 'disabled',
      });
    }
  });

  test('stay where the API server wants them, and Flux then leaves the object alone', async () => {
    const { get, stderr } = await unhook([
      writer,
      { ...secret('state', { 'tls.crt': '', 'tls.key': '' }), type: 'kubernetes.io/tls' },
    ]);
    expect(get('Secret', 'state')).toMatchObject({
      stringData: { 'tls.crt': '' },
      metadata: { annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' } },
    });
    expect(stderr).toContain('ignoreDifferences');
  });

  test('an empty caBundle goes, and an empty key that nothing writes stays', async () => {
    const guard = plain('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'guard', {
      webhooks: [{ clientConfig: { caBundle: 'Cg==' } }],
    });
    const { get } = await unhook([guard, configMap('settings', { proxy: null })]);
    expect([get(guard.kind, 'guard').webhooks, get('ConfigMap', 'settings').data]).toEqual([
      [{ clientConfig: {} }],
      { proxy: '' },
    ]);
  });
});

describe('two renders', () => {
  const render = (random: string, ...more: object[]) =>
    stream(
      secret('login', { password: `${random}-password` }),
      hook('test', job(`test-${random}`)),
      deployment('web'),
      ...more,
    );
  const compare = (first: string, second: string, ...flags: string[]) =>
    hookless(['unhook', 'a.yaml', '--compare', 'b.yaml', ...flags], {
      cwd: tempDir({ 'a.yaml': first, 'b.yaml': second }),
    });

  test('that differ are refused with the fields, and never the values', async () => {
    const [first, second] = ['qwerty', 'azerty'].map((random) =>
      render(random, job('a', { container: { args: ['x', random] } }), deployment(`b-${random}`)),
    );
    const { code, stdout, stderr } = await compare(first, second, '--keep-secret', 'login');
    expect([code, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(
      /a.yaml:2: Secret default\/login differs between two renders at stringData.password \[unstable-render\]/,
    );
    expect(stderr).toContain('Job default/a differs between two renders at spec.template.spec.containers[0].args[1]');
    expect(stderr).toContain('Deployment default/b-qwerty is in only one of two renders');
    expect(stderr).not.toContain('-password');
    expect((await compare(first, second, '--keep-secret', 'login', '--ignore', 'unstable-render')).code).toBe(0);
  });

  test('pass when only what is left out differs', async () => {
    expect((await compare(render('qwerty'), render('azerty'), '--existing-secret', 'login')).code).toBe(0);
  });
});
