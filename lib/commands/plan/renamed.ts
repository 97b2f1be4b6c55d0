import { groupBy, sortedUnique } from '../../base/collections';
import { parseImage } from '../../manifest/image';
import { type KubeObject, stringAt } from '../../manifest/object';
import { containersOf, podSpecsOf } from '../../manifest/pods';
import type { Difference } from './difference';
import { changedImages } from './fields/images';

/** The same for workloads of one namespace that run the same images, in whichever versions. */
export function programKeyOf(workload: KubeObject): string {
  const containers = podSpecsOf(workload).flatMap(({ spec }) => containersOf(spec, ['containers']));
  const repositories = containers.map(({ container }) => parseImage(stringAt(container, 'image') ?? '').repository);
  return [workload.metadata.namespace, ...sortedUnique(repositories)].join(' ');
}

/** The same differences, where a new workload has as its old version a pruned one that ran the same images. */
export function withRenames(differences: readonly Difference[]): Difference[] {
  const pruned = differences.flatMap(({ change, before }) => (change.action === 'prune' && before) || []);
  const workloads = pruned.filter(({ object }) => podSpecsOf(object).length > 0);
  const unmatched = groupBy(workloads, ({ object }) => programKeyOf(object));
  return differences.map((difference) => {
    const { change, after } = difference;
    if (difference.before || !after) return difference;
    const before = unmatched.get(programKeyOf(after.object))?.shift();
    if (!before) return difference;
    return { before, after, change: { ...change, images: changedImages(before.object, after.object) } };
  });
}
