import { deployment, job, object, planOf, protect } from './support';

const RBAC = 'rbac.authorization.k8s.io/v1';

function noticesOf(from: any[], to: any[]) {
  const notices = planOf(from, to).clusters.flatMap((cluster) => cluster.notices ?? []);
  return notices.map(({ subject, message, details }) => [`${subject} ${message}`, ...details]);
}
const detailsOf = (from: any[], to: any[]) => noticesOf(from, to).flatMap((lines) => lines.slice(1));

describe('rights', () => {
  const rule = (verbs: string, resources: string, more = {}) => ({
    apiGroups: [''],
    resources: resources.split(' '),
    verbs: verbs.split(' '),
    ...more,
  });
  const role = (name: string, ...rules: object[]) => object(RBAC, 'Role', name, { rules });
  const clusterRole = (name: string, rest: any) =>
    object(RBAC, 'ClusterRole', name, { ...rest, metadata: { namespace: undefined, ...rest.metadata } });
  const account = (name: string) => ({ kind: 'ServiceAccount', name, namespace: 'shop' });
  const binding = (kind: string, name: string, subjects: object[] = [account('web')]) =>
    object(RBAC, 'RoleBinding', `to-${name}`, { roleRef: { kind, name }, subjects });
  const clusterBinding = (name: string) => ({
    ...binding('ClusterRole', name),
    kind: 'ClusterRoleBinding',
    metadata: { name },
  });
  const bound = (...rules: object[]) => [role('web', ...rules), binding('Role', 'web')];
  const urls = (...nonResourceURLs: string[]) => [
    clusterRole('web', { rules: [{ nonResourceURLs, verbs: ['get'] }] }),
    clusterBinding('web'),
  ];

  test.each([
    ['a verb', rule('get', 'pods'), rule('get delete', 'pods'), 'delete on pods'],
    ['a resource', rule('get', 'pods'), rule('get', 'pods pods/log events'), 'get on pods/log, events'],
    ['any verb', rule('get list', 'pods'), rule('*', 'pods'), '* on pods'],
    ['any group', rule('get', 'pods'), rule('get', 'pods', { apiGroups: ['*'] }), 'get on pods.*'],
    ['any name', rule('get', 'secrets', { resourceNames: ['a'] }), rule('get', 'secrets'), 'get on secrets'],
    [
      'a name',
      rule('get', 'secrets', { resourceNames: ['a'] }),
      rule('get', 'secrets', { resourceNames: ['b', 'a'] }),
      'get on secrets (only b)',
    ],
  ])('wider by %s', (_, before, after, gained) => {
    expect(noticesOf(bound(before), bound(after))).toEqual([
      ['ServiceAccount shop/web gains rights through Role shop/web', `in shop: ${gained}`],
    ]);
    expect(planOf(bound(before), bound(after)).dangers).toEqual([]);
  });

  test.each([
    [
      'split and reordered',
      bound(rule('get list', 'pods services')),
      bound(rule('list get', 'services'), rule('get list', 'pods')),
    ],
    ['narrowed from a wildcard', bound(rule('*', '*')), bound(rule('get', 'pods pods/exec'))],
    ['narrowed to a subresource', bound(rule('get', '*/scale')), bound(rule('get', 'replicationcontrollers/scale'))],
    ['narrowed to a URL', urls('/healthz/*'), urls('/healthz/etcd')],
    ['in a renamed role', bound(rule('get', 'pods')), [role('new', rule('get', 'pods')), binding('Role', 'new')]],
    ['from admin down to view', [binding('ClusterRole', 'admin')], [binding('ClusterRole', 'view')]],
    ['from cluster-admin down to a role', [clusterBinding('cluster-admin')], bound(rule('*', 'secrets'))],
    ['in a new role that nobody holds', [], [role('spare', rule('*', '*'))]],
  ])('no wider when %s', (_, from, to) => {
    expect(planOf(from, to).clusters).toHaveLength(1);
    expect(noticesOf(from, to)).toEqual([]);
  });

  test('what leads to further rights comes first, in whichever namespace', () => {
    const granted = [...urls('/metrics'), ...bound(rule('get', 'pods secrets'))];
    expect(detailsOf([], granted)).toEqual([
      'in shop: get on secrets',
      'cluster-wide: get on the URL /metrics',
      'in shop: get on pods',
    ]);
  });

  test('a URL', () => {
    expect(detailsOf(urls('/healthz'), urls('/*'))).toEqual(['cluster-wide: get on the URL /*']);
  });

  test('a new subject of a role that does not change', () => {
    const reader = role('web', rule('get', 'secrets'));
    const everyone = { kind: 'Group', name: 'system:authenticated' };
    expect(
      noticesOf([reader, binding('Role', 'web')], [reader, binding('Role', 'web', [account('web'), everyone])]),
    ).toEqual([['Group system:authenticated gains rights through Role shop/web', 'in shop: get on secrets']]);
  });

  test('the same role, now in every namespace', () => {
    const reader = clusterRole('reader', { rules: [rule('get', 'secrets')] });
    const narrow = [reader, binding('ClusterRole', 'reader')];
    const wide = [reader, clusterBinding('reader')];
    expect(detailsOf(narrow, wide)).toEqual(['cluster-wide: get on secrets']);
    expect(detailsOf(wide, narrow)).toEqual([]);
  });

  test('a role that is built in, or unknown', () => {
    expect(detailsOf([binding('ClusterRole', 'view')], [binding('ClusterRole', 'edit')])).toEqual([
      'in shop: all of the built-in ClusterRole edit',
    ]);
    expect(detailsOf([], [clusterBinding('theirs')])).toEqual([
      'cluster-wide: all of ClusterRole theirs, which is not in the output',
    ]);
  });

  test('a role that is bound outside the output', () => {
    expect(noticesOf([role('a', rule('get', 'pods'))], [role('a', rule('get list', 'pods'))])).toEqual([
      ['Role shop/a gives more to whoever is bound to it', 'list on pods'],
    ]);
  });

  test('aggregation, into a role of the output or a built-in one', () => {
    const gather = (...keys: string[]) =>
      clusterRole('all', {
        aggregationRule: { clusterRoleSelectors: keys.map((key) => ({ matchLabels: { [key]: 'true' } })) },
      });
    const part = (label: string) =>
      clusterRole('part', { metadata: { labels: { [label]: 'true' } }, rules: [rule('get', 'secrets')] });
    const held = [gather('ours'), clusterBinding('all')];
    expect(noticesOf([...held, part('other')], [...held, part('ours')])).toEqual([
      ['ServiceAccount shop/web gains rights through ClusterRole all', 'cluster-wide: get on secrets'],
    ]);
    expect(noticesOf([], [part('rbac.authorization.k8s.io/aggregate-to-view')])[0][0]).toBe(
      'ClusterRole view gains rights through ClusterRole part',
    );
    expect(detailsOf(held, [gather('ours', 'theirs'), clusterBinding('all')])).toEqual([
      'all of any ClusterRole that matches {"matchLabels":{"theirs":"true"}}',
    ]);
  });

  test('a workload that takes another ServiceAccount', () => {
    const rbac = bound(rule('get', 'secrets'));
    const plain = [...rbac, deployment('api')];
    const strong = [...rbac, deployment('api', { pod: { serviceAccountName: 'web' } })];
    expect(noticesOf(plain, strong)[0][0]).toMatch(/^Deployment shop\/api now runs as ServiceAccount shop\/web/);
    expect(noticesOf(strong, plain)).toEqual([]);
  });

  test('new pods under a strong ServiceAccount of an unchanged release', () => {
    const inIam = (...rules: object[]) => bound(...rules).map((each) => [each, 'iam/99']);
    const rbac = inIam(rule('get', 'secrets pods'));
    const running = (name: string, pod = {}) => deployment(name, { pod: { serviceAccountName: 'web', ...pod } });
    const notice = [
      'ServiceAccount shop/web gives its rights to the new pods of Deployment shop/api',
      'in shop: get on secrets',
    ];
    const tokenless = running('api', { automountServiceAccountToken: false });
    expect(noticesOf(rbac, [...rbac, running('api')])).toEqual([notice]);
    expect(noticesOf([...rbac, tokenless], [...rbac, running('api')])).toEqual([notice]);

    const weak = inIam(rule('get', 'pods'));
    expect(noticesOf(weak, [...weak, running('api')])).toEqual([]);
    expect(noticesOf(rbac, [...rbac, tokenless])).toEqual([]);
    expect(noticesOf([...rbac, running('old')], [...rbac, running('api')])).toEqual([]);
    expect(noticesOf([], [...rbac, running('api')])).toHaveLength(1);
  });
});

describe('privileges', () => {
  test("in an operator's settings, with no list of containers", () => {
    const collector = (on: boolean) => [
      object('example.com/v1', 'Collector', 'a', {
        spec: { hostNetwork: on, debug: on, agent: { securityContext: { privileged: on } } },
      }),
    ];
    expect(detailsOf(collector(false), collector(true))).toEqual([
      expect.stringMatching(/^the pod: (?=.*spec.hostNetwork)(?=.*spec.agent.securityContext.privileged)(?!.*debug)/),
    ]);
    expect(detailsOf(collector(true), collector(false))).toEqual([]);
  });

  const context = (securityContext: object) => ({ container: { securityContext } });
  const hostPath = (readOnly: boolean) => ({
    pod: { volumes: [{ name: 'host', hostPath: { path: '/etc' } }] },
    container: { volumeMounts: [{ name: 'host', mountPath: '/host', readOnly }] },
  });

  test.each([
    ['container main: privileged', context({ privileged: true })],
    ['container main: capability NET_ADMIN', context({ capabilities: { add: ['CHOWN', 'NET_ADMIN'] } })],
    ['container main: an unmasked /proc', context({ procMount: 'Unmasked' })],
    ['container main: no seccomp profile', context({ seccompProfile: { type: 'Unconfined' } })],
    ['container main: no AppArmor profile', context({ appArmorProfile: { type: 'Unconfined' } })],
    ['container main: SELinux type spc_t', context({ seLinuxOptions: { type: 'spc_t', level: 's0' } })],
    ['container main: hostProcess', context({ windowsOptions: { hostProcess: true } })],
    ['container main: hostPort 80', { container: { ports: [{ containerPort: 80, hostPort: 80 }] } }],
    [
      'container main: a probe or hook that calls the host db',
      { container: { livenessProbe: { tcpSocket: { host: 'db' } } } },
    ],
    [
      'container init: privileged',
      { pod: { initContainers: [{ name: 'init', securityContext: { privileged: true } }] } },
    ],
    ['the pod: hostNetwork, hostPID, hostIPC', { pod: { hostNetwork: true, hostPID: true, hostIPC: true } }],
    [
      'the pod: sysctl kernel.msgmax',
      { pod: { securityContext: { sysctls: [{ name: 'kernel.msgmax' }, { name: 'net.ipv4.tcp_syncookies' }] } } },
    ],
    ['the pod: hostPath /etc (read-only)', hostPath(true)],
  ])('%s', (text, options) => {
    const privileged = deployment('web', options);
    expect(noticesOf([deployment('web')], [privileged])).toEqual([
      ['Deployment shop/web gains privileges on its node', text],
    ]);
    expect(detailsOf([], [privileged])).toEqual([text]);
    expect(detailsOf([privileged], [deployment('web', { ...options, replicas: 2 })])).toEqual([]);
  });

  test('a hostPath that becomes writable, but not the reverse', () => {
    const reads = [deployment('web', hostPath(true))];
    const writes = [deployment('web', hostPath(false))];
    expect(detailsOf(reads, writes)).toEqual(['the pod: hostPath /etc']);
    expect(detailsOf(writes, reads)).toEqual([]);
  });

  test('not a Job that only runs again', () => {
    const options = context({ privileged: true });
    expect(noticesOf([job('tune', 'aaa', options)], [job('tune', 'bbb', options)])).toEqual([]);
  });

  test('a Namespace that enforces less', () => {
    const at = (level: string) => [
      object('v1', 'Namespace', 'shop', {
        metadata: { namespace: undefined, labels: { 'pod-security.kubernetes.io/enforce': level } },
      }),
    ];
    expect(noticesOf(at('restricted'), at('baseline'))).toEqual([
      ['Namespace shop goes from the Pod Security level restricted to baseline'],
    ]);
    expect(noticesOf(at('baseline'), at('restricted'))).toEqual([]);
  });
});

describe('network policies', () => {
  const app = (name: string) => ({ matchLabels: { app: name } });
  const policy = (name: string, spec: object) =>
    object('networking.k8s.io/v1', 'NetworkPolicy', name, { spec: { podSelector: app('db'), ...spec } });
  const from = (peer: object, ...ports: object[]) => [policy('db', { ingress: [{ from: [peer], ports }] })];
  const web = { podSelector: app('web') };
  const block = (cidr: string, ...except: string[]) => ({ ipBlock: { cidr, except } });
  const denyAll = policy('deny', { podSelector: {} });

  test('one that is removed, unless it is renamed or stays in the cluster', () => {
    expect(noticesOf([policy('db', {})], [])).toEqual([
      ['NetworkPolicy shop/db is removed', expect.stringContaining('ingress of pods with app=db')],
    ]);
    expect(noticesOf([denyAll, policy('db', {})], [denyAll])).toEqual([
      ['NetworkPolicy shop/db is removed; another policy still isolates its pods'],
    ]);
    expect(noticesOf(from(web), [{ ...from(web)[0], metadata: { name: 'new', namespace: 'shop' } }])).toEqual([]);
    expect(noticesOf([protect(policy('db', {}))], [])).toEqual([]);
  });

  test.each([
    ['ingress from pods with app=web in its namespace: any port', from(web, { port: 5432 }), from(web)],
    [
      'ingress from pods with app=web in its namespace: TCP 80-90',
      from(web, { port: 80 }),
      from(web, { port: 80, endPort: 90 }),
    ],
    ['ingress from all pods in its namespace: any port', from(web), from({ podSelector: {} })],
    ['ingress from pods with app=web in all namespaces: any port', from(web), from({ ...web, namespaceSelector: {} })],
    ['ingress from 10.0.0.0/8: any port', from(block('10.1.0.0/16')), from(block('10.0.0.0/8'))],
    ['ingress from 10.0.0.0/8: any port', from(block('10.0.0.0/8', '10.1.0.0/16')), from(block('10.0.0.0/8'))],
    ['ingress from anywhere: any port', from(web), [policy('db', { ingress: [{}] })]],
    ['ingress from pods with app=web in its namespace: any port', [denyAll], [denyAll, ...from(web)]],
    [
      'limits the egress of pods with app=db',
      [policy('db', { policyTypes: ['Ingress', 'Egress'] })],
      [policy('db', {})],
    ],
    ['limits the ingress of all pods', [denyAll], [policy('deny', {})]],
  ])('looser: %s', (text, tight, loose) => {
    expect(detailsOf(tight, loose)).toEqual([expect.stringContaining(text)]);
    expect(detailsOf(loose, tight)).toEqual([]);
  });

  test('the first policy for some pods only takes away', () => {
    const other = policy('other', { podSelector: app('cache') });
    expect(noticesOf([other], [other, ...from(web)])).toEqual([]);
  });

  test('pods that leave a policy of an unchanged release, by a label or a new name', () => {
    const guard = [policy('guard', { podSelector: { matchLabels: { zone: 'cards' } } }), 'net/99'];
    const labelled = (labels: object) => {
      const vault = deployment('vault');
      Object.assign(vault.spec.template.metadata.labels, labels);
      return vault;
    };
    const inside = labelled({ zone: 'cards' });
    const outside = labelled({ zone: 'card' });
    const detail = 'ingress: NetworkPolicy shop/guard no longer selects them, nor does another';
    expect(noticesOf([guard, inside], [guard, outside])).toEqual([
      ['Deployment shop/vault gives its pods labels that end their isolation', detail],
    ]);
    expect(detailsOf([guard, inside], [guard, deployment('safe')])).toEqual([detail]);
    expect(noticesOf([guard, outside], [guard, inside])).toEqual([]);
    expect(noticesOf([guard, denyAll, inside], [guard, denyAll, outside])).toEqual([]);
  });

  test("another project's policy is not judged, so any change of it is pointed out", () => {
    const cilium = (spec: object) => [object('cilium.io/v2', 'CiliumNetworkPolicy', 'db', { spec })];
    expect(noticesOf(cilium({ ingress: [] }), cilium({ ingress: [{}] }))).toEqual([
      ['CiliumNetworkPolicy shop/db changes, and may allow more'],
    ]);
    expect(noticesOf(cilium({}), [])).toEqual([['CiliumNetworkPolicy shop/db is removed']]);
  });
});

describe('major versions', () => {
  const running = (image: string) => ['a', 'b'].map((name) => deployment(name, { container: { image } }));

  test.each([
    ['postgres:16.4-alpine', 'postgres:17.0-alpine', 1],
    ['old.example/web:v1.9.0', 'new.example:5000/web:v2.0.0', 1],
    ['redis:8', 'redis:7', 1],
    ['web:1.9.0', 'web:1.10.0', 0],
    ['web:2024.12.1', 'web:2025.1.0', 0],
    ['web:1234567', 'web:7654321', 0],
    ['web:latest', 'web:2.0', 0],
    ['redis:7', 'valkey:8', 0],
  ])('%s to %s: %d', (before, after, amount) => {
    expect(noticesOf(running(before), running(after))).toHaveLength(amount);
  });

  test("an operator's image", () => {
    const cluster = (imageName: string) => [object('postgresql.cnpg.io/v1', 'Cluster', 'db', { spec: { imageName } })];
    expect(noticesOf(cluster('pg:16.4'), cluster('pg:17.2'))).toEqual([
      ['Image pg changes its major version: 16.4 -> 17.2'],
    ]);
  });

  test('a workload that is renamed in the same step', () => {
    const login = (name: string, image: string) => [deployment(name, { container: { image } })];
    expect(noticesOf(login('sso', 'idp:25.0'), login('login', 'idp:26.0'))).toEqual([
      ['Image idp changes its major version: 25.0 -> 26.0'],
    ]);
  });

  test.each([
    [(version: string) => ({ version }), 'Queue shop/a at spec.version'],
    [(version: string) => ({ broker: { version } }), 'Queue shop/a at spec.broker.version'],
    [(tag: string) => ({ ref: { tag } }), 'Queue shop/a at spec.ref.tag'],
  ])('a version that a custom resource declares: %#', (specOf, subject) => {
    const queue = (version: string) => [object('example.com/v1', 'Queue', 'a', { spec: specOf(version) })];
    expect(noticesOf(queue('3.9.0'), queue('4.0.0'))).toEqual([
      [`${subject} changes its major version: 3.9.0 -> 4.0.0`],
    ]);
    expect(noticesOf(queue('3.9.0'), queue('3.10.0'))).toEqual([]);
    expect(noticesOf(queue('v1'), queue('v2'))).toEqual([]);
  });

  test('a chart among the sources of an Application', () => {
    const application = (targetRevision: string) => [
      object('argoproj.io/v1alpha1', 'Application', 'a', {
        spec: { sources: [{ ref: 'values' }, { chart: 'logs', targetRevision }] },
      }),
    ];
    expect(noticesOf(application('5.1.0'), application('6.0.0'))).toEqual([
      ['Chart logs changes its major version: 5.1.0 -> 6.0.0'],
    ]);
  });

  test('a chart, by its label or in a HelmRelease', () => {
    const labelled = (version: string) => [
      object('v1', 'Service', 'a', { metadata: { labels: { 'helm.sh/chart': `k8s-web-${version}` } } }),
    ];
    const release = (version: string) => [
      object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'a', { spec: { chart: { spec: { chart: 'web', version } } } }),
    ];
    expect(noticesOf(labelled('9.1.0'), labelled('10.0.0-rc.1'))).toEqual([
      ['Chart k8s-web changes its major version: 9.1.0 -> 10.0.0-rc.1'],
    ]);
    expect(noticesOf(labelled('9.1.0'), labelled('9.2.0'))).toEqual([]);
    expect(noticesOf(release('1.x'), release('^2.0.0'))).toHaveLength(1);
  });
});
