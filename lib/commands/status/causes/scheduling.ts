import { describe } from '../../../manifest/object';
import { type Finding, progressing, stuck } from '../finding';
import { conditionOf, showConditions } from './conditions';
import { type History, showEvent } from './events';
import { type Inquiry, reachedThrough } from './inquiry';
import { explainNeeds } from './missing';
import type { Pod } from './pod-model';

const FIXES: readonly [RegExp, string][] = [
  [/Insufficient|Too many pods/, 'lower its requests, or add nodes'],
  [
    /volume node affinity|PersistentVolume's node affinity/,
    'let it run in the zone or on the node that has its volume',
  ],
  [/persistent volumes to bind/, 'create a PersistentVolume that fits its PersistentVolumeClaim'],
  [
    /anti-affinity|topology spread|free ports/,
    'run fewer replicas, loosen the rule that keeps them apart, or add nodes',
  ],
  [/affinity|selector/, 'correct its nodeSelector or affinity, or label a node to match'],
  [/taint|unschedulable/, 'give it a toleration, or free a node of its taint or cordon'],
];

/** Why a pod has no node. It gives nothing if the scheduler has not spoken yet. */
export async function explainScheduling(pod: Pod, { events }: History, inquiry: Inquiry): Promise<Finding[]> {
  const condition = conditionOf(pod, 'PodScheduled');
  const evidence = showConditions(condition);
  const gates = pod.spec.schedulingGates?.map(({ name }) => name) ?? [];
  if (gates.length > 0) {
    const message = `it is held by the scheduling gate ${gates.join(', ')}`;
    return [
      progressing('unschedulable', pod, { message, evidence, fix: 'see to the controller that lifts that gate' }),
    ];
  }

  const ofClaims = await Promise.all(claimNamesOf(pod).map((name) => explainClaimOf(pod, name, evidence, inquiry)));
  if (ofClaims.flat().length > 0) return ofClaims.flat();
  if (condition?.status !== 'False') return [];

  const scaling = events.findLast(({ reason }) => /^(?:TriggeredScaleUp|NotTriggerScaleUp|Nominated)$/.test(reason));
  const details = { message: 'no node can take the pod', evidence: [...evidence, ...showEvent(scaling)] };
  if (scaling && scaling.reason !== 'NotTriggerScaleUp') {
    return [progressing('unschedulable', pod, { ...details, fix: 'wait for the node that the autoscaler is adding' })];
  }
  const fix = FIXES.find(([pattern]) => pattern.test(condition.message))?.[1] ?? 'mend what the scheduler names';
  return [stuck('unschedulable', pod, { ...details, fix })];
}

function claimNamesOf({ metadata, spec }: Pod): string[] {
  return (spec.volumes ?? []).flatMap((volume) => {
    if (volume.ephemeral) return `${metadata.name}-${volume.name}`;
    return volume.persistentVolumeClaim?.claimName ?? [];
  });
}

async function explainClaimOf(
  pod: Pod,
  name: string,
  complaint: readonly string[],
  inquiry: Inquiry,
): Promise<Finding[]> {
  const identity = { group: '', kind: 'PersistentVolumeClaim', namespace: pod.metadata.namespace ?? '', name };
  const read = await inquiry.cluster.get(identity);
  if (!read.ok || !read.value) return explainNeeds(pod, [identity], complaint, inquiry);
  const findings = await inquiry.follow(read.value);
  return findings.map((finding) => reachedThrough(finding, `${describe(pod)} mounts ${describe(identity)}`, identity));
}
