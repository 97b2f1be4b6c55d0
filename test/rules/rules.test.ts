import { ALL_RULES } from '../../lib/rules';
import { hookless } from '../support/cli';
import {
  annotated,
  claim,
  configMap,
  deployment,
  hook,
  inNamespace,
  inWave,
  job,
  plain,
  role,
  secret,
  service,
  statefulSet,
} from '../support/manifests';
import { mounts } from '../support/objects';

async function rulesOf(objects: object[]) {
  const { stdout } = await hookless(['check', '-', '--format', 'json'], {
    stdin: JSON.stringify({ kind: 'List', items: objects }),
  });
  return JSON.parse(stdout).findings.map(({ rule }) => rule);
}

const reader = (pod: object) => job('setup-1a2b3c', pod);
const mayPatch = (resource: string, ...resourceNames: string[]) =>
  role('writer', { apiGroups: [''], resources: [resource], verbs: ['patch'], resourceNames });
const webhook = (caBundle?: string) =>
  plain('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'guard', {
    webhooks: [{ clientConfig: { caBundle } }],
  });
const kustomization = (spec: object) => plain('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'apps', { spec });
const wave = (output: string, labels = {}, folder = 'releases/shop/wave-99') => {
  const object = kustomization({ path: `./${output}/${folder}` });
  return { ...object, metadata: { ...object.metadata, labels } };
};
const application = plain('argoproj.io/v1alpha1', 'Application', 'shop');
const script = configMap('script', { 'run.sh': 'echo ${HOME}' });
const readsKey = (key: string) =>
  deployment('web', { container: { env: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'input', key } } }] } });
const selecting = (address: string) =>
  plain('apps/v1', 'Deployment', 'web', { spec: { selector: { matchLabels: { 'cdk8s.io/metadata.addr': address } } } });

/** For each rule, inputs that have the fault, and near misses that do not. */
const CASES: Record<string, { faulty: Record<string, object[]>; sound: Record<string, object[]> }> = {
  'hook-needs': {
    faulty: {
      'an ordinary ConfigMap': [hook('pre-install', reader(mounts.config('input'))), configMap('input')],
      'a heavier hook': [
        hook('pre-install', reader(mounts.config('input')), 1),
        hook('pre-install', configMap('input'), 2),
      ],
      'an ordinary account, under Argo CD': [
        annotated(reader({ serviceAccountName: 'sa' }), { 'argocd.argoproj.io/hook': 'PreSync' }),
        plain('v1', 'ServiceAccount', 'sa'),
      ],
      'an object that names its namespace': [
        hook('pre-install', reader(mounts.config('input'))),
        inNamespace('shop', configMap('input')),
      ],
      'an object that is gone after the uninstall': [
        hook('post-delete', reader(mounts.config('input'))),
        configMap('input'),
      ],
    },
    sound: {
      'a lighter hook': [
        hook('pre-install', reader(mounts.config('input')), 1),
        hook('pre-install', configMap('input'), -1),
      ],
      'a post hook': [hook('post-install', reader(mounts.config('input'))), configMap('input')],
      'an optional mount': [
        hook('pre-install', reader({ volumes: [{ name: 'a', configMap: { name: 'input', optional: true } }] })),
        configMap('input'),
      ],
    },
  },
  placeholder: {
    faulty: {
      'an empty hook Secret': [hook('pre-install', plain('v1', 'Secret', 'token'))],
      'an empty key that a Role may write': [configMap('state', { id: '' }), mayPatch('configmaps', 'state')],
      'an empty caBundle': [webhook('Cg==')],
    },
    sound: {
      'an empty key that nothing writes': [configMap('state', { id: '' })],
      'no data': [plain('v1', 'ConfigMap', 'state'), mayPatch('configmaps', 'state')],
      'seed data': [
        annotated(configMap('state', { id: '' }), { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' }),
        mayPatch('configmaps', 'state'),
      ],
      'no caBundle': [webhook()],
    },
  },
  'later-wave': {
    faulty: {
      'a mount': [deployment('web', mounts.config('input')), inWave(1, configMap('input'))],
      'a Namespace': [inNamespace('shop', inWave(-1, configMap('input'))), plain('v1', 'Namespace', 'shop')],
    },
    sound: {
      'the same wave': [inWave(1, deployment('web', mounts.config('input'))), inWave(1, configMap('input'))],
      "a StatefulSet's Service": [
        { ...statefulSet('db'), spec: { ...statefulSet('db').spec, serviceName: 'db' } },
        inWave(1, service('db')),
      ],
    },
  },
  'claim-order': {
    faulty: { 'an earlier wave': [inWave(-1, claim('data')), deployment('web', mounts.claim('data'))] },
    sound: {
      'the wave of its first consumer': [
        inWave(-1, claim('data')),
        inWave(-1, reader(mounts.claim('data'))),
        deployment('web', mounts.claim('data')),
      ],
      'a volume of its own': [
        inWave(-1, claim('data', { volumeName: 'disk' })),
        deployment('web', mounts.claim('data')),
      ],
    },
  },
  'job-update': {
    faulty: { 'a fixed name': [job('migrate')], "Helm's revision": [job('migrate-1')] },
    sound: {
      'a hash': [job('migrate-4f9a1c')],
      'a version': [job('migrate-1.4.2')],
      force: [annotated(job('migrate'), { 'kustomize.toolkit.fluxcd.io/force': 'enabled' })],
    },
  },
  'job-rerun': {
    faulty: {
      'both options': [annotated(job('migrate'), { 'argocd.argoproj.io/sync-options': 'Force=true, Replace=true' })],
    },
    sound: { 'another option': [annotated(job('migrate'), { 'argocd.argoproj.io/sync-options': 'Prune=false' })] },
  },
  'job-ttl': {
    faulty: { zero: [job('a', {}, { ttlSecondsAfterFinished: 0 })] },
    sound: { null: [job('a', {}, { ttlSecondsAfterFinished: null })] },
  },
  'chaos-rerun': {
    faulty: { active: [plain('litmuschaos.io/v1alpha1', 'ChaosEngine', 'a', { spec: { engineState: 'active' } })] },
    sound: {
      stopped: [plain('litmuschaos.io/v1alpha1', 'ChaosEngine', 'a', { spec: { engineState: 'stop' } })],
      'another group': [plain('example.com/v1', 'ChaosEngine', 'a', { spec: { engineState: 'active' } })],
    },
  },
  'flux-substitution': {
    faulty: {
      'a variable': [script],
      'a process id': [configMap('script', { 'run.sh': 'echo $$' })],
      'a variable that Flux lacks': [script, kustomization({ postBuild: { substitute: { ZONE: 'a' } } })],
    },
    sound: {
      'no braces': [configMap('script', { 'run.sh': 'echo $HOME $(date)' })],
      'the opt-out': [annotated(script, { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' })],
      'a variable that is meant for Flux': [script, kustomization({ postBuild: { substitute: { HOME: 'a' } } })],
      'Kustomizations that substitute nothing': [script, kustomization({})],
    },
  },
  hook: {
    faulty: {
      Helm: [hook('test', job('a'))],
      'Argo CD': [annotated(job('a'), { 'argocd.argoproj.io/hook': 'PostSync' })],
    },
    sound: { 'a wave': [inWave(1, job('a'))] },
  },
  'missing-reference': {
    faulty: { 'a Secret': [deployment('web', mounts.secret('login'))] },
    sound: {
      'one that an ExternalSecret makes': [
        deployment('web', mounts.secret('login')),
        plain('external-secrets.io/v1', 'ExternalSecret', 'login'),
      ],
      'a volume that a claim template replaces': [
        plain('apps/v1', 'StatefulSet', 'db', {
          spec: { ...statefulSet('db', mounts.claim('data')).spec, volumeClaimTemplates: [claim('data')] },
        }),
      ],
    },
  },
  'missing-key': {
    faulty: { 'a misspelt key': [readsKey('kye'), configMap('input')] },
    sound: {
      'a key that is written in the cluster': [readsKey('id'), configMap('input'), mayPatch('configmaps', 'input')],
    },
  },
  duplicate: {
    faulty: { twice: [configMap('a'), configMap('a')] },
    sound: { 'two namespaces': [inNamespace('one', configMap('a')), inNamespace('two', configMap('a'))] },
  },
  'invalid-name': {
    faulty: { 'upper case': [configMap('Settings')] },
    sound: { 'a Flux variable': [configMap('${APP}-settings')] },
  },
  'secret-values': {
    faulty: { 'a password': [secret('login')] },
    sound: {
      SOPS: [{ ...secret('login', { password: 'ENC[AES256_GCM,data:abc]' }), sops: { mac: 'ENC[x]' } }],
      'a Flux variable': [secret('login', { password: '${PASSWORD}' })],
    },
  },
  'secret-text': {
    faulty: { 'a login in a URL': [configMap('a', { url: 'postgres://shop:correct-horse@db' })] },
    sound: { 'a variable in its place': [configMap('a', { url: 'postgres://shop:$(PASSWORD)@db' })] },
  },
  'config-size': {
    faulty: { over: [configMap('a', { k: 'x'.repeat(2 ** 20 + 1) })] },
    sound: { at: [configMap('a', { k: 'x'.repeat(2 ** 20) })] },
  },
  'unsafe-text': {
    faulty: { 'U+0085': [configMap('a', { k: 'a\u0085b' })] },
    sound: { accents: [configMap('a', { k: 'é' })] },
  },
  'not-text': {
    faulty: { 'a number': [configMap('a', { port: 80 })] },
    sound: { 'a quoted number': [configMap('a', { port: '80' })] },
  },
  'file-mode': {
    faulty: { decimal: [deployment('web', { volumes: [{ name: 'a', secret: { defaultMode: 755 } }] })] },
    sound: { octal: [deployment('web', { volumes: [{ name: 'a', secret: { defaultMode: 0o755 } }] })] },
  },
  'applies-once': {
    faulty: {
      'empty parameters': [plain('storage.k8s.io/v1', 'StorageClass', 'a', { provisioner: 'a', parameters: {} })],
      'empty immutable data': [plain('v1', 'ConfigMap', 'a', { immutable: true, data: { a: 'b' }, binaryData: {} })],
      'a lone IP family': [plain('v1', 'Service', 'a', { spec: { clusterIP: 'None', ipFamilies: ['IPv4'] } })],
    },
    sound: {
      'no parameters': [plain('storage.k8s.io/v1', 'StorageClass', 'a', { provisioner: 'a' })],
      'empty data that may change': [plain('v1', 'ConfigMap', 'a', { data: {} })],
      'a headless Service': [plain('v1', 'Service', 'a', { spec: { clusterIP: 'None' } })],
    },
  },
  'job-deadline': {
    faulty: {
      'a Job in a wave': [application, inWave(1, job('migrate-1a2b3c'))],
      "only a pod's deadline": [application, inWave(1, job('migrate-1a2b3c', { activeDeadlineSeconds: 60 }))],
      'a suspended Job': [
        application,
        inWave(1, job('migrate-1a2b3c', {}, { suspend: true, activeDeadlineSeconds: 60 })),
      ],
    },
    sound: {
      'a deadline': [application, inWave(1, job('migrate-1a2b3c', {}, { activeDeadlineSeconds: 60 }))],
      'no Application': [inWave(1, job('migrate-1a2b3c'))],
      'no order': [application, job('migrate-1a2b3c')],
    },
  },
  'removed-api': {
    faulty: {
      'an old CronJob': [plain('batch/v1beta1', 'CronJob', 'a')],
      'an old Ingress': [plain('networking.k8s.io/v1beta1', 'Ingress', 'a')],
    },
    sound: { 'a new kind under that version': [plain('networking.k8s.io/v1beta1', 'ServiceCIDR', 'a')] },
  },
  'wiring-clash': {
    faulty: { 'one wave in two outputs': [wave('staging'), wave('prod')] },
    sound: {
      'two clusters': ['eu', 'us'].map((cluster) => wave(cluster, { 'hookless.dev/cluster': cluster })),
      "someone else's overlays": [wave('staging', {}, 'apps'), wave('prod', {}, 'apps')],
    },
  },
  'path-selector': {
    faulty: { 'a hash': [selecting('app-web-c86b8d8b')] },
    sound: { 'a name': [selecting('shop-web')] },
  },
};

describe.each(ALL_RULES.map(({ id }) => id))('%s', (id) => {
  test.each(Object.entries(CASES[id].faulty))('is found with %s', async (_, objects) => {
    expect(await rulesOf(objects)).toContain(id);
  });

  test.each(Object.entries(CASES[id].sound))('is not found with %s', async (_, objects) => {
    const found = await rulesOf(objects);
    expect(found).not.toContain('unreadable');
    expect(found).not.toContain(id);
  });
});
