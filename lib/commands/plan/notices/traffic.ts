// What a NetworkPolicy allows. Where it cannot be shown that one thing includes another, the answer is no.
import { BlockList, isIP } from 'node:net';
import { field, type Fields, fieldsAt, isFields, type KubeObject, listAt, stringAt } from '../../../manifest/object';
import { oncePer } from '../once';

export const DIRECTIONS = ['ingress', 'egress'] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** One peer on one port. What is absent stands for any. */
export interface Allowance {
  readonly peer?: unknown;
  readonly port?: unknown;
}

interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

export function podSelectorOf(policy: KubeObject): unknown {
  return field(policy, 'spec', 'podSelector');
}

export function isolates(policy: KubeObject, direction: Direction): boolean {
  const types = listAt(policy, 'spec', 'policyTypes').map((type) => String(type).toLowerCase());
  if (types.length > 0) return types.includes(direction);
  return direction === 'ingress' || listAt(policy, 'spec', 'egress').length > 0;
}

export function allowancesOf(policy: KubeObject, direction: Direction): Allowance[] {
  const orAny = (items: readonly unknown[]): readonly unknown[] => (items.length > 0 ? items : [undefined]);
  return listAt(policy, 'spec', direction).flatMap((rule) => {
    const peers = orAny(listAt(rule, direction === 'ingress' ? 'from' : 'to'));
    return peers.flatMap((peer) => orAny(listAt(rule, 'ports')).map((port) => ({ peer, port })));
  });
}

export function includesAllowance(wide: Allowance, narrow: Allowance): boolean {
  return includesPeer(wide.peer, narrow.peer) && includesPort(wide.port, narrow.port);
}

function includesPort(wide: unknown, narrow: unknown): boolean {
  if (wide === undefined) return true;
  if (narrow === undefined || protocolOf(wide) !== protocolOf(narrow)) return false;
  const first = field(wide, 'port') ?? undefined;
  const other = field(narrow, 'port');
  if (first === undefined) return true;
  if (typeof first !== 'number' || typeof other !== 'number') return first === other;
  return first <= other && Number(field(narrow, 'endPort') ?? other) <= Number(field(wide, 'endPort') ?? first);
}

function protocolOf(port: unknown): string {
  return stringAt(port, 'protocol') ?? 'TCP';
}

function includesPeer(wide: unknown, narrow: unknown): boolean {
  if (wide === undefined) return true;
  if (narrow === undefined) return false;
  if (field(wide, 'ipBlock') || field(narrow, 'ipBlock')) {
    return includesBlock(field(wide, 'ipBlock'), field(narrow, 'ipBlock'));
  }
  if (!includesSelector(field(wide, 'podSelector'), field(narrow, 'podSelector'))) return false;
  const wideNamespaces = field(wide, 'namespaceSelector');
  const narrowNamespaces = field(narrow, 'namespaceSelector');
  // Without a selector, a peer is in the policy's own namespace.
  if (!wideNamespaces) return !narrowNamespaces;
  return includesSelector(wideNamespaces, narrowNamespaces);
}

function includesBlock(wide: unknown, narrow: unknown): boolean {
  const range = stringAt(narrow, 'cidr') ?? '';
  if (!includesRange(stringAt(wide, 'cidr') ?? '', range)) return false;
  const exceptions = listAt(narrow, 'except').map(String);
  return listAt(wide, 'except')
    .map(String)
    .filter((gap) => includesRange(gap, range) || includesRange(range, gap))
    .every((gap) => exceptions.some((exception) => includesRange(exception, gap)));
}

function includesRange(wide: string, narrow: string): boolean {
  const [network, bits] = wide.split('/');
  const [address, narrowBits] = narrow.split('/');
  const version = isIP(network);
  const isComparable = version !== 0 && version === isIP(address) && /^\d+$/.test(bits);
  if (!isComparable || Number(bits) > (version === 4 ? 32 : 128)) return wide === narrow && wide !== '';
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return Number(bits) <= Number(narrowBits) && list.check(address, family);
}

/** Whether `wide` selects all that `narrow` does. */
export function includesSelector(wide: unknown, narrow: unknown): boolean {
  const given = requirementsOf(narrow);
  return requirementsOf(wide).every((needed) => given.some((requirement) => implies(requirement, needed)));
}

/** Whether no pod can match both. */
export function areDisjoint(a: unknown, b: unknown): boolean {
  const listed = (selector: unknown): Requirement[] => requirementsOf(selector).filter((it) => it.operator === 'In');
  return listed(a).some(({ key, values }) =>
    listed(b).some((other) => other.key === key && !other.values.some((value) => values.includes(value))),
  );
}

function implies(given: Requirement, needed: Requirement): boolean {
  if (given.key !== needed.key) return false;
  if (given.operator !== needed.operator) return given.operator === 'In' && needed.operator === 'Exists';
  if (given.operator === 'NotIn') return needed.values.every((value) => given.values.includes(value));
  return given.values.every((value) => needed.values.includes(value));
}

function requirementsOf(selector: unknown): Requirement[] {
  return isFields(selector) ? requirementsIn(selector) : [];
}

/** Each selector is compared with every other of its namespace. */
const requirementsIn = oncePer((selector: Fields): Requirement[] => {
  const labels = Object.entries(fieldsAt(selector, 'matchLabels'));
  return [
    ...labels.map(([key, value]) => ({ key, operator: 'In', values: [String(value)] })),
    ...listAt(selector, 'matchExpressions').map((expression) => ({
      key: String(field(expression, 'key')),
      operator: String(field(expression, 'operator')),
      values: listAt(expression, 'values').map(String),
    })),
  ];
});

/** `pods with app=web`, or `all pods` */
export function describeSelected(noun: string, selector: unknown): string {
  const requirements = requirementsOf(selector).map(({ key, operator, values }) => {
    if (operator === 'In' && values.length === 1) return `${key}=${values[0]}`;
    return [key, operator, values.join('|')].join(' ').trim();
  });
  return requirements.length > 0 ? `${noun} with ${requirements.join(',')}` : `all ${noun}`;
}

export function describePeer(peer: unknown): string {
  if (peer === undefined) return 'anywhere';
  const range = stringAt(peer, 'ipBlock', 'cidr');
  const exceptions = listAt(peer, 'ipBlock', 'except');
  if (range) return exceptions.length > 0 ? `${range} except ${exceptions.join(', ')}` : range;
  const namespaces = field(peer, 'namespaceSelector');
  const pods = describeSelected('pods', field(peer, 'podSelector'));
  return `${pods} in ${namespaces ? describeSelected('namespaces', namespaces) : 'its namespace'}`;
}

export function describePort(port: unknown): string {
  if (port === undefined) return 'any port';
  const range = [field(port, 'port'), field(port, 'endPort')].filter(Boolean).join('-');
  return `${protocolOf(port)} ${range || 'on any port'}`;
}
