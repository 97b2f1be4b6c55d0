import { getOrAdd } from '../base/collections';
import type { Lock, ObjectLock } from '../lock/lock';
import { isCrd, isCustomResource, typeDefinedBy } from '../manifest/kinds';
import {
  groupOf,
  identityOf,
  keyOf,
  type KubeObject,
  objectKey,
  parseKey,
  typeOf,
  withoutField,
} from '../manifest/object';
import { factsAnnotator } from '../manifest/projects/added';
import { checkKindSpelling } from '../manifest/projects/spelling';
import { factsOf } from '../manifest/projects/table';
import type { Dependency, Resource, SynthInput } from './model';
import { clusterScopeTest } from './scope';

/** Projects name the cluster-wide twin of such a kind by putting `Cluster` first. Other kinds are about a cluster. */
const CLUSTER_WIDE_NAME =
  /Clusterwide|^Cluster\w*(?:Authentication|Binding|Bundle|Catalog|Generator|Issuer|Policy|Queue|Report|Role|Secret|Store|Template)$/;

/**
 * Applies the app's own entries for kinds, and takes the namespace off what turns out to have none.
 * The cluster ignored that namespace all along, so the lock's entry under it is this object's.
 */
export function withCorrectedScope(input: SynthInput, lock: Lock): { input: SynthInput; lock: Lock } {
  if (input.kinds) checkKindSpelling(input.kinds, input.resources);
  const annotate = factsAnnotator(input.kinds);
  const annotated = input.resources.map((resource) => withObject(resource, annotate(resource.object)));
  const isKnown = clusterScopeTest(annotated.map(({ object }) => object));
  const isGuessed = clusterScopeGuess(annotated, input, lock);

  const clusterWideKeys = new Set<string>();
  const resources = annotated.map((resource) => {
    const { object } = resource;
    if (!isCustomResource(object)) return resource;
    const known = isKnown(object);
    if (!known && !isGuessed(resource)) return resource;
    clusterWideKeys.add(keyOf({ ...identityOf(object), namespace: '' }));
    return { ...resource, object: withoutField(object, ['metadata', 'namespace']), clusterScoped: true };
  });
  if (clusterWideKeys.size === 0) return { input: { ...input, resources }, lock };

  const correct = (key: string): string => {
    const withoutNamespace = keyOf({ ...parseKey(key), namespace: '' });
    return clusterWideKeys.has(withoutNamespace) ? withoutNamespace : key;
  };
  return {
    input: {
      ...input,
      resources,
      dependencies: withCorrectedEnds(input.dependencies, correct),
      droppedDependencies: withCorrectedEnds(input.droppedDependencies, correct),
    },
    lock: withCorrectedKeys(lock, correct),
  };
}

function withObject(resource: Resource, object: KubeObject): Resource {
  return object === resource.object ? resource : { ...resource, object };
}

/**
 * For kinds that have neither a CRD nor an entry. A namespace too many is harmless and one too few is not, so this
 * leaves alone an object with a namespace of its own, and one that is deployed with a namespace.
 */
function clusterScopeGuess(
  resources: readonly Resource[],
  input: SynthInput,
  lock: Lock,
): (resource: Resource) => boolean {
  const objects = resources.map(({ object }) => object);
  const definedTypes = new Set(objects.filter(isCrd).map(typeDefinedBy));
  const types = new Set(objects.map(typeOf));
  const namespaces = new Map(input.releases.map(({ name, namespace }) => [name, namespace]));

  return ({ object, release }) => {
    if (!/^Cluster|Clusterwide/.test(object.kind) || definedTypes.has(typeOf(object))) return false;
    if (factsOf(object)?.clusterScoped !== undefined) return false;
    const twin = `${object.kind.slice('Cluster'.length)}.${groupOf(object.apiVersion)}`;
    if (!CLUSTER_WIDE_NAME.test(object.kind) && !types.has(twin)) return false;

    const { namespace = namespaces.get(release) } = object.metadata;
    if (namespace === undefined) return true;
    if (namespace !== namespaces.get(release)) return false;
    const key = objectKey({ ...object, metadata: { ...object.metadata, namespace } });
    return !lock.plainObjects.has(key) && ![...lock.releases.values()].some((known) => known.objects.has(key));
  };
}

function withCorrectedEnds(
  dependencies: readonly Dependency[] | undefined,
  correct: (key: string) => string,
): Dependency[] | undefined {
  // Dependencies on one construct share their list, and must go on doing so.
  const lists = new Map<readonly string[], readonly string[]>();
  const correctAll = (keys: readonly string[]): readonly string[] => getOrAdd(lists, keys, () => keys.map(correct));
  return dependencies?.map((dependency) => ({
    ...dependency,
    from: correctAll(dependency.from),
    to: correctAll(dependency.to),
  }));
}

function withCorrectedKeys(lock: Lock, correct: (key: string) => string): Lock {
  const releases = new Map(lock.releases);
  for (const [name, release] of lock.releases) {
    const objects = new Map<string, ObjectLock>();
    for (const [key, entry] of release.objects) {
      const other = objects.get(correct(key));
      objects.set(correct(key), other ? joinEntries(entry, other) : entry);
    }
    releases.set(name, { ...release, objects });
  }
  const plainObjects = new Map([...lock.plainObjects].map(([key, isProtected]) => [correct(key), isProtected]));
  return { ...lock, releases, plainObjects };
}

/** After a merge of branches, the lock may have the object both with and without a namespace. */
function joinEntries(first: ObjectLock, second: ObjectLock): ObjectLock {
  const deployed = first.gone ? second : first;
  return { ...deployed, wave: Math.min(first.wave, second.wave) };
}
