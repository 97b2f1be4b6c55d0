import type { Lock, ObjectLock, ReleaseLock, Removal } from '../lock/lock';
import { FLUX, hasFluxSetting } from '../manifest/annotations';
import { logicalKey, logicalName } from '../manifest/logical-name';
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
    // Every earlier object counts as gone, unless it is still in the output.
    const objects = new Map([...markedGone(before), ...objectsInOutput(release)]);
    const waves = release.waves.map(({ number }) => number);
    next.set(name, { waves, objects, shared: name === sharedRelease, chart: release.chart });
  }

  for (const [name, before] of lock.releases) {
    const hasLeftTheApp = !next.has(name) && !before.draft;
    if (!hasLeftTheApp) continue;
    // Only the shared release gets this far without a removal.
    const removed = removals.get(name) ?? before.removed ?? 'prune';
    next.set(name, { waves: before.waves, objects: markedGone(before), shared: before.shared, removed });
  }
  return next;
}

/** A release's objects with nothing but their waves, which still count if they return. */
function markedGone(release: ReleaseLock | undefined): Map<string, ObjectLock> {
  const objects = new Map<string, ObjectLock>();
  for (const [key, { wave }] of release?.objects ?? []) objects.set(key, { wave, gone: true });
  return objects;
}

function objectsInOutput({ waves }: SynthesizedRelease): Map<string, ObjectLock> {
  const objects = new Map<string, ObjectLock>();
  for (const { object, wave } of waves.flatMap(({ resources }) => resources)) {
    const key = logicalKey(object);
    const isProtected = hasFluxSetting(object, FLUX.prune, 'disabled');
    const isHashed = logicalName(object) !== object.metadata.name;
    // A config's revisions and its plain copy share one entry. It is protected if all are, and hashed if any is.
    const others = objects.get(key) ?? { protected: true, hashed: false };
    objects.set(key, { wave, protected: isProtected && others.protected, hashed: isHashed || others.hashed });
  }
  return objects;
}
