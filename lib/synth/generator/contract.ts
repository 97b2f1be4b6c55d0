// What synth and the generator's program agree on. It is bundled, so it imports types only.
import type { SecretPart, Sharing, Template, Value } from '../../manifest/recipe';

/** The recipes of one release, joined. The program reads it as JSON. */
export interface GeneratorConfig {
  /** That of the generator's pods and of its state. */
  readonly namespace: string;
  /** The Secret that keeps every value, a CA's key included. */
  readonly stateName: string;
  readonly cronJobName: string;
  readonly values: Readonly<Record<string, Value>>;
  /** Every `SecretPart` in these states its namespace. */
  readonly secrets: readonly TargetSecret[];
  /** The user's Secrets. The variable `SOURCE_<index>` holds the name of each, which may be that of a revision. */
  readonly sources: readonly NamespacedName[];
  readonly bundles: readonly BundleTarget[];
  readonly restarts: readonly Restart[];
}

export interface NamespacedName {
  readonly namespace: string;
  readonly name: string;
}

export interface ObjectRef {
  readonly kind: keyof typeof RESOURCES;
  readonly namespace?: string;
  readonly name: string;
}

export interface TargetSecret extends NamespacedName {
  readonly type: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  readonly keys: Readonly<Record<string, Template>>;
  readonly shared?: Sharing;
}

export interface BundleTarget extends ObjectRef {
  readonly fields: readonly BundleField[];
}

export interface BundleField {
  /** The name of the webhook, or the key of the ConfigMap. The other kinds have one such field. */
  readonly entry?: string;
  readonly value: string | SecretPart;
}

/** A workload that has to restart to see a new certificate. */
export interface Restart extends ObjectRef {
  /** The names of the certificates that it reads, alone or in a bundle. */
  readonly presents: readonly string[];
  readonly trusts: readonly string[];
}

/** The API version and the plural of each kind that the program touches. */
export const RESOURCES = {
  Secret: ['v1', 'secrets'],
  ConfigMap: ['v1', 'configmaps'],
  Job: ['batch/v1', 'jobs'],
  CronJob: ['batch/v1', 'cronjobs'],
  Deployment: ['apps/v1', 'deployments'],
  StatefulSet: ['apps/v1', 'statefulsets'],
  DaemonSet: ['apps/v1', 'daemonsets'],
  MutatingWebhookConfiguration: ['admissionregistration.k8s.io/v1', 'mutatingwebhookconfigurations'],
  ValidatingWebhookConfiguration: ['admissionregistration.k8s.io/v1', 'validatingwebhookconfigurations'],
  APIService: ['apiregistration.k8s.io/v1', 'apiservices'],
  CustomResourceDefinition: ['apiextensions.k8s.io/v1', 'customresourcedefinitions'],
} as const;

export const GENERATOR_ANNOTATION = {
  /** On the CronJob: the hash of the newest config. A pod with another one must not write. */
  config: 'hookless.dev/generator-config',
  /** Set by the user on the state: what to replace, separated by commas. */
  rotate: 'hookless.dev/rotate',
  /** Set by the program on a pod template. */
  renewed: 'hookless.dev/certificates-renewed',
} as const;

/** What keeps Flux, Argo CD and Helm from deleting a Secret that one of them applied before. */
export const KEEP_ANNOTATIONS = {
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  'argocd.argoproj.io/compare-options': 'IgnoreExtraneous',
  'helm.sh/resource-policy': 'keep',
} as const;

/** On every Secret that the program writes, for backups to select. */
export const GENERATED_LABEL = { 'hookless.dev/generated': 'true' } as const;

export const CONFIG_KEY = 'recipe.json';

/** `ValidatingWebhookConfiguration/policy` or `ConfigMap/shop/trust`, as `--require` takes it. */
export function refId({ kind, namespace, name }: ObjectRef): string {
  return [kind, namespace, name].filter(Boolean).join('/');
}
