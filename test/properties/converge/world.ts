import fc from 'fast-check';
import { objectKey } from '../../../lib/manifest/object';
import type { Dependency, SynthInput } from '../../../lib/synth/model';

// Random apps of made-up kinds, each with the truth of what its objects need. That truth is written down as the app is
// built, and never read from the manifests. Each part needs only parts before it, so some order always works.

export type Part = 'operator' | 'settings' | 'custom' | 'named' | 'webhook' | 'patch' | 'workload' | 'other';

export interface Truth {
  readonly part: Part;
  /** Keys of what must be in the cluster, and of what must be ready, before it turns ready. */
  readonly exists: string[];
  readonly ready: string[];
  /** Without this CRD the API server refuses it. */
  readonly crd?: string;
  /** For a webhook: it answers once these are ready, and until then refuses what it intercepts. */
  readonly answersWith?: string[];
  readonly intercepts?: (object: any, asPod: boolean) => boolean;
}

export interface World {
  readonly input: SynthInput;
  readonly truths: ReadonlyMap<string, Truth>;
}

const RBAC = 'rbac.authorization.k8s.io/v1';
const NAMESPACE = 'shop';
const pick = fc.nat(1000);
const picks = (maxLength: number) => fc.array(pick, { maxLength });

const step = fc.oneof(
  {
    weight: 2,
    arbitrary: fc.record({
      type: fc.constant('operator' as const),
      release: pick,
      rights: fc.constantFrom('status', 'star', 'aggregated', 'plain'),
      webhook: fc.constantFrom('none', 'plain', 'self-managing', 'patched', 'all pods', 'conversion'),
      certificate: fc.option(pick),
    }),
  },
  {
    weight: 5,
    arbitrary: fc.record({
      type: fc.constant('custom' as const),
      release: pick,
      kind: pick,
      needs: picks(3),
      spelling: pick,
      makes: fc.constantFrom('nothing', 'named', 'derived'),
      coincidence: fc.option(pick, { freq: 2 }),
    }),
  },
  { weight: 2, arbitrary: fc.record({ type: fc.constantFrom('ConfigMap', 'ServiceAccount'), release: pick }) },
  {
    weight: 4,
    arbitrary: fc.record({
      type: fc.constantFrom('Deployment', 'Job'),
      release: pick,
      reads: picks(2),
      after: picks(1),
    }),
  },
);

export const plans = fc.record({
  releases: fc.constantFrom(1, 1, 2, 3),
  steps: fc.array(step, { minLength: 8, maxLength: 20 }),
});
export type Plan = typeof plans extends fc.Arbitrary<infer T> ? T : never;

export function worldOf({ releases, steps }: Plan): World {
  const builder = new Builder(releases, steps.length);
  builder.operator('first', { release: 0, rights: 'status', webhook: 'none', certificate: null });
  for (const [index, next] of steps.entries()) {
    const name = `p${index}`;
    if (next.type === 'operator') builder.operator(name, next);
    else if (next.type === 'custom') builder.custom(name, next);
    else if ('reads' in next) builder.workload(name, next);
    else builder.passive(name, next);
  }
  return builder.world();
}

function among<T>(items: readonly T[], choices: readonly (number | null)[]): T[] {
  if (items.length === 0) return [];
  return [...new Set(choices.flatMap((choice) => (choice === null ? [] : items[choice % items.length])))];
}

class Builder {
  private readonly resources: any[] = [];
  private readonly dependencies: Dependency[] = [];
  private readonly truths = new Map<string, Truth>();
  private readonly kinds: { kind: string; group: string; crd: string; operator: string }[] = [];
  private readonly madeSecrets: { name: string; maker: string }[] = [];
  private readonly workloads: string[] = [];
  /** What a spec can name, in each of the ways to write it. */
  private readonly nameable: { spellings: unknown[]; exists: string[]; ready: string[] }[] = [];
  private release = '';

  public constructor(
    private readonly releases: number,
    private readonly parts: number,
  ) {}

  public world(): World {
    const releases = [...new Set(this.resources.map(({ release }) => release))].map((name) => ({ name, place: name }));
    const { resources, dependencies, truths } = this;
    return { input: { releases, resources, dependencies, unknownReferences: 'expect' }, truths };
  }

  public operator(name: string, { release, rights, webhook, certificate }) {
    this.enter(release);
    const group = `${name}.example.test`;
    const clientConfig = { service: { name, namespace: NAMESPACE } };
    const conversion = webhook === 'conversion' ? { strategy: 'Webhook', webhook: { clientConfig } } : undefined;
    const crd = this.add('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `mice.${group}`, {
      spec: { group, scope: 'Namespaced', names: { kind: 'Mouse', plural: 'mice' }, conversion },
    });

    const resources = { status: ['mice', 'mice/status'], star: ['*'] }[rights] ?? ['mice'];
    const rules = [
      { apiGroups: [group], resources, verbs: ['get', 'list', 'watch', 'update'] },
      { apiGroups: [''], resources: ['configmaps'], verbs: ['get'] },
    ];
    if (webhook === 'self-managing') rules.push(WEBHOOK_RULE);
    const rbac = this.rbac(name, rules, rights === 'aggregated');
    const settings = this.add('v1', 'ConfigMap', `settings-of-${name}`, { data: { a: 'b' } }, { part: 'settings' });
    const secrets = among(this.madeSecrets, [certificate]);
    const truth = { part: 'operator' as const, exists: [crd, settings, ...rbac], ready: secrets.map((s) => s.maker) };
    const operator = this.pod('Deployment', name, { serviceAccountName: name, ...mounting(secrets) }, truth);
    this.kinds.push({ kind: 'Mouse', group, crd, operator });
    if (webhook === 'none') return;

    const service = this.service(name);
    if (webhook === 'conversion') return;
    const rule =
      webhook === 'all pods' ? { apiGroups: [''], resources: ['pods'] } : { apiGroups: [group], resources: ['*'] };
    const answersWith = [operator, service];
    const intercepts = (object: any, asPod: boolean) =>
      webhook === 'all pods' ? asPod : !asPod && object.apiVersion.startsWith(group);
    const configuration = this.add(
      'admissionregistration.k8s.io/v1',
      'ValidatingWebhookConfiguration',
      `${name}-admission`,
      { webhooks: [{ name: group, clientConfig, rules: [{ ...rule, operations: ['CREATE'] }] }] },
      { part: 'webhook', answersWith, intercepts },
    );
    if (webhook === 'self-managing') truth.exists.push(configuration);
    if (webhook !== 'patched') return;

    const exists = [configuration, ...this.rbac(`${name}-patch`, [WEBHOOK_RULE], false)];
    const containers = [{ name: 'main', image: 'patch:1', args: ['patch', `--webhook-name=${name}-admission`] }];
    const pod = { serviceAccountName: `${name}-patch`, containers };
    answersWith.push(this.pod('Job', `${name}-patch`, pod, { part: 'patch', exists }));
    this.resources.at(-1).object.metadata.annotations = { 'argocd.argoproj.io/sync-wave': '1' };
  }

  public custom(name: string, { release, kind: choice, needs, spelling, makes, coincidence }) {
    this.enter(release);
    const [{ kind, group, crd, operator }] = among(this.kinds, [choice]);
    const needed = among(this.nameable, needs);
    const spec: any = { tail: needed.map(({ spellings }) => ({ whisker: spellings[spelling % spellings.length] })) };
    // The name of any part, even a later one, which it does not need.
    if (coincidence !== null) spec.nickname = `p${coincidence % this.parts}`;
    if (makes === 'named') spec.secretName = `cheese-${this.madeSecrets.length}`;

    const exists = needed.flatMap((need) => need.exists);
    const ready = [operator, ...needed.flatMap((need) => need.ready)];
    const body = spelling % 5 === 0 && makes !== 'named' ? spec : { spec };
    const key = this.add(`${group}/v1`, kind, name, body, { part: 'custom', exists, ready, crd });
    const spellings = [{ kind, name }, `${NAMESPACE}/${name}`];
    // Between releases, nothing tells a bare name from a coincidence that contradicts it. The docs state that limit.
    this.nameable.push({ spellings: this.releases === 1 ? [name, ...spellings] : spellings, exists: [], ready: [key] });
    if (makes === 'nothing') return;

    const secret = spec.secretName ?? `${name}-credentials`;
    this.madeSecrets.push({ name: secret, maker: key });
    this.nameable.push({ spellings: [{ secretRef: { name: secret } }], exists: [], ready: [key] });
  }

  public passive(name: string, { type, release }) {
    this.enter(release);
    const key = this.add('v1', type, name, {}, { part: 'named' });
    const spellings = [name, { name, namespace: NAMESPACE }, `${NAMESPACE}/${name}`, `k8s://${NAMESPACE}/${name}`];
    this.nameable.push({ spellings, exists: [key], ready: [] });
  }

  public workload(name: string, { type, release, reads, after }) {
    this.enter(release);
    const secrets = among(this.madeSecrets, reads);
    const key = this.pod(type, name, mounting(secrets), { part: 'workload', ready: secrets.map((s) => s.maker) });
    for (const other of among(this.workloads, after)) this.dependencies.push({ from: [key], to: [other], place: name });
    this.workloads.push(key);
    if (type === 'Job') return;
    const spellings = [
      `https://${name}:8200/v1`,
      `${name}.${NAMESPACE}.svc.cluster.local`,
      `u@${name}.${NAMESPACE}:80`,
    ];
    this.nameable.push({ spellings, exists: [this.service(name)], ready: [key] });
  }

  private enter(release: number) {
    this.release = `release-${release % this.releases}`;
  }

  private rbac(name: string, rules: object[], isAggregated: boolean) {
    const role = isAggregated
      ? { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { to: name } }] } }
      : { rules };
    const keys = [
      this.add('v1', 'ServiceAccount', name),
      this.add(RBAC, 'ClusterRole', name, role),
      this.add(RBAC, 'ClusterRoleBinding', name, {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
        subjects: [{ kind: 'ServiceAccount', name, namespace: NAMESPACE }],
      }),
    ];
    if (isAggregated)
      keys.push(this.add(RBAC, 'ClusterRole', `${name}-core`, { rules, metadata: { labels: { to: name } } }));
    return keys;
  }

  private service(name: string) {
    return this.add('v1', 'Service', name, { spec: { selector: { app: name } } });
  }

  private pod(kind: string, name: string, pod: object, truth: Partial<Truth>) {
    const spec = { containers: [{ name: 'main', image: 'app:1' }], ...pod };
    const template = { metadata: { labels: { app: name } }, spec };
    return this.add(kind === 'Job' ? 'batch/v1' : 'apps/v1', kind, name, { spec: { template } }, truth);
  }

  private add(apiVersion: string, kind: string, name: string, body: any = {}, truth: Partial<Truth> = {}) {
    const isClusterWide = /^Cluster|Definition$|Configuration$/.test(kind);
    const metadata = { name, ...(isClusterWide ? {} : { namespace: NAMESPACE }), ...body.metadata };
    const object = JSON.parse(JSON.stringify({ apiVersion, kind, ...body, metadata }));
    this.resources.push({ object, release: this.release, place: name });
    this.truths.set(objectKey(object), { part: 'other', exists: [], ready: [], ...truth });
    return objectKey(object);
  }
}

const WEBHOOK_RULE = {
  apiGroups: ['admissionregistration.k8s.io'],
  resources: ['validatingwebhookconfigurations'],
  verbs: ['get', 'update'],
};

function mounting(secrets: readonly { name: string }[]) {
  return { volumes: secrets.map(({ name }) => ({ name, secret: { secretName: name } })) };
}
