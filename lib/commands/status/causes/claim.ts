import { annotation } from '../../../manifest/annotations';
import { type KubeObject, stringAt } from '../../../manifest/object';
import { type Finding, progressing, stuck } from '../finding';
import { historyOf, showEvent } from './events';
import { type Inquiry } from './inquiry';
import { phaseOf } from './readiness';

const ID = 'unbound-claim';
const SELECTED_NODE = 'volume.kubernetes.io/selected-node';
const AWAITS_POD = ['WaitForFirstConsumer', 'WaitForPodScheduled'];

/** It gives nothing for a PersistentVolumeClaim that only waits for its first pod: any fault is then that pod's. */
export async function explainClaim(claim: KubeObject, { cluster }: Inquiry): Promise<Finding[]> {
  const { events, gaps } = await historyOf(claim, cluster);
  // Kubernetes repeats ExternalProvisioning for as long as the provisioner fails.
  const failure = events.findLast(({ isWarning }) => isWarning);
  const evidence = [...showEvent(failure ?? events.at(-1)), ...gaps];
  const unbound = (why: string, fix: string): Finding[] => [
    stuck(ID, claim, { message: `it is not bound: ${why}`, evidence, fix }),
  ];

  const volume = stringAt(claim, 'spec', 'volumeName');
  if (phaseOf(claim) === 'Lost') return unbound(`its PersistentVolume ${volume} is gone`, 'restore that volume');
  if (volume) {
    const fix = 'check that the volume exists, fits the request, and has no claimRef to another PersistentVolumeClaim';
    return unbound(`it asks for PersistentVolume ${volume}`, fix);
  }
  const name = stringAt(claim, 'spec', 'storageClassName');
  if (!name) {
    return unbound(
      'it has no StorageClass, and no PersistentVolume fits it',
      'mark a StorageClass as the default, or create a PersistentVolume for it',
    );
  }

  const read = await cluster.get({ group: 'storage.k8s.io', kind: 'StorageClass', namespace: '', name });
  if (read.ok && !read.value) {
    const fix =
      'create that StorageClass; or name another in the source, and delete this PersistentVolumeClaim, whose class cannot change';
    return unbound(`StorageClass ${name} does not exist`, fix);
  }
  const bindsLate = read.ok
    ? read.value?.volumeBindingMode === 'WaitForFirstConsumer'
    : AWAITS_POD.includes(events.at(-1)?.reason ?? '');
  const hasFailed = failure !== undefined && !failure.message.endsWith(`"${name}" not found`);
  if (hasFailed)
    return unbound(
      `StorageClass ${name} fails to provide a volume`,
      "mend what the event names, or see the provisioner's log",
    );
  if (bindsLate && !annotation(claim, SELECTED_NODE)) return [];
  if (!read.ok && failure) return unbound(`StorageClass ${name} does not exist`, 'create that StorageClass');

  const message = `it is not bound: StorageClass ${name} has not provided a volume yet`;
  return [
    progressing(ID, claim, {
      message,
      evidence,
      fix: "if this lasts, check that the class's provisioner is installed and runs",
    }),
  ];
}
