import { generateKeyPairSync } from 'node:crypto';
import { toMarkdown } from '../../../lib/commands/plan/report/markdown';
import { toText } from '../../../lib/commands/plan/report/text';
import { annotated, deployment, idsOf, job, mounting, object, planOf, revision } from './support';

/** Nothing in this says that it is a secret. */
const PLAIN = 'marzipan';

const config = (data: object, rest = {}) => object('v1', 'ConfigMap', 'app', { data, ...rest });
const withEnv = (...env: object[]) => deployment('web', { container: { env } });

/** Every format, one after the other. */
function reportsOf(from: any[], to: any[]): string {
  const plan = planOf(from, to);
  const reports = [false, true].flatMap((verbose) => [toText(plan, false, verbose), toMarkdown(plan, verbose)]);
  return [...reports, JSON.stringify(plan)].join('\n');
}

describe('a revision', () => {
  const old = revision('app', 'aaaaaaaaaa', { 'app.ini': `a = 1\nlogin = ${PLAIN}\n`, extra: PLAIN });
  const current = revision('app', 'bbbbbbbbbb', { 'app.ini': 'a = 1\nlogin = none\n' });

  test('that is forgotten shows only what follows it', () => {
    const reports = reportsOf([old], [current]);
    expect(reports).not.toContain(PLAIN);
    expect(reports).toContain('+login = none');
    expect(reports).toContain('old values are hidden: the old revision leaves the output');
  });

  test('that is forgotten does not show in its copy under the plain name', () => {
    expect(reportsOf([old, config(old.data)], [current, config(current.data)])).not.toContain(PLAIN);
  });

  test('that is forgotten is followed by the next revision, though the copy is listed first', () => {
    const before = [config(old.data), old];
    const after = [config(current.data), current];
    expect(reportsOf(before, after)).not.toContain(PLAIN);
    const replacing = planOf(before, after).clusters[0].changes.filter(({ previous }) => previous);
    expect(replacing.map(({ name }) => name)).toEqual([current.metadata.name]);
  });

  test('that is forgotten as the config becomes a plain one', () => {
    expect(reportsOf([old], [config(current.data)])).not.toContain(PLAIN);
  });

  test('that is kept shows in the diff', () => {
    const kept = revision('app', 'aaaaaaaaaa', old.data, false);
    expect(reportsOf([old, config(old.data)], [kept, current, config(current.data)])).not.toContain('hidden');
  });
});

describe('a secret that can be recognised', () => {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const pem = String(privateKey.export({ type: 'pkcs8', format: 'pem' }));

  test.each([
    { adminPassword: { value: PLAIN } },
    { passwords: [PLAIN] },
    { headers: { Authorization: `Bearer ${PLAIN}` } },
    { httpHeaders: [{ name: 'Proxy-Authorization', value: `basic ${PLAIN}` }] },
  ])('in %j is hidden', (spec) => {
    const widget = (fields: object) => [object('example.com/v1', 'Widget', 'a', { spec: fields })];
    expect(reportsOf(widget(spec), widget({}))).not.toContain(PLAIN);
  });

  test.each([
    ['a setting', `password = ${PLAIN}`],
    ['a password with blanks and signs', `db.password: x1;y ${PLAIN}`],
    ['a directive', `requirepass ${PLAIN}`],
    ['a URL', `url: postgres://app:${PLAIN}@db/app`],
    ['JSON', `{"user": "app", "apiToken": "${PLAIN}7"}`],
    ['a header', `wget --header 'Authorization: Bearer ${PLAIN}' https://example.com`],
    ['a header in a directive', `proxy_set_header Authorization "Bearer ${PLAIN}";`],
    ['a command', `curl -u admin:${PLAIN} https://example.com`],
  ])('in %s is hidden when it goes, comes, or stands beside a change', (_, text) => {
    const holding = (first: string) => [config({ file: `${first}\n${text}\n` })];
    const without = [config({ file: 'port = 1\n' })];
    expect(reportsOf(holding('port = 1'), without)).not.toContain(PLAIN);
    expect(reportsOf(without, holding('port = 1'))).not.toContain(PLAIN);
    const beside = reportsOf(holding('port = 1'), holding('port = 2'));
    expect(beside).not.toContain(PLAIN);
    expect(beside).toContain('+port = 2');
  });

  test('every line of a private key', () => {
    const reports = reportsOf([config({ 'tls.pem': pem })], [config({})]);
    for (const line of pem.split('\n').slice(1, -2)) expect(reports).not.toContain(line);
    expect(reports).toContain('tls.pem');
  });

  test('a variable, a flag or a field of any kind; that it changes still shows', () => {
    const holding = (value: string) => [
      deployment('web', {
        container: { env: [{ name: 'DB_PASS', value }], args: ['--token', value, `--password=${value}`] },
      }),
      object('example.com/v1', 'Widget', 'a', { spec: { auth: { password: value } } }),
    ];
    const reports = reportsOf(holding(PLAIN), holding('changeit'));
    expect(reports).not.toMatch(/marzipan|changeit/);
    expect(reports).toContain('env[DB_PASS].value: "(hidden 1)" -> "(hidden 2)"');
  });

  test('the value of a kept Secret, wherever else it stands', () => {
    const secret = object('v1', 'Secret', 'db', { data: { password: Buffer.from(PLAIN).toString('base64') } });
    const reports = reportsOf([secret, withEnv({ name: 'DSN', value: `app/${PLAIN}/db` })], [secret, withEnv()]);
    expect(reports).not.toContain(PLAIN);
    expect(reports).toContain('app/(hidden 1)/db');
  });

  test("in a danger's message", () => {
    const fixed = (value: string) => [job('seed', 'fixed', { container: { env: [{ name: 'DB_PASSWORD', value }] } })];
    expect(idsOf(planOf(fixed(PLAIN), fixed('other')))).toEqual(['immutable-field:Job/shop/seed']);
    expect(reportsOf(fixed(PLAIN), fixed('other'))).not.toContain(PLAIN);
  });

  test('a checksum, from which it could be guessed', () => {
    const summed = (digit: string) => [annotated(config({}), { 'checksum/secret': digit.repeat(64) })];
    expect(reportsOf(summed('1'), summed('2'))).not.toContain('1111');
  });
});

describe('a value that the change moves to a Secret', () => {
  const fromSecret = { name: 'LOGIN', valueFrom: { secretKeyRef: { name: 'db', key: 'login' } } };
  const inClear = { name: 'LOGIN', value: PLAIN };

  test('from a variable, of a Deployment or a Job', () => {
    expect(reportsOf([withEnv(inClear)], [withEnv(fromSecret)])).not.toContain(PLAIN);
    const seed = (hash: string, variable: object) => [job('seed', hash, { container: { env: [variable] } })];
    expect(reportsOf(seed('aaa', inClear), seed('bbb', fromSecret))).not.toContain(PLAIN);
  });

  test('from a long argument', () => {
    const before = deployment('web', { container: { args: [`--login=${PLAIN}${'-'.repeat(150)}`] } });
    expect(reportsOf([before], [withEnv(fromSecret)])).not.toContain(PLAIN);
  });

  test('from a ConfigMap', () => {
    const before = [config({ file: `login ${PLAIN}\n` }), deployment('web', mounting('app'))];
    const after = [
      config({ file: 'login $LOGIN\n' }),
      deployment('web', { ...mounting('app'), container: { env: [fromSecret] } }),
    ];
    expect(reportsOf(before, after)).not.toContain(PLAIN);
  });

  test('to a new key of a Secret that the pod reads whole', () => {
    const sops = (stringData: object) => object('v1', 'Secret', 'db', { stringData, sops: { mac: 'ENC[mac]' } });
    const web = (...env: object[]) =>
      deployment('web', { container: { env, envFrom: [{ secretRef: { name: 'db' } }] } });
    const reports = reportsOf([sops({ A: 'ENC[a]' }), web(inClear)], [sops({ A: 'ENC[b]', LOGIN: 'ENC[c]' }), web()]);
    expect(reports).not.toMatch(/marzipan|ENC\[/);
  });

  test('but not one that only changes', () => {
    expect(reportsOf([withEnv(inClear)], [withEnv({ name: 'LOGIN', value: 'b' })])).toContain(`"${PLAIN}" -> "b"`);
  });
});
