import { App, Chart } from 'cdk8s';
import { ConfigMap, Deployment, Volume } from 'cdk8s-plus-34';
import { GeneratedSecret, type GitOpsApp, Release, RevisionedConfigMap } from '../../lib';
import { configMap, deployment } from '../support/objects';
import { find, newShop, objectsOf, problemsOf, wavesOf } from '../support/synth';

const password = { generate: 'text' } as const;

function recipeOf(app: GitOpsApp) {
  return JSON.parse(find(objectsOf(app), 'ConfigMap', 'hookless-shop-recipe').data['recipe.json']);
}

function refusalOf(action: () => unknown) {
  return problemsOf(action)
    .map(({ place, message, fix }) => `${place}: ${message}; ${fix}`)
    .join('\n');
}

test('cdk8s-plus takes it as a variable and as a volume, and useSecret expects nothing of the cluster', () => {
  const { app, shop } = newShop();
  const secret = new GeneratedSecret(shop, 'db', { keys: { password } });
  const web = new Deployment(shop, 'web', {
    containers: [{ image: 'web:1', envVariables: { DB: secret.envValue('password') } }],
  });
  web.containers[0].mount('/db', Volume.fromSecret(web, 'volume', secret));
  secret.node.addDependency(new ConfigMap(shop, 'unrelated'));
  expect(shop.useSecret(secret)).toBe('shop-db');
  expect(wavesOf(app)).toMatchObject({ 'Job hookless-shop-secrets': 98, 'Deployment shop-web': 99 });
  expect(app.preview().synthesis.releases[0].expects).toEqual([]);
});

test('a key of another GeneratedSecret is the same value, and text stays text', () => {
  const { app, shop } = newShop();
  const db = new GeneratedSecret(shop, 'db', { keys: { password } });
  const text = '${HOME} {{ x }} \u2028 ü\n';
  new GeneratedSecret(shop, 'web', { keys: { file: [text, { secret: db, key: 'password', encode: 'json' }] } });
  const { values, secrets, sources } = recipeOf(app);
  expect(Object.keys(values)).toEqual(['shop-db/password']);
  expect(secrets[1].keys.file).toEqual([text, { encode: 'json', of: [{ value: 'shop-db/password' }] }]);
  expect(sources).toEqual([]);
});

test('a certificate gets a CA of its own, whose key is in no Secret', () => {
  const { app, shop } = newShop();
  new GeneratedSecret(shop, 'tls', { name: 'tls', certificate: { dnsNames: ['web.shop.svc'] } });
  const { values, secrets } = recipeOf(app);
  expect(values).toMatchObject({
    'tls/ca.crt': { isCa: true, days: 3650 },
    'tls/tls.crt': { issuer: 'tls/ca.crt', days: 365 },
  });
  expect(secrets).toMatchObject([
    {
      type: 'kubernetes.io/tls',
      keys: {
        'tls.key': [{ value: 'tls/tls.crt', field: 'key' }],
        'ca.crt': [{ value: 'tls/ca.crt', field: 'bundle' }],
      },
    },
  ]);
});

test('a null prop takes its default', () => {
  const recipeWith = (props: any) => {
    const { app, shop } = newShop();
    new GeneratedSecret(shop, 'all', props);
    return recipeOf(app);
  };
  const keys = { password: { ...password, length: null }, copy: { key: 'password', secret: null, encode: null } };
  expect(recipeWith({ type: null, labels: null, keys, certificate: { days: null, issuer: null } })).toEqual(
    recipeWith({ keys: { password, copy: { key: 'password' } }, certificate: {} }),
  );
});

test.each<[any, string]>([
  [{}, 'holds nothing'],
  [{ key: { password } }, 'did you mean "keys"'],
  [{ keys: { 'a/b': password } }, '"a/b" is not valid'],
  [{ keys: { a: { generate: 'txt' } } }, 'text'],
  [{ keys: { a: { generate: 'text', lenght: 8 } } }, 'did you mean "length"'],
  [{ keys: { a: { generate: 'text', length: 0 } } }, 'length'],
  [{ keys: { a: { length: 8 } } }, '"generate"'],
  [{ keys: { a: 5 } }, 'keys.a'],
  [{ keys: { password, url: ['x', { key: 'pasword' }] } }, 'did you mean "password"'],
  [{ keys: { password, a: { encode: 'base64', of: [{ key: 'password', encode: 'rot13' }] } } }, 'keys.a.of[0]'],
  [{ keys: { password, a: { publicKeyOf: 'password' } } }, 'no generated private key'],
  [{ keys: { 'ca.crt': 'x' }, certificate: {} }, 'the certificate fills this key'],
  [{ keys: { password }, type: 'kubernetes.io/dockerconfigjson' }, 'needs the key .dockerconfigjson'],
  [{ certificate: { dnsNames: ['10.0.0.1'] } }, 'addresses go in ipAddresses'],
  [{ certificate: { ipAddresses: ['web'] } }, 'is no IP address'],
  [{ certificate: { issuer: { secretName: 'ca' } } }, 'give a GeneratedSecret'],
])('%j is refused', (props, expected) => {
  expect(refusalOf(() => new GeneratedSecret(newShop().shop, 'bad', props))).toContain(expected);
});

test('an issuer must be a CA of the same release', () => {
  const { app, shop } = newShop();
  const leaf = new GeneratedSecret(shop, 'leaf', { certificate: {} });
  const far = new GeneratedSecret(new Release(app, 'pki', { namespace: 'pki' }), 'ca', { certificate: { isCa: true } });
  expect(refusalOf(() => new GeneratedSecret(shop, 'a', { certificate: { issuer: leaf } }))).toContain('it is no CA');
  expect(refusalOf(() => new GeneratedSecret(shop, 'b', { certificate: { issuer: far } }))).toContain(
    'another release',
  );
});

test('outside a release nothing would make it', () => {
  expect(refusalOf(() => new GeneratedSecret(new Chart(new App(), 'plain'), 'db', { keys: { password } }))).toContain(
    'outside any Release',
  );
});

test('fillCaBundle needs a certificate and a target that it can fill', () => {
  const { app, shop } = newShop();
  const tls = new GeneratedSecret(shop, 'tls', { certificate: {} });
  const db = new GeneratedSecret(shop, 'db', { keys: { password } });
  expect(refusalOf(() => db.fillCaBundle(configMap(shop, 'a')))).toContain('has no certificate');
  expect(refusalOf(() => tls.fillCaBundle(deployment(shop, 'web')))).toContain('has no CA bundle');
  expect(refusalOf(() => tls.fillCaBundle(configMap(new Release(app, 'other', { namespace: 'shop' }), 'b')))).toContain(
    'another release',
  );

  tls.fillCaBundle(new ConfigMap(shop, 'trust'), { key: 'root.pem' });
  expect(recipeOf(app).bundles).toMatchObject([{ name: 'shop-trust', fields: [{ entry: 'root.pem' }] }]);
  tls.fillCaBundle(new RevisionedConfigMap(shop, 'frozen', { data: { a: 'b' } }));
  expect(refusalOf(() => app.preview())).toContain('ConfigMaps that have no revisions');
});
