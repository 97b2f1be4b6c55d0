import type { ObjectLock, ReleaseLock } from '../lock/lock';
import { LAST_WAVE } from '../lock/wave-numbers';
import type { ReleaseInput, SynthesizedRelease, Wave } from './model';

/**
 * The waves that a release has, earliest first: those with objects, and the empty ones that cannot go yet.
 *
 * To delete a Kustomization deletes, at once, whatever it still owns. Flux may skip commits, so it may still own any
 * object that it ever held. A wave therefore stays, or comes back, while the output has an object that was once in it.
 * `waves` has the wave of each object.
 */
export function keptWaves(
  release: ReleaseInput,
  waves: ReadonlyMap<string, number>,
  lock: ReleaseLock | undefined,
): number[] {
  const kept = new Set(waves.values());
  if (lock && !lock.removed && !release.resetWaves) {
    for (const [key, wave] of waves) {
      for (const former of formerWavesOf(lock.objects.get(key), wave)) kept.add(former);
    }
    const lingering = release.flux?.suspend ? lock.waves : lingeringWaves(waves, lock);
    for (const wave of [...(lock.pinnedWaves ?? []), ...lingering]) kept.add(wave);
    // It always stays, so that the lock need not record what has been in it.
    if (lock.waves.includes(LAST_WAVE)) kept.add(LAST_WAVE);
  }
  return [...kept].sort((a, b) => a - b);
}

/** A Kustomization that is deleted while suspended prunes nothing, so what has left it would stay for good. */
export function pinnedWavesOf({ flux, waves }: SynthesizedRelease, before: ReleaseLock | undefined): number[] {
  const isPinned = ({ number, resources }: Wave): boolean => {
    if (before?.pinnedWaves?.includes(number)) return true;
    return flux?.suspend === true && resources.length === 0;
  };
  return waves.filter(isPinned).map(({ number }) => number);
}

/** The other waves that an object has been in, once it is in this one. The last wave goes without saying. */
export function formerWavesOf(entry: ObjectLock | undefined, wave: number): number[] {
  if (!entry) return [];
  const all = new Set([entry.wave, ...(entry.formerWaves ?? [])]);
  return [...all].filter((former) => former !== wave && former !== LAST_WAVE).sort((a, b) => a - b);
}

/**
 * A wave outlasts its last object by one change of the release's objects or numbers. So it prunes that object in its
 * turn, after the waves before it are healthy, and a second synth changes nothing.
 */
function lingeringWaves(waves: ReadonlyMap<string, number>, lock: ReleaseLock): readonly number[] {
  const before = [...lock.objects].filter(([, { gone }]) => !gone);
  const isUnchanged = before.length === waves.size && before.every(([key, { wave }]) => waves.get(key) === wave);
  return isUnchanged ? lock.waves : before.map(([, { wave }]) => wave);
}
