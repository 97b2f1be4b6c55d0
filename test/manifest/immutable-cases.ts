import { claim, deployment, object, template, workload } from '../commands/plan/support';

type Make = (value: any) => any;
/** What changes, the object before and after, and whether the API server refuses. */
export type Case = [name: string, before: any, after: any, rejected: boolean];

const pairs = (name: string, make: Make, ...rows: [from: unknown, to: unknown, rejected: boolean][]): Case[] =>
  rows.map(([from, to, rejected]) => [
    `${name}: ${JSON.stringify(from)} to ${JSON.stringify(to)}`,
    make(from),
    make(to),
    rejected,
  ]);

const global = (apiVersion: string, kind: string, rest: object) => ({
  apiVersion,
  kind,
  metadata: { name: 'x' },
  ...rest,
});
const RBAC = 'rbac.authorization.k8s.io';
const labelled = { metadata: { labels: { app: 'x', tier: 'a' } }, spec: template('x').spec };
const selecting =
  (kind: string): Make =>
  (matchLabels) =>
    workload(kind, 'x', { selector: { matchLabels }, template: labelled });
const statefulSet: Make = (spec) => workload('StatefulSet', 'x', spec);
const templates = (spec: object, rest = {}) => ({
  volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim('', spec).spec, ...rest }],
});
const size = (storage: string) => ({ resources: { requests: { storage } } });
const service: Make = (spec) => object('v1', 'Service', 'x', { spec: { ports: [{ port: 80 }], ...spec } });
const singleStack = { clusterIP: 'None', ipFamilyPolicy: 'SingleStack' };
const job: Make = ({ container, ...spec }) =>
  object('batch/v1', 'Job', 'x', { spec: { template: template('x', { restartPolicy: 'Never' }, container), ...spec } });
const volume: Make = (spec) =>
  global('v1', 'PersistentVolume', { spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' }, ...spec } });
const original = { kind: 'PersistentVolumeClaim', name: 'a' };
const csi = { driver: 'example.com', volumeHandle: 'a' };
const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'a', operator: 'Exists' }] }] } };
const indexed = (completions: number, parallelism: number) => ({ completionMode: 'Indexed', completions, parallelism });
const tolerations = [{ key: 'a', operator: 'Exists' }];
const rolling = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
const version = (name: string, storage: boolean) => ({
  name,
  served: true,
  storage,
  schema: { openAPIV3Schema: { type: 'object' } },
});
const crd: Make = (spec) => ({
  ...global('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
    spec: {
      group: 'example.com',
      names: { kind: 'X', plural: 'x' },
      scope: 'Namespaced',
      versions: [version('v1', true)],
      ...spec,
    },
  }),
  metadata: { name: 'x.example.com' },
});

export const CASES: Case[] = [
  ...['Deployment', 'DaemonSet', 'StatefulSet', 'ReplicaSet'].flatMap((kind) =>
    pairs(`${kind} selector`, selecting(kind), [{ app: 'x' }, { tier: 'a' }, true]),
  ),
  ...pairs(
    'Deployment strategy',
    (strategy) => deployment('x', { strategy }),
    [undefined, { type: 'Recreate' }, true],
    [{ type: 'RollingUpdate' }, { type: 'Recreate' }, true],
    [rolling, { type: 'Recreate' }, false],
    [{ type: 'Recreate' }, undefined, false],
    [{ rollingUpdate: { maxSurge: 1 } }, { type: 'Recreate' }, false],
    [rolling, { type: 'Recreate', rollingUpdate: null }, false],
    [{ rollingUpdate: { maxSurge: 1 } }, { type: 'Recreate', rollingUpdate: null }, true],
  ),
  ...pairs(
    'StatefulSet strategy',
    (updateStrategy) => statefulSet({ updateStrategy }),
    [undefined, { type: 'OnDelete' }, true],
    [{ type: 'RollingUpdate' }, { type: 'OnDelete' }, false],
    [{ rollingUpdate: { partition: 0 } }, { type: 'OnDelete' }, false],
    [{ type: 'OnDelete' }, undefined, false],
  ),
  ...pairs('DaemonSet strategy', (updateStrategy) => workload('DaemonSet', 'x', { updateStrategy }), [
    undefined,
    { type: 'OnDelete' },
    false,
  ]),
  ...pairs(
    'volume source',
    (source) => deployment('x', { pod: { volumes: [{ name: 'v', ...source }] } }),
    [{}, { configMap: { name: 'a' } }, true],
    [{}, { emptyDir: { medium: 'Memory' } }, false],
    [{ emptyDir: {} }, { configMap: { name: 'a' } }, false],
  ),
  ...pairs(
    'StatefulSet',
    statefulSet,
    [{ serviceName: 'a' }, { serviceName: 'b' }, true],
    [{}, { podManagementPolicy: 'Parallel' }, true],
    [{}, { podManagementPolicy: 'OrderedReady', replicas: 3, minReadySeconds: 5, revisionHistoryLimit: 2 }, false],
    [{}, templates({}), true],
    [templates({}), templates(size('2Gi')), true],
    [templates({}), templates({}, { metadata: { name: 'data', labels: { a: 'b' } } }), true],
    [
      templates({}),
      templates({ ...size('1024Mi'), volumeMode: 'Filesystem' }, { apiVersion: 'v1', kind: 'PersistentVolumeClaim' }),
      false,
    ],
  ),
  ...pairs(
    'claim',
    (spec) => claim('x', spec),
    [size('2Gi'), size('1Gi'), true],
    [size('1Gi'), size('1024Mi'), false],
    [{ storageClassName: 'a' }, { storageClassName: 'b' }, true],
    [{ storageClassName: 'a' }, {}, true],
    [{}, { accessModes: ['ReadWriteMany'] }, true],
    [{}, { volumeMode: 'Block' }, true],
    [{}, { volumeMode: 'Filesystem' }, false],
    [{ volumeName: 'a' }, { volumeName: 'b' }, true],
    [{ volumeName: 'a' }, {}, true],
    [{}, { resources: { requests: { storage: '1Gi' }, limits: { storage: '2Gi' } } }, true],
    [{}, { dataSourceRef: original }, true],
    [{ dataSource: original }, { dataSourceRef: original }, false],
    [{ dataSource: original }, {}, false],
  ),
  ...pairs(
    'volume',
    volume,
    [{ hostPath: { path: '/a' } }, { hostPath: { path: '/b' } }, true],
    [{ hostPath: { path: '/a' } }, { hostPath: { path: '/a' }, persistentVolumeReclaimPolicy: 'Delete' }, false],
    [{ csi, nodeAffinity }, { csi }, true],
    [{ csi }, { csi, nodeAffinity }, false],
    [{ csi, volumeAttributesClassName: 'a' }, { csi }, true],
    [{ csi }, { csi: { ...csi, readOnly: false, controllerExpandSecretRef: { name: 'a', namespace: 'a' } } }, false],
  ),
  ...pairs(
    'Service',
    service,
    [{}, { clusterIP: 'None' }, true],
    [{ clusterIP: 'None' }, {}, false],
    [{}, { type: 'NodePort' }, false],
    [{ ...singleStack, ipFamilies: ['IPv4'] }, { ...singleStack, ipFamilies: ['IPv6'] }, false],
    [{ clusterIP: 'None' }, { clusterIP: 'None', ipFamilies: ['IPv4'] }, true],
    [{ clusterIP: 'None' }, { ...singleStack, ipFamilies: ['IPv4'] }, false],
    [{ clusterIP: 'None', ipFamilies: ['IPv4'] }, { ...singleStack, ipFamilies: ['IPv4'] }, false],
    [{ ipFamilies: ['IPv4'] }, { ipFamilies: ['IPv6'] }, true],
    [{ clusterIP: 'None' }, { type: 'NodePort' }, true],
    [{ type: 'ExternalName', externalName: 'example.com' }, { clusterIP: 'None' }, false],
    [{ type: 'LoadBalancer' }, { type: 'LoadBalancer', loadBalancerClass: 'example.com/a' }, true],
  ),
  ...pairs(
    'Job',
    job,
    [{}, { container: { image: 'web:2.0' } }, true],
    [{}, { container: { imagePullPolicy: 'IfNotPresent' }, backoffLimit: 2 }, false],
    [{}, { completions: 2 }, true],
    [{}, { parallelism: 2 }, false],
    [{ parallelism: 2 }, {}, true],
    [{ completions: 1 }, {}, true],
    [indexed(2, 2), indexed(3, 2), true],
    [indexed(2, 2), indexed(3, 3), false],
  ),
  ...pairs(
    'Pod spec',
    (pod) => object('v1', 'Pod', 'x', { spec: template('x', { automountServiceAccountToken: false, ...pod }).spec }),
    [{ activeDeadlineSeconds: 9 }, { activeDeadlineSeconds: 5 }, false],
    [{ activeDeadlineSeconds: 9 }, {}, true],
    [{ tolerations }, {}, true],
    [{}, { schedulingGates: [{ name: 'a' }] }, true],
  ),
  ...pairs(
    'EndpointSlice',
    (addressType) => object('discovery.k8s.io/v1', 'EndpointSlice', 'x', { addressType, endpoints: [] }),
    ['IPv4', 'IPv6', true],
  ),
  ...pairs(
    'VolumeAttributesClass',
    (iops) => global('storage.k8s.io/v1', 'VolumeAttributesClass', { driverName: 'example.com', parameters: { iops } }),
    ['1', '2', true],
  ),
  ...pairs(
    'ResourceClaimTemplate',
    (deviceClassName) =>
      object('resource.k8s.io/v1', 'ResourceClaimTemplate', 'x', {
        spec: { spec: { devices: { requests: [{ name: 'a', exactly: { deviceClassName } }] } } },
      }),
    ['a', 'b', true],
  ),
  ...pairs(
    'Pod',
    (container) =>
      object('v1', 'Pod', 'x', { spec: template('x', { automountServiceAccountToken: false }, container).spec }),
    [{}, { image: 'web:2.0' }, false],
    [{}, { args: ['a'] }, true],
  ),
  ...pairs(
    'RoleBinding',
    (roleRef) => object(`${RBAC}/v1`, 'RoleBinding', 'x', { roleRef }),
    [{ kind: 'Role', name: 'a', apiGroup: RBAC }, { kind: 'Role', name: 'b', apiGroup: RBAC }, true],
    [{ kind: 'Role', name: 'a' }, { kind: 'Role', name: 'a', apiGroup: RBAC }, false],
  ),
  ...pairs(
    'ClusterRoleBinding',
    (name) => global(`${RBAC}/v1`, 'ClusterRoleBinding', { roleRef: { kind: 'ClusterRole', name } }),
    ['a', 'b', true],
  ),
  ...pairs(
    'ConfigMap',
    (rest) => object('v1', 'ConfigMap', 'x', rest),
    [{ data: { a: '1' } }, { data: { a: '2' }, immutable: true }, false],
    [{ data: { a: '1' }, immutable: true }, { data: { a: '2' }, immutable: true }, true],
    [{ immutable: true }, {}, true],
    [{ immutable: true, data: {} }, { immutable: true, data: {} }, false],
    [{ immutable: true, binaryData: {} }, { immutable: true }, false],
    [{ immutable: true, data: { a: '1' } }, { immutable: true, data: { a: '1' }, binaryData: {} }, true],
    [{ immutable: true }, { immutable: true, metadata: { labels: { a: 'b' } } }, false],
  ),
  ...pairs(
    'Secret',
    (rest) => object('v1', 'Secret', 'x', rest),
    [{}, { type: 'example.com/a' }, true],
    [{}, { type: 'Opaque' }, false],
    [{}, { type: '' }, false],
    [{ immutable: true, data: {} }, { immutable: true, data: {} }, true],
    [{ immutable: true, data: {} }, { immutable: true }, false],
    [{ immutable: true, stringData: {} }, { immutable: true, stringData: {} }, false],
    [{ immutable: true, stringData: { a: '1' } }, { immutable: true, data: {}, stringData: { a: '1' } }, false],
    [{ data: { a: 'MQ==' }, immutable: true }, { data: { a: 'Mg==' }, immutable: true }, true],
  ),
  ...pairs(
    'StorageClass',
    (rest) => global('storage.k8s.io/v1', 'StorageClass', { provisioner: 'example.com/a', ...rest }),
    [{}, { parameters: { a: 'b' } }, true],
    [{}, { parameters: {} }, true],
    [{ parameters: {} }, { parameters: {} }, true],
    [{ parameters: {} }, {}, false],
    [{}, { reclaimPolicy: 'Retain' }, true],
    [{}, { reclaimPolicy: 'Delete', allowVolumeExpansion: true }, false],
  ),
  ...pairs('CSIDriver', (spec) => global('storage.k8s.io/v1', 'CSIDriver', { spec }), [
    {},
    { attachRequired: false },
    true,
  ]),
  ...pairs('PriorityClass', (value) => global('scheduling.k8s.io/v1', 'PriorityClass', { value }), [1, 2, true]),
  ...pairs('IngressClass', (controller) => global('networking.k8s.io/v1', 'IngressClass', { spec: { controller } }), [
    'a.example/a',
    'a.example/b',
    true,
  ]),
  ...pairs('RuntimeClass', (handler) => global('node.k8s.io/v1', 'RuntimeClass', { handler }), ['a', 'b', true]),
  ...pairs(
    'ResourceQuota',
    (scopes) => object('v1', 'ResourceQuota', 'x', { spec: { scopes } }),
    [['Terminating'], ['NotTerminating'], true],
    [['Terminating', 'NotBestEffort'], ['NotBestEffort', 'Terminating'], false],
  ),
  ...pairs(
    'CRD',
    crd,
    [{}, { scope: 'Cluster' }, true],
    [{}, { versions: [version('v2', true)] }, true],
    [{}, { versions: [version('v1', false), version('v2', true)] }, false],
  ),
];
