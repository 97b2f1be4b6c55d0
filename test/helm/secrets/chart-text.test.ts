import { generateKeyPairSync } from 'node:crypto';
import { secret } from '../../support/manifests';
import { type Chart, refusal, template } from './support';

const hostKey = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();

describe('a private key that the chart ships', () => {
  const chart: Chart = {
    defaults: { ssh: { hostKey } },
    render: ({ ssh }, random) => [secret('web', { host_key: ssh.hostKey, session: random.randAlphaNum(20) })],
  };

  test('is refused once, without its text, and with fixes that a user of the chart can apply', () => {
    const message = refusal(() => template(chart));
    expect(message.match(/keys.host_key holds a private key/g)).toHaveLength(1);
    expect(message).toMatch(/--set-secret PATH=SECRET\/KEY.*--not-secret web\/host_key.*--existing-secret web/);
    expect(message).not.toContain(hostKey.split('\n')[1]);
  });

  test('gives way to a reference', () => {
    const valuesFromSecrets = { 'ssh.hostKey': { secret: { secretName: 'mine' }, key: 'ssh' } };
    const { recipe, warnings } = template(chart, {}, { valuesFromSecrets });
    expect([recipe('web').keys.host_key, warnings]).toEqual([[{ secret: 'mine', key: 'ssh', namespace: 'shop' }], '']);
  });

  test('goes with its Secret', () => {
    const { get, text } = template(chart, {}, { secrets: { web: 'existing' } });
    expect(get('Secret', 'web')).toBeUndefined();
    expect(text).not.toContain(hostKey.split('\n')[1]);
  });

  test.each([{ notSecret: ['web/host_key'] }, { ignoreRules: ['secret-text'] }])('stays with %j', (options) => {
    expect(template(chart, {}, options).recipe('web').keys.host_key.join('')).toBe(hostKey);
  });

  test("is not blamed on the chart if it is the user's", () => {
    const message = refusal(() => template({ ...chart, defaults: { ssh: { hostKey: '' } } }, { ssh: { hostKey } }));
    expect(message).toContain('--set-secret ssh.hostKey=SECRET/KEY');
    expect(message).not.toContain('secret-text');
  });
});

test("a guess at a password in a chart's template draws one warning, which its fix silences", () => {
  const chart: Chart = { render: () => [secret('web', { data_source_password: 'somepassword' })] };
  const { get, warnings } = template(chart);
  expect(warnings).toMatch(/looks like a password.*\n.*--not-secret web\/data_source_password/);
  expect(get('Secret', 'web').metadata.annotations['hookless.dev/not-secret']).toBe('data_source_password');
  expect(template(chart, {}, { notSecret: ['web/data_source_password'] }).warnings).toBe('');
});
