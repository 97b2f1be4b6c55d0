import { isDeepStrictEqual } from 'node:util';
import { logicalIdentity } from '../../../manifest/logical-name';
import { describe, type Fields, type KubeObject } from '../../../manifest/object';
import { podSpecsOf, selects } from '../../../manifest/pods';
import type { Snapshot } from '../../../output/read/snapshot';
import type { Difference, Sides } from '../difference';
import type { Notice } from '../model';
import { standardPoliciesIn } from './network-policies';
import { type Direction, DIRECTIONS, isolates, podSelectorOf } from './traffic';

/** Pods whose new labels take them out of every NetworkPolicy, though the policies stay as they are. */
export function* escapedPods(differences: readonly Difference[], sides: Sides): Iterable<Notice> {
  for (const { change, before, after } of differences) {
    if (!before || !after || change.rejected) continue;
    const oldLabels = labelsOf(before.object);
    const newLabels = labelsOf(after.object);
    if (!oldLabels || !newLabels || isDeepStrictEqual(oldLabels, newLabels)) continue;

    const limiting = (labels: Fields, direction: Direction, output: Snapshot): KubeObject | undefined =>
      standardPoliciesIn(after.object.metadata.namespace, output).find(
        (policy) => isolates(policy, direction) && selects(podSelectorOf(policy), labels),
      );
    const details = DIRECTIONS.flatMap((direction) => {
      if (limiting(newLabels, direction, sides.after) || !limiting(oldLabels, direction, sides.before)) return [];
      // A policy that goes or changes has a notice of its own.
      const left = limiting(oldLabels, direction, sides.after);
      return left ? `${direction}: ${describe(left)} no longer selects them, nor does another` : [];
    });
    if (details.length === 0) continue;
    const subject = describe(logicalIdentity(after.object));
    yield { kind: 'network-policy', subject, message: 'gives its pods labels that end their isolation', details };
  }
}

function labelsOf(workload: KubeObject): Fields | undefined {
  return podSpecsOf(workload).at(0)?.labels;
}
