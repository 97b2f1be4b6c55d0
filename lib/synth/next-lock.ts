import type { Lock, ObjectLock, ReleaseLock, Removal } from '../lock/lock';
import { LAST_WAVE } from '../lock/wave-numbers';
import { FLUX, hasFluxSetting } from '../manifest/annotations';
import { logicalKey, logicalName } from '../manifest/logical-name';
import { formerWavesOf, pinnedWavesOf } from './kept-waves';
import type { SynthesizedRelease } from './model';

/** What the lock remembers of each release after this synth. */
export function nextReleaseLocks(
  releases: readonly SynthesizedRelease[],
  removals: ReadonlyMap<string, Removal>,
  sharedRelease: string,
  resetReleases: ReadonlySet<string>,
  lock: Lock,
): Map<string, ReleaseLock> {
  const next = new Map<string, ReleaseLock>();
  for (const release of releases) {
    const { name } = release;
    const before = resetReleases.has(name) ? undefined : lock.releases.get(name);
    // The Kustomizations of a removed release have let go of their objects.
    const owning = before?.removed ? undefined : before;
    // Every earlier object counts as gone, unless it is still in the output.
    const objects = new Map([...markedGone(before), ...objectsInOutput(release, owning)]);
    const waves = release.waves.map(({ number }) => number);
    next.set(name, {
      waves,
      pinnedWaves: pinnedWavesOf(release, owning),
      objects,
      shared: name === sharedRelease,
      chart: release.chart,
    });
  }

  for (const [name, before] of lock.releases) {
    const hasLeftTheApp = !next.has(name) && !before.draft;
    if (!hasLeftTheApp) continue;
    // Only the shared release gets this far without a removal.
    const removed = removals.get(name) ?? before.removed ?? 'prune';
    next.set(name, {
      waves: before.waves,
      objects: markedGone({ ...before, removed }),
      shared: before.shared,
      removed,
    });
  }
  return next;
}

/** A release's objects with nothing but their waves, which still count if they return. */
function markedGone(release: ReleaseLock | undefined): Map<string, ObjectLock> {
  const objects = new Map<string, ObjectLock>();
  for (const [key, entry] of release?.objects ?? []) {
    const formerWaves = release?.removed ? [] : formerWavesOf(entry, entry.wave);
    // Such an entry says no more than none: an object may be in any wave up to the last, and the last always stays.
    if (entry.wave === LAST_WAVE && formerWaves.length === 0) continue;
    objects.set(key, { wave: entry.wave, formerWaves, gone: true });
  }
  return objects;
}

function objectsInOutput({ waves }: SynthesizedRelease, before: ReleaseLock | undefined): Map<string, ObjectLock> {
  const objects = new Map<string, ObjectLock>();
  for (const { object, wave } of waves.flatMap(({ resources }) => resources)) {
    const key = logicalKey(object);
    const isProtected = hasFluxSetting(object, FLUX.prune, 'disabled');
    const isHashed = logicalName(object) !== object.metadata.name;
    // A config's revisions and its plain copy share one entry. It is protected if all are, and hashed if any is.
    const others = objects.get(key) ?? { protected: true, hashed: false };
    const formerWaves = formerWavesOf(before?.objects.get(key), wave);
    objects.set(key, {
      wave,
      formerWaves,
      protected: isProtected && others.protected,
      hashed: isHashed || others.hashed,
    });
  }
  return objects;
}
