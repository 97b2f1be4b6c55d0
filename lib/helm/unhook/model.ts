import type { Report } from '../../base/report';
import type { Hook, Phase, Stage } from '../../manifest/hooks';
import type { FieldPath, KubeObject } from '../../manifest/object';
import type { RevisionOptions } from '../../synth/model';

/** When a hook or a Job runs: before the workloads, with them, after them, or never. `auto` changes nothing. */
export type HookPhase = Phase | 'skip' | 'auto';
export const HOOK_PHASES: readonly string[] = ['pre', 'main', 'post', 'skip', 'auto'] satisfies HookPhase[];

/** A chart's Secret, to be fetched by the External Secrets Operator. */
export interface ExternalSecretChoice {
  /** The store of External Secrets that holds the values. */
  readonly store: {
    /** The name of the store object. */
    readonly name: string;
    /**
     * Whether the store is in the Secret's namespace or is cluster-wide.
     * @default 'SecretStore'
     */
    readonly kind?: 'SecretStore' | 'ClusterSecretStore';
  };
  /**
   * The secret at the provider, with one property for each key. A `*` in it stands for the Secret's name.
   * @default - the Secret's name
   */
  readonly key?: string;
}

/**
 * What becomes of a Secret that a chart renders with values. `'existing'` leaves it out, since it is in the cluster by
 * other means; a SecretRef does the same and points references at that name; `'keep'` commits the values.
 */
export type SecretChoice =
  | 'existing'
  | 'keep'
  | {
      /** The name of a Secret of yours to use in place of the chart's. Any `SecretRef` has it. */
      readonly secretName: string;
    }
  | ExternalSecretChoice;

/** One key of a Secret of yours, in the release's namespace. */
export interface SecretKeyChoice {
  /** The Secret that holds the value, as a `SecretRef`. */
  readonly secret: {
    /** The name of that Secret. */
    readonly secretName: string;
  };
  /** The key whose value to take. */
  readonly key: string;
}

/** Each name in these options is `NAME` or `NAMESPACE/NAME`, and may end in `*`. */
export interface UnhookOptions {
  /**
   * By the name of a Secret that the chart renders with values: what to use instead.
   * @default - such a Secret is made in the cluster
   */
  readonly secrets?: Readonly<Record<string, SecretChoice>>;
  /**
   * By the path of a value, as for `--set`: the key of your Secret that the cluster fills it from.
   * In `values`, `{ secret, key }` does the same in place.
   * @default {}
   */
  readonly valuesFromSecrets?: Readonly<Record<string, SecretKeyChoice>>;
  /**
   * What may be in git though the chart puts it in a Secret: paths of values or their parents, and `SECRET/KEY`.
   * @default []
   */
  readonly notSecret?: readonly string[];
  /**
   * ConfigMaps to turn into config revisions.
   * @default []
   */
  readonly revisions?: readonly string[];
  /**
   * By the name of a hook or a Job: when it runs. `'auto'` only silences the warnings about it.
   * @default - what its annotations say
   */
  readonly phases?: Readonly<Record<string, HookPhase>>;
  /**
   * The release is installed, by Helm or by an earlier commit. Install-only hooks are left out.
   * @default - it is if the lock has it
   */
  readonly installed?: boolean;
  /**
   * Any text. One that the lock has not seen makes this a first install, for a draft or an empty cluster.
   * @default - it is one if the lock lacks the release
   */
  readonly firstInstall?: string;
  /**
   * By the name of a Job: any text. One that the lock has not seen runs the Job again, an install-only hook too.
   * @default {}
   */
  readonly rerun?: Readonly<Record<string, string>>;
  /**
   * Keep the test hooks, as a last wave that nothing waits for.
   * @default false
   */
  readonly keepTests?: boolean;
  /**
   * Jobs whose names get no hash.
   * @default []
   */
  readonly keepJobNames?: readonly string[];
  /**
   * Ids of rules that do not apply to the chart's objects.
   * @default []
   */
  readonly ignoreRules?: readonly string[];
}

/** How the caller's users write each option, for messages. */
export interface Spelling {
  readonly options: Readonly<
    Record<'secrets' | 'valuesFromSecrets' | 'revisions' | 'phases' | 'keepJobNames' | 'rerun', string>
  >;
  readonly keepTests: string;
  phase(name: string, phase: HookPhase): string;
  secret(name: string): string;
  notSecret(paths: readonly string[]): string;
  valuesFromSecrets(paths: readonly FieldPath[]): string;
  keepJobName(name: string): string;
  ignore(rule: string): string;
}

export interface Context {
  readonly options: UnhookOptions;
  readonly spelling: Spelling;
  readonly report: Report;
}

/** An object as a chart rendered it, with its namespace settled. */
export interface Source {
  readonly object: KubeObject;
  readonly place: string;
  /** The chart gave it no namespace. */
  readonly namespaceImplied?: boolean;
}

/** An object on its way. Steps return new items and never change the ones given. */
export interface Item extends Source {
  readonly stage: Stage;
  /** What it was in the chart. */
  readonly hook?: Hook;
  /** The user chose its phase, so nothing moves it. */
  readonly pinned?: boolean;
  /** The user has named it among the phases, so nothing warns of its place. */
  readonly quiet?: boolean;
  readonly revisioned?: RevisionOptions;
}

export function warn({ report }: Context, { place }: Source, message: string, fix: string): void {
  report.warnings.push({ place, message, fix });
}
