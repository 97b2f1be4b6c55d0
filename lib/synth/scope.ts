import type { Report } from '../base/report';
import { annotation, HOOKLESS } from '../manifest/annotations';
import { isClusterScoped, isCrd, typeDefinedBy } from '../manifest/kinds';
import { describe, groupOf, type KubeObject, stringAt, typeOf } from '../manifest/object';
import { factsOf } from '../manifest/projects/table';
import type { ReleaseInput, Resource } from './model';

/** A test for cluster-scoped objects, which knows Kubernetes' own kinds, the table's, and the CRDs among `objects`. */
export function clusterScopeTest(objects: readonly KubeObject[]): (object: KubeObject) => boolean {
  const crdScopes = new Map(objects.filter(isCrd).map((crd) => [typeDefinedBy(crd), stringAt(crd, 'spec', 'scope')]));
  return (object) => {
    const type = typeOf(object);
    if (crdScopes.has(type)) return crdScopes.get(type) === 'Cluster';
    if (annotation(object, HOOKLESS.clusterScoped) === 'true') return true;
    return factsOf(object)?.clusterScoped ?? isClusterScoped(groupOf(object.apiVersion), object.kind);
  };
}

/**
 * Gives each namespaced object its release's namespace if it has none.
 * Takes the namespace off cluster-scoped objects, since a cdk8s Chart stamps it on everything.
 */
export function applyScope<R extends Resource>(
  resources: readonly R[],
  releases: readonly ReleaseInput[],
  report?: Report,
): R[] {
  const clusterScoped = clusterScopeTest(resources.map(({ object }) => object));
  const namespaces = new Map(releases.map(({ name, namespace }) => [name, namespace]));
  return resources.map((resource) => {
    const { object } = resource;
    const { namespace: given, ...metadata } = object.metadata;
    if (clusterScoped(object)) return given === undefined ? resource : { ...resource, object: { ...object, metadata } };
    if (given || resource.clusterScoped) return resource;
    const namespace = namespaces.get(resource.release);
    if (namespace) return { ...resource, object: { ...object, metadata: { ...metadata, namespace } } };
    report?.errors.push({
      place: resource.place,
      message: `${describe(object)} has no namespace`,
      fix: 'give the release or the object one; if its kind is cluster-wide, configure(it, { clusterScoped: true })',
    });
    return resource;
  });
}
