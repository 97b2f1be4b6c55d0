import type { IConstruct } from 'constructs';
import type { Bundle } from '../manifest/recipe';
import type { RevisionOptions } from '../synth/model';
import type { NullPolicy } from './nulls';
import type { ObjectOptions } from './object-options';
import type { Declarations, ReleaseScope } from './release-scope';

/**
 * A value kept on a construct.
 * The key is a shared symbol, so that duplicate installs of this package read each other's.
 */
class Mark<T> {
  private readonly key: symbol;

  public constructor(name: string) {
    this.key = Symbol.for(`cdk8s-hookless.${name}`);
  }

  public get(construct: IConstruct): T | undefined {
    return (construct as unknown as Record<symbol, T>)[this.key];
  }

  public set(construct: IConstruct, value: T): void {
    Object.defineProperty(construct, this.key, { value, configurable: true });
  }
}

export const GITOPS_APP = new Mark<true>('GitOpsApp');
/** On a GitOpsApp: what it declares outside its releases. */
export const APP_DECLARATIONS = new Mark<Pick<Declarations, 'patches' | 'warnings'>>('appDeclarations');
/** On a GitOpsApp that `--cluster` leaves out. */
export const SKIPPED_APP = new Mark<true>('skippedApp');
export const RELEASE = new Mark<true>('Release');
/** On the ApiObject of a ConfigMap that is to become revisions. */
export const REVISIONED = new Mark<RevisionOptions>('revisioned');
export const OPTIONS = new Mark<ObjectOptions>('options');
/** Set on a custom resource by each render of its release. Only a Manifest heeds it. */
export const NULL_POLICY = new Mark<NullPolicy>('nullPolicy');
/** On the root of an app: what `dropDependency` was given. */
export const DROPPED_DEPENDENCIES = new Mark<{ source: IConstruct; target: IConstruct }[]>('droppedDependencies');
export const MANIFEST_FILE = new Mark<true>('ManifestFile');
export const ID_IN_NAMES = new Mark<true>('idInNames');
export const GENERATED_SECRET = new Mark<GeneratedSecretMark>('GeneratedSecret');
/** On an ApiObject: the fields that GeneratedSecrets fill. */
export const CA_BUNDLES = new Mark<readonly Bundle[]>('caBundles');

export interface GeneratedSecretMark {
  readonly release: ReleaseScope;
  readonly namespace?: string;
  /** The names of its certificate and that one's issuers, if it has one. */
  readonly chain: readonly string[];
  readonly isCa: boolean;
}

export function isRelease(construct: IConstruct): construct is ReleaseScope {
  return RELEASE.get(construct) === true;
}

/** The nearest Release at or above a construct. */
export function releaseAround(construct: IConstruct): ReleaseScope | undefined {
  let scope: IConstruct | undefined = construct;
  while (scope && !isRelease(scope)) scope = scope.node.scope;
  return scope;
}

/** The path that a construct has, or would have, for messages. */
export function placeOf(scope: IConstruct, id?: string): string {
  return [scope.node.path, id].filter(Boolean).join('/') || 'the app';
}
