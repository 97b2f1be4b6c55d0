import { referencesOfPodSpec } from '../../../manifest/references';
import { type Finding, progressing, stuck } from '../finding';
import { conditionOf, isTrue, showConditions } from './conditions';
import { explainContainer } from './container';
import { type History, historyOf, showEvent, standingWarning } from './events';
import { type Inquiry, kubectl, STARTING } from './inquiry';
import { explainNeeds, isAboutLack } from './missing';
import { type Container, hasStarted, type Pod, reportedContainers } from './pod-model';
import { explainScheduling } from './scheduling';

/** Why a pod is not ready, by the first step of its life that it has not passed. */
export async function explainPod(pod: Pod, inquiry: Inquiry): Promise<Finding[]> {
  const history = await historyOf(pod, inquiry.cluster);
  for (const step of [explainEnd, explainPlacement, explainSetUp, explainContainers, explainGates]) {
    const findings = await step(pod, history, inquiry);
    if (findings.length > 0) return findings;
  }
  if (pod.status?.phase === 'Failed') {
    const evidence = showConditions(conditionOf(pod, 'DisruptionTarget'));
    return [
      stuck('pod-failed', pod, {
        message: 'the pod has failed, and does not say why',
        evidence,
        fix: `see ${kubectl('describe', pod)}`,
      }),
    ];
  }
  const evidence = [...showEvent(history.events.findLast(({ isWarning }) => !isWarning)), ...history.gaps];
  const message = pod.spec.nodeName ? 'the pod is starting' : 'the pod has not been scheduled yet';
  return [
    progressing(STARTING, pod, { message, evidence, fix: `wait; if this lasts, see ${kubectl('describe', pod)}` }),
  ];
}

/** The kubelet gives a reason to a pod that it has refused or ended. */
function explainEnd(pod: Pod): Finding[] {
  const { phase, reason, message = '' } = pod.status ?? {};
  if (phase !== 'Failed' || !reason) return [];
  const evidence = [`${reason}: ${message}`];
  if (message.startsWith('Pod was rejected')) {
    const fix = 'take out of the pod what the kubelet names, or run it on a node that allows that';
    return [stuck('kubelet-refused', pod, { message: "the node's kubelet refused the pod", evidence, fix })];
  }
  const fix = reason === 'Evicted' ? 'raise its request or limit for what ran short' : 'mend what the kubelet names';
  return [stuck('pod-failed', pod, { message: `the kubelet ended the pod: ${reason}`, evidence, fix })];
}

async function explainPlacement(pod: Pod, history: History, inquiry: Inquiry): Promise<Finding[]> {
  const name = pod.spec.nodeName;
  if (!name) return explainScheduling(pod, history, inquiry);
  if (pod.status?.phase === 'Failed') return [];
  // On a node that is down, the pod's status is the last that its kubelet sent.
  const node = await inquiry.cluster.get({ group: '', kind: 'Node', namespace: '', name });
  const ready = node.ok && node.value ? conditionOf(node.value, 'Ready') : undefined;
  if (!ready || ready.status === 'True') return [];
  const evidence = showConditions(ready);
  return [
    stuck('node-not-ready', pod, {
      message: `its node ${name} is not ready`,
      evidence,
      fix: 'bring the node back, or remove it from the cluster',
    }),
  ];
}

/** Volumes and the network come before any container. */
async function explainSetUp(pod: Pod, { events }: History, inquiry: Inquiry): Promise<Finding[]> {
  const containers = reportedContainers(pod);
  const isPastSetUp = (container: Container): boolean =>
    hasStarted(container) ||
    !/^(?:ContainerCreating|PodInitializing)$/.test(container.status.state?.waiting?.reason ?? '');
  if (!pod.spec.nodeName || pod.status?.phase === 'Failed' || containers.some(isPastSetUp)) return [];

  const specs = [...(pod.spec.initContainers ?? []), ...pod.spec.containers];
  const mounted = specs.flatMap(({ volumeMounts = [] }) => volumeMounts).map(({ name }) => name);
  const volumes = pod.spec.volumes?.filter(({ name }) => mounted.includes(name));
  // Until the kubelet reports on the containers, only the spec tells what they will lack.
  const needs = referencesOfPodSpec({ volumes, containers: containers.length === 0 ? specs : [] })
    .filter(({ need, kind }) => need === 'required' && kind !== 'PersistentVolumeClaim')
    .map((reference) => ({ ...reference, namespace: pod.metadata.namespace ?? '' }));
  const warning = standingWarning(
    events.filter(({ reason }) => reason !== 'FailedScheduling'),
    ['Pulling', 'Pulled', 'SuccessfulAttachVolume'],
  );
  const complaints = warning ? events.filter(({ message }) => isAboutLack(message)).flatMap(showEvent) : [];
  const lacking = await explainNeeds(pod, needs, complaints, inquiry);
  if (lacking.length > 0) return lacking;
  // What it lacked is there now, and the kubelet has yet to try again.
  if (!warning || isAboutLack(warning.message) || /failed to sync \w+ cache/.test(warning.message)) return [];

  const evidence = showEvent(warning);
  if (/Mount|Attach|MapVolume/.test(warning.reason)) {
    const fix = 'mend what the event names; a ReadWriteOnce volume must first be free of pods on other nodes';
    return [stuck('volume-mount', pod, { message: 'a volume of the pod cannot be mounted', evidence, fix })];
  }
  const fix = "see to the node's container runtime or network plugin, as the event says";
  return [stuck('pod-sandbox', pod, { message: 'the node cannot set the pod up', evidence, fix })];
}

async function explainContainers(pod: Pod, history: History, inquiry: Inquiry): Promise<Finding[]> {
  const containers = reportedContainers(pod);
  const blocking = containers.find(({ role, status }) => {
    if (role === 'sidecar') return !status.started && pod.status?.phase === 'Pending';
    return role === 'init' && status.state?.terminated?.exitCode !== 0;
  });
  const suspects = blocking ? [blocking] : containers.filter(isAmiss);
  const findings = await Promise.all(suspects.map((container) => explainContainer(container, history, inquiry)));
  // A container that fails its probe is most likely waiting for the one that is broken.
  const broken = findings.flat().filter(({ health }) => health === 'stuck');
  return broken.length > 0 ? broken : findings.flat();
}

function isAmiss({ pod, role, status }: Container): boolean {
  if (role === 'init' || status.ready) return false;
  // The kubelet stops sidecars once the others have ended.
  if (role === 'sidecar') return pod.status?.phase !== 'Failed';
  return pod.spec.restartPolicy === 'Always' || status.state?.terminated?.exitCode !== 0;
}

function explainGates(pod: Pod): Finding[] {
  const closed = pod.spec.readinessGates?.find(({ conditionType }) => !isTrue(pod, conditionType))?.conditionType;
  if (!closed || !isTrue(pod, 'ContainersReady')) return [];
  return [
    progressing('readiness-gate', pod, {
      message: `its containers are ready, but its readiness gate ${closed} is not`,
      evidence: showConditions(conditionOf(pod, closed)),
      fix: "see to the controller that sets that condition, such as a load balancer's",
    }),
  ];
}
