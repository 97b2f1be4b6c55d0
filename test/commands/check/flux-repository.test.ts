import { hookless } from '../../support/cli';
import { tempDir } from '../../support/files';
import { configMap, job, secret, stream } from '../../support/manifests';

const flux = (name: string, path: string, spec: object = {}) => ({
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  metadata: { name, namespace: 'flux-system' },
  spec: { path, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...spec },
});
const namespace = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
const withTtl = { ...job('seed-0a1b2c'), spec: { ...job('seed').spec, ttlSecondsAfterFinished: 60 } };
const variables = (substitute: object) => ({ postBuild: { substitute } });

/** Errors and warnings, as `severity rule file`. */
async function check(files: Record<string, string | object[]>, path = '.') {
  const texts = Object.entries(files).map(([name, content]) => [
    name,
    typeof content === 'string' ? content : stream(...content),
  ]);
  const { stdout } = await hookless(['check', path, '--format', 'json'], { cwd: tempDir(Object.fromEntries(texts)) });
  return JSON.parse(stdout)
    .findings.filter(({ severity }) => severity !== 'note')
    .map(({ severity, rule, file }) => `${severity} ${rule} ${file}`);
}

test('two clusters stand apart, and a folder without a kustomization is one application', async () => {
  expect(
    await check({
      'clusters/staging/apps.yaml': [flux('apps', './apps/staging')],
      'clusters/production/apps.yaml': [flux('apps', './apps/production')],
      'apps/staging/a.yaml': [configMap('settings')],
      'apps/production/a.yaml': [configMap('settings')],
      'apps/production/more/b.yaml': [configMap('settings')],
    }),
  ).toEqual(['error duplicate apps/production/more/b.yaml']);
});

test("a path starts at the repository's root, wherever the folder that is checked lies", async () => {
  const files = {
    'infra/clusters/a.yaml': [flux('apps', './infra/apps')],
    'infra/apps/seed.yaml': [withTtl],
  };
  for (const path of ['.', 'infra']) expect(await check(files, path)).toEqual(['error job-ttl infra/apps/seed.yaml']);
});

test("the root of another repository is not this one's", async () => {
  const tenant = flux('tenant', './', { sourceRef: { kind: 'GitRepository', name: 'team' } });
  expect(await check({ 'one/a.yaml': [tenant], 'two/a.yaml': [tenant] })).toEqual([]);
});

test("a kustomization's namespace names its Namespace, and a prefix tells copies apart", async () => {
  expect(
    await check({
      'shop/kustomization.yaml': 'namespace: shop\nresources: [../blue, ../green]\ncomponents: [../common]',
      'common/kustomization.yaml': 'kind: Component\nresources: [namespace.yaml]',
      'common/namespace.yaml': [namespace('_')],
      'blue/kustomization.yaml': 'namePrefix: blue-\nresources: [a.yaml]',
      'blue/a.yaml': [configMap('settings')],
      'green/kustomization.yaml': 'namePrefix: green-\nresources: [a.yaml]',
      'green/a.yaml': [configMap('settings')],
    }),
  ).toEqual([]);
});

describe('a variable', () => {
  const inApp = (text: string, spec: object, more: object[] = []) =>
    check({
      'cluster/flux.yaml': [flux('app', './app', spec), flux('other', './other', variables({ HOST: 'a' })), ...more],
      'app/a.yaml': [configMap('settings', { text })],
    });
  const from = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] } };
  const patch = { target: { kind: 'Kustomization' }, patch: 'spec: { postBuild: {} }' };

  test.each<[string, string, object, object[]?]>([
    ['its Kustomization substitutes nothing', 'echo ${HOME} $$', {}],
    ['its Kustomization has it', '${SIZE}', variables({ SIZE: '1' })],
    ['it has a default', '${SIZE:=5Gi}', variables({ A: '1' })],
    ['a ConfigMap has it', '${SIZE}', from, [configMap('vars', { SIZE: '1' })]],
    ['its source is not here', '${SIZE}', from],
    ['a patch adds variables', '${SIZE}', variables({ A: '1' }), [flux('root', './none', { patches: [patch] })]],
  ])('is no fault where %s', async (_, text, spec, ...[more]) => {
    expect(await inApp(text, spec, more)).toEqual([]);
  });

  test.each<[string, object, object[]?]>([
    ['only another Kustomization has it', variables({ SIZE: '1' })],
    ['the ConfigMap lacks it', from, [configMap('vars', { SIZE: '1' })]],
  ])('is an error where %s', async (_, spec, ...[more]) => {
    expect(await inApp('${HOST}', spec, more)).toEqual(['error flux-substitution app/a.yaml']);
  });
});

test('force lets a Job keep its name', async () => {
  const files = (spec: object) => ({ 'cluster/a.yaml': [flux('app', 'app', spec)], 'app/a.yaml': [job('seed')] });
  expect(await check(files({}))).toEqual(['error job-update app/a.yaml']);
  expect(await check(files({ force: true }))).toEqual([]);
});

test.each([
  ['warning', '{ target: { kind: Job }, patch: "[{ op: remove, path: /spec/ttlSecondsAfterFinished }]" }'],
  ['error', '{ target: { kind: Job }, patch: "[{ op: remove, path: /spec/backoffLimit }]" }'],
  ['error', '{ target: { kind: CronJob }, patch: "[{ op: remove, path: /spec/ttlSecondsAfterFinished }]" }'],
])('a fault is a %s beside the patch %s', async (severity, patch) => {
  const files = { 'kustomization.yaml': `resources: [a.yaml]\npatches: [${patch}]`, 'a.yaml': [withTtl] };
  expect(await check(files)).toEqual([`${severity} job-ttl a.yaml`]);
});

test('in a file that Flux does not apply, only a secret is an error', async () => {
  expect(await check({ 'cluster/a.yaml': [flux('app', './app')], 'hack/a.yaml': [withTtl, secret('login')] })).toEqual([
    'error secret-values hack/a.yaml',
    'warning job-ttl hack/a.yaml',
  ]);
});

test.each([
  ['op://infra/db admin/password', []],
  ['ref+vault://kv/db#/password', []],
  ['<path:kv/data/db#password>', []],
  ['postgres://app:${PASSWORD}@db/app', ['warning secret-values a.yaml']],
  ['postgres://app:Zk8qLm2xVt9w@db/${NAME}', ['error secret-values a.yaml']],
  ['https://hooks.example.com/T0/B0/x', ['error secret-values a.yaml']],
])('a Secret with %s gives %j', async (value, findings) => {
  const object = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, stringData: { value } };
  const found = await check({ 'a.yaml': [object] });
  expect(found.filter((finding) => finding.includes('secret-values'))).toEqual(findings);
});
