import { append, getOrAdd, groupBy } from '../base/collections';
import { annotation, HOOKLESS } from './annotations';
import { generatedSecrets } from './generator';
import { compareText, isClusterScoped, isCrd, isJob, typeDefinedBy } from './kinds';
import { hasLikelyMakers, isOutputField, LikelyMakers } from './likely-makers';
import { fieldsAt, type Identity, identityOf, isKind, keyOf, type KubeObject, typeOf } from './object';
import { startsPods } from './pods';
import { externalSecretKeys } from './projects/external-secret-keys';
import { ANY_NAMESPACE, type Made, madeBy } from './projects/made';
import { type Reference, referencesOf } from './references';
import { findScalars } from './walk';

/** An object that is in the cluster by other means. Without a namespace it matches in any. */
export interface Existing {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
  /** Keys that it must have, beyond those that references name. */
  readonly keys?: readonly string[];
}

/** What stands behind a name: the object itself, or one that makes it. */
export interface Provider<S> {
  readonly subject: S;
  /** `ready` when the target appears only once its maker has done its work. */
  readonly needs: 'exist' | 'ready';
  /** Set where names or rights only suggest that the subject provides the target. */
  readonly guess?: true;
}

interface Maker<S> {
  readonly subject: S;
  readonly how: Made['how'];
}

/** Where more objects than this may make one Secret, all its readers share one answer, which keeps synth linear. */
export const FEW_MAKERS = 8;

const BUILT_IN = new Set([
  'ServiceAccount/default',
  'ConfigMap/kube-root-ca.crt',
  'Role/extension-apiserver-authentication-reader',
  'PriorityClass/system-cluster-critical',
  'PriorityClass/system-node-critical',
  ...['cluster-admin', 'admin', 'edit', 'view'].map((name) => `ClusterRole/${name}`),
  ...['default', 'kube-system', 'kube-public', 'kube-node-lease'].map((name) => `Namespace/${name}`),
]);

/** Whether every cluster has it. */
export function isBuiltIn({ kind, name }: Pick<Identity, 'kind' | 'name'>): boolean {
  return BUILT_IN.has(`${kind}/${name}`) || (kind.endsWith('Role') && name.startsWith('system:'));
}

/** Resolves names among a set of objects. */
export class Catalog<S extends { readonly object: KubeObject }> {
  private readonly objects = new Map<string, S>();
  private readonly makers = new Map<string, Maker<S>[]>();
  private readonly crds = new Map<string, S>();
  private readonly existing = new Set<string>();
  /** Of each object and each that is made. */
  private readonly identities: Identity[] = [];
  private readonly guessedMakers = new Map<string, Provider<S>[]>();
  private namesByScope?: Map<string, string[]>;
  private identitiesByName?: Map<string, Identity[]>;
  private mountersByKey?: Map<string, S[]>;
  private likelyMakers?: LikelyMakers<S>;

  public constructor(
    private readonly subjects: readonly S[],
    public readonly declared: readonly Existing[] = [],
  ) {
    for (const { kind, name, namespace } of declared) this.existing.add(`${kind}/${namespace ?? '*'}/${name}`);
    for (const subject of subjects) {
      const { object } = subject;
      const identity = identityOf(object);
      const key = keyOf(identity);
      if (!this.objects.has(key)) this.objects.set(key, subject);
      this.identities.push(identity);
      for (const made of objectsMadeBy(object)) {
        append(this.makers, keyOf(made), { subject, how: made.how });
        if (made.how !== 'merged') this.identities.push(made);
      }
      if (isCrd(object)) this.crds.set(typeDefinedBy(object), subject);
    }
  }

  /** The target itself, or the object that is known to make it. Never a guess. */
  public resolve(target: Identity): Provider<S> | undefined {
    const key = keyOf(target);
    const maker = this.makersOf(key, 'ready').at(-1);
    if (maker) return { subject: maker, needs: 'ready' };
    const subject =
      this.objects.get(key) ??
      this.makersOf(key, 'eventually', 'on-mount')[0] ??
      this.makersOf(key, 'if-missing')[0] ??
      this.clusterWide(target);
    return subject && { subject, needs: 'exist' };
  }

  /** Everything that `reader` needs for one of its references to work, guesses included. */
  public providersFor(reference: Reference, reader: KubeObject): Provider<S>[] {
    const known = this.knownProviders(reference);
    const providers = known.length > 0 ? known : [...this.guessProviders(reference, reader)];

    const mergers = this.mergersOf(reference);
    if (!mergers.some(({ object }) => object === reader)) {
      for (const subject of mergers) providers.push({ subject, needs: 'ready' });
    }
    // Any one of the pods will do.
    const mounters = this.mountersFor(reference) ?? [];
    if (mounters.length > 0 && !mounters.some(({ object }) => object === reader)) {
      providers.push({ subject: mounters[0], needs: 'exist', guess: true });
    }
    const { waits } = reference;
    return waits ? providers.map((provider) => ({ ...provider, needs: waits })) : providers;
  }

  /** The objects that add keys to the target, and leave making it to another. */
  public mergersOf(target: Identity): S[] {
    return this.makersOf(keyOf(target), 'merged');
  }

  /** If the target exists only while a pod mounts a certain volume, the workloads that start such a pod. */
  public mountersFor(target: Identity): S[] | undefined {
    const sources = this.makersOf(keyOf(target), 'on-mount');
    if (sources.length === 0) return undefined;
    this.mountersByKey ??= this.indexMounters();
    return sources.flatMap(({ object }) => this.mountersByKey?.get(keyOf(identityOf(object))) ?? []);
  }

  /** What may provide a target that `resolve` does not find. */
  public guessProviders(reference: Reference, reader: KubeObject): Provider<S>[] {
    if (reference.need === 'named') return [];
    const inSomeNamespace = this.inUnknownNamespace(reference);
    if (inSomeNamespace.length > 0) return inSomeNamespace;
    const everywhere = this.makersOf(keyOf({ ...reference, namespace: ANY_NAMESPACE }), 'ready', 'eventually');
    if (everywhere.length > 0) return everywhere.map((subject) => ({ subject, needs: 'exist', guess: true }));

    // An object's own output is nothing to wait for.
    if (!hasLikelyMakers(reference) || isOutputField(reference)) return [];
    this.likelyMakers ??= new LikelyMakers(this.subjects, (target) => this.objects.get(keyOf(target))?.object);
    const { likelyMakers } = this;
    const makers = getOrAdd(this.guessedMakers, keyOf(reference), () =>
      likelyMakers.of(reference).map((subject): Provider<S> => ({ subject, needs: 'exist', guess: true })),
    );
    if (makers.length > FEW_MAKERS) return makers;
    return makers.map(({ subject }) => {
      // A resource that names the reader may be healthy only once that is.
      const needs = isNamedInSpec(reader, subject.object) ? 'exist' : 'ready';
      return { subject, needs, guess: true };
    });
  }

  /** Whether the target is declared as existing, or built in. */
  public exists(target: Identity): boolean {
    const { kind, namespace, name } = target;
    return (
      this.existing.has(`${kind}/${namespace}/${name}`) || this.existing.has(`${kind}/*/${name}`) || isBuiltIn(target)
    );
  }

  /** The CRD of a custom resource, if it is among the objects. */
  public crdOf(object: KubeObject): S | undefined {
    return this.crds.get(typeOf(object));
  }

  /** The names that a reference to this kind could use in a namespace. */
  public names(kind: string, namespace: string): string[] {
    this.namesByScope ??= this.indexNames();
    return [...new Set([namespace, '*'])].flatMap((scope) => this.namesByScope?.get(`${kind}/${scope}`) ?? []);
  }

  /** An operator may take over a Secret that the app or another operator makes, and then each has a part in it. */
  private knownProviders(target: Identity): Provider<S>[] {
    const key = keyOf(target);
    const providers = [...new Set(this.makersOf(key, 'ready'))].map((subject): Provider<S> => ({
      subject,
      needs: 'ready',
    }));
    const declared = this.objects.get(key);
    if (declared) providers.push({ subject: declared, needs: 'exist' });
    if (providers.length > 0) return providers;

    const provider = this.resolve(target);
    if (!provider) return [];
    // The target may have been in the cluster all along.
    return this.makersOf(key, 'if-missing').includes(provider.subject) ? [{ ...provider, guess: true }] : [provider];
  }

  private makersOf(key: string, ...ways: Made['how'][]): S[] {
    return (this.makers.get(key) ?? []).filter(({ how }) => ways.includes(how)).map(({ subject }) => subject);
  }

  /** A reference cannot know that a kind in no table is cluster-wide, and so has its own object's namespace. */
  private clusterWide(target: Identity): S | undefined {
    return target.group && target.namespace ? this.objects.get(keyOf({ ...target, namespace: '' })) : undefined;
  }

  /** A cluster-wide object's controller looks in a namespace that only its flags tell. */
  private inUnknownNamespace(reference: Reference): Provider<S>[] {
    if (reference.namespace !== '' || isClusterScoped(reference.group, reference.kind)) return [];
    this.identitiesByName ??= groupBy(this.identities, (identity) => keyOf({ ...identity, namespace: '' }));
    const providers = (this.identitiesByName.get(keyOf(reference)) ?? []).flatMap((found) => this.resolve(found) ?? []);
    return providers.map((provider) => ({ ...provider, guess: true }));
  }

  private indexMounters(): Map<string, S[]> {
    const index = new Map<string, S[]>();
    for (const subject of this.subjects) {
      if (!startsPods(subject.object)) continue;
      for (const reference of referencesOf(subject.object)) {
        if (reference.path.includes('volumes')) append(index, keyOf(reference), subject);
      }
    }
    // A Job's pod ends, and the Secret with it. Names keep the choice apart from the order of the source.
    const rank = ({ object }: S): string => `${isJob(object) ? 1 : 0}${keyOf(identityOf(object))}`;
    for (const mounters of index.values()) mounters.sort((a, b) => compareText(rank(a), rank(b)));
    return index;
  }

  private indexNames(): Map<string, string[]> {
    const index = new Map<string, string[]>();
    for (const { kind, namespace = '*', name } of [...this.identities, ...this.declared]) {
      append(index, `${kind}/${namespace}`, name);
    }
    return index;
  }
}

/** What the table says that an object makes, or our own generator does. */
export function objectsMadeBy(object: KubeObject): Made[] {
  const made = madeBy(object);
  for (const { namespace, name } of generatedSecrets(object)) {
    made.push({ group: '', kind: 'Secret', namespace, name, how: 'ready', stays: true });
  }
  return made;
}

function isNamedInSpec(reader: KubeObject, maker: KubeObject): boolean {
  if (isJob(maker)) return false;
  return findScalars(maker.spec, (value, isKey) => !isKey && value === reader.metadata.name).length > 0;
}

export function dataKeys(object: KubeObject): string[] {
  return ['data', 'binaryData', 'stringData'].flatMap((section) => Object.keys(fieldsAt(object, section)));
}

/** A Secret without data has no other use than to be filled; a ConfigMap has to say so. */
export function isFilledInCluster(object: KubeObject): boolean {
  return (
    annotation(object, HOOKLESS.filledInCluster) === 'true' ||
    (isKind(object, 'Secret') && dataKeys(object).length === 0)
  );
}

/** The keys of the ConfigMap or Secret that an object is or makes, where they are all known. `target` says which. */
export function providedKeys(object: KubeObject, target?: Identity): readonly string[] | undefined {
  const generated = generatedSecrets(object).find(
    ({ namespace, name }) => namespace === target?.namespace && name === target.name,
  );
  if (generated) return generated.keys;
  if (isKind(object, 'ConfigMap') || isKind(object, 'Secret'))
    return isFilledInCluster(object) ? undefined : dataKeys(object);
  return externalSecretKeys(object);
}
