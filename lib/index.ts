export { LitmusExperiment } from './charts/litmus-agent/experiment/litmus-experiment';
export type * from './charts/litmus-agent/experiment/props';
export { LitmusAgent } from './charts/litmus-agent/litmus-agent';
export type * from './charts/litmus-agent/props';
export type { RegistrarSettings } from './charts/litmus-agent/registrar/contract';
export type { CaSource } from './charts/litmus-agent/registrar/props';
export type * from './charts/puppet/props';
export { PuppetStack } from './charts/puppet/puppet-stack';
export { configure, handOver, includeIdInNames } from './constructs/configure';
export { dropDependency } from './constructs/drop-dependency';
export type { ObjectOptions } from './constructs/object-options';
export {
  ExternalSecret,
  type ExternalSecretObject,
  type ExternalSecretProps,
  type RemoteRef,
  type SecretStoreRef,
} from './constructs/external-secret';
export { GeneratedSecret } from './constructs/generated-secret';
export type {
  CaBundleOptions,
  EncodedParts,
  GeneratedBytes,
  GeneratedCertificate,
  GeneratedPrivateKey,
  GeneratedSecretProps,
  GeneratedText,
  GeneratedUuid,
  GeneratedValue,
  PublicKeyPart,
  SecretKeyPart,
  TemplatePart,
} from './constructs/generated-secret-props';
export type { Encoding, KeyAlgorithm } from './manifest/recipe';
export type { GeneratorOptions } from './synth/generator/options';
export { GitOpsApp, type GitOpsAppProps } from './constructs/gitops-app';
export { HelmChart, type HelmChartProps } from './constructs/helm-chart';
export type { Edit, KindTypes } from './constructs/kinds';
export { kustomizePatch } from './constructs/kustomize-patch';
export { Manifest, type ManifestShape } from './constructs/manifest';
export { ManifestFile, type ManifestFileProps } from './constructs/manifest-file';
export { Release } from './constructs/release';
export type { ReleaseProps } from './constructs/release-props';
export {
  type FolderOptions,
  RevisionedConfigMap,
  type RevisionedConfigMapProps,
} from './constructs/revisioned-config-map';
export { RevisionedSecret, type RevisionedSecretProps } from './constructs/revisioned-secret';
export { SecretRef } from './constructs/secret-ref';
export { synthForTest, type SynthesizedApp, type SynthForTestOptions } from './constructs/synth-for-test';
export type { KubeObject } from './manifest/object';
export type { FluxKustomization } from './output/flux/model';
export type { ArgoCdOptions, FluxOptions, FluxPostBuild, FluxSourceRef, FluxVariableSource } from './output/props';
export { HooklessError, type Problem } from './base/problems';
export type { KustomizationRef, ReleaseFluxOptions } from './synth/model';
export type { Removal } from './lock/lock';
export type { HelmOptions } from './helm/chart/options';
export type {
  ExternalSecretChoice,
  HookPhase,
  SecretChoice,
  SecretKeyChoice,
  UnhookOptions,
} from './helm/unhook/model';
export type {
  Conditional,
  FieldTest,
  KindFacts,
  MadeObject,
  Readiness,
  ReferenceField,
} from './manifest/projects/model';
