import { isEarlierRevision } from '../../../manifest/logical-name';
import { field, type FieldPath, type KubeObject, stringAt, typeOf } from '../../../manifest/object';
import { factsOf, readyConditionOf } from '../../../manifest/projects/table';
import { conditionOf, isTrue } from './conditions';

const BY_TYPE = new Map<string, (object: KubeObject) => boolean>([
  ['Deployment.apps', isDeploymentReady],
  ['StatefulSet.apps', isStatefulSetReady],
  ['DaemonSet.apps', isDaemonSetReady],
  ['ReplicaSet.apps', (set) => hasAll(set, wantedReplicas(set), 'replicas', 'availableReplicas')],
  ['Job.batch', (job) => isTrue(job, 'Complete') || (field(job, 'spec', 'suspend') === true && !isTrue(job, 'Failed'))],
  // Flux also passes a pod that has failed, which nobody would call live.
  ['Pod', (pod) => isTrue(pod, 'Ready') || phaseOf(pod) === 'Succeeded'],
  ['PersistentVolumeClaim', (claim) => phaseOf(claim) === 'Bound'],
  ['CustomResourceDefinition.apiextensions.k8s.io', (crd) => isTrue(crd, 'Established')],
]);

/** As Flux judges: by the rules of kstatus, and by the health checks that synth writes for the kinds that it knows. */
export function isReady(object: KubeObject): boolean {
  if (object.metadata.deletionTimestamp) return false;
  if (factsOf(object)?.ready) {
    const type = readyConditionOf(object);
    if (type === undefined || isEarlierRevision(object)) return true;
    return !isBehind(object) && isTrue(object, type);
  }
  if (isBehind(object)) return false;
  return (BY_TYPE.get(typeOf(object)) ?? isReadyByConditions)(object);
}

/** Whether its status is about an earlier spec. */
export function isBehind(object: KubeObject): boolean {
  const observed = field(object, 'status', 'observedGeneration');
  if (observed === undefined) return object.apiVersion === 'apps/v1' && object.kind !== 'ControllerRevision';
  return typeof observed === 'number' && observed !== (object.metadata.generation ?? observed);
}

export function phaseOf(object: KubeObject): string | undefined {
  return stringAt(object, 'status', 'phase');
}

function numberAt(value: unknown, ...path: FieldPath): number | undefined {
  const found = field(value, ...path);
  return typeof found === 'number' ? found : undefined;
}

/** Controllers leave a count of zero out of the status. */
export function countOf(object: KubeObject, name: string): number {
  return numberAt(object, 'status', name) ?? 0;
}

export function wantedReplicas(workload: KubeObject): number {
  if (workload.kind === 'DaemonSet') return countOf(workload, 'desiredNumberScheduled');
  return numberAt(workload, 'spec', 'replicas') ?? 1;
}

export function partitionOf(set: KubeObject): number | undefined {
  return numberAt(set, 'spec', 'updateStrategy', 'rollingUpdate', 'partition');
}

function hasAll(object: KubeObject, wanted: number, ...counts: string[]): boolean {
  return counts.every((name) => countOf(object, name) === wanted);
}

function isDeploymentReady(deployment: KubeObject): boolean {
  if (!hasAll(deployment, wantedReplicas(deployment), 'replicas', 'updatedReplicas', 'availableReplicas')) return false;
  // It has no such condition if it has no deadline.
  const progress = conditionOf(deployment, 'Progressing');
  return isTrue(deployment, 'Available') && (!progress || progress.reason === 'NewReplicaSetAvailable');
}

function isStatefulSetReady(set: KubeObject): boolean {
  const wanted = wantedReplicas(set);
  if (!hasAll(set, wanted, 'replicas', 'readyReplicas')) return false;
  // Flux passes such a set at once, though its pods stay as they were.
  if (stringAt(set, 'spec', 'updateStrategy', 'type') === 'OnDelete') return hasAll(set, wanted, 'updatedReplicas');
  const partition = partitionOf(set);
  if (partition !== undefined) return countOf(set, 'updatedReplicas') >= wanted - partition;
  return field(set, 'status', 'currentRevision') === field(set, 'status', 'updateRevision');
}

function isDaemonSetReady(set: KubeObject): boolean {
  return ['updatedNumberScheduled', 'numberAvailable'].every((name) => countOf(set, name) >= wantedReplicas(set));
}

function isReadyByConditions(object: KubeObject): boolean {
  if (isTrue(object, 'Stalled') || isTrue(object, 'Reconciling')) return false;
  return !conditionOf(object, 'Ready') || isTrue(object, 'Ready');
}
