// Who may do what in one version of the output.
import { append, getOrAdd } from '../../../base/collections';
import { RBAC_GROUP } from '../../../manifest/kinds';
import { describe, field, fieldsAt, isKind, keyOf, type KubeObject, listAt, stringAt } from '../../../manifest/object';
import { selects } from '../../../manifest/pods';
import type { Snapshot } from '../../../output/read/snapshot';
import { type Right, rightsIn } from './rights';

/** A role that someone holds. */
export interface Grant {
  readonly roleKey: string;
  /** Empty for the whole cluster. */
  readonly namespace: string;
}

const BINDING_KINDS = ['RoleBinding', 'ClusterRoleBinding'];
/** Such a label adds a ClusterRole's rules to another, which need not be in the output. */
const AGGREGATION_LABEL = /aggregate-to-(.+)$/;

export function isBinding(object: KubeObject): boolean {
  return BINDING_KINDS.some((kind) => isKind(object, kind, RBAC_GROUP));
}

export function serviceAccount(namespace: string, name: string): string {
  return describe({ group: '', kind: 'ServiceAccount', namespace, name });
}

/** Whom a binding gives its role, or whom a ClusterRole's labels give its rules. */
export function holdersOf(object: KubeObject): string[] {
  if (isBinding(object)) return listAt(object, 'subjects').map((subject) => describeSubject(subject, object));
  if (object.kind !== 'ClusterRole') return [];
  return Object.entries(fieldsAt(object.metadata.labels)).flatMap(([key, value]) => {
    const target = AGGREGATION_LABEL.exec(key)?.[1];
    if (target === undefined || value === 'false') return [];
    return key.startsWith(`${RBAC_GROUP}/`) ? `ClusterRole ${target}` : `Any ClusterRole that aggregates ${key}`;
  });
}

function describeSubject(subject: unknown, binding: KubeObject): string {
  const kind = stringAt(subject, 'kind');
  const name = stringAt(subject, 'name') ?? '';
  if (kind !== 'ServiceAccount') return `${kind} ${name}`;
  return serviceAccount(stringAt(subject, 'namespace') || binding.metadata.namespace || '', name);
}

function grantOf(binding: KubeObject): Grant {
  const namespace = binding.kind === 'RoleBinding' ? (binding.metadata.namespace ?? '') : '';
  const kind = stringAt(binding, 'roleRef', 'kind') ?? '';
  const name = stringAt(binding, 'roleRef', 'name') ?? '';
  return { roleKey: keyOf({ group: RBAC_GROUP, kind, namespace: kind === 'Role' ? namespace : '', name }), namespace };
}

export class Access {
  /** The keys of the ClusterRoles that take their rules from others. */
  public readonly aggregators: string[] = [];
  private readonly grants = new Map<string, Grant[]>();
  private readonly holders = new Map<string, string[]>();
  private readonly rights = new Map<string, Right[] | undefined>();

  public constructor(private readonly snapshot: Snapshot) {
    for (const { object } of BINDING_KINDS.flatMap((kind) => [...snapshot.ofKind(kind).values()])) {
      if (isBinding(object)) this.add(object, grantOf(object));
    }
    for (const { object, key } of snapshot.ofKind('ClusterRole').values()) {
      this.add(object, { roleKey: key, namespace: '' });
      if (object.aggregationRule) this.aggregators.push(key);
    }
  }

  public grantsOf(holder: string): readonly Grant[] {
    return this.grants.get(holder) ?? [];
  }

  public holdersOfRole(roleKey: string): readonly string[] {
    return this.holders.get(roleKey) ?? [];
  }

  /** With what it aggregates. Nothing for a role that is not in the output. */
  public rightsOf(roleKey: string): Right[] | undefined {
    return getOrAdd(this.rights, roleKey, () => {
      const role = this.snapshot.get(roleKey)?.object;
      return role && this.partsOf(role).flatMap(rightsIn);
    });
  }

  /** The labels by which a ClusterRole takes in others, as text. */
  public selectorsOf(roleKey: string): string[] {
    const selectors = listAt(this.snapshot.get(roleKey)?.object, 'aggregationRule', 'clusterRoleSelectors');
    return selectors.map((selector) => JSON.stringify(selector));
  }

  private partsOf(role: KubeObject): KubeObject[] {
    const parts = new Set([role]);
    // A Set's iterator reaches what is added on the way, so this follows chains, and ends in a cycle.
    for (const part of parts) {
      for (const selector of listAt(field(part, 'aggregationRule'), 'clusterRoleSelectors')) {
        for (const { object } of this.snapshot.ofKind('ClusterRole').values()) {
          if (selects(selector, fieldsAt(object.metadata.labels))) parts.add(object);
        }
      }
    }
    return [...parts];
  }

  private add(object: KubeObject, grant: Grant): void {
    for (const holder of holdersOf(object)) {
      append(this.grants, holder, grant);
      append(this.holders, grant.roleKey, holder);
    }
  }
}
