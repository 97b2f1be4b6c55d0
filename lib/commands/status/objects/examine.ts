import { describe, formatPath, identityOf, type KubeObject } from '../../../manifest/object';
import type { Entry } from '../../../output/read/snapshot';
import { diagnose } from '../causes';
import { cannotRead, type Finding } from '../finding';
import type { ClusterView } from '../model';
import { withoutAdditions } from './additions';
import { type Difference, differencesOf } from './differences';

/** An object of the output beside the cluster's. */
export interface Examined {
  readonly entry: Entry;
  readonly live?: KubeObject;
  /** The cluster is known not to have it. */
  readonly isAbsent: boolean;
  /** Nor its kind, in the output's version. */
  readonly lacksKind?: boolean;
  readonly differences: readonly Difference[];
  /** Why it is not ready, or could not be read. */
  readonly findings: readonly Finding[];
}

const MOST_FIELDS = 3;

/** Compares an object, and does not ask whether it is ready. */
export async function compareObject(entry: Entry, cluster: ClusterView, hasVariables = false): Promise<Examined> {
  const wanted = entry.object;
  const read = await cluster.get(identityOf(wanted), wanted.apiVersion);
  const nothing = { entry, isAbsent: false, differences: [], findings: [] };
  if (!read.ok && read.reason === 'no-such-kind') return { ...nothing, isAbsent: true, lacksKind: true };
  if (!read.ok) return { ...nothing, findings: [{ ...cannotRead(wanted, read), entry }] };
  if (!read.value) return { ...nothing, isAbsent: true };
  const live = read.value;
  const differences = await withoutAdditions(differencesOf(wanted, live, hasVariables), wanted, live, cluster);
  return { ...nothing, live, differences };
}

export async function examineObject(entry: Entry, cluster: ClusterView, hasVariables: boolean): Promise<Examined> {
  const compared = await compareObject(entry, cluster, hasVariables);
  if (!compared.live) return compared;
  const { health, causes } = await diagnose(compared.live, cluster);
  if (health === 'ready') return compared;
  return { ...compared, findings: causes.map((cause) => ({ ...cause, health, entry })) };
}

export function isOutdated({ isAbsent, differences }: Examined): boolean {
  return isAbsent || differences.length > 0;
}

/** Known not to be ready. */
export function isUnready({ findings }: Examined): boolean {
  return findings.some(({ health }) => health !== 'unknown');
}

/** How these objects are not what the output says, as evidence. */
export function outdatedLines(objects: readonly Examined[]): string[] {
  return objects.flatMap(({ entry, isAbsent, lacksKind, differences }) => {
    const name = describe(entry.object);
    if (lacksKind) return `${name} is missing, and the cluster has no such kind in ${entry.object.apiVersion}`;
    if (isAbsent) return `${name} is missing`;
    return differences.slice(0, MOST_FIELDS).map((difference) => `${name}: ${describeDifference(difference)}`);
  });
}

function describeDifference({ path, values, changedBy }: Difference): string {
  const how = values ? `is ${values.live}, and the output has ${values.wanted}` : 'differs from the output';
  return `${formatPath(path)} ${how}${changedBy ? ` (set by ${changedBy})` : ''}`;
}
