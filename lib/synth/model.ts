import type { Report } from '../base/report';
import type { ChartLock, ChartPin } from '../lock/chart';
import type { Removal } from '../lock/lock';
import type { Existing } from '../manifest/catalog';
import type { KubeObject } from '../manifest/object';
import type { GeneratorOptions } from './generator/options';
import type { KindFacts } from '../manifest/projects/model';

/** One object on its way through synth. Steps return new resources and never change the ones given. */
export interface Resource {
  readonly object: KubeObject;
  readonly release: string;
  /** Where the user wrote it: a construct path or `file:line`. */
  readonly place: string;
  /** Set on a ConfigMap, Secret or ExternalSecret that is to become revisions. */
  readonly revisioned?: RevisionOptions;
  /** The text of the SOPS file that this Secret comes from. It goes into the output unchanged. */
  readonly sopsFile?: string;
  /** Set on an object that any release may offer; the app emits one copy, and none if the user declares their own. */
  readonly implied?: boolean;
  /** Set once synth has found that a custom resource has no namespace. */
  readonly clusterScoped?: boolean;
}

export interface RevisionOptions {
  /** How many earlier revisions to keep while something uses the config. */
  readonly history: number;
  /** Keep that history even when nothing uses the config. */
  readonly keepUnused?: boolean;
  /** Hashes to keep whatever their age. */
  readonly pins?: readonly string[];
  /** Also emit a mutable copy under the plain name. */
  readonly keepPlainName?: boolean;
  /** For a Secret or an ExternalSecret: a new one makes a new revision. */
  readonly version?: string;
  /** For a Secret: the text of its encrypted file. */
  readonly sopsFile?: string;
}

/**
 * Every object in `from` needs every object in `to` to be ready. Both hold object keys, with names as in the source.
 * Dependencies on one construct share one `to` array, which keeps the graph linear in size.
 */
export interface Dependency {
  readonly from: readonly string[];
  readonly to: readonly string[];
  readonly place: string;
  /** Dropped, object by object, where it would make a cycle. */
  readonly soft?: boolean;
  /** Set by synth itself, for one firm edge between exactly these objects, which lie in one release at each end. */
  readonly reason?: Pick<Reason, 'needs' | 'why'>;
}

/** A Flux Kustomization. */
export interface KustomizationRef {
  /** Its name. */
  readonly name: string;
  /**
   * The namespace of that Kustomization.
   * @default - the namespace of the app's Flux wiring
   */
  readonly namespace?: string;
}

/** A release's own Flux settings. */
export interface ReleaseFluxOptions {
  /**
   * Your own Kustomizations that must be ready first.
   * @default []
   */
  readonly dependsOn?: readonly KustomizationRef[];
  /**
   * How long each wave may take to turn healthy, such as `15m`.
   * @default - the app's timeout
   */
  readonly timeout?: string;
  /**
   * How often Flux corrects drift in this release.
   * @default - the app's interval
   */
  readonly interval?: string;
  /**
   * Flux applies and prunes nothing of this release. Whatever waits for it waits until it is resumed.
   * @default false
   */
  readonly suspend?: boolean;
}

export interface ReleaseInput {
  readonly name: string;
  readonly place: string;
  readonly namespace?: string;
  /** Names of releases that must be ready first, beyond those that objects imply. */
  readonly dependsOn?: readonly string[];
  readonly flux?: ReleaseFluxOptions;
  /** Number the waves afresh, without the lock's memory. */
  readonly resetWaves?: boolean;
  /** Protect every object from pruning, those that synth adds included. */
  readonly protect?: boolean;
  /** Annotate workloads so that Reloader restarts them when a Secret changes. */
  readonly reloader?: boolean;
  readonly generator?: GeneratorOptions;
  /** The remote chart that it comes from. */
  readonly chart?: ChartPin;
  readonly existingConfig?: readonly ExistingConfig[];
}

/** A chart's config files in a Secret that the user creates, and has not chosen by its name. */
export interface ExistingConfig {
  /** Without its data. */
  readonly secret: KubeObject;
  readonly place: string;
  /** By key, the texts that hold no secret. */
  readonly plain: Readonly<Record<string, string>>;
  /** The keys that may hold one. */
  readonly others: readonly string[];
  /** How the user settles whose the config is. */
  readonly fix: string;
}

/** An object of a plain chart: known by identity only, and applied by the user's own Kustomization. */
export interface PlainObject {
  readonly key: string;
  readonly place: string;
  readonly protected: boolean;
}

/** Everything that synth needs to know of an app, as plain data. */
export interface SynthInput {
  readonly releases: readonly ReleaseInput[];
  readonly resources: readonly Resource[];
  readonly dependencies?: readonly Dependency[];
  /** Dependencies that synth must not infer. */
  readonly droppedDependencies?: readonly Dependency[];
  readonly existing?: readonly Existing[];
  /** The app's own entries for other projects' kinds. */
  readonly kinds?: readonly KindFacts[];
  readonly plainObjects?: readonly PlainObject[];
  readonly removed?: ReadonlyMap<string, Removal>;
  readonly revisionRecords?: boolean;
  /** The release that owns what several releases need. */
  readonly sharedRelease?: string;
  /** What to do about a reference to an object that is neither here nor declared as existing. By default, refuse. */
  readonly unknownReferences?: 'refuse' | 'expect';
  /** The namespace of the Flux wiring, if there is any. Changing it moves every object to another Kustomization. */
  readonly fluxNamespace?: string;
  /** Argo CD applies the result, and its syncs may wait without limit. */
  readonly argoCdWaits?: boolean;
  /** The lock is thrown away, so no later synth can be known for an upgrade. */
  readonly keepsNoLock?: boolean;
  /** What was found while the input was put together, to be reported with the rest. */
  readonly report?: Report;
  /** Ids of rules that are switched off. */
  readonly ignoreRules?: readonly string[];
}

/** A finished object, with its final name and annotations. */
export interface Placed extends Resource {
  readonly wave: number;
}

/** Why one object comes no later than another. Both ends are logical keys: Jobs and revisions without their hash. */
export interface Reason {
  readonly from: readonly string[];
  readonly to: readonly string[];
  readonly needs: 'exist' | 'ready';
  /** Such as `mounts` or `addDependency`. */
  readonly why: string;
  /** Set where a general rule inferred the need from names or rights. A guess gives way, and is never an error. */
  readonly guess?: true;
}

export interface WaveRef {
  readonly release: string;
  readonly wave: number;
}

/** A need of objects in another release, and the wave there that completes it. */
export interface OutsideReason extends Reason, WaveRef {}

export interface Wave {
  readonly number: number;
  /** In apply order. Empty for a wave that only the lock remembers. */
  readonly resources: readonly Placed[];
  /** Names of claims here that no running pod mounts; the wave must not wait for them. */
  readonly idleClaims: readonly string[];
  /**
   * Waves of other releases that hold what its objects need: the latest of each release, sorted by release. Each has
   * objects. What an earlier wave or the release's `dependsOn` already waits for is left out.
   */
  readonly waitsFor: readonly WaveRef[];
  /** It holds a chart's test hooks, which come last, or follows them. No other release may wait for it. */
  readonly tests?: boolean;
}

/** Something outside the app that a release needs. */
export interface Expectation {
  readonly kind: string;
  readonly name: string;
  readonly namespace: string;
  readonly keys: readonly string[];
  readonly optional: boolean;
  /** The object of the app that seems to make it, such as `Job create-key`. */
  readonly likelyMaker?: string;
}

export interface SynthesizedRelease {
  readonly name: string;
  readonly namespace?: string;
  readonly flux?: ReleaseFluxOptions;
  readonly chart?: ChartLock;
  /** Earliest first. */
  readonly waves: readonly Wave[];
  /** Releases that the user made it depend on. All of each must be ready before its first wave. */
  readonly dependsOn: readonly string[];
  /** The edges among its own objects. */
  readonly reasons: readonly Reason[];
  /** The causes of its waves' `waitsFor`. */
  readonly outsideReasons: readonly OutsideReason[];
  /** Logical keys of objects that are earlier than their dependents require, because the lock remembers them there. */
  readonly heldByLock: readonly string[];
  readonly expects: readonly Expectation[];
}

export interface RemovedRelease {
  readonly name: string;
  readonly removal: Removal;
  readonly waves: readonly number[];
}
