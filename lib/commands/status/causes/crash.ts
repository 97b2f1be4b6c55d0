import type { IContainerStateTerminated } from 'kubernetes-models/v1';
import { plural } from '../../../base/text';
import { type Finding, stuck } from '../finding';
import { type History, showEvent } from './events';
import { type Inquiry, kubectl } from './inquiry';
import { explainLastWords } from './last-words';
import { logOf } from './logs';
import type { Container } from './pod-model';

/** How a container ends when the kubelet stops it: by its own handler, by SIGKILL or by SIGTERM. */
const STOPPED_CODES = [0, 137, 143];
const NEVER_RAN = ['StartError', 'ContainerCannotRun'];

/** Why a container's last run ended. */
export async function explainExit(
  container: Container,
  exit: IContainerStateTerminated,
  { events }: History,
  inquiry: Inquiry,
): Promise<Finding[]> {
  const { pod, spec, status, label } = container;
  if (NEVER_RAN.includes(exit.reason ?? '')) {
    const fix = 'correct its command, or what else the runtime names';
    return [
      stuck('container-config', pod, {
        message: `${label} cannot be started`,
        evidence: [`${exit.reason}: ${exit.message}`],
        fix,
      }),
    ];
  }

  const previous = !status.state?.terminated;
  const log = await logOf(pod, spec.name, inquiry.cluster, { previous, lastWords: exit.message });
  const ending = `it ended with ${exit.reason ?? 'an error'}, code ${exit.exitCode}, after ${plural(status.restartCount, 'restart')}`;
  const evidence = [ending, ...log.evidence];
  if (exit.reason === 'OOMKilled') {
    const limit = spec.resources?.limits?.memory;
    const message = `${label} was killed for lack of memory${limit ? `, with a limit of ${limit}` : ''}`;
    const fix = `raise its memory ${limit ? 'limit' : 'request'}, or have it use less`;
    return [stuck('out-of-memory', pod, { message, evidence, fix })];
  }

  const own = events.filter((event) => event.container === spec.name);
  const killing = own.findLast(({ reason }) => reason === 'Killing');
  const probe = /failed (liveness|startup) probe/.exec(killing?.message ?? '')?.[1];
  if (probe && STOPPED_CODES.includes(exit.exitCode)) {
    const failure = own.findLast(({ message }) => message.toLowerCase().startsWith(`${probe} probe`));
    return [
      stuck('probe-failing', pod, {
        message: `${label} is restarted because it fails its ${probe} probe`,
        evidence: [...showEvent(failure ?? killing), ...log.evidence],
        fix: 'correct the probe, or allow a slow start more time with a startupProbe',
      }),
    ];
  }

  const said = await explainLastWords(container, log, inquiry);
  if (said.length > 0) return said;
  const wholeLog = `${kubectl('logs', pod)} -c ${spec.name}${previous ? ' --previous' : ''}`;
  const fix =
    exit.exitCode === 0
      ? 'give it a command that keeps running, or make it a Job'
      : `mend what its log shows: ${wholeLog}`;
  if (pod.spec.restartPolicy === 'Never') {
    return [
      stuck('pod-failed', pod, { message: `${label} exited with code ${exit.exitCode}`, evidence: log.evidence, fix }),
    ];
  }
  return [stuck('crash-loop', pod, { message: `${label} keeps exiting, with code ${exit.exitCode}`, evidence, fix })];
}
