import { generateKeyPairSync } from 'node:crypto';
import { withoutSecretValues } from '../../../lib/commands/status/cluster/secret-values';
import { hideSecrets } from '../../../lib/commands/status/report/hide';

const POD = { group: '', kind: 'Pod', namespace: 'shop', name: 'postgres-0' };

function hide(text: string, ...values: string[]) {
  const data = Object.fromEntries(values.map((value, index) => [`key-${index}`, btoa(value)]));
  const secret = withoutSecretValues({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, data });
  return hideSecrets(text, [secret], POD);
}

test('a value is hidden in each form that a program may log', () => {
  const value = 'blue "sky" & sea';
  for (const form of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), btoa(value)]) {
    expect(hide(`got ${form}.`, value)).toBe('got [hidden].');
  }
  expect(hide('line 2: second half', 'first half\nsecond half\n')).toBe('line 2: [hidden]');
});

test('a value that holds another is hidden whole', () => {
  expect(hide('got sunflower', 'flow', 'sunflower')).toBe('got [hidden]');
});

test("very short values, and parts of the object's own name, stay", () => {
  expect(hide('postgres exited with 1', '1', 'postgres')).toBe('postgres exited with 1');
});

test('what looks like a secret is hidden although no Secret could be read', () => {
  const text = hide('cannot reach postgres://shop:Xk39dkQp71zzRw@db:5432/shop');
  expect(text).toMatch(/^cannot reach postgres:\/\/.*\[hidden\].*db:5432\/shop$/);
  expect(text).not.toContain('Xk39');
});

test('a private key is hidden to its end, on one line or on several, or cut short', () => {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  expect(hide(`bad key ${pem}giving up`)).toBe('bad key -----[hidden]--END PRIVATE KEY-----\ngiving up');
  expect(hide(JSON.stringify({ got: pem }))).toBe('{"got":"-----[hidden]--END PRIVATE KEY-----\\n"}');
  expect(hide(`bad key ${pem.slice(0, 120)}`)).toBe('bad key -----[hidden]');
});

test.each(['postgres://shop:Xk39dkQp71zzRw@db/shop', 'user: shop\npassword: "Xk39dkQp71zzRw"\n'])(
  'the password in %j is hidden by itself',
  (value) => expect(hide('got Xk39dkQp71zzRw', value)).toBe('got [hidden]'),
);

test('a private key is hidden although a Secret has another with the same header', () => {
  const [logged, other] = [1, 2].map(() =>
    generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  );
  const text = hide(`bad key ${logged}giving up`, other);
  for (const line of logged.split('\n').slice(1, -2)) expect(text).not.toContain(line);
  expect(text).toMatch(/^bad key .*\ngiving up$/);
});

test('a value that holds a private key is hidden whole', () => {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  const account = JSON.stringify({ pin: '4711', pem });
  expect(hide(`got ${account}`, account)).toBe('got [hidden]');
  const text = hide(`got ${pem}`, pem);
  for (const line of pem.split('\n').slice(1, -2)) expect(text).not.toContain(line);
});
