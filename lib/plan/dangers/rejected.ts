import { logicalIdentity } from '../../manifest/logical-name';
import { describe, formatPath } from '../../manifest/object';
import { differences } from '../fields';
import type { ImmutableChange } from '../immutable';
import { type DangerContext, type FoundDanger, listed } from './danger';

const FIXES: Readonly<Record<string, string>> = {
  StatefulSet: 'undo the change, or delete the StatefulSet with "kubectl delete --cascade=orphan" as you merge, which keeps its pods and claims',
  PersistentVolumeClaim: 'undo the change, or add a second claim and copy the data',
  Job: 'let synth name the Job by its hash, in place of a fixed name',
};

export function* rejectedChanges({ steps }: DangerContext): Iterable<FoundDanger> {
  for (const { change, after, immutable } of steps) {
    if (!change.rejected) continue;
    yield {
      kind: 'immutable-field',
      subject: logicalIdentity(after!.object),
      message: `the API server rejects ${describe(change)}, which blocks its wave and every later one: ${immutable!.map(explain).join('; ')}`,
      fix: FIXES[change.kind] ?? 'undo the change, give the object a new name, or delete it in the cluster as you merge',
    };
  }
}

export function explain({ path, before, after, reason }: ImmutableChange): string {
  const name = formatPath(path);
  const details = differences(before, after, '').map((detail) => {
    const values = detail.diff ? 'differs' : `${detail.before ?? 'unset'} -> ${detail.after ?? 'unset'}`;
    return detail.path === '' ? values : `${detail.path.replace(/^\./, '')}: ${values}`;
  });
  return `${name} ${reason}${details.length > 0 ? ` (${listed(details)})` : ''}`;
}
