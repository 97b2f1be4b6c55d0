/** What `helm template` is asked for. */
export interface HelmOptions {
  /**
   * The chart: a folder, an archive, an `oci://` address, or a name in `repo`.
   * A relative path starts at the folder that synth runs in.
   */
  readonly chart: string;
  /**
   * The address of the chart's repository.
   * @default - `chart` is a path, an `oci://` address, or has the name of a repository that Helm knows
   */
  readonly repo?: string;
  /**
   * The chart's version. Without it, a chart that is not local draws a warning.
   * @default - the newest
   */
  readonly version?: string;
  /**
   * The `sha256:` digest that the chart's archive must have. It replaces the one in the lock.
   * @default - that in the lock, for as long as the version stays
   */
  readonly digest?: string;
  /**
   * Values, which win over `valuesFiles`. They reach Helm on stdin.
   * @default {}
   */
  readonly values?: Readonly<Record<string, unknown>>;
  /**
   * Files of values, or of a Flux HelmRelease or an Argo CD Application; later ones win.
   * @default []
   */
  readonly valuesFiles?: readonly string[];
  /**
   * Render the chart's `crds/` folder too.
   * @default true
   */
  readonly includeCrds?: boolean;
  /**
   * The cluster's version, for charts that test it.
   * @default - the one that your Helm was built for
   */
  readonly kubeVersion?: string;
  /**
   * APIs that the cluster has, such as `monitoring.coreos.com/v1`, for charts that test them.
   * @default []
   */
  readonly apiVersions?: readonly string[];
  /**
   * Further flags of `helm template`.
   * @default []
   */
  readonly helmFlags?: readonly string[];
  /**
   * The program to run.
   * @default 'helm'
   */
  readonly helmExecutable?: string;
}

export const DIGEST = /^sha256:[\da-f]{64}$/;
