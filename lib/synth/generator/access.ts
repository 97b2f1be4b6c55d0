import { groupBy, sortedUnique } from '../../base/collections';
import { RBAC_GROUP } from '../../manifest/kinds';
import { field, groupOf, isKind, type KubeObject, listAt } from '../../manifest/object';
import { selects } from '../../manifest/pods';
import { type GeneratorConfig, type ObjectRef, RESOURCES } from './contract';

type Labels = Readonly<Record<string, string>>;

interface Grant extends ObjectRef {
  readonly verbs: readonly string[];
}

/** The ServiceAccount, and rights on exactly the objects that the config names. */
export function accessObjects(
  config: GeneratorConfig,
  stem: string,
  jobNames: readonly string[],
  labels: Labels,
): KubeObject[] {
  const account = { kind: 'ServiceAccount', name: stem, namespace: config.namespace };
  const objects: KubeObject[] = [
    { apiVersion: 'v1', kind: account.kind, metadata: { name: stem, namespace: config.namespace, labels } },
  ];
  for (const [namespace, grants] of groupBy(grantsOf(config, jobNames), (grant) => grant.namespace)) {
    const kind = namespace ? 'Role' : 'ClusterRole';
    // Outside its own namespace, a release of the same name may be installed twice.
    const name = namespace === config.namespace ? stem : `${stem}.${config.namespace}`;
    const head = {
      apiVersion: `${RBAC_GROUP}/v1`,
      metadata: namespace ? { name, namespace, labels } : { name, labels },
    };
    objects.push({ ...head, kind, rules: rulesOf(grants) });
    objects.push({
      ...head,
      kind: `${kind}Binding`,
      roleRef: { apiGroup: RBAC_GROUP, kind, name },
      subjects: [account],
    });
  }
  return objects;
}

function grantsOf(config: GeneratorConfig, jobNames: readonly string[]): Grant[] {
  const { namespace, stateName, cronJobName } = config;
  const made = [{ namespace, name: stateName }, ...config.secrets];
  return [
    ...made.map((secret): Grant => ({ ...secret, kind: 'Secret', verbs: ['get', 'create', 'patch'] })),
    ...config.sources.map((secret): Grant => ({ ...secret, kind: 'Secret', verbs: ['get'] })),
    ...[...config.bundles, ...config.restarts].map((target): Grant => ({ ...target, verbs: ['get', 'patch'] })),
    ...jobNames.map((name): Grant => ({ kind: 'Job', namespace, name, verbs: ['get', 'delete'] })),
    { kind: 'CronJob', namespace, name: cronJobName, verbs: ['get'] },
  ];
}

function rulesOf(grants: readonly Grant[]): object[] {
  return [...groupBy(grants, ({ kind, verbs }) => `${kind} ${verbs}`).values()].map((group) => {
    const [{ kind, verbs }] = group;
    const [apiVersion, plural] = RESOURCES[kind];
    const resourceNames = sortedUnique(group.map(({ name }) => name));
    return { apiGroups: [groupOf(apiVersion)], resources: [plural], resourceNames, verbs };
  });
}

/** A way out to the API server, if a NetworkPolicy of the app would cut the pods off. Its address is not known here. */
export function egressPolicy(
  app: readonly KubeObject[],
  metadata: KubeObject['metadata'],
  podLabels: Labels,
): KubeObject[] {
  const isolatesPods = (policy: KubeObject): boolean => {
    if (!isKind(policy, 'NetworkPolicy', 'networking.k8s.io') || policy.metadata.namespace !== metadata.namespace)
      return false;
    const limitsEgress =
      listAt(policy, 'spec', 'policyTypes').includes('Egress') || listAt(policy, 'spec', 'egress').length > 0;
    return limitsEgress && selects(field(policy, 'spec', 'podSelector'), podLabels);
  };
  if (!app.some(isolatesPods)) return [];
  const ports = [443, 6443, 8443, 16443].map((port) => ({ protocol: 'TCP', port }));
  const spec = { podSelector: { matchLabels: metadata.labels }, policyTypes: ['Egress'], egress: [{ ports }] };
  return [{ apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata, spec }];
}
