// From a release that Helm installed, through import and adopt, to Secrets that the generator keeps.
import { delimiter, dirname, join } from 'node:path';
import * as library from '../../../lib';
import type { Step } from '../../../lib/commands/adopt/step';
import { runSource } from '../../commands/import/support';
import { hookless } from '../../support/cli';
import { tempDir } from '../../support/files';
import { ref } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { runGenerator } from '../support/generator';
import { run } from '../support/processes';
import { tool } from '../support/tools';

const TEMPLATE = `
{{- $password := randAlphaNum 12 }}
{{- $ca := genCA "shop-ca" 900 }}
{{- $server := genSignedCert "shop" nil (list "shop.shop.svc") 365 $ca }}
apiVersion: v1
kind: Secret
metadata: { name: shop }
stringData:
  password: {{ $password | quote }}
  url: "postgres://app:{{ $password }}@db/app"
  tls.crt: {{ $server.Cert | quote }}
  tls.key: {{ $server.Key | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: shop }
spec:
  replicas: 1
  selector: { matchLabels: { app: shop } }
  template:
    metadata: { labels: { app: shop } }
    spec:
      containers:
        - { name: web, image: "example.com/web:1.0", envFrom: [{ secretRef: { name: shop } }] }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: shop }
webhooks:
  - name: shop.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    rules: [{ apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [orders] }]
    clientConfig: { service: { name: shop, namespace: shop }, caBundle: {{ $ca.Cert | b64enc }} }
`;

let cluster: Cluster;
let env: NodeJS.ProcessEnv;
beforeAll(async () => {
  tool('helm');
  cluster = await startCluster();
  const path = [dirname(tool('kubectl')), process.env.PATH].join(delimiter);
  env = { KUBECONFIG: cluster.kubeconfig, HOME: tempDir(), PATH: path };
}, 600_000);
afterAll(() => cluster?.stop());

const helm = (name: string, ...args: string[]) => run(tool('helm'), [...args, `--namespace=${name}`], { env });
const kubectl = (name: string, ...args: string[]) => run(tool('kubectl'), [...args, `--namespace=${name}`], { env });

/** Installs a chart with Helm, and gives the folder of the app that `import` makes of it. */
async function installAndImport(name: string, chart: string) {
  await helm(name, 'install', name, chart, '--create-namespace');
  const imported = await hookless(['import', name, chart, '-n', name, '--helm', tool('helm')]);
  expect(imported).toMatchObject({ code: 0 });
  const dir = tempDir();
  class GitOpsApp extends library.GitOpsApp {
    public constructor() {
      super({ outdir: join(dir, 'dist'), lockDir: join(dir, 'lock'), flux: false });
    }
  }
  runSource(imported.stdout, { ...library, GitOpsApp });
  return dir;
}

async function adopt(name: string, dir: string) {
  const manifest = await helm(name, 'get', 'manifest', name);
  const live = await kubectl(name, 'get', 'all,configmap,secret,validatingwebhookconfiguration', '-o', 'yaml');
  return hookless(['adopt', name, '-', '-n', name, '--format=json'], { cwd: dir, stdin: `${manifest}\n---\n${live}` });
}

/** Runs the steps, and `check` after each command. No pod runs here, so the generator runs where a Job is awaited. */
async function follow(name: string, steps: Step[], dir: string, check: () => Promise<void>) {
  for (const command of steps.flatMap(({ commands }) => commands)) {
    if (!/ (?:wait|rollout) /.test(command)) await run('timeout', ['60', 'sh', '-euc', command], { cwd: dir, env });
    for (const [, job] of command.matchAll(/job\.batch\/(hookless-\S+)/g)) {
      const result = await runGenerator(cluster, await cluster.api.get(ref('Job', name, job)), { waitSeconds: 30 });
      expect(result).toMatchObject({ code: 0 });
    }
    await check();
  }
}

test("Helm's Secret and CA bundle outlive every step, and a value that cannot be taken over is refused", async () => {
  const chart = tempDir({
    'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'templates/all.yaml': TEMPLATE,
  });
  const dir = await installAndImport('shop', chart);
  const { api } = cluster;
  const secret = ref('Secret', 'shop', 'shop');
  const kept = async () => {
    const { metadata, data } = await api.get(secret);
    const webhook = JSON.parse(await kubectl('shop', 'get', 'validatingwebhookconfiguration', 'shop', '-o', 'json'));
    return { uid: metadata.uid, data, caBundle: webhook.webhooks[0].clientConfig.caBundle };
  };
  const before = await kept();

  await api.patch(secret, { stringData: { password: 'changedByHand1' } });
  const refused = await adopt('shop', dir);
  expect(refused).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('key url of Secret shop/shop'),
  });
  expect(refused.stderr).not.toContain('changedByHand1');
  await api.patch(secret, { data: before.data });

  await kubectl('shop', 'scale', 'deployment/shop', '--replicas=3');
  const { stdout, stderr } = await adopt('shop', dir);
  expect(stderr).toBe('');
  expect(stdout).not.toContain(atob(before.data.password));
  const steps: Step[] = JSON.parse(stdout);
  expect(steps[0].listing).toEqual(['Deployment shop/shop', '  spec.replicas: 3 -> 1']);
  expect(steps[0].notes).toContain('Secret shop/shop keeps password, tls.crt, tls.key, url.');

  await follow('shop', steps, dir, async () => expect(await kept()).toEqual(before));
  expect((await api.get(secret)).metadata.labels).toMatchObject({ 'hookless.dev/generated': 'true' });
  expect(await helm('shop', 'list', '--short')).toBe('');
});
