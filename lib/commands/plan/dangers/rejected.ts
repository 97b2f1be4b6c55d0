import { explainImmutable } from '../../../manifest/immutable/explain';
import { logicalIdentity } from '../../../manifest/logical-name';
import { describe } from '../../../manifest/object';
import type { DangerContext, FoundDanger } from './danger';

const FIXES: Readonly<Record<string, string>> = {
  StatefulSet:
    'undo the change, or delete the StatefulSet with "kubectl delete --cascade=orphan" as you merge, which keeps its pods and claims',
  PersistentVolumeClaim: 'undo the change, or add a second claim and copy the data',
  Job: 'let synth name the Job by its hash, in place of a fixed name',
};

const GENERAL_FIX = 'undo the change, give the object a new name, or delete it in the cluster as you merge';

export function* rejectedChanges({ differences }: DangerContext): Iterable<FoundDanger> {
  for (const { change, after, immutable = [] } of differences) {
    if (!change.rejected || !after) continue;
    const reasons = immutable.map(explainImmutable).join('; ');
    yield {
      kind: 'immutable-field',
      subject: logicalIdentity(after.object),
      message: `the API server rejects ${describe(change)}, which blocks its wave and every later one: ${reasons}`,
      fix: FIXES[change.kind] ?? GENERAL_FIX,
    };
  }
}
