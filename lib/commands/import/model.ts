import type { Problem } from '../../base/problems';
import type { ValuesWarning } from '../../helm/values/values';

/** It is printed to stderr, and as a comment above its `prop`. */
export type ImportWarning = Problem & Partial<ValuesWarning>;

export interface ImportedPatch {
  readonly kind: string;
  readonly name: string;
  /** What `kustomizePatch` takes. */
  readonly body: object;
}

export interface ImportedRelease {
  /** The class, as the package exports it. */
  readonly constructName: string;
  readonly releaseName: string;
  /** Plain data and SecretRefs. */
  readonly props: object;
  readonly warnings: readonly ImportWarning[];
  readonly patches?: readonly ImportedPatch[];
  /** The names of other releases of the app. */
  readonly dependsOn?: readonly string[];
}

export interface ImportedApp {
  readonly releases: readonly ImportedRelease[];
  /** Those that are about no one release. */
  readonly warnings?: readonly Problem[];
  /** A line for each object of the input that is not in the app. */
  readonly notTaken?: readonly string[];
}
