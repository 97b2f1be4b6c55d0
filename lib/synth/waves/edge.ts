import type { Reason, Resource } from '../model';

/** How readily an edge is dropped where it would close a cycle. The highest goes first. */
export const YIELDS = {
  never: 0,
  /** A child construct's dependency on its parent, which includes whatever depends on the child. */
  parent: 1,
  /** A pod needs the bindings of its ServiceAccount. */
  rights: 2,
  /** What a pod's Roles name, a binding's ServiceAccount, and a field that is shaped like a reference. */
  named: 3,
  /** A pod needs the Services and NetworkPolicies that select it, and its Namespace's quotas and limits. */
  selects: 4,
  /** A guess with more evidence than a name: an operator, a Secret's maker, a webhook's parts, a stated kind. */
  likely: 5,
  /** A guess from a name alone. */
  mentioned: 6,
  /** The Services, configs and RBAC inside a dependent construct. They gain nothing by waiting for the dependency. */
  passive: 7,
  /** A Secret that a storage driver reads. The driver tries again until it is there. */
  driver: 8,
  /** What a pod seems to use, if a guess may move that pod. */
  companion: 9,
  /** A webhook waits for its pods. From here on, the two ends also work in one wave. */
  backend: 10,
  /** A guess that an operator or a maker must be ready, and not only exist. */
  ready: 11,
  /** An object waits for a webhook that intercepts it. This and what follows never overtake a `sync-wave`. */
  intercepted: 12,
  /** A workload of which only the name was seen. */
  namesake: 13,
  /** Room for a need of another release that may be true, although it gave way. */
  doubt: 14,
} as const;

/** Every object in `from` needs every object in `to`. */
export interface Edge extends Reason {
  readonly yields: number;
  /** Set on a guess about another release. Without it both keep trying, but the wrong one of two would hang them. */
  readonly crossesReleases?: true;
}

/** An edge without its ends. */
export type Cause = Pick<Edge, 'needs' | 'why' | 'yields' | 'guess'>;

/** An edge as one object sees it. Objects with the same need share its `targets`, which keeps the graph linear. */
export interface Need extends Cause {
  readonly targets: readonly Resource[];
  /** It holds for a target in another release too, although it may give way. */
  readonly mayLeaveRelease?: boolean;
}

/** Whether the edge enters the graph only after the order of the `sync-wave` annotations. */
export function yieldsToSyncWaves({ guess, yields }: Edge): boolean {
  return guess === true && yields >= YIELDS.intercepted;
}
