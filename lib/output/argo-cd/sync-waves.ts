import { LAST_WAVE } from '../../lock/wave-numbers';
import { ARGO, withAnnotations } from '../../manifest/annotations';
import { isClaim } from '../../manifest/kinds';
import { keyOf, objectKey } from '../../manifest/object';
import { startsPods } from '../../manifest/pods';
import { referencesOf } from '../../manifest/references';
import type { Placed, SynthesizedRelease, Wave } from '../../synth/model';
import type { Synthesis } from '../../synth/synthesize';
import { YIELDS } from '../../synth/waves/edge';
import { WaveGraph } from '../../synth/waves/graph';

/** Puts a release's tests after every other release, so that they hold none up. */
const TESTS_OFFSET = LAST_WAVE + 1;

/**
 * Gives the objects of shared Applications `sync-wave`s that follow the waits between releases too. Their folders and
 * the lock keep each release's own numbers: to Argo CD, a new `sync-wave` is an edit like any other.
 */
export function withSharedSyncWaves({ releases, lock }: Synthesis): readonly SynthesizedRelease[] {
  const isMember = ({ name }: SynthesizedRelease): boolean => lock.releases.get(name)?.application !== undefined;
  if (!releases.some(isMember)) return releases;

  // Every release counts: two members may be ordered through one that has an Application of its own.
  const numbers = numbersInOneOrder(releases);
  const firstMounts = firstMountOfClaims(releases, numbers);
  const hasTests = releases.some(({ waves }) => waves.some(({ tests }) => tests));
  const lastSyncWave = hasTests ? LAST_WAVE + TESTS_OFFSET : LAST_WAVE;

  const renumbered = (placed: Placed, wave: Wave): Placed => {
    const { object, release } = placed;
    let syncWave = numbers.get(waveKey(release, wave.number)) as number;
    // Argo CD waits for every object of a wave, and such a claim may be Pending until a pod mounts it.
    if (isClaim(object) && wave.idleClaims.includes(object.metadata.name)) {
      syncWave = firstMounts.get(objectKey(object)) ?? lastSyncWave;
    }
    return { ...placed, object: withAnnotations(object, { [ARGO.wave]: String(syncWave) }) };
  };

  return releases.map((release) => {
    if (!isMember(release)) return release;
    const waves = release.waves.map((wave) => ({
      ...wave,
      resources: wave.resources.map((placed) => renumbered(placed, wave)),
    }));
    return { ...release, waves };
  });
}

function waveKey(release: string, wave: number): string {
  return `${release}/${wave}`;
}

/** By `waveKey`: each wave's own number, or less where a wave of another release waits for it. */
function numbersInOneOrder(releases: readonly SynthesizedRelease[]): Map<string, number> {
  // A release's own node stands for the whole of it.
  const limits = new Map(releases.map(({ name }) => [name, Infinity]));
  for (const { name, waves } of releases) {
    for (const { number, tests } of waves) limits.set(waveKey(name, number), tests ? number + TESTS_OFFSET : number);
  }

  const graph = new WaveGraph(limits.keys());
  const addNeed = (from: string, to: readonly string[], needs: 'exist' | 'ready'): void => {
    if (to.length > 0) graph.add({ from: [from], to, needs, why: 'waits for', yields: YIELDS.never });
  };
  for (const { name, waves, dependsOn } of releases) {
    let earlier = dependsOn;
    addNeed(name, dependsOn, 'exist');
    for (const { number, resources, waitsFor, tests } of waves) {
      if (resources.length === 0) continue;
      const key = waveKey(name, number);
      addNeed(key, [...earlier, ...waitsFor.map(({ release, wave }) => waveKey(release, wave))], 'ready');
      if (!tests) addNeed(name, [key], 'exist');
      earlier = [key];
    }
  }
  return graph.latestNumbers((key) => limits.get(key) as number, 1);
}

/** For each PersistentVolumeClaim that a pod mounts, the earliest sync wave with such a pod. */
function firstMountOfClaims(
  releases: readonly SynthesizedRelease[],
  numbers: ReadonlyMap<string, number>,
): Map<string, number> {
  const firstMounts = new Map<string, number>();
  const placed = releases.flatMap(({ waves }) => waves.flatMap(({ resources }) => resources));
  for (const { object, release, wave } of placed) {
    if (!startsPods(object)) continue;
    const syncWave = numbers.get(waveKey(release, wave)) as number;
    for (const reference of referencesOf(object)) {
      if (reference.kind !== 'PersistentVolumeClaim') continue;
      const claim = keyOf(reference);
      firstMounts.set(claim, Math.min(syncWave, firstMounts.get(claim) ?? Infinity));
    }
  }
  return firstMounts;
}
