import { append, getOrAdd } from '../../base/collections';
import type { Catalog } from '../../manifest/catalog';
import { isGeneratorObject } from '../../manifest/generator';
import { isCrd, isCustomResource } from '../../manifest/kinds';
import {
  field,
  type Fields,
  fieldsAt,
  isKind,
  type KubeObject,
  listAt,
  objectKey,
  stringAt,
} from '../../manifest/object';
import { podSpecsOf, selects } from '../../manifest/pods';
import { referencesOf } from '../../manifest/references';
import type { Resource } from '../model';
import { type Need, YIELDS } from './edge';
import { accountOf, Roles } from './roles';

/** The objects of one namespace that have the same selector. */
interface PodSelector {
  readonly resources: Resource[];
  readonly labelSelector: Fields;
}

/** A role with the namespace in which a binding grants it. */
interface BoundRole {
  readonly role: KubeObject;
  readonly namespace: string;
}

/**
 * Finds what pods need without naming it. A release may hold thousands of pods, bindings and policies, so it indexes
 * first, and pods with the same need share its list of targets.
 */
export class PodNeeds {
  private readonly roles: Roles;
  private readonly crdsByGroup = new Map<string | undefined, Resource[]>();
  private readonly selectorsByText = new Map<string, PodSelector>();
  /** Each selector is filed under one label that it requires, or under its namespace if it requires none. */
  private readonly selectorsByLabel = new Map<string, PodSelector[]>();
  private readonly needsByAccount = new Map<string, Need[]>();
  private readonly needsByRoles = new Map<string, Need[]>();
  private hasClusterWideSelectors = false;

  /** `resources` are those of one release. */
  public constructor(
    resources: readonly Resource[],
    private readonly catalog: Catalog<Resource>,
  ) {
    this.roles = new Roles(resources, catalog);
    for (const resource of resources) {
      const { object } = resource;
      if (isCrd(object)) append(this.crdsByGroup, stringAt(object, 'spec', 'group'), resource);
      this.indexSelector(resource);
    }
  }

  public *of(workload: KubeObject): Iterable<Need> {
    const namespace = workload.metadata.namespace ?? '';
    for (const { spec, labels } of podSpecsOf(workload)) {
      const account = accountOf(spec, namespace);
      const bindings = this.roles.bindingsByAccount.get(account);
      if (bindings) yield* getOrAdd(this.needsByAccount, account, () => this.needsThrough(bindings));
      yield* this.selectorsOf(namespace, labels);
      if (this.hasClusterWideSelectors) yield* this.selectorsOf('', labels);
    }
  }

  private indexSelector(resource: Resource): void {
    const labelSelector = podSelectorOf(resource.object);
    if (!labelSelector) return;
    const namespace = resource.object.metadata.namespace ?? '';
    if (namespace === '') this.hasClusterWideSelectors = true;
    const selector = getOrAdd(this.selectorsByText, JSON.stringify([namespace, labelSelector]), () => ({
      resources: [],
      labelSelector,
    }));
    selector.resources.push(resource);
    if (selector.resources.length > 1) return;

    const labels = labelIndexKeys(namespace, fieldsAt(labelSelector, 'matchLabels'));
    // The least used label keeps the lists short.
    const uses = (label: string): number => this.selectorsByLabel.get(label)?.length ?? 0;
    const [leastUsed = namespace] = labels.sort((a, b) => uses(a) - uses(b));
    append(this.selectorsByLabel, leastUsed, selector);
  }

  private *selectorsOf(namespace: string, podLabels: Fields): Iterable<Need> {
    for (const indexKey of [namespace, ...labelIndexKeys(namespace, podLabels)]) {
      for (const { resources, labelSelector } of this.selectorsByLabel.get(indexKey) ?? []) {
        if (!selects(labelSelector, podLabels)) continue;
        yield { targets: resources, needs: 'exist', why: 'is selected by', yields: YIELDS.selects };
      }
    }
  }

  /** The RoleBindings and ClusterRoleBindings of one ServiceAccount, and what their roles give access to. */
  private needsThrough(bindings: readonly Resource[]): Need[] {
    const boundRoles = new Map<string, BoundRole>();
    const aggregated = new Set<Resource>();
    for (const binding of bindings) {
      const namespace = binding.object.metadata.namespace ?? '';
      for (const [index, role] of this.roles.of(binding).entries()) {
        boundRoles.set(`${namespace} ${objectKey(role.object)}`, { role: role.object, namespace });
        if (index > 0) aggregated.add(role);
      }
    }
    const why = 'gets its rights from';
    return [
      { targets: bindings, needs: 'exist', why, yields: YIELDS.rights },
      { targets: [...aggregated], needs: 'exist', why, yields: YIELDS.named },
      ...getOrAdd(this.needsByRoles, [...boundRoles.keys()].join('\n'), () => this.accessedBy(boundRoles.values())),
    ];
  }

  private accessedBy(boundRoles: Iterable<BoundRole>): Need[] {
    const targets = { exist: new Set<Resource>(), ready: new Set<Resource>() };
    for (const { role, namespace } of boundRoles) {
      for (const resourceName of referencesOf(role)) {
        // A ClusterRole's names mean objects in the namespace of the RoleBinding.
        const provider = this.catalog.resolve({ ...resourceName, namespace: resourceName.namespace || namespace });
        if (!provider) continue;
        const { subject, needs } = provider;
        const isGeneratedSecret = needs === 'ready' && isGeneratorObject(subject.object) && !isGeneratorObject(role);
        // A pod that may restart another workload does not need that one first.
        if (isGeneratedSecret || podSpecsOf(subject.object).length === 0) targets[needs].add(subject);
      }
      for (const crd of listAt(role, 'rules').flatMap((rule) => this.crdsCoveredBy(rule))) targets.exist.add(crd);
    }
    return [
      { targets: [...targets.exist], needs: 'exist', why: 'may access', yields: YIELDS.named },
      { targets: [...targets.ready], needs: 'ready', why: 'may access', yields: YIELDS.named },
    ];
  }

  private crdsCoveredBy(rule: unknown): Resource[] {
    const crds = listAt(rule, 'apiGroups').flatMap((group) => this.crdsByGroup.get(String(group)) ?? []);
    const plurals = listAt(rule, 'resources');
    if (plurals.includes('*')) return crds;
    return crds.filter(({ object }) => plurals.includes(field(object, 'spec', 'names', 'plural')));
  }
}

export function labelIndexKeys(namespace: string, labels: Fields): string[] {
  return Object.entries(labels).map(([key, value]) => `${namespace}/${key}=${value}`);
}

/** The pods that an object applies to, as a LabelSelector. */
export function podSelectorOf(object: KubeObject): Fields | undefined {
  if (isCustomResource(object)) return customPolicySelectorOf(object);
  if (object.kind === 'NetworkPolicy') return fieldsAt(object, 'spec', 'podSelector');
  if (object.kind === 'LimitRange' || object.kind === 'ResourceQuota') return {};
  if (!isKind(object, 'Service')) return undefined;
  // Unlike an empty LabelSelector, a Service without a selector selects nothing.
  const matchLabels = fieldsAt(object, 'spec', 'selector');
  return Object.keys(matchLabels).length > 0 ? { matchLabels } : undefined;
}

/** A CNI's own policy may allow what a NetworkPolicy denies. A selector that we cannot read is taken to select all. */
function customPolicySelectorOf(object: KubeObject): Fields | undefined {
  if (!object.kind.endsWith('NetworkPolicy')) return undefined;
  return fieldsAt(object, 'spec', 'endpointSelector');
}
