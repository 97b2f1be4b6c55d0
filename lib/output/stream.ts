import type { KubeObject } from '../manifest/object';
import { toPrintableYaml } from '../manifest/write-yaml';
import type { SynthesizedRelease, Wave, WaveRef } from '../synth/model';
import type { Synthesis } from '../synth/synthesize';

/** A release's objects, wave by wave. */
export function objectsInOrder({ waves }: SynthesizedRelease): KubeObject[] {
  return waves.flatMap(({ resources }) => resources.map(({ object }) => object));
}

/** Every object as one YAML stream, each wave after those that it waits for. */
export function toStream({ releases }: Synthesis): string {
  return wavesInOrder(releases)
    .flatMap(({ resources }) => resources)
    .map(({ object }) => `---\n${toPrintableYaml(object)}`)
    .join('');
}

/** A wave, or a whole release but for its tests. */
type Step = Wave | SynthesizedRelease;

/** It does not recurse, since chains may be long. */
function wavesInOrder(releases: readonly SynthesizedRelease[]): Wave[] {
  const needs = needsOfSteps(releases);
  const done = new Set<Step>();
  const tests = releases.flatMap(({ waves }) => waves.filter((wave) => wave.tests));
  const pending: Step[] = [...releases, ...tests].reverse();
  while (pending.length > 0) {
    const missing = (needs.get(pending[pending.length - 1]) ?? []).filter((step) => !done.has(step));
    if (missing.length > 0) pending.push(...missing.reverse());
    else done.add(pending.pop() as Step);
  }
  return [...done].filter((step) => 'resources' in step);
}

function needsOfSteps(releases: readonly SynthesizedRelease[]): Map<Step, Step[]> {
  const byName = new Map(releases.map((release) => [release.name, release]));
  const releaseAt = (name: string): SynthesizedRelease => byName.get(name) as SynthesizedRelease;
  const waveAt = ({ release, wave }: WaveRef): Wave =>
    releaseAt(release).waves.find(({ number }) => number === wave) as Wave;

  const needs = new Map<Step, Step[]>();
  for (const release of releases) {
    let previous: Step[] = release.dependsOn.map(releaseAt);
    needs.set(release, previous);
    for (const wave of release.waves.filter(({ resources }) => resources.length > 0)) {
      needs.set(wave, [...previous, ...wave.waitsFor.map(waveAt)]);
      previous = [wave];
      if (!wave.tests) needs.set(release, previous);
    }
  }
  return needs;
}
