import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { ARGO, FLUX, mergedList } from '../manifest/annotations';
import type { KubeObject } from '../manifest/object';
import { HooklessError } from '../problems';
import { ARGO_KEEP } from '../synth/protection';
import { ID_IN_NAMES, OPTIONS, placeOf, releaseAround } from './marks';

/** Options for the objects of a construct. Each applies to the kinds that it names, and an inner construct's setting wins. */
export interface ObjectOptions {
  /**
   * Neither engine prunes the objects.
   * @default - true for claims, volumes, Namespaces, CRDs and objects filled in the cluster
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
   * Secrets: write the values to the committed output.
   * @default false
   */
  readonly allowSecretValues?: boolean;
  /**
   * Ids of rules that do not apply.
   * @default []
   */
  readonly ignoreRules?: readonly string[];
  /**
   * JSON pointers to further fields that name a ConfigMap, such as `/spec/configMaps/*`.
   * @default - pod specs, and fields called `configMap`, `configMapRef` or `configMapKeyRef`
   */
  readonly configReferences?: readonly string[];
  /**
   * Custom resources: the kind has no namespace.
   * @default - what the CRD says if it is in the app, and otherwise false but for well-known kinds
   */
  readonly clusterScoped?: boolean;
  /**
   * cdk8s-plus workloads: the value of the selector label `cdk8s.io/metadata.addr`, to match one that is already deployed.
   * @default - the object's name, with `-job` or `-cronjob` after it for those kinds
   */
  readonly addressLabel?: string;
}

/** Sets options on every object in a construct, those added later included. */
export function configure<C extends IConstruct>(construct: C, options: ObjectOptions): C {
  const pointer = options.configReferences?.find((candidate) => !/^\/[^,]+$/.test(candidate));
  if (pointer !== undefined) {
    throw new HooklessError({
      place: placeOf(construct),
      message: `configReferences has "${pointer}", which is no JSON pointer`,
      fix: 'write it as /spec/configMapName, with * for any key or index',
    });
  }
  OPTIONS.set(construct, mergeOptions(OPTIONS.get(construct) ?? {}, options));
  if (options.protect && !releaseAround(construct)) {
    // Plain charts bypass our synth. Every App validates before it renders, which catches the objects added after this call.
    construct.node.addValidation({ validate: () => protectPlainObjects(construct) });
    protectPlainObjects(construct);
  }
  return construct;
}

/**
 * The first of the two commits that move objects to another release, wave or Kustomization: it protects them from pruning.
 * Once that commit has deployed, move them and drop the call. It also works on a plain Chart, in any App.
 */
export function handOver(construct: IConstruct): void {
  configure(construct, { protect: true });
}

/** Makes a construct's id part of its objects' names. Call it first in the constructor of a construct that a release may hold twice. */
export function includeIdInNames(construct: IConstruct): void {
  if (construct.node.findAll().some((child) => child !== construct && ApiObject.isApiObject(child))) {
    throw new HooklessError({
      place: placeOf(construct),
      message: 'includeIdInNames was called after the construct\'s objects got their names',
      fix: 'call it before you add anything to the construct',
    });
  }
  ID_IN_NAMES.set(construct, true);
}

/** @internal */
export function mergeOptions(outer: ObjectOptions, inner: ObjectOptions): ObjectOptions {
  return {
    ...outer,
    ...Object.fromEntries(Object.entries(inner).filter(([, value]) => value !== undefined)),
    ignoreRules: [...outer.ignoreRules ?? [], ...inner.ignoreRules ?? []],
    configReferences: [...outer.configReferences ?? [], ...inner.configReferences ?? []],
  };
}

function protectPlainObjects(construct: IConstruct): string[] {
  for (const object of construct.node.findAll()) {
    if (!(object instanceof ApiObject) || releaseAround(object)) continue;
    object.metadata.addAnnotation(FLUX.prune, 'disabled');
    object.metadata.addAnnotation(ARGO.options, mergedList({ metadata: object.metadata.toJson() } as KubeObject, ARGO.options, ARGO_KEEP));
  }
  return [];
}
