import { type KubeObject, objectKey, typeOf } from '../../../manifest/object';
import type { Finding } from '../finding';
import type { Cause, ClusterView, Diagnosis } from '../model';
import { explainClaim } from './claim';
import { type Inquiry, ranked } from './inquiry';
import { explainJob } from './job';
import { explainPod } from './pod';
import type { Pod } from './pod-model';
import { isBehind, isReady } from './readiness';
import { explainResource, notObserved } from './resource';
import { explainDeletion } from './terminating';
import { explainWebhook } from './webhook';
import { explainWorkload } from './workload';

type Explain = (object: KubeObject, inquiry: Inquiry) => Promise<Finding[]>;

const BY_TYPE = new Map<string, Explain>([
  ['Deployment.apps', explainWorkload],
  ['StatefulSet.apps', explainWorkload],
  ['DaemonSet.apps', explainWorkload],
  ['ReplicaSet.apps', explainWorkload],
  ['Job.batch', explainJob],
  ['Pod', (pod, inquiry) => explainPod(pod as Pod, inquiry)],
  ['PersistentVolumeClaim', explainClaim],
]);

/** Whether an object of the output is ready, and if not, the root cause. A ready one costs no read. */
export async function diagnose(live: KubeObject, cluster: ClusterView): Promise<Diagnosis> {
  const findings = await inquiryOf(cluster, []).follow(live);
  return { health: findings.at(0)?.health ?? 'ready', causes: findings.map(toCause) };
}

/** Why the admission webhook of this name does not answer. */
export async function diagnoseWebhook(name: string, cluster: ClusterView): Promise<Cause[]> {
  return ranked(await explainWebhook(name, inquiryOf(cluster, []))).map(toCause);
}

/** `trail` holds the objects that the search has come through, since needs may go round in a circle. */
function inquiryOf(cluster: ClusterView, trail: readonly string[]): Inquiry {
  return {
    cluster,
    async follow(object) {
      const key = objectKey(object);
      if (isReady(object) || trail.includes(key)) return [];
      if (object.metadata.deletionTimestamp) return [explainDeletion(object)];
      if (isBehind(object)) return [notObserved(object)];
      const explain = BY_TYPE.get(typeOf(object)) ?? explainResource;
      return ranked(await explain(object, inquiryOf(cluster, [...trail, key])));
    },
  };
}

function toCause({ health: _health, ...cause }: Finding): Cause {
  return cause;
}
