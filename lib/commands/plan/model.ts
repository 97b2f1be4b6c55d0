import type { FieldChange } from '../../manifest/field-changes';
import type { Position } from '../../output/read/tree';

export const DANGER_KINDS = {
  'immutable-field': 'the API server rejects the change, which blocks its wave and every later one',
  'claim-replaced': 'a workload gets another PersistentVolumeClaim in place of the one that holds its data',
  'claim-unmounted': 'nothing mounts a PersistentVolumeClaim any more',
  'data-deleted': 'an object that holds data, or is not known to hold none, is deleted',
  'data-left': 'an object with data is left behind, and a new one of its kind starts empty',
  'protected-too-late': 'an object is deleted, since its protection comes in the same merge as its removal',
  'in-use': 'an object that others need is deleted',
  'address-lost': 'a load balancer is deleted, and its address with it',
  'namespace-changed': 'workloads are deleted in one namespace and created in another',
  'pruned-early': 'a workload is deleted waves before its successor starts',
  'entry-renamed': 'every wave waits for an entry Kustomization of a new name',
  'version-dropped': 'a CRD loses a version that objects use, or may be stored in',
  'field-dropped': 'a CRD loses a field that objects set',
  recreated: 'an object is deleted and created again',
  'revision-dropped': 'a revision that running pods use is deleted',
  'config-pruned': 'a plain ConfigMap or Secret that running pods use is deleted',
  'old-job': 'an earlier version of a Job runs again',
  'lock-lost': 'the lock is gone, and with it the history of waves and revisions',
} as const;

export type DangerKind = keyof typeof DANGER_KINDS;

export interface Danger {
  /** `kind:Kind/namespace/name`, with `@cluster` where there is one. Names carry no hash, so an id outlives edits. */
  readonly id: string;
  readonly kind: DangerKind;
  readonly cluster?: string;
  readonly message: string;
  readonly fix: string;
  readonly accepted: boolean;
}

/** What a change replaces: the same object elsewhere, or the Job or revision before this one. */
export interface Predecessor extends Position {
  readonly name: string;
  readonly fate: 'moved' | 'recreated' | 'kept' | 'pruned' | 'left';
}

/** Something that a reviewer should see, and that does not fail the check. */
export interface Notice {
  readonly kind: 'wider-rights' | 'privileged-pod' | 'network-policy' | 'major-version';
  /** Such as `ServiceAccount shop/web`. */
  readonly subject: string;
  /** Completes the subject to a sentence. */
  readonly message: string;
  readonly details: readonly string[];
  /** For wider rights: the roles that give them. */
  readonly roles?: readonly string[];
}

/** What a field is about, where the short report sums it up in place of showing it. */
export type Topic = 'version' | 'checksum' | 'image' | 'rules' | 'schema';

export interface PlanField extends FieldChange {
  readonly topic?: Topic;
}

/** A missing side means that the container is absent there. */
export interface ImageChange {
  /** Such as `containers[main].image`. */
  readonly field: string;
  readonly before?: string;
  readonly after?: string;
}

/** How the schemas of a CRD change. Fields are named as in a custom resource. */
export interface SchemaChange {
  readonly added: readonly string[];
  readonly removed: readonly string[];
  /** With the keywords that differ, such as `minimum`. */
  readonly changed: readonly { readonly field: string; readonly keywords: readonly string[] }[];
  readonly descriptions: number;
}

export interface Change extends Position {
  /** `leave`: no longer in the output, but no engine prunes it. */
  readonly action: 'create' | 'change' | 'prune' | 'leave';
  readonly group: string;
  readonly kind: string;
  readonly namespace: string;
  /** Its name in the cluster. */
  readonly name: string;
  /** The name without its hash, for a Job or a revision. */
  readonly logicalName?: string;
  readonly previous?: Predecessor;
  readonly fields: readonly PlanField[];
  readonly images?: readonly ImageChange[];
  readonly schema?: SchemaChange;
  /** For a role whose rules change: what it allows anew, and what no longer. */
  readonly rights?: { readonly added: readonly string[]; readonly removed: readonly string[] };
  /** Why this workload's pods are replaced. Absent if they are not. */
  readonly restarts?: readonly string[];
  /** For a Job that runs. */
  readonly runs?: 'first' | 'again';
  /** The API server refuses this change. */
  readonly rejected?: boolean;
  readonly notes: readonly string[];
}

/** Something outside the output that must be in the cluster, and did not have to be before. */
export interface Requirement {
  readonly kind: 'Secret' | 'CustomResourceDefinition';
  /** A Secret's name, or `Kind.group`. */
  readonly name: string;
  readonly namespace: string;
  readonly keys: readonly string[];
  readonly neededBy: readonly string[];
  /** The objects of the output that synth guesses will make it. */
  readonly likelyMadeBy?: readonly string[];
}

export interface ClusterPlan {
  readonly cluster?: string;
  /** By release, then wave. */
  readonly changes: readonly Change[];
  readonly requires: readonly Requirement[];
  readonly notices?: readonly Notice[];
}

export interface Plan {
  readonly from: string;
  readonly to: string;
  readonly dangers: readonly Danger[];
  /** Only the clusters where something changes. */
  readonly clusters: readonly ClusterPlan[];
  /** Files beside the app that changed while its output did not. Only where the app was not run to tell why. */
  readonly changedSource?: readonly string[];
}

export function describePosition({ release, wave, wiring }: Position): string {
  if (release !== undefined) return `${release}, wave ${wave}`;
  return wiring ? 'Flux and Argo CD wiring' : 'plain charts';
}
