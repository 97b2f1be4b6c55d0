import { append, getOrAdd, groupBy } from '../../base/collections';
import type { Catalog } from '../../manifest/catalog';
import { RBAC_GROUP } from '../../manifest/kinds';
import { type Fields, fieldsAt, isKind, keyOf, listAt, objectKey, stringAt } from '../../manifest/object';
import { selects } from '../../manifest/pods';
import { referencesOf } from '../../manifest/references';
import type { Resource } from '../model';

/** The key of the ServiceAccount that a pod runs as. */
export function accountOf(podSpec: Fields, namespace: string): string {
  const name = stringAt(podSpec, 'serviceAccountName') ?? stringAt(podSpec, 'serviceAccount') ?? 'default';
  return keyOf({ group: '', kind: 'ServiceAccount', namespace, name });
}

/** The bindings among some objects, and the roles behind them. */
export class Roles {
  /** By the key of a ServiceAccount. */
  public readonly bindingsByAccount = new Map<string, Resource[]>();
  private readonly clusterRoles: Resource[] = [];
  private readonly withAggregated = new Map<Resource, readonly Resource[]>();

  public constructor(
    resources: readonly Resource[],
    private readonly catalog: Catalog<Resource>,
  ) {
    const accounts = resources.filter(({ object }) => isKind(object, 'ServiceAccount'));
    const accountsByName = groupBy(accounts, ({ object, release }) => `${release}/${object.metadata.name}`);
    for (const resource of resources) {
      const { object } = resource;
      if (isKind(object, 'ClusterRole', RBAC_GROUP)) this.clusterRoles.push(resource);
      if (!object.kind.endsWith('RoleBinding')) continue;
      for (const reference of referencesOf(object)) {
        if (reference.need !== 'subject') continue;
        // Static manifests often have another namespace in their bindings than the one that they are rendered for.
        const namesakes = accountsByName.get(`${resource.release}/${reference.name}`) ?? [];
        const isStray = namesakes.length === 1 && !catalog.resolve(reference);
        append(this.bindingsByAccount, isStray ? objectKey(namesakes[0].object) : keyOf(reference), resource);
      }
    }
  }

  /** A binding's role first, then the ClusterRoles that it aggregates. Bindings of one role share the list. */
  public of(binding: Resource): readonly Resource[] {
    const roleRef = referencesOf(binding.object).find(({ group }) => group === RBAC_GROUP);
    const role = roleRef && this.catalog.resolve(roleRef)?.subject;
    if (!role) return [];
    return getOrAdd(this.withAggregated, role, () => this.aggregate(role));
  }

  private aggregate(role: Resource): Resource[] {
    const roles = new Set([role]);
    for (const { object } of roles) {
      for (const selector of listAt(object, 'aggregationRule', 'clusterRoleSelectors')) {
        for (const other of this.clusterRoles) {
          if (selects(selector, fieldsAt(other.object, 'metadata', 'labels'))) roles.add(other);
        }
      }
    }
    return [...roles];
  }
}
