import type { Reason } from '../model';

/** How readily an edge gives way where it would close a cycle: the highest first. */
export const YIELDS = {
  never: 0,
  /** A child's dependency on its parent, which includes whatever depends on the child. */
  parent: 1,
  /** A pod's RBAC. */
  rights: 2,
  /** What a pod's Roles name. */
  named: 3,
  /** What selects a pod, and a Namespace's limits. */
  selects: 4,
  /** The Services, configs and RBAC inside a dependent construct. Waiting gains them nothing, and the target may need them. */
  passive: 5,
} as const;

export interface Edge extends Reason {
  readonly yields: number;
}
