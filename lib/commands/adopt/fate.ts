import { goesLast, isCustomResource } from '../../manifest/kinds';
import type { Fields, KubeObject } from '../../manifest/object';
import { podSpecsOf } from '../../manifest/pods';
import type { Installed } from './installed';
import type { Lingering } from './lingering';

/** Our apply takes the object over in place. */
export interface Adopted {
  readonly type: 'adopt';
  readonly installed: Installed;
  readonly ours: KubeObject;
  readonly lingering: Lingering;
  /** A merge patch without which that apply is rejected. */
  readonly patchFirst?: Fields;
}

/** The object is deleted, and ours is created in its wave. */
export interface Replaced {
  readonly type: 'replace';
  readonly installed: Installed;
  readonly ours: KubeObject;
  readonly reasons: readonly string[];
  /** Its pods are orphaned, and run on until ours rolls them. */
  readonly keepsPods: boolean;
}

/** The object cannot be changed into ours, and it holds data, so it cannot be deleted either. */
export interface InConflict {
  readonly type: 'conflict';
  readonly installed: Installed;
  readonly reasons: readonly string[];
}

/**
 * The object is not in our output.
 * - `use`: it stays, since the output uses it.
 * - `generate`: it stays, and the output's generator takes it over with its values.
 * - `overwrite`: it stays, and a controller such as External Secrets writes it anew for the output.
 * - `leave`: it stays, since it may hold data.
 * - `stop`: it is deleted before the deployment, since it mounts a claim that the output needs.
 * - `remove`: it is deleted after the deployment.
 */
export interface NotInOutput {
  readonly type: 'use' | 'generate' | 'overwrite' | 'leave' | 'stop' | 'remove';
  readonly installed: Installed;
}

/** What becomes of one installed object. */
export type Fate = Adopted | Replaced | InConflict | NotInOutput;

export const DATA_KINDS = [
  'PersistentVolumeClaim',
  'PersistentVolume',
  'Namespace',
  'CustomResourceDefinition',
  'Secret',
];

/** A custom resource may well be a database, unless it is of a kind that only watches or routes to others. */
export function holdsData(object: KubeObject): boolean {
  if (isCustomResource(object)) return !goesLast(object);
  return DATA_KINDS.includes(object.kind);
}

export function isWorkload(object: KubeObject): boolean {
  return !isCustomResource(object) && podSpecsOf(object).length > 0;
}
