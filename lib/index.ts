export { LitmusAgent } from './charts/litmus-agent/litmus-agent';
export type * from './charts/litmus-agent/props';
export type { RegistrarSettings } from './charts/litmus-agent/registrar/contract';
export type { CaSource } from './charts/litmus-agent/registrar/props';
export type * from './charts/puppet/props';
export { PuppetStack } from './charts/puppet/puppet-stack';
export { configure, handOver, includeIdInNames, type ObjectOptions } from './constructs/configure';
export {
  ExternalSecret, type ExternalSecretObject, type ExternalSecretProps, type RemoteRef, type SecretStoreRef,
} from './constructs/external-secret';
export { GitOpsApp, type GitOpsAppProps } from './constructs/gitops-app';
export { HelmChart, type HelmChartProps } from './constructs/helm-chart';
export type { Edit, KindTypes } from './constructs/kinds';
export { Manifest, type ManifestShape } from './constructs/manifest';
export { ManifestFile, type ManifestFileProps } from './constructs/manifest-file';
export { Release, type ReleaseProps } from './constructs/release';
export { type FolderOptions, RevisionedConfigMap, type RevisionedConfigMapProps } from './constructs/revisioned-config-map';
export { RevisionedSecret, type RevisionedSecretProps } from './constructs/revisioned-secret';
export { SecretRef } from './constructs/secret-ref';
export type { KubeObject } from './manifest/object';
export type { FluxKustomization } from './output/flux';
export type { ArgoCdOptions, FluxOptions, FluxSourceRef } from './output/props';
export { HooklessError, type Problem } from './problems';
export type { KustomizationRef, ReleaseFluxOptions, Removal } from './synth/model';
export type { HelmOptions } from './unhook/helm';
export type { ExternalSecretChoice, HookPhase, SecretChoice, UnhookOptions } from './unhook/model';
