import type { Reason, Resource } from '../model';

/** How readily an edge is dropped where it would close a cycle. The highest goes first. */
export const YIELDS = {
  never: 0,
  /** A child construct's dependency on its parent, which includes whatever depends on the child. */
  parent: 1,
  /** A pod needs the bindings of its ServiceAccount. */
  rights: 2,
  /** What a pod's Roles name, a binding's ServiceAccount, and what a custom resource seems to refer to. */
  named: 3,
  /** A pod needs the Services and NetworkPolicies that select it, and its Namespace's quotas and limits. */
  selects: 4,
  /** The Services, configs and RBAC inside a dependent construct. They gain nothing by waiting for the dependency. */
  passive: 5,
  /** A Secret that a storage driver reads. The driver tries again until it is there. */
  driver: 6,
} as const;

/** Every object in `from` needs every object in `to`. */
export interface Edge extends Reason {
  readonly yields: number;
}

/** An edge as one object sees it. */
export interface Need extends Pick<Edge, 'needs' | 'why' | 'yields' | 'guess'> {
  readonly target: Resource;
}
