import { append, groupBy, getOrAdd } from '../../../base/collections';
import { listAt, stringAt } from '../../../manifest/object';
import { podSpecsOf } from '../../../manifest/pods';
import type { Resource } from '../../model';
import { accountOf, Roles } from '../roles';
import { type AppIndex, namespaceOf } from './app-index';

export const READ = ['get', 'list', 'watch'];
export const UPDATE = ['update', 'patch'];

/** One rule of a role, as a binding gives it to a workload. */
export interface Grant {
  /** Empty for the whole cluster. */
  readonly namespace: string;
  /** Empty for any name. */
  readonly names: readonly unknown[];
  /** The rule is for every API group, so it says nothing of what the workload does. */
  readonly isBlanket: boolean;
}

/** A ServiceAccount that a role is bound to. */
interface Holder {
  readonly account: string;
  readonly namespace: string;
}

interface HeldRule {
  readonly rule: unknown;
  readonly holders: readonly Holder[];
}

const CLUSTER_ADMIN_RULES = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }];

/** What the app's workloads may do, by the app's own roles and bindings. */
export class Rights {
  public readonly roles: Roles;
  private readonly workloadsByAccount: Map<string, Resource[]>;
  /** By `group/resource`, as the rule writes them. */
  private readonly rules = new Map<string, HeldRule[]>();
  private readonly answers = new Map<string, Map<Resource, Grant[]>>();

  public constructor(index: AppIndex) {
    this.roles = new Roles(index.resources, index.catalog);
    this.workloadsByAccount = groupBy(index.workloads, ({ object }) =>
      accountOf(podSpecsOf(object)[0].spec, namespaceOf(object)),
    );

    const holdersByRules = new Map<readonly unknown[], Holder[]>();
    for (const [account, bindings] of this.roles.bindingsByAccount) {
      if (!this.workloadsByAccount.has(account)) continue;
      for (const binding of bindings) {
        const holder = { account, namespace: namespaceOf(binding.object) };
        for (const rules of this.rulesThrough(binding)) append(holdersByRules, rules, holder);
      }
    }
    for (const [rules, holders] of holdersByRules) {
      for (const rule of rules) this.indexRule({ rule, holders });
    }
  }

  /** The workloads that have any of these verbs on a resource, such as `certificates` or `certificates/status`. */
  public holders(group: string, resource: string, verbs: readonly string[]): ReadonlyMap<Resource, readonly Grant[]> {
    return getOrAdd(this.answers, `${group}/${resource} ${verbs}`, () => {
      const grants = new Map<Resource, Grant[]>();
      for (const [account, own] of this.grantsByAccount(group, resource, verbs)) {
        for (const workload of this.workloadsByAccount.get(account) ?? []) grants.set(workload, own);
      }
      return grants;
    });
  }

  private grantsByAccount(group: string, resource: string, verbs: readonly string[]): Map<string, Grant[]> {
    const grants = new Map<string, Grant[]>();
    const seen = new Set<string>();
    const resourcePatterns = new Set([resource, '*', resource.replace(/^.*\//, '*/')]);
    for (const ruleGroup of [group, '*']) {
      const rules = [...resourcePatterns].flatMap((pattern) => this.rules.get(`${ruleGroup}/${pattern}`) ?? []);
      for (const { rule, holders } of rules) {
        if (!listAt(rule, 'verbs').some((verb) => verb === '*' || verbs.includes(String(verb)))) continue;
        const names = listAt(rule, 'resourceNames');
        for (const { account, namespace } of holders) {
          const id = `${account} ${namespace} ${ruleGroup} ${names}`;
          if (!seen.has(id)) append(grants, account, { namespace, names, isBlanket: ruleGroup === '*' });
          seen.add(id);
        }
      }
    }
    return grants;
  }

  private rulesThrough(binding: Resource): (readonly unknown[])[] {
    if (stringAt(binding.object, 'roleRef', 'name') === 'cluster-admin') return [CLUSTER_ADMIN_RULES];
    return this.roles.of(binding).map(({ object }) => listAt(object, 'rules'));
  }

  private indexRule(held: HeldRule): void {
    for (const group of listAt(held.rule, 'apiGroups')) {
      for (const resource of listAt(held.rule, 'resources')) append(this.rules, `${group}/${resource}`, held);
    }
  }
}

/** Whether a grant reaches an object of this namespace and name. */
export function covers({ namespace, names }: Grant, objectNamespace: string, name: string): boolean {
  return (namespace === '' || namespace === objectNamespace) && (names.length === 0 || names.includes(name));
}
