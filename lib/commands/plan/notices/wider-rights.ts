import { getOrAdd, groupBy } from '../../../base/collections';
import { listSome } from '../../../base/text';
import { compareText } from '../../../manifest/kinds';
import { logicalIdentity } from '../../../manifest/logical-name';
import { describe, describeKey, type KubeObject, parseKey, stringAt } from '../../../manifest/object';
import { podSpecsOf } from '../../../manifest/pods';
import type { Difference, Sides } from '../difference';
import type { Notice } from '../model';
import { Access, type Grant, holdersOf, isBinding, serviceAccount } from './access';
import { describeRights, includedIn, isRole, isSensitive, type Right, rightsBeyond } from './rights';

type Accesses = Record<keyof Sides, Access>;

/** Kubernetes' own roles for users. Each includes those before it. */
const USER_ROLES = ['view', 'edit', 'admin', 'cluster-admin'];
const EVERYTHING: Right[] = [
  { verb: '*', group: '*', resource: '*' },
  { verb: '*', resource: '*' },
];

/** Compares what each subject may do, so a rule that moves, or a role that is renamed, is no change. */
export function* widerRights(differences: readonly Difference[], sides: Sides): Iterable<Notice> {
  const changed = differences.filter(changesRbac);
  const switches = differences.flatMap(accountSwitchOf);
  const newcomers = differences.flatMap(newcomerOf);
  if (changed.length === 0 && switches.length === 0 && newcomers.length === 0) return;
  const access = { before: new Access(sides.before), after: new Access(sides.after) };

  const roleKeys = new Set(changed.flatMap(({ after }) => (after && isRole(after.object) ? after.key : [])));
  if (roleKeys.size > 0) access.after.aggregators.forEach((key) => roleKeys.add(key));
  const holders = new Set([
    ...changed.flatMap(({ after }) => (after ? holdersOf(after.object) : [])),
    ...[...roleKeys].flatMap((key) => access.after.holdersOfRole(key)),
  ]);
  for (const holder of holders) {
    yield* gainsOf(holder, access.before.grantsOf(holder), access.after.grantsOf(holder), access);
  }
  // Many workloads may take the same step.
  const gainsByStep = new Map<string, Notice[]>();
  for (const { workload, from, to } of switches) {
    const gains = getOrAdd(gainsByStep, `${from} ${to}`, () =>
      gainsOf(to, access.before.grantsOf(from), access.after.grantsOf(to), access),
    );
    yield* gains.map((notice) => ({
      ...notice,
      subject: workload,
      message: `now runs as ${to}, and ${notice.message}`,
    }));
  }
  for (const [account, same] of groupBy(newcomers, ({ account }) => account)) {
    yield* newHolders(
      account,
      same.map(({ workload }) => workload),
      access,
    );
  }
  for (const key of roleKeys) yield* widerRole(key, access);
}

function changesRbac({ change, after }: Difference): boolean {
  if (!after || !(isRole(after.object) || isBinding(after.object))) return false;
  return change.action === 'create' || change.fields.some(({ topic }) => topic !== 'version');
}

function accountSwitchOf({ before, after }: Difference): { workload: string; from: string; to: string }[] {
  const from = before && accountOf(before.object);
  const to = after && accountOf(after.object);
  if (!after || !from || !to || from === to) return [];
  return [{ workload: describe(logicalIdentity(after.object)), from, to }];
}

/** A workload whose pods had no token: it is new, or they declined one. */
function newcomerOf({ before, after }: Difference): { workload: string; account: string }[] {
  const account = after && accountOf(after.object);
  if (!after || !account || declinesToken(after.object)) return [];
  if (before && !declinesToken(before.object)) return [];
  return [{ workload: describe(logicalIdentity(after.object)), account }];
}

function declinesToken(workload: KubeObject): boolean {
  return podSpecsOf(workload).every(({ spec }) => spec.automountServiceAccountToken === false);
}

/** No rule changes when new pods use a strong ServiceAccount that was there before. Only its gravest rights count. */
function newHolders(account: string, workloads: readonly string[], access: Accesses): Notice[] {
  const grantKey = ({ roleKey, namespace }: Grant): string => `${roleKey} ${namespace}`;
  const oldGrants = new Set(access.before.grantsOf(account).map(grantKey));
  const kept = access.after.grantsOf(account).filter((grant) => oldGrants.has(grantKey(grant)));
  const { grave } = rightsGained([], kept, access);
  if (grave.length === 0) return [];
  const message = `gives its rights to the new pods of ${listSome(workloads, 3)}`;
  return [{ kind: 'wider-rights', subject: account, message, details: grave }];
}

function accountOf(workload: KubeObject): string | undefined {
  const [pod] = podSpecsOf(workload);
  if (!pod) return undefined;
  const name = stringAt(pod.spec, 'serviceAccountName') || stringAt(pod.spec, 'serviceAccount') || 'default';
  return serviceAccount(workload.metadata.namespace ?? '', name);
}

function gainsOf(subject: string, before: readonly Grant[], after: readonly Grant[], access: Accesses): Notice[] {
  const { grave, others, roles } = rightsGained(before, after, access);
  const details = [...grave, ...others];
  if (details.length === 0) return [];
  const message = `gains rights through ${listSome(roles, 1)}`;
  return [{ kind: 'wider-rights', subject, message, details, roles: [...new Set(roles)] }];
}

/** Lines for the rights that lead to further ones, lines for the others, and the roles that give them. */
function rightsGained(
  before: readonly Grant[],
  after: readonly Grant[],
  access: Accesses,
): Record<'grave' | 'others' | 'roles', string[]> {
  const grave: string[] = [];
  const others: string[] = [];
  const roles: string[] = [];
  const widestFirst = after.toSorted((a, b) => compareText(a.namespace, b.namespace));
  for (const [namespace, grants] of groupBy(widestFirst, (grant) => grant.namespace)) {
    const oldGrants = before.filter((grant) => grant.namespace === '' || grant.namespace === namespace);
    const held = oldGrants.flatMap(({ roleKey }) => knownRights(roleKey, access.before));
    const isHeld = includedIn(held);
    const gained: Right[] = [];
    const where = namespace ? `in ${namespace}` : 'cluster-wide';
    for (const { roleKey } of grants) {
      const rights = access.after.rightsOf(roleKey);
      const beyond = (rights ?? []).filter((right) => !isHeld(right));
      const isNewOutside = !rights && !holdsRole(oldGrants, held, roleKey);
      if (isNewOutside) grave.unshift(`${where}: all of ${describeOutsideRole(roleKey)}`);
      if (isNewOutside || beyond.length > 0) roles.push(describeKey(roleKey));
      gained.push(...beyond);
    }
    const linesOf = (rights: Right[]): string[] => describeRights(rights).map((text) => `${where}: ${text}`);
    grave.push(...linesOf(gained.filter(isSensitive)));
    others.push(...linesOf(gained.filter((right) => !isSensitive(right))));
  }
  return { grave, others, roles };
}

function knownRights(roleKey: string, access: Access): Right[] {
  return access.rightsOf(roleKey) ?? (userRoleRank(roleKey) === USER_ROLES.length - 1 ? EVERYTHING : []);
}

function holdsRole(grants: readonly Grant[], held: readonly Right[], roleKey: string): boolean {
  if (rightsBeyond(EVERYTHING, held).length === 0) return true;
  const rank = userRoleRank(roleKey);
  return grants.some((grant) => grant.roleKey === roleKey || (rank >= 0 && userRoleRank(grant.roleKey) > rank));
}

function userRoleRank(roleKey: string): number {
  const { kind, name } = parseKey(roleKey);
  return kind === 'ClusterRole' ? USER_ROLES.indexOf(name) : -1;
}

function describeOutsideRole(roleKey: string): string {
  const isBuiltIn = userRoleRank(roleKey) >= 0 || parseKey(roleKey).name.startsWith('system:');
  return isBuiltIn ? `the built-in ${describeKey(roleKey)}` : `${describeKey(roleKey)}, which is not in the output`;
}

/** What no subject's rights tell: a role that is bound elsewhere, or takes in roles from outside the output. */
function widerRole(key: string, { before, after }: Accesses): Notice[] {
  const oldRights = before.rightsOf(key);
  if (!oldRights) return [];
  const oldSelectors = before.selectorsOf(key);
  const selectors = after.selectorsOf(key).filter((selector) => !oldSelectors.includes(selector));
  const details = selectors.map((selector) => `all of any ClusterRole that matches ${selector}`);
  if (after.holdersOfRole(key).length === 0) {
    details.push(...describeRights(rightsBeyond(after.rightsOf(key) ?? [], oldRights)));
  }
  if (details.length === 0) return [];
  const subject = describeKey(key);
  return [
    { kind: 'wider-rights', subject, message: 'gives more to whoever is bound to it', details, roles: [subject] },
  ];
}
