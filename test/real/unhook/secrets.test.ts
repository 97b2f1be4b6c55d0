// What the real Helm's functions print, through to the Secrets that the generator makes on a real API server.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { compareSync } from 'bcryptjs';
import { HelmChart, type HelmChartProps, SecretRef } from '../../../lib';
import { Folder } from '../../helm/unhook/support';
import { hookless } from '../../support/cli';
import { tempDir } from '../../support/files';
import { configMap, secret } from '../../support/manifests';
import { find, newApp, objectsOf, problemsOf } from '../../support/synth';
import { ref } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { runGenerator } from '../support/generator';
import { tool } from '../support/tools';

const TEMPLATE = `
{{- $password := randAlphaNum 12 }}
{{- $ca := genCA "shop-ca" 900 }}
{{- $server := genSignedCert "shop" (list "127.0.0.1") (list "shop.shop.svc") 30 $ca }}
apiVersion: v1
kind: Secret
metadata: { name: shop }
stringData:
  password: {{ $password | quote }}
  url: "postgres://app:{{ $password }}@{{ .Values.host }}/app"
  admin: {{ .Values.adminPassword | quote }}
  htpasswd: {{ htpasswd "admin" .Values.adminPassword | quote }}
  mail: "smtp://shop:{{ .Values.mail.password | urlquery }}@mail"
  cookie: {{ randBytes 32 | quote }}
  id: {{ uuidv4 | quote }}
  jwt: {{ genPrivateKey "ecdsa" | quote }}
  tls.crt: {{ $server.Cert | quote }}
  tls.key: {{ $server.Key | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata: { name: trust }
data:
  ca.crt: {{ $ca.Cert | quote }}
`;

let chart: string;
let cluster: Cluster;
beforeAll(async () => {
  chart = tempDir({
    'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'values.yaml': 'host: db\nadminPassword: admin\nmail:\n  password: ""\n',
    'templates/all.yaml': TEMPLATE,
  });
  cluster = await startCluster({ controllers: false });
}, 600_000);
afterAll(() => cluster?.stop());

function objectsWith(props: Partial<HelmChartProps>) {
  const app = newApp();
  new HelmChart(app, 'shop', { chart, namespace: 'shop', helmExecutable: tool('helm'), ...props });
  return objectsOf(app);
}

test('template gives the same bytes twice', async () => {
  const args = ['template', 'shop', chart, '--helm', tool('helm'), '--set-secret', 'mail.password=mail/password'];
  const first = await hookless(args);
  expect(first).toMatchObject({ code: 0, stderr: '' });
  expect(await hookless(args)).toEqual(first);
});

test("the user's text is refused with the props to paste", () => {
  const [problem] = problemsOf(() => objectsWith({ values: { host: 'pg.internal', mail: { password: 'hunter2' } } }));
  expect(problem.fix).toMatch(/valuesFromSecrets: \{ 'mail.password': .*notSecret: \['host'\]$/);
});

test('the Secret in the cluster has the forms, copies and chain that Helm gave it', async () => {
  const values = { host: 'pg.internal', mail: { password: { secret: SecretRef.existing('mail'), key: 'password' } } };
  const objects = objectsWith({ values, notSecret: ['host'] });
  for (const object of objects) await cluster.api.apply(object);
  await cluster.api.create({ ...ref('Secret', 'shop', 'mail'), stringData: { password: 'a@b c' } });
  const { code } = await runGenerator(cluster, find(objects, 'CronJob', 'hookless-shop-secrets'), { waitSeconds: 60 });
  expect(code).toBe(0);

  const { data } = await cluster.api.get(ref('Secret', 'shop', 'shop'));
  const made = Object.fromEntries(Object.entries<string>(data).map(([key, value]) => [key, atob(value)]));
  expect(made).toMatchObject({
    password: expect.stringMatching(/^[A-Za-z\d]{12}$/),
    url: `postgres://app:${made.password}@pg.internal/app`,
    admin: expect.stringMatching(/^[A-Za-z\d]{24}$/),
    mail: 'smtp://shop:a%40b+c@mail',
    cookie: expect.stringMatching(/^[A-Za-z\d+/]{43}=$/),
    id: expect.stringMatching(/^[\da-f]{8}-[\da-f]{4}-4/),
    jwt: expect.stringContaining('BEGIN EC PRIVATE KEY'),
  });
  expect(compareSync(made.admin, made.htpasswd.replace(/^admin:/, ''))).toBe(true);

  const certificate = new X509Certificate(made['tls.crt']);
  const ca = new X509Certificate((await cluster.api.get(ref('ConfigMap', 'shop', 'trust'))).data['ca.crt']);
  expect([certificate.subjectAltName, ca.subject]).toEqual(['DNS:shop.shop.svc, IP Address:127.0.0.1', 'CN=shop-ca']);
  expect(certificate.verify(ca.publicKey)).toBe(true);
  expect(certificate.checkPrivateKey(createPrivateKey(made['tls.key']))).toBe(true);
});

test("an edit of config reaches the user's own Secret, and leaves its other keys", async () => {
  const folder = new Folder();
  const commit = (config: string) =>
    folder.commit(
      [secret('wiki', { 'wiki.ini': config, salt: 'stand-in' }), configMap('theme')],
      '-n',
      'wiki',
      '--existing-secret',
      '*',
    );
  await cluster.createNamespace('wiki');
  const own = { ...ref('Secret', 'wiki', 'wiki'), stringData: { 'wiki.ini': 'edits = open', salt: 'mine' } };
  await cluster.api.create(own);

  await commit('edits = open');
  const { objects } = await commit('edits = closed');
  for (const object of objects) await cluster.api.apply(object);
  const { code } = await runGenerator(cluster, find(objects, 'CronJob', 'hookless-shop-secrets'), { waitSeconds: 60 });
  expect(code).toBe(0);
  expect((await cluster.api.get(own)).data).toEqual({ 'wiki.ini': btoa('edits = closed'), salt: btoa('mine') });
});
