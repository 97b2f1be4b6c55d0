import { privilegesOf } from '../../../lib/commands/plan/notices/baseline';
import { rightsBeyond, rightsIn } from '../../../lib/commands/plan/notices/rights';
import { object } from '../../commands/plan/support';
import { ApiError } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { waitFor } from '../support/processes';

const RBAC = 'rbac.authorization.k8s.io/v1';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ controllers: false, podSecurity: 'baseline' });
  await cluster.createNamespace('shop');
  await cluster.api.create(object('v1', 'ServiceAccount', 'default'));
}, 600_000);
afterAll(() => cluster?.stop());

/** Any other error is thrown. */
async function isForbidden(request: Promise<unknown>, reason: string) {
  try {
    await request;
    return false;
  } catch (error) {
    if (error instanceof ApiError && error.status === 403 && error.message.includes(reason)) return true;
    // A warning, here of a deprecated annotation.
    if (error instanceof ApiError && error.status === 299) return false;
    throw error;
  }
}

test('a pod has privileges exactly when the baseline level refuses it', async () => {
  const contexts = [
    ...['Unconfined', 'RuntimeDefault'].flatMap((type) => [
      { seccompProfile: { type } },
      { appArmorProfile: { type } },
    ]),
    ...[{ type: 'spc_t' }, { type: 'container_engine_t' }, { user: 'u' }, { role: 'r' }, { level: 's0' }].map(
      (seLinuxOptions) => ({ seLinuxOptions }),
    ),
    { runAsUser: 0 },
  ];
  const sysctls = ['net.core.somaxconn', 'net.ipv4.tcp_rmem', 'net.ipv4.tcp_keepalive_time', 'kernel.msgmax'];
  const capabilities = ['NET_RAW', 'SYS_ADMIN', 'ALL', 'SYS_CHROOT', 'MKNOD', 'CAP_CHOWN'];
  const containers = [
    ...contexts.map((securityContext) => ({ securityContext })),
    ...capabilities.map((name) => ({ securityContext: { capabilities: { add: [name] } } })),
    ...[true, false].map((privileged) => ({ securityContext: { privileged } })),
    ...[0, 80].map((hostPort) => ({ ports: [{ containerPort: 80, hostPort }] })),
    ...['', 'db'].map((host) => ({ readinessProbe: { httpGet: { host, port: 80 } } })),
    { lifecycle: { preStop: { httpGet: { host: 'db', port: 80 } } } },
  ];
  const main = { name: 'main', image: 'web' };
  const specs = [
    ...containers.map((container) => ({ containers: [{ ...main, ...container }] })),
    ...contexts.map((securityContext) => ({ securityContext })),
    ...sysctls.map((name) => ({ securityContext: { sysctls: [{ name, value: '1' }] } })),
    ...['hostNetwork', 'hostPID', 'hostIPC'].map((name) => ({ [name]: true })),
    { volumes: [{ name: 'a', hostPath: { path: '/' } }] },
    { volumes: [{ name: 'a', emptyDir: {} }] },
  ];
  const pods = [
    ...specs.map((spec) => ({ spec: { containers: [main], ...spec } })),
    ...['unconfined', 'runtime/default', 'localhost/ours'].map((profile) => ({
      metadata: { annotations: { 'container.apparmor.security.beta.kubernetes.io/main': profile } },
      spec: { containers: [main] },
    })),
  ];
  for (const fields of pods) {
    const pod = object('v1', 'Pod', 'trial', fields);
    const refused = await isForbidden(cluster.api.create(pod, { dryRun: true }), 'violates PodSecurity');
    expect({ fields, refused: privilegesOf(pod).length > 0 }).toEqual({ fields, refused });
  }
});

// The API server lets nobody create a role with rights beyond their own.
test('a rule is wider than another exactly when the API server calls it an escalation', async () => {
  const rule = (verb: string, group: string, resource: string, ...resourceNames: string[]) => ({
    verbs: [verb],
    apiGroups: [group],
    resources: [resource],
    resourceNames,
  });
  const rules = [
    rule('get', '', 'pods'),
    rule('get', '', 'pods', 'a'),
    rule('get', '', 'pods', 'a', 'b'),
    rule('get', '', 'pods', '*'),
    rule('*', '', 'pods'),
    rule('get', '*', 'pods'),
    rule('get', '', '*'),
    rule('get', '', 'pods/log'),
    rule('get', '', 'pods/*'),
    rule('get', '', '*/log'),
    rule('get', 'apps', 'pods'),
    ...['/a', '/a/*', '/a/b', '/a*', '*'].map((url) => ({ verbs: ['get'], nonResourceURLs: [url] })),
  ];
  const clusterWide = (kind: string, name: string, fields: object) =>
    object(RBAC, kind, name, { ...fields, metadata: { namespace: undefined } });
  const role = (name: string, ...own: object[]) => clusterWide('ClusterRole', name, { rules: own });

  for (const [index, held] of rules.entries()) {
    const name = `holder-${index}`;
    await cluster.api.create(object('v1', 'ServiceAccount', name));
    await cluster.api.create(role(name, held, rule('create', 'rbac.authorization.k8s.io', 'clusterroles')));
    const subjects = [{ kind: 'ServiceAccount', name, namespace: 'shop' }];
    await cluster.api.create(
      clusterWide('ClusterRoleBinding', name, { roleRef: { kind: 'ClusterRole', name }, subjects }),
    );
    const api = cluster.apiFor(await cluster.tokenFor('shop', name));
    const grant = (wanted: object) => api.create(role('trial', wanted), { dryRun: true });
    await waitFor('the binding', async () => !(await isForbidden(grant(held), '')));

    for (const wanted of rules) {
      const isWider = await isForbidden(grant(wanted), 'not currently held');
      const beyond = rightsBeyond(rightsIn(role('a', wanted)), rightsIn(role('b', held)));
      expect({ held, wanted, isWider: beyond.length > 0 }).toEqual({ held, wanted, isWider });
    }
  }
});
