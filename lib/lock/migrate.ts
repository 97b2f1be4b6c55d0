import type * as z from 'zod/mini';
import type { ReleaseLock } from './lock';
import type { releaseFileSchema } from './schemas';
import { LAST_WAVE } from './wave-numbers';

type ReleaseFile = z.infer<typeof releaseFileSchema>;

/**
 * A release's file of any format, as today's model. Each file states its own format, since a merge may bring one of
 * format 1 into a newer lock.
 */
export function migrateRelease({ format, objects, ...fields }: ReleaseFile): ReleaseLock {
  const release = { ...fields, objects: new Map(Object.entries(objects)) };
  return format === undefined ? fromFormat1(release) : release;
}

/** Fills in what format 1 did not record. */
function fromFormat1(release: ReleaseLock): ReleaseLock {
  // Objects only move earlier, so none has left the earliest wave. The last one stays anyway.
  const earliest = Math.min(...release.waves);
  const pinnedWaves = release.waves.filter((wave) => wave !== earliest && wave !== LAST_WAVE);
  return { ...release, pinnedWaves: pinnedWaves.length > 0 ? pinnedWaves : undefined, fromFormat1: true };
}
