import type { Construct } from 'constructs';
import type { Problem } from '../base/problems';
import type { Release } from '../constructs/release';
import type { ReleaseProps } from '../constructs/release-props';
import type { Keys } from '../helm/values/schema';
import type { Values, ValuesWarning } from '../helm/values/values';
import type { KubeObject } from '../manifest/object';

/** What Helm calls `.Release`. */
export interface ChartContext {
  /** What a Helm chart reads as `.Release.Name`. */
  readonly releaseName: string;
  /** What a Helm chart reads as `.Release.Namespace`. */
  readonly namespace: string;
}

export interface MappedValues<Props> {
  /** Plain data and SecretRefs: `namespace`, and what differs from the construct's defaults. It has no `name`. */
  readonly props: Props;
  /** What the user should know about the values, such as keys that have no effect. */
  readonly warnings: readonly ValuesWarning[];
}

/** A Helm chart that a construct replaces. */
export interface ChartDefinition<Props extends ReleaseProps = ReleaseProps> {
  /** CHART on the command line. */
  readonly name: string;
  /** The class, as the package exports it. */
  readonly constructName: string;
  /** Every key of the chart's values. */
  readonly keys: Keys;
  /** Throws a HooklessError with every value that cannot be used. */
  toProps(values: Values, context: ChartContext): MappedValues<Props>;
  /**
   * Puts values keys in place of the props that a message of the construct names.
   * @default - messages name the props
   */
  readonly inValuesTerms?: (text: string) => string;
  /**
   * Adoption notes: what would go wrong if `ours` took over from the `installed` objects of a Helm release. It is
   * called for every release, so it must recognise its own objects. Each problem stops `adopt`.
   * @default - only the checks that `adopt` makes for every chart
   */
  readonly adoptionProblems?: (installed: readonly KubeObject[], ours: readonly KubeObject[]) => Problem[];
  /** Makes the release. */
  create(scope: Construct, id: string, props: Props): Release;
}
