// One fault a release, each in the namespace of its name.
export const IMAGE = 'example.com/app:1';
export const ROOT_IMAGE = 'example.com/root:1';
/** It holds the Puppet chart's common.sh, where that chart mounts it, and a script that waits. */
export const SCRIPT_IMAGE = 'example.com/scripts:1';
export const SECRET_VALUE = 'kT9vQ2xLm8Zr4wPb';
const IDLE = 'trap exit TERM; sleep inf & wait';

export function container(script = IDLE, fields: object = {}) {
  const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  return { name: 'main', image: IMAGE, command: ['sh', '-c', script], securityContext, ...fields };
}

function template(pod: object, labels: object = { app: 'app' }) {
  const securityContext = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
  const spec = { securityContext, automountServiceAccountToken: false, containers: [container()], ...pod };
  return { metadata: { labels }, spec };
}

export function deployment(pod: object = {}, name = 'app') {
  const spec = { selector: { matchLabels: { app: name } }, template: template(pod, { app: name }) };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec };
}

export function statefulSet(pod: object = {}, fields: object = {}) {
  const base = deployment(pod);
  return { ...base, kind: 'StatefulSet', spec: { ...base.spec, serviceName: 'app', ...fields } };
}

export function daemonSet(pod: object = {}) {
  return { ...deployment(pod), kind: 'DaemonSet' };
}

export function job(script: string, fields: object = {}, containerFields: object = {}) {
  const spec = {
    template: template({ restartPolicy: 'Never', containers: [container(script, containerFields)] }),
    ...fields,
  };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'migrate' }, spec };
}

export function claim(storageClassName: string) {
  const spec = { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data' }, spec };
}

export const running = (script?: string, fields?: object) => ({ containers: [container(script, fields)] });

const passwordFrom = (name: string) => ({
  env: [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name, key: 'password' } } }],
});

const mounting = (volume: object) => ({
  ...running(IDLE, { volumeMounts: [{ name: 'files', mountPath: '/files' }] }),
  volumes: [{ name: 'files', ...volume }],
});

export const secret = (name: string, stringData: object) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  stringData,
});

/** It is asked about the pods of `deployment()` in this namespace, and no others. */
export function webhook(namespace: string, clientConfig: object) {
  const hook = {
    name: `${namespace}.example.com`,
    clientConfig,
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    objectSelector: { matchLabels: { app: 'app' } },
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    timeoutSeconds: 2,
  };
  const kind = 'ValidatingWebhookConfiguration';
  return { apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata: { name: namespace }, webhooks: [hook] };
}

const MIGRATE = 'echo "logging in with $PASSWORD"; echo "relation users does not exist"; exit 2';
const UNPULLABLE = running(IDLE, { image: 'registry.invalid/app:2' });
const closedPort = { tcpSocket: { port: 8080 }, periodSeconds: 3 };
/** Without a probe, a container that crashes is ready for a moment each time. */
const crashing = (script: string, fields: object = {}) =>
  running(script, { readinessProbe: { ...closedPort, initialDelaySeconds: 600 }, ...fields });

export interface Fault {
  /** The ID of the one cause that `status` must give. */
  readonly cause: string;
  /** Text of that cause's message, evidence or fix. */
  readonly says: RegExp;
  readonly objects: readonly object[];
  /** What the cluster has before the commit. */
  readonly before?: readonly object[];
}

export const FAULTS: Record<string, Fault> = {
  'no-secret': {
    cause: 'missing-secret',
    says: /Secret no-secret\/db does not exist/,
    objects: [deployment(running(IDLE, passwordFrom('db')))],
  },
  'no-key': {
    cause: 'missing-key',
    says: /Secret no-key\/db has no key password.*passwd/s,
    objects: [deployment(running(IDLE, passwordFrom('db')))],
    before: [secret('db', { passwd: SECRET_VALUE })],
  },
  'no-config': {
    cause: 'missing-config-map',
    says: /ConfigMap no-config\/settings does not exist/,
    objects: [daemonSet(mounting({ configMap: { name: 'settings' } }))],
  },
  'bad-image': {
    cause: 'image-pull',
    says: /registry\.invalid\/app:2/,
    before: [deployment()],
    objects: [deployment(UNPULLABLE)],
  },
  crash: {
    cause: 'crash-loop',
    says: /code 3.*unknown setting colour/s,
    objects: [statefulSet(crashing('echo starting; echo "unknown setting colour" >&2; exit 3'))],
  },
  'init-crash': {
    cause: 'crash-loop',
    says: /init container prepare.*no schema/s,
    objects: [deployment({ initContainers: [container('echo no schema; exit 1', { name: 'prepare' })] })],
  },
  oom: {
    cause: 'out-of-memory',
    says: /16Mi/,
    objects: [deployment(crashing('exec tail /dev/zero', { resources: { limits: { memory: '16Mi' } } }))],
  },
  unready: {
    cause: 'probe-failing',
    says: /readiness probe.*connection refused.*listening on 9090/s,
    objects: [deployment(running(`echo listening on 9090; ${IDLE}`, { readinessProbe: closedPort }))],
  },
  'failed-job': {
    cause: 'job-failed',
    says: /code 2.*relation users does not exist/s,
    before: [secret('db', { password: SECRET_VALUE })],
    objects: [job(MIGRATE, { backoffLimit: 0 }, passwordFrom('db'))],
  },
  'hanging-job': {
    cause: 'job-running',
    says: /taking the lock/,
    objects: [job(`echo taking the lock; ${IDLE}`)],
  },
  'no-class': {
    cause: 'unbound-claim',
    says: /StorageClass fast does not exist/,
    objects: [claim('fast'), deployment(mounting({ persistentVolumeClaim: { claimName: 'data' } }))],
  },
  'too-big': {
    cause: 'unschedulable',
    says: /Insufficient memory/,
    objects: [deployment(running(IDLE, { resources: { requests: { memory: '900Gi' } } }))],
  },
  'wrong-node': {
    cause: 'kubelet-refused',
    says: /PodOSNotSupported/,
    objects: [
      {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: 'app' },
        spec: template({
          os: { name: 'windows' },
          securityContext: { runAsNonRoot: true },
          containers: [container(IDLE, { securityContext: {} })],
        }).spec,
      },
    ],
  },
  'as-root': {
    cause: 'container-config',
    says: /runAsNonRoot/,
    objects: [deployment(running(IDLE, { image: ROOT_IMAGE }))],
  },
  'no-program': {
    cause: 'container-config',
    says: /\/nope.* not found/,
    objects: [deployment(running(IDLE, { command: ['/nope'] }))],
  },
  liveness: {
    cause: 'probe-failing',
    says: /restarted because it fails its liveness probe.*connection refused/s,
    objects: [deployment(crashing(IDLE, { livenessProbe: { ...closedPort, failureThreshold: 1 } }))],
  },
  deadline: {
    cause: 'job-failed',
    says: /activeDeadlineSeconds/,
    objects: [job(IDLE, { activeDeadlineSeconds: 2 })],
  },
  'no-driver': {
    cause: 'volume-mount',
    says: /none\.example\.com not found/,
    objects: [deployment(mounting({ csi: { driver: 'none.example.com' } }))],
  },
  'old-pod': {
    cause: 'old-pod',
    says: /registry\.invalid.*kubectl delete pod\/app-0 -n old-pod/s,
    before: [statefulSet(UNPULLABLE)],
    objects: [statefulSet()],
  },
  waiting: {
    cause: 'pod-waiting',
    says: /init container prepare is waiting for PostgreSQL at db:5432/,
    objects: [
      deployment({
        initContainers: [
          container(IDLE, { name: 'prepare', image: SCRIPT_IMAGE, command: ['/hookless/scripts/wait.sh'] }),
        ],
      }),
    ],
  },
  webhook: {
    cause: 'image-pull',
    says: /webhook\.example\.com does not answer: Deployment webhook\/policy, behind Service webhook\/policy/,
    before: [
      webhook('webhook', { service: { namespace: 'webhook', name: 'policy' } }),
      {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name: 'policy' },
        spec: { selector: { app: 'policy' }, ports: [{ port: 443 }] },
      },
      deployment(UNPULLABLE, 'policy'),
    ],
    objects: [deployment()],
  },
};
