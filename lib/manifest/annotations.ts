import { type KubeObject, stringAt } from './object';

/** Per-object options travel as annotations, so they mean the same on a construct and in YAML. */
export const HOOKLESS = {
  /** Ids of rules that do not apply to this object, separated by commas. */
  ignore: 'hookless.dev/ignore',
  /** `true`: neither engine prunes the object. */
  protect: 'hookless.dev/protect',
  /** `true`: something in the cluster writes this Secret's or ConfigMap's data. */
  filledInCluster: 'hookless.dev/filled-in-cluster',
  /** `true`: this Job keeps its name. */
  fixedName: 'hookless.dev/fixed-name',
  /** Any text; it enters a Job's hash. */
  rerunToken: 'hookless.dev/rerun-token',
  /** On a former hook: `install`, `upgrade`, `install,upgrade` or `test`. With the lock, it decides when a Job runs. */
  runsAt: 'hookless.dev/runs-at',
  /** On a hook Job: a hash of the ConfigMaps that it uses. */
  configHash: 'hookless.dev/config-hash',
  /** `true` on a hook Job: its release was installed before, whatever the lock says. */
  installed: 'hookless.dev/installed',
  /** On a hook Job: any text. One that the lock has not seen says that its release is not installed yet. */
  firstInstall: 'hookless.dev/first-install',
  /** Objects of its namespace that come no later than this one, as `Kind/name`, separated by commas. */
  startsWith: 'hookless.dev/starts-with',
  /** ConfigMaps whose edits roll this workload's pods, separated by commas. */
  rollsWith: 'hookless.dev/rolls-with',
  /** Jobs that this workload's commands and variables name, separated by commas. That text follows their hashes. */
  namesJobs: 'hookless.dev/names-jobs',
  /** JSON pointers to fields that hold a ConfigMap's name, separated by commas; `*` matches any key or index. */
  configReferences: 'hookless.dev/config-references',
  /** The same for Secrets. */
  secretReferences: 'hookless.dev/secret-references',
  /** Names of variables, keys or files in this object whose values are no secret, separated by commas. */
  notSecret: 'hookless.dev/not-secret',
  /** `true`: a custom resource without a namespace, whose CRD is not at hand to say so. */
  clusterScoped: 'hookless.dev/cluster-scoped',
  /** JSON: what the cluster is to generate for this object. Synth takes it off. See `recipe.ts`. */
  recipe: 'hookless.dev/recipe',
  /** Written by synth on the generator's Job. JSON: the Secrets that it makes. */
  generates: 'hookless.dev/generates',
  /** Written by synth on the generator's Jobs and CronJob. JSON: the user's Secrets that it reads. */
  generatesFrom: 'hookless.dev/generates-from',
  /** What the app's `kinds` say of this object's kind, as JSON. */
  kindFacts: 'hookless.dev/kind',
  /** Written by synth on a shared Application: its releases, separated by commas. */
  releases: 'hookless.dev/releases',
  /** Written by synth on a Job or a config revision: its name without the hash. */
  logicalName: 'hookless.dev/name',
} as const;

/** Labels that synth puts on config revisions. */
export const REVISION_LABEL = {
  config: 'hookless.dev/config',
  revision: 'hookless.dev/revision',
  current: 'hookless.dev/current',
} as const;

/** Labels that synth puts on Flux Kustomizations. */
export const WIRING_LABEL = {
  entry: 'hookless.dev/entry',
  release: 'hookless.dev/release',
  cluster: 'hookless.dev/cluster',
} as const;

export const FLUX = {
  prune: 'kustomize.toolkit.fluxcd.io/prune',
  reconcile: 'kustomize.toolkit.fluxcd.io/reconcile',
  ssa: 'kustomize.toolkit.fluxcd.io/ssa',
  force: 'kustomize.toolkit.fluxcd.io/force',
  substitute: 'kustomize.toolkit.fluxcd.io/substitute',
} as const;

export const ARGO = {
  hook: 'argocd.argoproj.io/hook',
  wave: 'argocd.argoproj.io/sync-wave',
  options: 'argocd.argoproj.io/sync-options',
  compareOptions: 'argocd.argoproj.io/compare-options',
} as const;

export const HELM = {
  hook: 'helm.sh/hook',
  weight: 'helm.sh/hook-weight',
  resourcePolicy: 'helm.sh/resource-policy',
} as const;

/** Where client-side apply keeps a copy of the whole object. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export function annotation(object: KubeObject, key: string): string | undefined {
  return stringAt(object.metadata.annotations, key);
}

/** The items of a comma-separated annotation. */
export function annotationList(object: KubeObject, key: string): string[] {
  const text = annotation(object, key);
  if (text === undefined) return [];
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

/** Flux reads its switches from a label or an annotation, in any case. */
export function hasFluxSetting(object: KubeObject, key: string, value: string): boolean {
  return [annotation(object, key), stringAt(object.metadata.labels, key)].some(
    (found) => found?.toLowerCase() === value.toLowerCase(),
  );
}

/** A copy with these annotations set; `undefined` removes one. */
export function withAnnotations(object: KubeObject, changes: Readonly<Record<string, string | undefined>>): KubeObject {
  const { annotations: before, ...metadata } = object.metadata;
  const merged = Object.entries({ ...before, ...changes }).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  return {
    ...object,
    metadata: merged.length > 0 ? { ...metadata, annotations: Object.fromEntries(merged) } : metadata,
  };
}

/** The value of a comma-separated annotation with these items added. */
export function mergedList(object: KubeObject, key: string, items: readonly string[]): string {
  return [...new Set([...annotationList(object, key), ...items])].join(',');
}

/** Whether the object has this rule switched off for itself. */
export function ignoresRule(object: KubeObject, id: string): boolean {
  return annotationList(object, HOOKLESS.ignore).includes(id);
}

export function withIgnoredRule(object: KubeObject, id: string): KubeObject {
  return withAnnotations(object, { [HOOKLESS.ignore]: mergedList(object, HOOKLESS.ignore, [id]) });
}
