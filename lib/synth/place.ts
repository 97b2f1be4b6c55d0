import { groupBy } from '../base/collections';
import type { ReleaseLock } from '../lock/lock';
import { LAST_WAVE } from '../lock/wave-numbers';
import type { Catalog } from '../manifest/catalog';
import { compareForApply, isClaim } from '../manifest/kinds';
import { logicalKey } from '../manifest/logical-name';
import { annotate } from './annotate';
import { expectationsOf } from './expectations';
import type { Placed, ReleaseInput, Resource, SynthesizedRelease, Wave } from './model';
import type { ReleaseOrder } from './waves/assign';

/** Lays one release's finished objects out in their waves. */
export function placeRelease(
  release: ReleaseInput,
  resources: readonly Resource[],
  order: ReleaseOrder,
  catalog: Catalog<Resource>,
  lock: ReleaseLock | undefined,
): SynthesizedRelease {
  const placed = resources
    .map((resource) => placeResource(resource, release, order, catalog))
    .sort((a, b) => compareForApply(a.object, b.object));
  const resourcesByWave = groupBy(placed, ({ wave }) => wave);

  const numbers = new Set([...resourcesByWave.keys(), ...rememberedWaves(release, lock)]);
  const waves: Wave[] = [];
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const members = resourcesByWave.get(number) ?? [];
    const idleClaims = members.filter(({ object }) => isClaim(object) && order.idleClaims.has(logicalKey(object)));
    const idleClaimNames = idleClaims.map(({ object }) => object.metadata.name);
    waves.push({ number, resources: members, idleClaims: idleClaimNames, waitsFor: [] });
  }

  const { name, namespace, flux } = release;
  const { dependsOn, reasons, heldByLock } = order;
  return { name, namespace, flux, waves, dependsOn, reasons, heldByLock, expects: expectationsOf(resources, catalog) };
}

function placeResource(
  resource: Resource,
  release: ReleaseInput,
  order: ReleaseOrder,
  catalog: Catalog<Resource>,
): Placed {
  const wave = order.waves.get(logicalKey(resource.object)) ?? LAST_WAVE;
  const crd = catalog.crdOf(resource.object);
  const object = annotate(resource.object, {
    wave,
    foreignCrd: crd !== undefined && crd.release !== release.name,
    protect: release.protect === true,
    reloader: release.reloader === true,
  });
  return { ...resource, object, wave };
}

/** A wave that empties stays: deleting its Kustomization would delete whatever has not moved out yet. */
function rememberedWaves(release: ReleaseInput, lock: ReleaseLock | undefined): readonly number[] {
  if (!lock || lock.removed || release.resetWaves) return [];
  return lock.waves;
}
