import { createHash } from 'node:crypto';
import { certificatesIn } from './settings';

/** The tags that say which cluster registered a record. */
export interface Owner {
  /** From the cluster's CA: the same after a reinstall, new after a rebuild. Reading it takes no rights. */
  readonly fingerprint: string;
  /** From the `clusterId` setting, which outlives a rebuild. */
  readonly clusterId?: string;
}

const FINGERPRINT = 'hookless-ca:';

export function ownerOf(clusterCa: string, clusterId: string | undefined): Owner {
  // Public keys, not certificates: renewing a CA keeps its key.
  const keys = certificatesIn(clusterCa).map((certificate) => certificate.publicKey.export({ type: 'spki', format: 'pem' }));
  const digest = createHash('sha256').update([...new Set(keys)].sort().join('')).digest('hex');
  return { fingerprint: FINGERPRINT + digest.slice(0, 16), clusterId: clusterId && `hookless-cluster:${clusterId}` };
}

export function tagsOf({ fingerprint, clusterId }: Owner): string[] {
  return clusterId ? [fingerprint, clusterId] : [fingerprint];
}

/** `predecessor`: a cluster with our ID and another CA. `nobody`: made by the Helm chart or by hand. */
export function registeredBy(tags: readonly string[], owner: Owner): 'us' | 'predecessor' | 'nobody' | 'another' {
  const theirId = tags.find((tag) => tag.startsWith('hookless-cluster:'));
  // Clusters can share a CA; their IDs then tell them apart.
  if (theirId && owner.clusterId && theirId !== owner.clusterId) return 'another';
  if (tags.includes(owner.fingerprint)) return 'us';
  if (theirId && theirId === owner.clusterId) return 'predecessor';
  return tags.some((tag) => tag.startsWith(FINGERPRINT)) ? 'another' : 'nobody';
}
