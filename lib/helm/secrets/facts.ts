import type { FieldPath } from '../../manifest/object';
import type { RandomText, SecretPart } from '../../manifest/recipe';
import type { Source } from '../unhook/model';
import type { Pair } from './pair';
import type { RandomCalls } from './random-calls';

/** What a chart's source and values say of its renders. A stream comes without it. */
export interface ChartFacts {
  readonly calls: RandomCalls;
  readonly markers: readonly Marker[];
  /** What the user gave, less what equals the chart's default. */
  readonly userValues: readonly GivenValue[];
  /** Published passwords that stay as they are. */
  readonly keptDefaults: readonly KeptDefault[];
  /** The passwords that the user gave, less the published ones. */
  readonly passwords?: readonly GivenValue[];
  readonly probes?: Probes;
}

export interface GivenValue {
  readonly path: FieldPath;
  /** As bytes. */
  readonly text: string;
}

/** A value that each render got another text for, so that its copies show. */
export interface Marker {
  readonly path: FieldPath;
  readonly samples: Pair;
  /** What takes its place: a key of the user's Secret, or a new password for a published one. */
  readonly source: SecretPart | RandomText;
  /** The defaults that hold a hash of this published password. They change with it. */
  readonly hashes?: readonly GivenValue[];
}

/** A published password that stays. Where a marker was tried for it, that showed the rest. */
export interface KeptDefault extends GivenValue {
  /** The keys that hold it, as `SECRET/KEY`. */
  readonly keys?: readonly string[];
  /** Completes "it stays, since ...". */
  readonly cause?: string;
}

/** Each is absent if the user gave no such value. */
export interface Probes {
  /** Of the values that look secret, or stand only in a Secret that is replaced. */
  readonly secret?: Probe;
  /** Of the other values that show nowhere. */
  readonly unseen?: Probe;
}

/** A render in which some of the user's values were changed, to see what is derived from them. */
export interface Probe {
  readonly values: readonly GivenValue[];
  /** Absent if the chart refused the changed values. */
  readonly render?: readonly Source[];
}
