import type { KubeObject } from '../../../manifest/object';
import { type Finding, progressing } from '../finding';
import { conditionsOf, showConditions } from './conditions';

export function explainDeletion(object: KubeObject): Finding {
  const { deletionTimestamp, finalizers = [] } = object.metadata;
  const evidence = [`its deletionTimestamp is ${deletionTimestamp}`];
  if (finalizers.length > 0) evidence.push(`its finalizers: ${finalizers.join(', ')}`);
  // A Namespace says what is left in it.
  if (object.kind === 'Namespace') {
    evidence.push(...showConditions(...conditionsOf(object).filter(({ status }) => status === 'True')));
  }
  return progressing('terminating', object, {
    message: 'it is being deleted',
    evidence,
    fix: "wait; if this lasts, see to what it still holds, to its finalizers' controllers, or to a pod's node",
  });
}
