import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hookless } from '../../support/cli';
import { readFiles } from '../../support/files';
import { configMap, deployment, plain, role, secret } from '../../support/manifests';
import { mounts } from '../../support/objects';
import { fromStream, refusal, sha256, withPodAnnotations } from '../secrets/support';
import { Folder, unhook } from './support';

const web = deployment('web', mounts.secret('db'));
const db = secret('db', { password: 'correct-horse', 'root-password': 'battery-staple' });
const allText = (folder: Folder) => Object.values(readFiles(join(folder.cwd, 'shop'))).join('\n');

describe('a kept Secret', () => {
  const next = [
    ['--existing-secret', 'db'],
    ['--set-secret', 'db/password=a/b', '--set-secret', 'db/root-password=a/c'],
  ];

  test.each(next)('is protected, and so outlives %s', async (...flags) => {
    const folder = new Folder();
    const kept = await folder.commit([db, web], '--keep-secret', 'db');
    expect(kept.get('Secret', 'db').metadata.annotations['kustomize.toolkit.fluxcd.io/prune']).toBe('disabled');
    // No warning may tell the user to delete it.
    expect(await folder.commit([db, web], ...flags)).toMatchObject({ code: 0, stderr: '' });
    expect(allText(folder)).not.toContain('horse');
  });

  test('is named as left behind once nothing reads it', async () => {
    const folder = new Folder();
    await folder.commit([db, web], '--keep-secret', 'db');
    expect((await folder.commit([db, web], '--existing-secret', 'db=mine')).stderr).toMatch(/left in the.*shop\/db/);
  });

  test.each(next)('that was deployed unprotected needs one more commit before %s', async (...flags) => {
    const folder = new Folder();
    await folder.commit([db, web], '--ignore', 'secret-values');
    const { code, stderr } = await folder.commit([db, web], ...flags);
    expect(code).toBe(1);
    expect(stderr).toMatch(/Secret shop\/db would be pruned.*\n.*--keep-secret/);
    await folder.commit([db, web], '--keep-secret', 'db');
    expect((await folder.commit([db, web], ...flags)).code).toBe(0);
  });
});

describe('an existing Secret', () => {
  test('has all its keys in the README', async () => {
    const folder = new Folder();
    await folder.commit([db, web], '--existing-secret', 'db=mine');
    const readme = readFileSync(join(folder.cwd, 'shop/releases/shop/README.md'), 'utf8');
    expect(readme).toContain('| Secret | `shop/mine` | `password`, `root-password` |');
  });

  test('that holds config says so, and the printed fix deploys each edit and no password', async () => {
    const chart = (mode: string) => [secret('db', { 'app.toml': `mode = "${mode}"`, session: 'correct-horse' }), web];
    const folder = new Folder();
    const { stderr } = await folder.commit(chart('one'), '--existing-secret', '*');
    expect(stderr).toContain('holds config in app.toml');
    const flags = ['--existing-secret', '*', ...(/--not-secret \S+/.exec(stderr) as string[])[0].split(' ')];
    const before = await folder.commit(chart('one'), ...flags);
    const after = await folder.commit(chart('two'), ...flags);
    expect([after.code, after.stderr]).toEqual([0, '']);
    expect(after.get('Deployment', 'web').spec.template).not.toEqual(before.get('Deployment', 'web').spec.template);
    expect(allText(folder)).toContain('two');
    expect(allText(folder)).toContain('| Secret | `shop/db` | `session` |');
    expect(allText(folder)).not.toContain('horse');
  });

  test('offers no such fix for config with a password in it', async () => {
    const { stderr } = await unhook(
      [secret('db', { 'app.ini': 'password = Correct9Horse\n' }), web],
      '--existing-secret',
      '*',
    );
    expect(stderr).toContain('holds config in app.ini');
    expect(stderr).not.toContain('--not-secret');
  });

  test('takes its checksum with it under any name, and leaves that of a ConfigMap', () => {
    const volumes = [...mounts.secret('db').volumes, { name: 'c', configMap: { name: 'settings' } }];
    const annotations = {
      'checksum/env': sha256('a'),
      rollout: sha256('b'),
      'checksum/config': sha256('c'),
      commit: 'a'.repeat(40),
    };
    const annotationsOf = (...objects: object[]) =>
      fromStream([[db, ...objects]], { secrets: { db: 'existing' } }).pod('web').metadata.annotations;
    expect(annotationsOf(withPodAnnotations(web, annotations))).toEqual({ commit: annotations.commit });

    const both = withPodAnnotations(deployment('web', { volumes }), annotations);
    const found = annotationsOf(both, configMap('settings'));
    expect(Object.keys(annotations).filter((key) => found[key] === annotations[key])).toEqual([
      'checksum/config',
      'commit',
    ]);
    expect(annotationsOf(both, configMap('settings', { a: 'b' })).rollout).not.toBe(found.rollout);
  });

  test('leaves the checksum of a template that is switched off, and takes one that is cut short', () => {
    const annotations = { 'checksum/extra': sha256('\n'), revision: sha256('correct-horse').slice(0, 10) };
    const { pod } = fromStream([[db, withPodAnnotations(web, annotations)]], { secrets: { db: 'existing' } });
    expect(pod('web').metadata.annotations).toEqual({ 'checksum/extra': sha256('\n') });
  });

  test("that has a checksum of its own leaves the chart's checksum of config, unless it holds config too", () => {
    const annotations = { 'checksum/secrets': sha256('a'), 'checksum/config': sha256('b') };
    const annotationsWith = (held: object) =>
      fromStream([[held, configMap('scripts'), withPodAnnotations(web, annotations)]], {
        secrets: { db: 'existing' },
      }).pod('web').metadata.annotations;
    expect(annotationsWith(db)).toEqual({ 'checksum/config': sha256('b') });
    expect(annotationsWith(secret('db', { 'app.ini': 'password = a' }))).toEqual({});
  });

  test('has a copy of a short password read from it, or reported', () => {
    const env = [
      { name: 'DB_PASSWORD', value: '4321' },
      { name: 'PORT', value: '4321' },
    ];
    const objects = [
      secret('db', { password: '4321' }),
      deployment('web', { container: { env } }),
      configMap('a', { DB_PASSWORD: '4321' }),
      configMap('b', { 'db.ini': 'port=1\npassword=4321' }),
      configMap('c', { port: '4321' }),
    ];
    const { pod, warnings } = fromStream([objects], { secrets: { db: 'existing' } });
    expect(pod('web').spec.containers[0].env).toEqual([
      { name: 'DB_PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } },
      env[1],
    ]);
    expect(warnings.match(/\S+(?= repeats the key password)/g)).toEqual(['shop/web', 'shop/a', 'shop/b']);
    expect(warnings).not.toContain('4321');
  });
});

test('an external Secret takes a listed key from git, as text', () => {
  const options = { secrets: { db: { store: { name: 'vault' } } }, notSecret: ['db/mail.tmpl'] };
  const { spec } = fromStream([[secret('db', { 'mail.tmpl': 'Hi {{ .name }}', password: 'a' })]], options).get(
    'ExternalSecret',
    'db',
  );
  expect(spec.target.template.data).toEqual({ 'mail.tmpl': 'Hi {{ "{{" }} .name }}' });
  expect(spec.data).toMatchObject([{ secretKey: 'password' }]);
});

describe('an empty Secret', () => {
  const anySecret = role('operator', { resources: ['secrets'], verbs: ['patch'] });
  const tls = plain('v1', 'Secret', 'cert', { type: 'kubernetes.io/tls', data: { 'tls.crt': '', 'tls.key': '' } });
  const opaque = plain('v1', 'Secret', 'cert', { data: { 'cert.pem': '' } });

  test.each([
    [[tls], 'IfNotPresent'],
    [[opaque, anySecret], 'IfNotPresent'],
    [[opaque], undefined],
  ])('is applied only once where something may fill it (%#)', async (objects, ssa) => {
    const { data, metadata } = (await unhook(objects)).get('Secret', 'cert');
    expect([data, metadata.annotations['kustomize.toolkit.fluxcd.io/ssa']]).toEqual([objects[0].data, ssa]);
  });
});

test('a generated Secret keeps the keys that the cluster fills, as empty ones', () => {
  const writer = role('writer', { resources: ['secrets'], verbs: ['update'], resourceNames: ['db'] });
  const render = (password: string) => [writer, secret('db', { password, id: 'placeholder', 'ldap.toml': '' })];
  expect(fromStream([render('aaaaaaaaa1'), render('bbbbbbbbbB')]).recipe('db').keys).toEqual({
    id: [],
    'ldap.toml': [],
    password: [{ value: 'db/password' }],
  });
});

describe('a stream', () => {
  const render = (password: string, more = {}) => [
    secret('db', { password, username: 'app', url: `postgres://app:${password}@db:5432/app`, ...more }),
  ];

  test('of two renders needs no flag for random values, user names and plain addresses', () => {
    expect(fromStream([render('aaaaaaaaa1'), render('bbbbbbbbbB')]).recipe('db').keys).toMatchObject({
      url: ['postgres://app:', { value: 'db/password' }, '@db:5432/app'],
      username: ['app'],
    });
  });

  test('has other text refused, and the printed fix lists no password', () => {
    const more = { 'api-token': 'Correct9Horse', id: 'Xk3PqLm9Za', motd: 'hello there' };
    const renders = [render('aaaaaaaaa1', more), render('bbbbbbbbbB', more)];
    const message = refusal(() => fromStream(renders));
    expect(message).toMatch(/has values for api-token, id, motd,.*\n.*--not-secret db\/motd$/);
    const valuesFromSecrets = { 'db/api-token': { secret: { secretName: 'mine' }, key: 'token' } };
    expect(fromStream(renders, { notSecret: ['db/id', 'db/motd'], valuesFromSecrets }).recipe('db').keys).toMatchObject(
      {
        'api-token': [{ secret: 'mine', key: 'token' }],
        motd: ['hello there'],
      },
    );
  });

  test('reports a copy of a key that now comes from your Secret', () => {
    const valuesFromSecrets = { 'db/password': { secret: { secretName: 'mine' }, key: 'pw' } };
    const { warnings } = fromStream([[secret('db'), configMap('a', { login: 'app correct-horse' })]], {
      valuesFromSecrets,
    });
    expect(warnings).toContain('ConfigMap shop/a repeats the key password of Secret shop/db');
  });

  test.each([
    ['db/pasword=a/b', 1, 'did you mean "db/password"'],
    ['db/password=Hunter2/b', 1, 'name or key is not valid'],
    ['db/password=Hunter2', 2, 'takes PATH=SECRET/KEY'],
  ])('--set-secret %s is refused, and not repeated', async (argument, code, cause) => {
    const result = await hookless(['unhook', '-', '--set-secret', argument], { stdin: JSON.stringify(db) });
    expect(result).toMatchObject({ code, stderr: expect.stringContaining(cause) });
    expect(result.stderr).not.toContain('Hunter2');
  });
});
