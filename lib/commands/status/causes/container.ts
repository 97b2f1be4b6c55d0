import { referencesOfPodSpec } from '../../../manifest/references';
import { type Finding, progressing, stuck } from '../finding';
import { explainExit } from './crash';
import { FAILED_PULL, type History, showEvent } from './events';
import { type Inquiry, kubectl } from './inquiry';
import { explainLastWords } from './last-words';
import { logOf } from './logs';
import { explainNeeds, isAboutLack } from './missing';
import type { Container } from './pod-model';

const IMAGE_REASONS = /Image|^RegistryUnavailable$|^SignatureValidationFailed$/;
const STARTING_REASONS = ['ContainerCreating', 'PodInitializing'];
/** How long a container may run before we expect news of it. */
const GRACE_MS = 60_000;
/** After so long a run, the kubelet forgets earlier crashes. */
const STABLE_MS = 600_000;

/** Why a container is not ready or has not finished. It gives nothing if that is only starting. */
export async function explainContainer(container: Container, history: History, inquiry: Inquiry): Promise<Finding[]> {
  const { state = {}, lastState = {} } = container.status;
  const reason = state.waiting?.reason ?? '';
  if (IMAGE_REASONS.test(reason)) return explainImage(container, history, inquiry);
  if (state.terminated) return explainExit(container, state.terminated, history, inquiry);
  if (lastState.terminated && (reason === 'CrashLoopBackOff' || isBetweenCrashes(container))) {
    return explainExit(container, lastState.terminated, history, inquiry);
  }
  if (state.running) return explainRunning(container, history, inquiry);
  return reason === '' || STARTING_REASONS.includes(reason) ? [] : explainRefusal(container, inquiry);
}

function runningFor({ status }: Container): number {
  return Date.now() - Date.parse(status.state?.running?.startedAt ?? '');
}

/** A run that has outlasted the one before is past what ended that. One restart after a long run is no loop. */
function isBetweenCrashes(container: Container): boolean {
  const { startedAt = '', finishedAt = '' } = container.status.lastState?.terminated ?? {};
  const lasted = Date.parse(finishedAt) - Date.parse(startedAt);
  return lasted < STABLE_MS && runningFor(container) < lasted + GRACE_MS;
}

function showWaiting({ status }: Container): string {
  const { reason, message } = status.state?.waiting ?? {};
  return [reason, message].filter(Boolean).join(': ');
}

async function explainImage(container: Container, { events }: History, inquiry: Inquiry): Promise<Finding[]> {
  const { pod, spec, label } = container;
  // While it backs off, the container's state may not hold the registry's answer.
  const failure = events.findLast(({ message }) => message.startsWith(`${FAILED_PULL} "${spec.image}"`));
  const evidence = failure ? showEvent(failure) : [showWaiting(container)];
  if (/unauthorized|denied|authoriz|credentials|\b40[13]\b/i.test(evidence[0])) {
    const namespace = pod.metadata.namespace ?? '';
    const secrets = (pod.spec.imagePullSecrets ?? []).map(({ name = '' }) => ({
      group: '',
      kind: 'Secret',
      namespace,
      name,
    }));
    const lacking = await explainNeeds(pod, secrets, [], inquiry);
    if (lacking.length > 0)
      return lacking.map((finding) => ({ ...finding, evidence: [...finding.evidence, ...evidence] }));
  }
  const message = `the image ${spec.image} of ${label} cannot be pulled`;
  const fix = 'correct its name and tag, or let the node reach the registry and log in to it (imagePullSecrets)';
  return [stuck('image-pull', pod, { message, evidence, fix })];
}

/** The kubelet or the runtime will not make the container. */
async function explainRefusal(container: Container, inquiry: Inquiry): Promise<Finding[]> {
  const { pod, spec, label } = container;
  const evidence = [showWaiting(container)];
  const needs = referencesOfPodSpec({ containers: [spec] })
    .filter(({ need }) => need === 'required')
    .map((reference) => ({ ...reference, namespace: pod.metadata.namespace ?? '' }));
  const lacking = await explainNeeds(pod, needs, evidence, inquiry);
  if (lacking.length > 0) return lacking;
  // What it lacked is there now, and the kubelet has yet to try again.
  if (isAboutLack(evidence[0])) return [];
  const fix = "correct what the kubelet names, in the pod's spec or in the image";
  return [stuck('container-config', pod, { message: `${label} cannot be started`, evidence, fix })];
}

async function explainRunning(container: Container, { events, gaps }: History, inquiry: Inquiry): Promise<Finding[]> {
  const { pod, spec, status, role, label } = container;
  const log = await logOf(pod, spec.name, inquiry.cluster);
  const said = await explainLastWords(container, log, inquiry);
  if (said.length > 0) return said;
  if (role === 'init') {
    const fix = `wait, or see to what its log shows: ${kubectl('logs', pod)} -c ${spec.name}`;
    return [progressing('init-running', pod, { message: `${label} has not finished`, evidence: log.evidence, fix })];
  }

  const kind = spec.startupProbe && !status.started ? 'startup' : 'readiness';
  const probe = kind === 'startup' ? spec.startupProbe : spec.readinessProbe;
  if (!probe) return [];
  const startedAt = Date.parse(status.state?.running?.startedAt ?? '');
  const failure = events.findLast(
    (event) =>
      event.container === spec.name &&
      event.time >= startedAt &&
      event.message.toLowerCase().startsWith(`${kind} probe`),
  );
  if (!failure && runningFor(container) < (probe.initialDelaySeconds ?? 0) * 1000 + GRACE_MS) return [];
  return [
    progressing('probe-failing', pod, {
      message: `${label} runs, but fails its ${kind} probe`,
      evidence: [...showEvent(failure), ...gaps, ...log.evidence],
      fix: "if it is not just slow to start, mend what its log shows, or the probe's port and path",
    }),
  ];
}
