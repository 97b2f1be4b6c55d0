import { annotation } from '../../../manifest/annotations';
import { describe, field, type KubeObject, stringAt } from '../../../manifest/object';
import { type Finding, progressing, stuck } from '../finding';
import { explainAdmission } from './admission';
import { conditionOf, isTrue, showConditions } from './conditions';
import { type Inquiry, kubectl, STARTING, unreadable } from './inquiry';
import { explainPod } from './pod';
import { createdAt, isOwnedBy, newestFirst, type Pod, reportedContainers } from './pod-model';
import { countOf, partitionOf, phaseOf, wantedReplicas } from './readiness';
import { explainDeletion } from './terminating';

const REVISION = 'deployment.kubernetes.io/revision';
/** Replicas mostly fail alike, and each costs a read of its log. */
const MOST_PODS = 3;

/** The pods of a workload, by whether they are of its present template. */
interface Rollout {
  /** What creates the new pods. A Deployment may not have made its ReplicaSet yet. */
  readonly creator?: KubeObject;
  readonly fresh: readonly Pod[];
  readonly old: readonly Pod[];
}

/** Why a Deployment, StatefulSet, DaemonSet or ReplicaSet is not ready. */
export async function explainWorkload(workload: KubeObject, inquiry: Inquiry): Promise<Finding[]> {
  if (field(workload, 'spec', 'paused') === true) {
    return [
      stuck('paused', workload, {
        message: 'its rollout is paused',
        fix: `take spec.paused out of the source, or run ${kubectl('rollout resume', workload)}`,
      }),
    ];
  }
  const { namespace = '' } = workload.metadata;
  const [pods, sets] = await Promise.all([
    inquiry.cluster.list({ group: '', kind: 'Pod' }, namespace),
    workload.kind === 'Deployment' ? inquiry.cluster.list({ group: 'apps', kind: 'ReplicaSet' }, namespace) : undefined,
  ]);
  if (!pods.ok) return [unreadable(workload, 'the pods', pods)];
  if (sets && !sets.ok) return [unreadable(workload, 'the ReplicaSets', sets)];

  const all = newestFirst(pods.value as Pod[]);
  const rollout = sets ? rolloutOfDeployment(workload, sets.value, all) : rolloutOf(workload, all);
  const findings = await explainRollout(workload, rollout, inquiry);
  if (findings.length === 0) findings.push(inProgress(workload));

  const progress = conditionOf(workload, 'Progressing');
  // It has passed its deadline, or may not create a ReplicaSet.
  if (progress?.status !== 'False') return findings;
  return findings.map((finding) => {
    if (finding.health !== 'progressing') return finding;
    return { ...finding, health: 'stuck', evidence: [...finding.evidence, ...showConditions(progress)] };
  });
}

function rolloutOfDeployment(deployment: KubeObject, sets: readonly KubeObject[], pods: readonly Pod[]): Rollout {
  const own = sets.filter((set) => isOwnedBy(set, deployment));
  const creator = own.find((set) => annotation(set, REVISION) === annotation(deployment, REVISION));
  const podsOf = (owners: readonly KubeObject[]): Pod[] =>
    pods.filter((pod) => owners.some((set) => isOwnedBy(pod, set)));
  return { creator, fresh: podsOf(creator ? [creator] : []), old: podsOf(own.filter((set) => set !== creator)) };
}

function rolloutOf(workload: KubeObject, pods: readonly Pod[]): Rollout {
  const own = pods.filter((pod) => isOwnedBy(pod, workload));
  const fresh = own.filter((pod) => isFresh(pod, workload));
  return { creator: workload, fresh, old: own.filter((pod) => !fresh.includes(pod)) };
}

function isFresh({ metadata: { labels = {} } }: Pod, workload: KubeObject): boolean {
  if (workload.kind === 'StatefulSet') {
    return labels['controller-revision-hash'] === stringAt(workload, 'status', 'updateRevision');
  }
  if (workload.kind !== 'DaemonSet') return true;
  return labels['pod-template-generation'] === annotation(workload, 'deprecated.daemonset.template.generation');
}

async function explainRollout(
  workload: KubeObject,
  { creator, fresh, old }: Rollout,
  inquiry: Inquiry,
): Promise<Finding[]> {
  const ofFresh = await explainPods(fresh.filter(isActive), inquiry);
  const faults = ofFresh.filter(({ id }) => id !== STARTING);
  if (faults.length > 0) return faults;

  const existing = [...fresh, ...old].filter(isActive);
  const mayBeShort =
    creator !== workload || existing.length < wantedReplicas(workload) || workload.kind === 'DaemonSet';
  const refused = creator && mayBeShort ? await explainAdmission(creator, inquiry) : [];
  if (refused.length > 0) return refused;

  // A pod that the kubelet refuses is replaced at once, by one that it will refuse too.
  const failed = fresh.find((pod) => phaseOf(pod) === 'Failed' && !pod.metadata.deletionTimestamp);
  const isReplaced = (ended: Pod): boolean =>
    existing.some((pod) => createdAt(pod) >= createdAt(ended) && reportedContainers(pod).length > 0);
  if (failed && !isReplaced(failed)) return explainPod(failed, inquiry);
  if (ofFresh.length > 0) return ofFresh;

  const leaving = [...fresh, ...old].find((pod) => pod.metadata.deletionTimestamp);
  if (leaving) return [explainDeletion(leaving)];
  return workload.kind === 'Deployment' ? [] : explainOldPods(workload, old.filter(isActive), inquiry);
}

function isActive(pod: Pod): boolean {
  return !pod.metadata.deletionTimestamp && phaseOf(pod) !== 'Failed' && phaseOf(pod) !== 'Succeeded';
}

async function explainPods(pods: readonly Pod[], inquiry: Inquiry): Promise<Finding[]> {
  // The oldest have had the most time to show what is wrong.
  const unready = pods.filter((pod) => !isTrue(pod, 'Ready')).slice(-MOST_PODS);
  return (await Promise.all(unready.map((pod) => explainPod(pod, inquiry)))).flat();
}

async function explainOldPods(workload: KubeObject, old: readonly Pod[], inquiry: Inquiry): Promise<Finding[]> {
  if (stringAt(workload, 'spec', 'updateStrategy', 'type') === 'OnDelete' && old.length > 0) {
    const message = 'its update strategy is OnDelete, and pods of an earlier revision are left';
    const fix = `delete them one at a time, each once the others are ready: ${kubectl('delete', old[0])}`;
    return [stuck('old-pod', workload, { message, fix })];
  }
  const findings = await explainPods(old, inquiry);
  const waitsForEachPod =
    stringAt(workload, 'spec', 'podManagementPolicy') === 'OrderedReady' && !partitionOf(workload);
  if (!waitsForEachPod) return findings;
  return findings.map((finding) => {
    const pod =
      old.find(({ metadata }) => metadata.name === finding.object.name) ?? old.find((one) => !isTrue(one, 'Ready'));
    if (!pod || finding.id === STARTING) return finding;
    const blocked = finding.health === 'stuck' ? stuck : progressing;
    return blocked('old-pod', pod, {
      message: `it is of an earlier revision and not ready, and ${describe(workload)} replaces no pod until all are ready`,
      evidence: [finding.message, ...finding.evidence],
      fix: `if the new revision mends that, run ${kubectl('delete', pod)}`,
    });
  });
}

function inProgress(workload: KubeObject): Finding {
  const isDaemonSet = workload.kind === 'DaemonSet';
  const updated = countOf(workload, isDaemonSet ? 'updatedNumberScheduled' : 'updatedReplicas');
  const available = countOf(workload, isDaemonSet ? 'numberAvailable' : 'availableReplicas');
  return progressing('rolling-out', workload, {
    message: `of ${wantedReplicas(workload)} pods, ${updated} are updated and ${available} available, and none shows a fault`,
    fix: `wait; if this lasts, see ${kubectl('describe', workload)}`,
  });
}
