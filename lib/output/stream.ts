import type { KubeObject } from '../manifest/object';
import { toPrintableYaml } from '../manifest/write-yaml';
import type { SynthesizedRelease, Wave } from '../synth/model';
import type { Synthesis } from '../synth/synthesize';
import { type Step, stepsInOrder } from './flux/steps';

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

/** Release by release, as far as their waits allow. It does not recurse, since chains may be long. */
function wavesInOrder(releases: readonly SynthesizedRelease[]): Wave[] {
  const steps = new Map(stepsInOrder(releases).map((step) => [step.wave, step]));
  const pending = releases.flatMap(({ waves }) => waves.map((wave) => steps.get(wave) as Step)).reverse();
  const done = new Set<Step>();
  while (pending.length > 0) {
    const missing = pending[pending.length - 1].after.filter((step) => !done.has(step));
    if (missing.length > 0) pending.push(...missing.reverse());
    else done.add(pending.pop() as Step);
  }
  return [...done].map(({ wave }) => wave);
}
