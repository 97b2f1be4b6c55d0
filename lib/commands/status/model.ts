import type { Identity, KubeObject } from '../../manifest/object';

/** A kind of object. The core group is the empty string. */
export type ObjectType = Pick<Identity, 'group' | 'kind'>;

/** Why a read gave nothing. `failed` is anything else, such as a timeout or a kubelet that does not answer. */
export interface Unread {
  readonly ok: false;
  readonly reason: 'forbidden' | 'no-such-kind' | 'failed';
  readonly message: string;
}

export type Read<T> = { readonly ok: true; readonly value: T } | Unread;

export interface LogRequest {
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
  /** The log of the container's last run, in place of the present one. */
  readonly previous?: boolean;
  /** How many lines from the end. */
  readonly lines: number;
}

/**
 * A cluster at one moment, for reading only. Answers are remembered, and reads that start together are batched, so ask
 * freely and use `Promise.all`. A Secret comes with its keys, and with the empty string for each value.
 */
export interface ClusterView {
  /** The value is undefined if there is no such object. Without `apiVersion`, it comes as the cluster prefers. */
  get(identity: Identity, apiVersion?: string): Promise<Read<KubeObject | undefined>>;
  /** `namespace` is '' for a kind without one, or for all namespaces. */
  list(type: ObjectType, namespace: string): Promise<Read<readonly KubeObject[]>>;
  /** The value is undefined if no CRD defines the kind. */
  crdOf(type: ObjectType): Promise<Read<KubeObject | undefined>>;
  /** The core Events about this object, and not about an earlier one of its name. The newest is last. */
  events(object: KubeObject): Promise<Read<readonly KubeObject[]>>;
  logs(request: LogRequest): Promise<Read<readonly string[]>>;
}

/**
 * Why something is not live. Text is in lower case, without a final period. It may hold the cluster's text as it came:
 * the report escapes it and hides what looks like a secret.
 */
export interface Cause {
  /** In kebab case, such as `image-pull`. Scripts rely on it. */
  readonly id: string;
  /** Where the cause shows, such as the pod of a Deployment. */
  readonly object: Identity;
  /** One line that says what is wrong. */
  readonly message: string;
  /** The events, conditions or last log lines that show it, a line each. */
  readonly evidence: readonly string[];
  readonly fix: string;
  /** What has to come first, such as a missing Secret. If the output has or makes that, the report goes on there. */
  readonly waitsFor?: Identity;
}

/** `progressing` may end by itself, `stuck` needs someone, and `unknown` could not be read or judged. */
export type Health = 'ready' | 'progressing' | 'stuck' | 'unknown';

/** Any health but `ready` has at least one cause, the likeliest root first. */
export interface Diagnosis {
  readonly health: Health;
  readonly causes: readonly Cause[];
}
