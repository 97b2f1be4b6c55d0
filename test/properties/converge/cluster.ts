import { logicalKey } from '../../../lib/manifest/logical-name';
import type { SynthesizedRelease, Wave } from '../../../lib/synth/model';
import type { Truth } from './world';

/**
 * Installs releases on an empty cluster, as strictly as either engine: a wave is applied whole or not at all, once
 * what it waits for is ready, and is healthy once every object in it is. Returns the objects that never turn ready.
 *
 * `hastiest` is the release whose waves are applied first whenever they may be, before any pod has had time to start.
 */
export function install(releases: readonly SynthesizedRelease[], truths: ReadonlyMap<string, Truth>, hastiest: number) {
  const stored = new Map<string, any>();
  const ready = new Set<string>();
  const applied = new Set<Wave>();
  const truthOf = (key: string) => truths.get(key)!;
  const objectsOf = (wave: Wave) => wave.resources.map(({ object }) => object);

  const isAdmitted = (object: any, asPod: boolean) =>
    [...stored.keys()].map(truthOf).every(({ intercepts, answersWith }) => {
      return !intercepts?.(object, asPod) || answersWith!.every((key) => ready.has(key));
    });
  const isHealthy = (wave: Wave) => objectsOf(wave).every((object) => ready.has(logicalKey(object)));
  const isHealthyUpTo = (name: string, number: number) =>
    releases.find((release) => release.name === name)!.waves.every((wave) => wave.number > number || isHealthy(wave));
  const mayApply = (release: SynthesizedRelease, wave: Wave) =>
    isHealthyUpTo(release.name, wave.number - 1) &&
    release.dependsOn.every((other) => isHealthyUpTo(other, Infinity)) &&
    wave.waitsFor.every((other) => isHealthyUpTo(other.release, other.wave)) &&
    objectsOf(wave).every((object) => {
      const { crd } = truthOf(logicalKey(object));
      return (crd === undefined || ready.has(crd)) && isAdmitted(object, false);
    });
  const mayTurnReady = (key: string, object: any) =>
    truthOf(key).exists.every((other) => stored.has(other)) &&
    truthOf(key).ready.every((other) => ready.has(other)) &&
    (!object.spec?.template || isAdmitted(object, true));

  const inTurn = releases.map((_, index) => releases[(index + hastiest) % releases.length]);
  for (;;) {
    const next = inTurn
      .flatMap((release) => release.waves.filter((w) => !applied.has(w) && mayApply(release, w)))
      .at(0);
    if (next) {
      applied.add(next);
      for (const object of objectsOf(next)) stored.set(logicalKey(object), object);
      continue;
    }
    const turning = [...stored].filter(([key, object]) => !ready.has(key) && mayTurnReady(key, object));
    if (turning.length === 0) return [...truths.keys()].filter((key) => !ready.has(key));
    for (const [key] of turning) ready.add(key);
  }
}
