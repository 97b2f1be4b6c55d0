import type { Shape } from '../base/props/shape';
import * as is from '../base/props/shapes';
import { ruleIds } from './prop-shapes';

/**
 * Options for a construct's objects.
 * Each applies to the kinds that it names, and an inner construct's setting wins.
 */
export interface ObjectOptions {
  /**
   * Keeps Flux and Argo CD from pruning the objects.
   * @default - true for PersistentVolumeClaims, PersistentVolumes, Namespaces, CRDs, objects filled in the cluster, and
   * custom resources whose kind holds data
   */
  readonly protect?: boolean;
  /**
   * Secrets and ConfigMaps: something in the cluster writes the data, so a sync must not reset or prune it.
   * @default - true for a Secret without data
   */
  readonly filledInCluster?: boolean;
  /**
   * Jobs: keep the name free of a hash. Flux then replaces the Job when it changes; under Argo CD, delete it yourself.
   * @default false
   */
  readonly fixedName?: boolean;
  /**
   * Jobs: any text. Change it to run the Job again.
   * @default - the Job runs only when its spec changes
   */
  readonly rerunToken?: string;
  /**
   * Write a Secret's values, and text in any object that looks like a secret, to the committed output.
   * @default false
   */
  readonly allowSecretValues?: boolean;
  /**
   * Names of variables, keys or files whose values are no secret, whatever they look like.
   * @default []
   */
  readonly notSecret?: readonly string[];
  /**
   * Let Flux replace `${NAME}` with the variables of the app's `flux.postBuild`. Revisions are never substituted.
   * @default - false, with a warning if a ManifestFile has such text
   */
  readonly substitute?: boolean;
  /**
   * Ids of rules that do not apply.
   * @default []
   */
  readonly ignoreRules?: readonly string[];
  /**
   * JSON pointers to further fields that name a ConfigMap, such as `/spec/configMaps/*`.
   * @default - pod specs, fields called `configMap`, `configMapRef` or `configMapKeyRef`, and `{ kind, name }`
   */
  readonly configReferences?: readonly string[];
  /**
   * The same for Secrets.
   * @default - pod specs, fields that end in `secretRef` or `secretKeyRef`, `{ name, key }` and `{ kind, name }`
   */
  readonly secretReferences?: readonly string[];
  /**
   * Custom resources: JSON pointers to free-form parts where `null` means something, such as `/spec/config`.
   * @default - Helm values, and what the CRD allows if it is in the app; any other is left out, with a warning
   */
  readonly keepNulls?: readonly string[];
  /**
   * Custom resources: the kind has no namespace.
   * @default - what the CRD says if it is in the app, and otherwise false but for well-known kinds
   */
  readonly clusterScoped?: boolean;
  /**
   * cdk8s-plus workloads: the value of the selector label `cdk8s.io/metadata.addr`, to match one that is
   * already deployed.
   * @default - the object's name, with `-job` or `-cronjob` after it for those kinds
   */
  readonly addressLabel?: string;
}

const jsonPointers = is.listOf(
  is.where(is.text, (text) => {
    if (/^\/[^,]+$/.test(text)) return undefined;
    return { message: `"${text}" is no JSON pointer`, fix: 'write it as /spec/name, with * for any key or index' };
  }),
);

export const OBJECT_OPTIONS: Shape<ObjectOptions> = is.object<ObjectOptions>(
  {
    protect: is.flag,
    filledInCluster: is.flag,
    fixedName: is.flag,
    rerunToken: is.text,
    allowSecretValues: is.flag,
    notSecret: is.listOf(is.text),
    substitute: is.flag,
    ignoreRules: ruleIds(),
    configReferences: jsonPointers,
    secretReferences: jsonPointers,
    keepNulls: jsonPointers,
    clusterScoped: is.flag,
    addressLabel: is.text,
  },
  // A guess at `protect`, such as `keep`, must not leave the object unprotected.
  { refusesUnknown: true },
);

export function mergeOptions(outer: ObjectOptions, inner: ObjectOptions): ObjectOptions {
  return {
    ...outer,
    ...Object.fromEntries(Object.entries(inner).filter(([, value]) => value !== undefined)),
    notSecret: [...(outer.notSecret ?? []), ...(inner.notSecret ?? [])],
    ignoreRules: [...(outer.ignoreRules ?? []), ...(inner.ignoreRules ?? [])],
    configReferences: [...(outer.configReferences ?? []), ...(inner.configReferences ?? [])],
    secretReferences: [...(outer.secretReferences ?? []), ...(inner.secretReferences ?? [])],
  };
}
