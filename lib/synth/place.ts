import { append, getOrAdd, groupBy } from '../base/collections';
import type { ReleaseLock } from '../lock/lock';
import { LAST_WAVE } from '../lock/wave-numbers';
import type { Catalog } from '../manifest/catalog';
import { isTest } from '../manifest/hooks';
import { compareForApply, compareText, isClaim } from '../manifest/kinds';
import { logicalKey } from '../manifest/logical-name';
import { annotate } from './annotate';
import { expectationsOf } from './expectations';
import { keptWaves } from './kept-waves';
import type { Placed, ReleaseInput, Resource, SynthesizedRelease, Wave, WaveRef } from './model';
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

  const waits = waitsByWave(order);
  const waves: Wave[] = [];
  let tests = false;
  for (const number of keptWaves(release, order.waves, lock)) {
    const members = resourcesByWave.get(number) ?? [];
    const idleClaims = members.filter(({ object }) => isClaim(object) && order.idleClaims.has(logicalKey(object)));
    const idleClaimNames = idleClaims.map(({ object }) => object.metadata.name);
    // An idle PersistentVolumeClaim may be behind the tests, and to wait for it would be to wait for them.
    tests ||= members.some(({ object }) => isTest(object));
    waves.push({ number, resources: members, idleClaims: idleClaimNames, waitsFor: waits.get(number) ?? [], tests });
  }

  const { name, namespace, flux } = release;
  const { dependsOn, reasons, outsideReasons, heldByLock } = order;
  return {
    name,
    namespace,
    flux,
    waves,
    dependsOn,
    reasons,
    outsideReasons,
    heldByLock,
    expects: expectationsOf(resources, catalog),
  };
}

/** What each wave must wait for in other releases, beyond what the waves before it have waited for. */
function waitsByWave({ outsideReasons, waves }: ReleaseOrder): Map<number, WaveRef[]> {
  const needs = new Map<number, Map<string, number>>();
  for (const { from, release, wave } of outsideReasons) {
    for (const key of from) {
      const number = waves.get(key) as number;
      const latest = getOrAdd(needs, number, () => new Map());
      latest.set(release, Math.max(wave, latest.get(release) ?? wave));
    }
  }

  const reached = new Map<string, number>();
  const waits = new Map<number, WaveRef[]>();
  for (const [number, latest] of [...needs].sort(([a], [b]) => a - b)) {
    for (const [release, wave] of [...latest].sort(([a], [b]) => compareText(a, b))) {
      if (wave <= (reached.get(release) ?? -Infinity)) continue;
      reached.set(release, wave);
      append(waits, number, { release, wave });
    }
  }
  return waits;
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
