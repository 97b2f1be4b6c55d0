/** What a release's hooks need to know of the last synth. A release without hooks has none of it. */
export interface HooksLock {
  /** Hashes of the `rerun` and `firstInstall` tokens that were acted on. One that returns does nothing. */
  readonly requests: readonly string[];
  /** By logical key: the hooks, the workloads, and the ConfigMaps that those use. */
  readonly tracked: Readonly<Record<string, Tracked>>;
}

export interface Tracked {
  /** Changes with the object's content. It covers nothing that is not in the output. */
  readonly digest: string;
  /** For a hook: when it runs. */
  readonly runsAt?: string;
  /** For a hook that is or was in the output: what follows its name. Empty for none. */
  readonly hash?: string;
  /** A Job from format 1 whose text has other Jobs' names without their hashes. It stays so until it runs again. */
  readonly literal?: boolean;
  /** For a workload from format 1: the hash of the ConfigMaps that it rolls with. Its pods get it once it changes. */
  readonly unrolled?: string;
}
