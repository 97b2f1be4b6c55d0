import { annotation } from '../../manifest/annotations';
import type { Catalog } from '../../manifest/catalog';
import { isKind, type KubeObject } from '../../manifest/object';
import { referencesOf } from '../../manifest/references';
import type { Resource } from '../model';
import { type Need, YIELDS } from './edge';
import type { EdgeList } from './edge-list';
import { PodNeeds } from './pod-needs';
import { ReferencedObjects } from './referenced-objects';

const TOKEN_ACCOUNT = 'kubernetes.io/service-account.name';

/** Adds the edges that follow from the known fields of one release's objects. Targets may be in other releases. */
export function addImpliedEdges(resources: readonly Resource[], catalog: Catalog<Resource>, list: EdgeList): void {
  const podNeeds = new PodNeeds(resources, catalog);
  const referenced = new ReferencedObjects(catalog);
  for (const resource of resources) {
    const { object } = resource;
    const needs = [
      ...crdAndNamespace(object, catalog),
      ...referenced.of(resource),
      ...podNeeds.of(object),
      ...driverSecrets(object, catalog),
      ...accountOfToken(object, catalog),
    ];
    for (const need of withoutRepeats(resource, needs)) {
      // A binding or a policy in another release usually depends on this release itself.
      const mayLeaveRelease = need.yields === YIELDS.never || need.mayLeaveRelease;
      if (mayLeaveRelease) list.add([resource], need.targets, need);
      else list.addWithinRelease(resource, need.targets, need);
    }
  }
}

/** Without the needs whose target is the object itself, or one that it already needs firmly. */
function withoutRepeats(resource: Resource, needs: readonly Need[]): Need[] {
  const seen = new Set<Resource | readonly Resource[]>([resource]);
  return needs.filter(({ targets, yields }) => {
    const target = targets.length === 1 ? targets[0] : targets;
    if (seen.has(target)) return false;
    // One that may give way does not stand in for a later need.
    if (yields === YIELDS.never) seen.add(target);
    return true;
  });
}

function* crdAndNamespace(object: KubeObject, catalog: Catalog<Resource>): Iterable<Need> {
  const crd = catalog.crdOf(object);
  if (crd) yield { targets: [crd], needs: 'ready', why: 'is defined by', yields: YIELDS.never };

  const name = object.metadata.namespace ?? '';
  const namespace = catalog.resolve({ group: '', kind: 'Namespace', namespace: '', name })?.subject;
  if (namespace) yield { targets: [namespace], needs: 'exist', why: 'is in', yields: YIELDS.never };
}

function* driverSecrets(object: KubeObject, catalog: Catalog<Resource>): Iterable<Need> {
  for (const reference of referencesOf(object)) {
    const provider = reference.need === 'driver' ? catalog.resolve(reference) : undefined;
    if (!provider) continue;
    const why = 'has a storage driver that reads';
    yield { targets: [provider.subject], needs: provider.needs, why, yields: YIELDS.driver };
  }
}

/** Kubernetes deletes a token Secret that comes before its ServiceAccount. */
function* accountOfToken(object: KubeObject, catalog: Catalog<Resource>): Iterable<Need> {
  const name = isKind(object, 'Secret') ? annotation(object, TOKEN_ACCOUNT) : undefined;
  if (name === undefined) return;
  const namespace = object.metadata.namespace ?? '';
  const account = catalog.resolve({ group: '', kind: 'ServiceAccount', namespace, name })?.subject;
  if (account) yield { targets: [account], needs: 'exist', why: 'is a token of', yields: YIELDS.named };
}
