import { generateKeyPairSync } from 'node:crypto';
import { createRequire } from 'node:module';
import { buildSync } from 'esbuild';
import { configMap, plain, secret } from '../../support/manifests';
import { base64, fromStream, refusal, template } from './support';

/** The generator's own signer, bundled since Jest cannot load the ES modules that it uses. */
function loadSigner() {
  const entryPoints = [require.resolve('../../../lib/programs/generator/libraries/x509')];
  const [{ text }] = buildSync({ entryPoints, bundle: true, platform: 'node', write: false }).outputFiles;
  const bundle = { exports: {} as any };
  new Function('module', 'require', text)(bundle, createRequire(__filename));
  return bundle.exports.signCertificate;
}

const signCertificate = loadSigner();
const KEY = { algorithm: 'ecdsa-p256', format: 'traditional' } as const;
const USAGES = ['serverAuth', 'clientAuth'] as const;

const newKey = () =>
  generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' }).toString();

function issue(commonName: string, more: object, issuer?: { key: string; certificate: string }, key = newKey()) {
  const definition = { type: 'certificate', ...KEY, commonName, usages: USAGES, days: 30, ...more } as const;
  const notBefore = new Date('2030-01-01');
  const notAfter = new Date(notBefore.getTime() + definition.days * 86_400_000);
  return { key, certificate: signCertificate({ definition, key, issuer, notBefore, notAfter }) };
}

const NAMES = { dnsNames: ['hook.shop.svc', '*.hook'], ipAddresses: ['127.0.0.1'] };
const newCa = (more = {}) => issue('shop, ca', { isCa: true, days: 900, ...more });
const webhook = (bundle: string) =>
  plain('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'guard', {
    webhooks: [{ name: 'a.example.com', clientConfig: { caBundle: base64(bundle) } }],
  });
const BUNDLE_PATH = ['webhooks', 0, 'clientConfig', 'caBundle'];

function objects(hasCa = true, ca = newCa()) {
  const { certificate, key } = issue('hook', NAMES, ca);
  const data = { 'tls.crt': certificate, 'tls.key': key };
  return [secret('tls', hasCa ? { ...data, 'ca.crt': ca.certificate } : data), webhook(ca.certificate)];
}

describe('a certificate', () => {
  test('keeps its names and chain, and each bundle follows its CA', () => {
    const { recipe, get, text } = template({ render: () => objects() });
    const common = { type: 'certificate', ...KEY, usages: USAGES };
    expect(recipe('tls')).toEqual({
      values: {
        'tls/ca.crt': { ...common, commonName: 'shop, ca', days: 900, isCa: true },
        'tls/tls.crt': { ...common, ...NAMES, commonName: 'hook', days: 30, issuer: 'tls/ca.crt' },
      },
      keys: {
        'ca.crt': [{ value: 'tls/ca.crt', field: 'bundle' }],
        'tls.crt': [{ value: 'tls/tls.crt', field: 'certificate' }],
        'tls.key': [{ value: 'tls/tls.crt', field: 'key' }],
      },
    });
    expect(recipe('guard', 'ValidatingWebhookConfiguration').bundles).toEqual([
      { path: BUNDLE_PATH, value: 'tls/ca.crt' },
    ]);
    expect(get('ValidatingWebhookConfiguration', 'guard').webhooks[0].clientConfig).toEqual({});
    expect(template({ render: () => objects() }).text).toBe(text);
  });

  test('whose CA is only in a bundle, or nowhere, still has one', () => {
    const { recipe } = template({ render: () => objects(false) });
    const { issuer } = recipe('tls').values['tls/tls.crt'];
    expect(recipe('guard', 'ValidatingWebhookConfiguration').bundles[0].value).toBe(issuer);
    const alone = template({ render: () => objects(false).slice(0, 1) }).recipe('tls');
    expect(alone.values[issuer]).toMatchObject({ commonName: 'shop, ca', isCa: true });
  });

  test('is found in a chain, in YAML, in JSON and in a ConfigMap', () => {
    const render = () => {
      const ca = newCa();
      const { certificate, key } = issue('hook', NAMES, ca);
      const yaml = `key: |\n  ${key.trim().replaceAll('\n', '\n  ')}\nca: ${base64(ca.certificate)}`;
      const data = { a: certificate + ca.certificate, yaml, json: JSON.stringify({ key: key.trim() }) };
      return [secret('tls', data), configMap('trust', { 'ca.pem': ca.certificate })];
    };
    const { recipe } = template({ render });
    const ca = { value: 'tls/a/2', field: 'certificate' };
    const key = { encode: 'trim', of: [{ value: 'tls/a', field: 'key' }] };
    expect(recipe('tls').keys).toEqual({
      a: [{ value: 'tls/a', field: 'certificate' }, ca],
      yaml: ['key: |\n  ', { indent: 2, of: [key] }, '\nca: ', { encode: 'base64', of: [ca] }],
      json: ['{"key":"', { encode: 'json', of: [key] }, '"}'],
    });
    expect(recipe('trust', 'ConfigMap').bundles).toEqual([{ path: ['data', 'ca.pem'], value: ca.value }]);
  });

  test("is refused if its CA or its key is the user's", () => {
    const ca = newCa();
    expect(refusal(() => template({ render: () => objects(false, ca) }))).toContain(
      'whose CA is not made in the cluster',
    );
    const render = () => [secret('tls', { 'tls.crt': issue('a', {}, undefined, ca.key).certificate })];
    expect(refusal(() => template({ render }))).toContain('whose key is not made in the cluster');
  });

  test("is known from one render if it has Helm's form, and refused if not", () => {
    expect(fromStream([objects()]).text).toBe(fromStream([objects(), objects()]).text);
    expect(refusal(() => fromStream([objects(true, newCa({ usages: [] }))]))).toContain(
      'has values for ca.crt, tls.crt',
    );
  });
});

test('a key without a certificate keeps its type', () => {
  expect(template({ render: () => [secret('jwt', { key: newKey() })] }).recipe('jwt').values).toEqual({
    'jwt/key': { type: 'privateKey', ...KEY },
  });
});

describe.each([1, 2])("beside the user's own Secret, in %d renders, a bundle", (count) => {
  const options = { secrets: { '*': { secretName: 'mine' } } };
  const value = { secret: 'mine', key: 'ca.crt', namespace: 'shop' };

  test.each([true, false])('follows that Secret (it has the CA: %s)', (hasCa) => {
    const renders = Array.from({ length: count }, () => objects(hasCa));
    const { recipe, warnings, text } = fromStream(renders, options);
    expect(recipe('guard', 'ValidatingWebhookConfiguration').bundles).toEqual([{ path: BUNDLE_PATH, value }]);
    expect(text).not.toContain(renders[0][1].webhooks[0].clientConfig.caBundle);
    expect(warnings.includes("put the CA's certificate there")).toBe(!hasCa);
  });
});
