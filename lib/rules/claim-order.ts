import { append } from '../base/collections';
import { describeStage, stageOf, weightKey } from '../manifest/hooks';
import { isClaim } from '../manifest/kinds';
import { describe, field } from '../manifest/object';
import { comesAfter, needsOf } from './needs';
import type { CheckContext, Rule, Subject } from './rule';

/** Whether the input shows that the claim binds without a pod. */
function bindsAtOnce({ object }: Subject, { catalog }: CheckContext): boolean {
  const name = field(object, 'spec', 'storageClassName');
  if (field(object, 'spec', 'volumeName') || name === '') return true;
  const storageClass =
    typeof name === 'string' && catalog.resolve({ group: 'storage.k8s.io', kind: 'StorageClass', namespace: '', name });
  return !!storageClass && storageClass.subject.object.volumeBindingMode !== 'WaitForFirstConsumer';
}

export const claimOrder: Rule = {
  id: 'claim-order',
  summary:
    'A PersistentVolumeClaim in an earlier wave than its first pod. Under `WaitForFirstConsumer`, each waits for the other.',
  *check(context) {
    const consumers = new Map<Subject, Subject[]>();
    for (const subject of context.subjects.filter(({ object }) => stageOf(object))) {
      for (const { target } of needsOf(subject, context))
        if (isClaim(target.object)) append(consumers, target, subject);
    }
    for (const subject of context.subjects) {
      const first = consumers
        .get(subject)
        ?.reduce((earliest, other) => (comesAfter(earliest, other) ? other : earliest));
      if (!first || !comesAfter(first, subject) || bindsAtOnce(subject, context)) continue;
      const key = weightKey(subject.object);
      yield {
        subject,
        path: key === undefined ? [] : ['metadata', 'annotations', key],
        message:
          `${describe(subject.object)} is ${describeStage(subject.object)}, ahead of its first consumer ${describe(first.object)} ` +
          `(${first.place}), which is ${describeStage(first.object)}`,
        fix: 'put the claim in the same wave as that consumer',
      };
    }
  },
};
