import { withoutSecretValues } from '../../../lib/commands/status/cluster/secret-values';
import { differencesOf } from '../../../lib/commands/status/objects/differences';
import { formatPath, type KubeObject } from '../../../lib/manifest/object';

const applier = (fieldsV1: object) => ({ manager: 'kustomize-controller', operation: 'Apply', fieldsV1 });
const other = (manager: string, fieldsV1: object) => ({ manager, operation: 'Update', fieldsV1 });

function object(type: string, fields: object, metadata: object = {}): KubeObject {
  const [apiVersion, kind] = type.split(' ');
  return { apiVersion, kind, metadata: { name: 'a', ...metadata }, ...fields };
}

function paths(type: string, wanted: object, live: object, metadata: object = {}, hasVariables = false) {
  const found = differencesOf(object(type, wanted), withoutSecretValues(object(type, live, metadata)), hasVariables);
  return found.map(({ path }) => formatPath(path));
}

const pod = (container: object) => ({ spec: { containers: [{ name: 'main', ...container }] } });

test('defaults, dropped empty values and rewritten quantities are no difference', () => {
  const wanted = pod({
    tty: false,
    args: [],
    imagePullPolicy: '',
    resources: { requests: { cpu: 0.5, memory: '1024Mi' } },
  });
  const live = pod({ imagePullPolicy: 'Always', resources: { requests: { cpu: '500m', memory: '1Gi' } } });
  expect(paths('v1 Pod', wanted, live)).toEqual([]);
});

test.each([
  ['a value', { image: 'a:2' }, { image: 'a:1' }, 'image'],
  ['a value that became empty', { tty: false }, { tty: true }, 'tty'],
  ['text that only looks like a quantity', { args: ['1.10'] }, { args: ['1.1'] }, 'args[0]'],
  ['a shorter list', { args: ['a'] }, { args: ['a', 'b'] }, 'args'],
  ['a variable that became empty', { env: [{ value: '' }] }, { env: [{ value: 'On' }] }, 'env[0].value'],
  ['a new field', { workingDir: '/' }, {}, 'workingDir'],
])('%s differs', (_, wanted, live, path) => {
  expect(paths('v1 Pod', pod(wanted), pod(live))).toEqual([`spec.containers[0].${path}`]);
});

test('a field that has left the output differs if an apply sent it, on either side', () => {
  const live = { data: { old: '1', added: '2' } };
  const managedFields = [applier({ 'f:data': { 'f:old': {} } }), other('operator', { 'f:data': { 'f:added': {} } })];
  expect(paths('v1 ConfigMap', {}, live, { managedFields })).toEqual(['data.old']);
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"data":{"old":"1"}}' };
  expect(paths('v1 ConfigMap', {}, live, { annotations })).toEqual(['data.old']);
});

test('so does one inside a list that is owned as a whole, unless it is a default', () => {
  const managedFields = [applier({ 'f:spec': { 'f:ingress': {} } })];
  const wanted = { spec: { ingress: [{ ports: [{ port: 80 }] }] } };
  const live = { spec: { ingress: [{ ports: [{ port: 80, protocol: 'TCP' }], from: [{ podSelector: {} }] }] } };
  expect(paths('networking.k8s.io/v1 NetworkPolicy', wanted, live, { managedFields })).toEqual([
    'spec.ingress[0].from',
  ]);
});

test('what Flux fills in before it applies is no difference, and a removed nodeSelector is', () => {
  const port = { 'k:{"port":80,"protocol":"TCP"}': { 'f:port': {}, 'f:protocol': {}, 'f:targetPort': {} } };
  const managedFields = [applier({ 'f:spec': { 'f:strategy': {}, 'f:nodeSelector': {}, 'f:ports': port } })];
  const wanted = { spec: { ports: [{ port: 80 }] } };
  const filled = { strategy: { type: 'RollingUpdate' }, ports: [{ port: 80, protocol: 'TCP', targetPort: 80 }] };
  const live = { spec: { ...filled, nodeSelector: { disk: 'fast' } } };
  expect(paths('v1 Service', wanted, live, { managedFields })).toEqual(['spec.nodeSelector.disk']);
});

test("another's item in a list is no difference, and a removed one of ours is", () => {
  const live = { spec: { containers: [{ name: 'main' }, { name: 'proxy' }] } };
  const owning = (...names: string[]) => ({
    'f:spec': { 'f:containers': Object.fromEntries(names.map((name) => [`k:{"name":"${name}"}`, { '.': {} }])) },
  });
  const injected = [applier(owning('main')), other('mesh', owning('proxy'))];
  expect(paths('v1 Pod', pod({}), live, { managedFields: injected })).toEqual([]);
  expect(paths('v1 Pod', pod({}), live, { managedFields: [applier(owning('main', 'proxy'))] })).toEqual([
    'spec.containers',
  ]);
});

test('replicas may be scaled by an autoscaler, and not by hand', () => {
  const scaledBy = (manager: string) => {
    const managedFields = [other(manager, { 'f:spec': { 'f:replicas': {} } })];
    return paths('apps/v1 Deployment', { spec: { replicas: 2 } }, { spec: { replicas: 5 } }, { managedFields });
  };
  expect(scaledBy('kube-controller-manager')).toEqual([]);
  expect(scaledBy('keda')).toEqual([]);
  expect(scaledBy('kubectl')).toEqual(['spec.replicas']);
});

test("Flux's variables stand for any text, and the rest still counts", () => {
  const compare = (image: string, hasVariables: boolean) =>
    paths('v1 Pod', pod({ image: '${REGISTRY}/web:2' }), pod({ image }), {}, hasVariables).length;
  expect([compare('example.com/web:2', true), compare('example.com/web:1', true)]).toEqual([0, 1]);
  expect(compare('example.com/web:2', false)).toBe(1);
});

test("a Secret's values are compared, and neither it nor a difference holds one", () => {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"stringData":{"image":"before"}}' };
  const live = withoutSecretValues(object('v1 Secret', { data: { image: btoa('before') } }, { annotations }));
  const compare = (image: string) => differencesOf(object('v1 Secret', { stringData: { image } }), live, false);
  expect(compare('before')).toEqual([]);
  expect(compare('after')).toMatchObject([{ path: ['data', 'image'] }]);
  expect(JSON.stringify([live, compare('after')])).not.toMatch(new RegExp(`before|after|${btoa('before')}`));
});

test.each([
  ['runAsUser', 0],
  ['allowPrivilegeEscalation', false],
])('a removed %s: %s differs', (key, value) => {
  const main = { 'k:{"name":"main"}': { 'f:name': {}, 'f:securityContext': { [`f:${key}`]: {} } } };
  const managedFields = [applier({ 'f:spec': { 'f:containers': main } })];
  const live = pod({ securityContext: { [key]: value } });
  expect(paths('v1 Pod', pod({}), live, { managedFields })).toEqual([`spec.containers[0].securityContext.${key}`]);
  expect(paths('v1 Pod', pod({}), live)).toEqual([]);
});

test('a removed node affinity differs', () => {
  const key = 'requiredDuringSchedulingIgnoredDuringExecution';
  const managedFields = [applier({ 'f:spec': { 'f:affinity': { 'f:nodeAffinity': { [`f:${key}`]: {} } } } })];
  const nodeSelectorTerms = [{ matchExpressions: [{ key: 'gpu', operator: 'Exists' }] }];
  const live = { spec: { affinity: { nodeAffinity: { [key]: { nodeSelectorTerms } } } } };
  expect(paths('v1 Pod', { spec: {} }, live, { managedFields })).toHaveLength(1);
});

test("a field that has left a plain chart differs if kubectl applied it, and an addition to a release's object does not", () => {
  const managedFields = [{ ...applier({ 'f:data': { 'f:old': {} } }), manager: 'kubectl' }];
  expect(paths('v1 ConfigMap', {}, { data: { old: '1' } }, { managedFields })).toEqual(['data.old']);
  const annotations = { 'argocd.argoproj.io/sync-wave': '99' };
  expect(paths('v1 ConfigMap', {}, { data: { old: '1' } }, { managedFields, annotations })).toEqual([]);
});

test('a placeholder for a caBundle may be replaced by an injector, and not by hand', () => {
  const setBy = (manager: string) => {
    const managedFields = [other(manager, { 'f:spec': { 'f:caBundle': {} } })];
    const type = 'apiregistration.k8s.io/v1 APIService';
    return paths(type, { spec: { caBundle: 'Cg==' } }, { spec: { caBundle: 'LS0t' } }, { managedFields });
  };
  expect([setBy('cert-manager-cainjector'), setBy('kubectl-edit')]).toEqual([[], ['spec.caBundle']]);
});

test('a variable may be empty, $$ is an escape, and neither counts in an object that Flux leaves alone', () => {
  const wanted = pod({ workingDir: '${DIR}', args: ['echo $$HOME'] });
  expect(paths('v1 Pod', wanted, pod({ args: ['echo $HOME'] }), {}, true)).toEqual([]);

  const annotations = { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' };
  const script = (text: string) => object('v1 ConfigMap', { data: { text } }, { annotations });
  expect(differencesOf(script('cd ${NEW}'), script('cd ${OLD}'), true)).toHaveLength(1);
});

test("a LimitRange's defaults are no difference, and a removed one of its own is", () => {
  const managedFields = [applier({ 'f:spec': { 'f:limits': {} } })];
  const limit = { type: 'Container', max: { cpu: '4' } };
  const withDefault = (cpu: string) => {
    const live = { spec: { limits: [{ ...limit, default: { cpu }, defaultRequest: { cpu } }] } };
    return paths('v1 LimitRange', { spec: { limits: [limit] } }, live, { managedFields });
  };
  expect([withDefault('4'), withDefault('1')]).toEqual([[], ['spec.limits[0].default']]);
});

test('the tolerations that admission gives a bare Pod are no difference', () => {
  const tolerating = (...keys: string[]) => ({ spec: { tolerations: keys.map((key) => ({ key })) } });
  const live = tolerating('gpu', 'node.kubernetes.io/not-ready');
  expect(paths('v1 Pod', tolerating('gpu'), live)).toEqual([]);
  expect(paths('v1 Pod', tolerating('gpu', 'spot'), live)).toEqual(['spec.tolerations[1].key']);
});

test('a NetworkPolicy that still admits every namespace differs', () => {
  const managedFields = [applier({ 'f:spec': { 'f:ingress': {} } })];
  const from = (peer: object) => ({ spec: { ingress: [{ from: [{ podSelector: {}, ...peer }] }] } });
  expect(
    paths('networking.k8s.io/v1 NetworkPolicy', from({}), from({ namespaceSelector: {} }), { managedFields }),
  ).toEqual(['spec.ingress[0].from[0].namespaceSelector']);
});
