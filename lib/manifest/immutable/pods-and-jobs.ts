import { isDeepStrictEqual } from 'node:util';
import { withoutDefaults } from '../defaults';
import { field, fieldsAt, type KubeObject, listAt, withField, withoutField } from '../object';
import { containersOf } from '../pods';
import { change, type Check, fixed } from './check';

const JOB_LABELS = ['controller-uid', 'job-name'].flatMap((label) => [label, `batch.kubernetes.io/${label}`]);

export const jobTemplate: Check = (before, after) =>
  fixed('spec.template')(withoutJobLabels(before), withoutJobLabels(after));

/** The API server adds these labels to the pod template. */
function withoutJobLabels(job: KubeObject): KubeObject {
  const path = ['spec', 'template', 'metadata', 'labels'];
  const ownLabels = Object.entries(fieldsAt(job, ...path)).filter(([label]) => !JOB_LABELS.includes(label));
  return withField(job, path, Object.fromEntries(ownLabels));
}

/** It defaults to 1 only where `parallelism` is unset too. An Indexed Job may change both together. */
export const jobCompletions: Check = (before, after) => {
  const old = fieldsAt(before, 'spec');
  const next = fieldsAt(after, 'spec');
  const wasDefaulted = old.completions === undefined && old.parallelism === undefined;
  const isDefaulted = wasDefaulted || (old.parallelism !== undefined && next.parallelism === undefined);
  const was = wasDefaulted ? 1 : old.completions;
  const wanted = next.completions ?? (isDefaulted ? 1 : undefined);
  if (wanted === was) return [];
  const path = ['spec', 'completions'];
  if (next.completionMode !== 'Indexed') return change(before, after, path);
  return wanted === next.parallelism ? [] : change(before, after, path, 'can change only to the value of parallelism');
};

export const podSpec: Check = (before, after) => {
  const isSame = isDeepStrictEqual(immutablePartOfPod(before), immutablePartOfPod(after));
  if (isSame && changesAsAllowed(before, after)) return [];
  return change(before, after, ['spec'], 'cannot be changed, except for images');
};

function immutablePartOfPod(pod: KubeObject): unknown {
  const { activeDeadlineSeconds, tolerations, schedulingGates, ...spec } = fieldsAt(pod, 'spec');
  let withoutImages = spec;
  for (const { path } of containersOf(spec, ['initContainers', 'containers'])) {
    withoutImages = withoutField(withoutImages, [...path, 'image']);
  }
  return withoutDefaults(withoutImages, 'spec');
}

/** Its deadline may only shrink, tolerations may only come, and scheduling gates may only go. */
function changesAsAllowed(before: KubeObject, after: KubeObject): boolean {
  const deadline = (pod: KubeObject): number => Number(field(pod, 'spec', 'activeDeadlineSeconds') ?? Infinity);
  const tolerations = (pod: KubeObject): unknown[] =>
    listAt(pod, 'spec', 'tolerations').map((toleration) => withoutField(toleration, ['tolerationSeconds']));
  const gates = (pod: KubeObject): readonly unknown[] => listAt(pod, 'spec', 'schedulingGates');
  return (
    deadline(after) <= deadline(before) &&
    isSubset(tolerations(before), tolerations(after)) &&
    isSubset(gates(after), gates(before))
  );
}

function isSubset(items: readonly unknown[], all: readonly unknown[]): boolean {
  return items.every((item) => all.some((other) => isDeepStrictEqual(item, other)));
}
