// What RBAC rules allow, whichever way they are written.
import { groupBy } from '../../../base/collections';
import { listSome } from '../../../base/text';
import { RBAC_GROUP } from '../../../manifest/kinds';
import { isKind, type KubeObject, listAt } from '../../../manifest/object';
import type { Change } from '../model';

/** One verb on one resource or URL. */
export interface Right {
  readonly verb: string;
  /** Absent for a URL that is no resource. */
  readonly group?: string;
  readonly resource: string;
  /** Absent for every object of the resource. */
  readonly name?: string;
}

/** What leads to further rights. These come first, so that a list that is cut keeps them. */
const SENSITIVE_VERBS = ['*', 'escalate', 'bind', 'impersonate'];
const SENSITIVE_RESOURCES = /^(?:\*|secrets$|pods\/(?:exec|attach)|nodes\/proxy|serviceaccounts\/token)|rolebindings$/;

export function isRole(object: KubeObject): boolean {
  return isKind(object, 'Role', RBAC_GROUP) || isKind(object, 'ClusterRole', RBAC_GROUP);
}

export function rightsIn(role: KubeObject): Right[] {
  return listAt(role, 'rules').flatMap(rightsInRule);
}

function rightsInRule(rule: unknown): Right[] {
  const list = (key: string): string[] => listAt(rule, key).map((item) => String(item ?? ''));
  const names = list('resourceNames').length > 0 ? list('resourceNames') : [undefined];
  const rights: Right[] = [];
  for (const verb of list('verbs')) {
    for (const resource of list('nonResourceURLs')) rights.push({ verb, resource });
    for (const group of list('apiGroups')) {
      for (const resource of list('resources')) rights.push(...names.map((name) => ({ verb, group, resource, name })));
    }
  }
  return rights;
}

/** Those of `rights` that `held` does not include. */
export function rightsBeyond(rights: readonly Right[], held: readonly Right[]): Right[] {
  const isHeld = includedIn(held);
  return rights.filter((right) => !isHeld(right));
}

/** A test of whether `held` includes a right. */
export function includedIn(held: readonly Right[]): (right: Right) => boolean {
  const targetOf = (resource: string, name = ''): string => `${resource} ${name}`;
  const byTarget = groupBy(held, ({ resource, name }) => (resource.includes('*') ? '*' : targetOf(resource, name)));
  return (right) =>
    ['*', targetOf(right.resource), targetOf(right.resource, right.name)].some((target) =>
      byTarget.get(target)?.some((other) => includes(other, right)),
    );
}

/** As the API server's authorizer matches a request. */
function includes(held: Right, right: Right): boolean {
  if (held.verb !== '*' && held.verb !== right.verb) return false;
  if (held.group === undefined || right.group === undefined) {
    const isPrefix = held.resource.endsWith('*') && right.resource.startsWith(held.resource.replace(/\*+$/, ''));
    return held.group === right.group && (isPrefix || held.resource === right.resource);
  }
  if (held.group !== '*' && held.group !== right.group) return false;
  if (held.name !== undefined && held.name !== right.name) return false;
  return ['*', right.resource, right.resource.replace(/^[^/]+\//, '*/')].includes(held.resource);
}

export function changedRights(before: KubeObject, after: KubeObject): Change['rights'] {
  const oldRights = rightsIn(before);
  const newRights = rightsIn(after);
  return {
    added: describeRights(rightsBeyond(newRights, oldRights)),
    removed: describeRights(rightsBeyond(oldRights, newRights)),
  };
}

/** A line for each set of verbs, such as `get, list on secrets, deployments.apps`. */
export function describeRights(rights: readonly Right[]): string[] {
  const sorted = rights.toSorted((a, b) => Number(isSensitive(b)) - Number(isSensitive(a)));
  const byTarget = groupBy(sorted, (right) => JSON.stringify([resourceOf(right), right.name]));
  const byVerbs = groupBy(byTarget.values(), (same) => [...new Set(same.map(({ verb }) => verb))].sort().join(', '));
  return [...byVerbs].map(([verbs, targets]) => `${verbs} on ${describeTargets(targets.map(([right]) => right))}`);
}

function describeTargets(rights: readonly Right[]): string {
  const targets = [...groupBy(rights, resourceOf)].map(([resource, same]) => {
    const names = same.flatMap(({ name }) => name ?? []);
    return names.length === same.length ? `${resource} (only ${listSome(names, 2)})` : resource;
  });
  return targets.join(', ');
}

function resourceOf({ group, resource }: Right): string {
  if (group === undefined) return `the URL ${resource}`;
  return group === '' ? resource : resource.replace(/(?=\/)|$/, () => `.${group}`);
}

export function isSensitive({ verb, group, resource }: Right): boolean {
  return SENSITIVE_VERBS.includes(verb) || group === '*' || SENSITIVE_RESOURCES.test(resource);
}
