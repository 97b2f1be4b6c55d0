import type { Chart } from 'cdk8s';
import type { Problem } from '../base/problems';
import type { ChartPin } from '../lock/chart';
import type { Existing } from '../manifest/catalog';
import type { ExistingConfig } from '../synth/model';
import type { Patch } from '../synth/patches';
import type { ReleaseProps } from './release-props';

/** What a release declares, beside its constructs. */
export interface Declarations {
  readonly props: ReleaseProps;
  readonly existing: Existing[];
  readonly patches: Patch[];
  readonly warnings: Problem[];
  /** Why its chart gave no objects. */
  errors?: readonly Problem[];
  /** The remote chart that it comes from. */
  chart?: ChartPin;
  existingConfig?: readonly ExistingConfig[];
}

/** A Release, as the constructs in it and the render see it. The class itself depends on the render. */
export interface ReleaseScope extends Chart {
  readonly releaseName: string;
  readonly _declared: Declarations;
  addExisting(kind: string, name: string, namespace?: string): void;
  useSecret(secret: { readonly secretName: string }): string;
}
