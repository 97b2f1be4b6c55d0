import type { IKustomization } from '@kubernetes-models/flux-cd/kustomize.toolkit.fluxcd.io/v1/Kustomization';
import type { KubeObject } from '../../manifest/object';
import type { KustomizationRef } from '../../synth/model';

export interface HealthCheckExpr {
  /** The API group and version of the kind that is checked. */
  apiVersion: string;
  /** The kind that is checked. */
  kind: string;
  /** A CEL expression that is true when the object is ready. */
  current: string;
  /**
   * A CEL expression that is true while Flux should keep waiting.
   * @default - whenever neither other expression is true
   */
  inProgress?: string;
  /**
   * A CEL expression that is true when the object has failed.
   * @default - Flux waits until its timeout
   */
  failed?: string;
}

export interface FluxDependency extends KustomizationRef {
  /** Takes the place of Flux's own test, which is that the dependency is Ready at the same commit. */
  readonly readyExpr?: string;
}

/** Flux's Kustomization, with the fields that the model package lacks. */
export interface FluxKustomization extends Omit<IKustomization, 'metadata' | 'spec'> {
  /** Kubernetes' object metadata, with a name. */
  metadata: KubeObject['metadata'];
  /** The Kustomization's spec, with two fields that are newer than the typed model. */
  spec: NonNullable<IKustomization['spec']> & {
    /**
     * What Flux does with the applied objects when the Kustomization is deleted.
     * @default - `MirrorPrune`, which is Flux's own
     */
    deletionPolicy?: 'MirrorPrune' | 'Delete' | 'WaitForTermination' | 'Orphan';
    /**
     * CEL expressions that tell Flux when a custom resource is ready.
     * @default - Flux's own health check
     */
    healthCheckExprs?: HealthCheckExpr[];
  };
}

export type Spec = FluxKustomization['spec'];
