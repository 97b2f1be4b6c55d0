import type { IKustomization } from '@kubernetes-models/flux-cd/kustomize.toolkit.fluxcd.io/v1/Kustomization';
import type { KubeObject } from '../../manifest/object';
import type { KustomizationRef } from '../../synth/model';

export interface HealthCheckExpr {
  apiVersion: string;
  kind: string;
  current: string;
  inProgress?: string;
  failed?: string;
}

export interface FluxDependency extends KustomizationRef {
  /** Takes the place of Flux's own test, which is that the dependency is Ready at the same commit. */
  readonly readyExpr?: string;
}

/** Flux's Kustomization, with the fields that the model package lacks. */
export interface FluxKustomization extends Omit<IKustomization, 'metadata' | 'spec'> {
  metadata: KubeObject['metadata'];
  spec: NonNullable<IKustomization['spec']> & {
    deletionPolicy?: 'MirrorPrune' | 'Delete' | 'WaitForTermination' | 'Orphan';
    healthCheckExprs?: HealthCheckExpr[];
  };
}

export type Spec = FluxKustomization['spec'];
