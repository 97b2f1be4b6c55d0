import fc from 'fast-check';
import { EMPTY_LOCK } from '../../../lib/lock/lock';
import { synthesize } from '../../../lib/synth/synthesize';
import { install } from './cluster';
import { type Part, type Plan, plans, worldOf } from './world';

const RUNS = {
  seed: Number(process.env.HOOKLESS_SEED ?? 2026),
  numRuns: Number(process.env.HOOKLESS_PROPERTY_RUNS ?? 100),
  // Shrinking an app takes minutes.
  endOnFailure: true,
};

/** `without` takes away what is inferred from one sort of object to others. */
function stuckObjects(plan: Plan, without?: { from: Part[]; to: Part[] }) {
  const { input, truths } = worldOf(plan);
  const keysOf = (parts: Part[]) => [...truths].filter(([, { part }]) => parts.includes(part)).map(([key]) => key);
  const droppedDependencies = without && [{ from: keysOf(without.from), to: keysOf(without.to), place: 'test' }];
  const { releases } = synthesize({ ...input, droppedDependencies }, EMPTY_LOCK);
  return releases.flatMap((_, hastiest) => install(releases, truths, hastiest));
}

test('every app of made-up kinds converges on an empty cluster', () => {
  fc.assert(
    fc.property(plans, (plan) => void expect(stuckObjects(plan)).toEqual([])),
    RUNS,
  );
});

test.each<[string, Part[], Part[]]>([
  ['names in a spec', ['custom'], ['named']],
  ['hosts in a spec', ['custom'], ['workload']],
  ['operators', ['custom'], ['operator', 'webhook']],
  ['makers of Secrets', ['workload'], ['custom']],
  ["a webhook's pods", ['webhook'], ['operator']],
  ['the Job that patches a webhook', ['webhook'], ['patch']],
  ['pods that need their webhook', ['operator'], ['webhook']],
  ["an operator's settings", ['operator'], ['settings']],
])('some app hangs without the rule for %s', (_, from, to) => {
  const samples = fc.sample(plans, { seed: 2026, numRuns: 150 });
  expect(samples.some((plan) => stuckObjects(plan, { from, to }).length > 0)).toBe(true);
});
