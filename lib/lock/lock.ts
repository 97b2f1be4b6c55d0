import type { ChartLock } from './chart';
import type { HooksLock } from './hooks';

/** What earlier synths decided. With the source, it determines the output. */
export interface Lock {
  readonly cluster?: string;
  /** Where the Flux wiring lives. Absent when there is none. */
  readonly fluxNamespace?: string;
  /** Goes before the names of the Kustomizations and Applications. Absent when they have none. */
  readonly wiringPrefix?: string;
  readonly releases: ReadonlyMap<string, ReleaseLock>;
  /** The objects of plain charts, by key, and whether each is protected from pruning. */
  readonly plainObjects: ReadonlyMap<string, boolean>;
  /** The history of each config and Secret, by the id that `historyId` gives it. */
  readonly revisions: ReadonlyMap<string, readonly RevisionEntry[]>;
  /** By history id. Like `forgotten`, this is a user's decision: synth obeys it and never changes it. */
  readonly rollbacks: ReadonlyMap<string, Rollback>;
  /** By history id, the revisions that must never be emitted again. */
  readonly forgotten: ReadonlyMap<string, readonly string[]>;
  /** Output files that cannot carry our header, so that we know them as ours when they go stale. */
  readonly verbatimFiles: readonly string[];
}

export interface ReleaseLock {
  /** Every wave that has a Kustomization, earliest first. */
  readonly waves: readonly number[];
  /**
   * Waves that stay until `resetWaves`: those from format 1, which did not record what has left them, and those that
   * were empty while the release was suspended.
   */
  readonly pinnedWaves?: readonly number[];
  /** By logical key. */
  readonly objects: ReadonlyMap<string, ObjectLock>;
  /** The release holds what several others need, and comes and goes by itself. */
  readonly shared?: boolean;
  readonly removed?: Removal;
  /** The shared Argo CD Application that has its objects. Absent when it has one to itself, or none. */
  readonly application?: string;
  readonly chart?: ChartLock;
  readonly hooks?: HooksLock;
  /**
   * By `NAMESPACE/SECRET/KEY`, for config with no secret in it that the user puts in a Secret: the digest of its
   * first text, after `IN_GIT` once it has been edited. Without an entry it counts as unedited.
   */
  readonly existingConfig?: Readonly<Record<string, string>>;
  /** Never stored: the base ref does not know this release, so it was never deployed. */
  readonly draft?: boolean;
  /** Never stored: its file has format 1, so a field that is absent may only be unknown. */
  readonly fromFormat1?: boolean;
  /** Never stored: for format 1, the hashes in the names of the deployed output's Jobs. */
  readonly jobHashes?: readonly string[];
}

export interface ObjectLock {
  readonly wave: number;
  /** The other waves that it has been in, but for the last. A cluster that is behind may still have it there. */
  readonly formerWaves?: readonly number[];
  /** The output marks it against pruning. */
  readonly protected?: boolean;
  /** Its name carries a hash. */
  readonly hashed?: boolean;
  /** No longer emitted. Flux may skip the commit that removed it, so its wave still counts if it returns. */
  readonly gone?: boolean;
  /** It was protected when it went, and so is meant to stay in the cluster. Format 1 does not say. */
  readonly left?: boolean;
  /** Never stored: the working copy protects it, or did when it went, and the base ref does not. */
  readonly protectedInDraft?: boolean;
}

export interface ConfigContent {
  readonly data?: Readonly<Record<string, string>>;
  readonly binaryData?: Readonly<Record<string, string>>;
}

/** Where one revision of a Secret gets its values. With neither a spec nor a file, the user creates it. */
export interface SecretSource {
  readonly version?: string;
  /** The `spec` of an ExternalSecret. */
  readonly externalSecret?: Readonly<Record<string, unknown>>;
  /** The text of an encrypted file. */
  readonly sops?: string;
}

export interface RevisionContent extends ConfigContent {
  readonly secret?: SecretSource;
}

/** Holds a config or Secret at an earlier revision, whatever the source says. */
export interface Rollback {
  readonly to: string;
  /** The revision that the source gave at the time. */
  readonly from: string;
}

export interface RevisionEntry extends RevisionContent {
  /** What follows the name: a hash, or the version of a Secret that the user creates. */
  readonly hash: string;
  /** Higher is more recent. Two branches may reach the same number. */
  readonly seq: number;
  /** Logical keys of the workloads that used it since it last became current. */
  readonly consumers: readonly string[];
  /** It replaced a plain ConfigMap, whose name old pods and ReplicaSets still use. */
  readonly adopted?: boolean;
  /** Never stored: the base ref does not know this revision, so only a pin keeps it. */
  readonly draft?: boolean;
}

export const IN_GIT = 'in-git:';

export const EMPTY_LOCK: Lock = {
  releases: new Map(),
  plainObjects: new Map(),
  revisions: new Map(),
  rollbacks: new Map(),
  forgotten: new Map(),
  verbatimFiles: [],
};

export function isEmptyLock(lock: Lock): boolean {
  return lock.releases.size === 0 && lock.revisions.size === 0 && lock.plainObjects.size === 0;
}

/** What happens to the objects of a release that leaves the app. */
export type Removal = 'prune' | 'orphan';
