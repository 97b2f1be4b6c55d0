import { type Problem, throwIfAny } from '../../base/problems';
import { groupOf, type KubeObject } from '../object';
import type { KindFacts } from './model';

/** What entries most often refer to, though the input may have none. */
const CORE_KINDS = ['Secret', 'ConfigMap', 'Service', 'ServiceAccount', 'PersistentVolumeClaim'];

/** Refuses a kind that is another's but for its letter case. It would match nothing, in silence. */
export function checkKindSpelling(
  entries: readonly KindFacts[],
  subjects: readonly { readonly object: KubeObject }[],
): void {
  const known = [
    ...CORE_KINDS.map((kind) => ({ kind, group: '' })),
    ...subjects.map(({ object }) => ({ kind: object.kind, group: groupOf(object.apiVersion) })),
  ];
  const problems: Problem[] = [];
  for (const entry of entries) {
    for (const { kind, group } of [entry, ...(entry.references ?? []), ...(entry.makes ?? [])]) {
      const inGroup = known.filter((other) => !group || other.group === group).map((other) => other.kind);
      const meant = inGroup.find((other) => other.toLowerCase() === kind.toLowerCase());
      if (meant === undefined || inGroup.includes(kind)) continue;
      problems.push({
        place: `kinds (${entry.kind}.${entry.group})`,
        message: `the kind ${kind} matches nothing, since letter case counts`,
        fix: `write ${meant}`,
      });
    }
  }
  throwIfAny(problems);
}
