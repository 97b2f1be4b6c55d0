import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../../base/collections';
import { listSome } from '../../../base/text';
import { describe, isKind, type KubeObject } from '../../../manifest/object';
import type { Snapshot } from '../../../output/read/snapshot';
import type { Difference, Sides } from '../difference';
import type { Notice } from '../model';
import { oncePer } from '../once';
import {
  type Allowance,
  allowancesOf,
  areDisjoint,
  describePeer,
  describePort,
  describeSelected,
  type Direction,
  DIRECTIONS,
  includesAllowance,
  includesSelector,
  isolates,
  podSelectorOf,
} from './traffic';

/** Also Cilium's, Calico's and Antrea's kinds, and AdminNetworkPolicy. */
const POLICY_KIND = /NetworkPolicy$/;

const policiesByNamespace = oncePer((snapshot: Snapshot) => {
  const policies = [...snapshot.ofKind('NetworkPolicy').values()].map(({ object }) => object).filter(isStandard);
  return groupBy(policies, ({ metadata }) => metadata.namespace);
});

/** What each of a namespace's policies lets through to the pods that it isolates. */
const isolationsIn = oncePer((policies: KubeObject[]) => {
  const inDirection = (direction: Direction): { pods: unknown; allowances: Allowance[] }[] =>
    policies
      .filter((policy) => isolates(policy, direction))
      .map((policy) => ({ pods: podSelectorOf(policy), allowances: allowancesOf(policy, direction) }));
  return { ingress: inDirection('ingress'), egress: inDirection('egress') };
});

export function* looserPolicies(differences: readonly Difference[], sides: Sides): Iterable<Notice> {
  for (const { change, before, after } of differences) {
    if (!POLICY_KIND.test(change.kind) || change.action === 'leave') continue;
    if (before && after && isDeepStrictEqual(rulesOf(before.object), rulesOf(after.object))) continue;
    const found = judge(before?.object, after?.object, sides);
    if (found) yield { kind: 'network-policy', subject: describe(change), ...found };
  }
}

function rulesOf(policy: KubeObject): unknown {
  return policy.spec ?? policy.specs;
}

function isStandard(policy: KubeObject): boolean {
  return isKind(policy, 'NetworkPolicy', 'networking.k8s.io');
}

function judge(
  before: KubeObject | undefined,
  after: KubeObject | undefined,
  sides: Sides,
): Pick<Notice, 'message' | 'details'> | undefined {
  if (!after) return before && judgeRemoved(before, sides);
  if (!isStandard(after)) return before && { message: 'changes, and may allow more', details: [] };
  const details = DIRECTIONS.flatMap((direction) => newlyAllowed(after, direction, sides));
  if (before) details.unshift(...lostIsolation(before, sides));
  return details.length > 0 ? { message: 'allows more traffic', details } : undefined;
}

function judgeRemoved(policy: KubeObject, sides: Sides): Pick<Notice, 'message' | 'details'> | undefined {
  const isRenamed = neighboursOf(policy, sides.after).some((other) =>
    isDeepStrictEqual(rulesOf(other), rulesOf(policy)),
  );
  if (isRenamed) return undefined;
  if (!isStandard(policy)) return { message: 'is removed', details: [] };
  const details = lostIsolation(policy, sides);
  return { message: details.length > 0 ? 'is removed' : 'is removed; another policy still isolates its pods', details };
}

export function standardPoliciesIn(namespace: string | undefined, snapshot: Snapshot): KubeObject[] {
  return policiesByNamespace(snapshot).get(namespace) ?? [];
}

/** The policies of the same kind in the same namespace. */
function neighboursOf(policy: KubeObject, snapshot: Snapshot): KubeObject[] {
  if (isStandard(policy)) return standardPoliciesIn(policy.metadata.namespace, snapshot);
  const policies = [...snapshot.ofKind(policy.kind).values()].map(({ object }) => object);
  return policies.filter((other) => other.metadata.namespace === policy.metadata.namespace && !isStandard(other));
}

function lostIsolation(oldPolicy: KubeObject, sides: Sides): string[] {
  const pods = podSelectorOf(oldPolicy);
  const policies = neighboursOf(oldPolicy, sides.after);
  const isLimited = (direction: Direction): boolean =>
    policies.some((other) => isolates(other, direction) && includesSelector(podSelectorOf(other), pods));
  const opened = DIRECTIONS.filter((direction) => isolates(oldPolicy, direction) && !isLimited(direction));
  if (opened.length === 0) return [];
  return [`no policy limits the ${opened.join(' and ')} of ${describeSelected('pods', pods)} as a whole any more`];
}

/** Policies add up, so even a new one allows more, if its pods were isolated before. */
function newlyAllowed(policy: KubeObject, direction: Direction, sides: Sides): string[] {
  if (!isolates(policy, direction)) return [];
  const pods = podSelectorOf(policy);
  const overlapping = isolationsIn(neighboursOf(policy, sides.before))[direction].filter(
    (other) => !areDisjoint(other.pods, pods),
  );

  const gained = allowancesOf(policy, direction).filter((allowance) => {
    const allowing = overlapping.filter((other) => other.allowances.some((old) => includesAllowance(old, allowance)));
    const wasAllowedToAll = allowing.some((other) => includesSelector(other.pods, pods));
    return !wasAllowedToAll && allowing.length < overlapping.length;
  });
  const preposition = direction === 'ingress' ? 'from' : 'to';
  return [...groupBy(gained, ({ peer }) => describePeer(peer))].map(([peer, allowances]) => {
    const ports = allowances.map(({ port }) => describePort(port));
    return `${direction} ${preposition} ${peer}: ${listSome(ports)}`;
  });
}
