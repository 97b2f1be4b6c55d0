import type { Report } from '../base/report';
import { plural } from '../base/text';
import { FIRST_WAVE } from '../lock/wave-numbers';
import type { ReleaseInput, SynthesizedRelease } from './model';
import type { Numbering } from './waves/number';

/** Each wave with objects is one more step of every install and of most changes. */
const MOST_EXTRA_STEPS = 2;
/** An empty wave holds nothing up, but Flux reconciles it at every commit. */
const MOST_EMPTY_WAVES = 9;
/** Below this, a few more dependencies would be refused. */
const FEWEST_NUMBERS_LEFT = 10;

/** Warns where the lock's memory makes a release markedly slower than it would be with fresh numbers. */
export function warnOfDrift(
  { place }: ReleaseInput,
  { name, waves }: SynthesizedRelease,
  { wavesWithoutLock }: Numbering,
  report: Report,
): void {
  const filled = waves.filter(({ resources }) => resources.length > 0);
  if (filled.length === 0) return;
  const needed = new Set(wavesWithoutLock.values());
  const emptyCount = waves.length - filled.length;
  const numbersLeft = filled[0].number - FIRST_WAVE;

  const costs: string[] = [];
  if (filled.length - needed.size > MOST_EXTRA_STEPS) costs.push(`${filled.length} waves run one after another`);
  if (emptyCount > MOST_EMPTY_WAVES) costs.push(`Flux reconciles ${emptyCount} empty waves at every commit`);
  if (numbersLeft < FEWEST_NUMBERS_LEFT && !needed.has(filled[0].number)) {
    costs.push(`the numbers are down to ${filled[0].number}, and end at ${FIRST_WAVE}`);
  }
  if (costs.length === 0) return;

  report.warnings.push({
    place,
    message: `the lock remembers dependencies of ${name} that are gone: ${costs.join(', and ')}, where ${plural(needed.size, 'wave')} would do`,
    fix: 'call handOver on the release, and let that commit deploy; in the next, set resetWaves in its place; once that has deployed, drop resetWaves',
  });
}
