import { isGeneratorObject } from '../../../manifest/generator';
import { runsAt } from '../../../manifest/hooks';
import { type KubeObject, stringAt } from '../../../manifest/object';
import { referencesOf } from '../../../manifest/references';
import { type Finding, progressing, stuck } from '../finding';
import { explainAdmission } from './admission';
import { type Condition, conditionsOf, showConditions } from './conditions';
import { FAILED_PULL, showEvent, warningsOfLastPod } from './events';
import { type Inquiry, kubectl, STARTING, unreadable } from './inquiry';
import { explainLastWords } from './last-words';
import { logOf } from './logs';
import { explainNeeds } from './missing';
import { explainPod } from './pod';
import { isOwnedBy, newestFirst, type Pod, reportedContainers } from './pod-model';
import { phaseOf } from './readiness';

/** How a Job that runs only at install leaves the output. */
export const LEAVE_OUT = 'add --installed (installed: true in HelmChart), drop any --rerun for it, and commit';

/** Why a Job has not completed. */
export async function explainJob(job: KubeObject, inquiry: Inquiry): Promise<Finding[]> {
  const read = await inquiry.cluster.list({ group: '', kind: 'Pod' }, job.metadata.namespace ?? '');
  const pods = read.ok
    ? newestFirst(read.value as Pod[]).filter((pod) => isOwnedBy(pod, job) && !pod.metadata.deletionTimestamp)
    : [];
  const failed = pods.find((pod) => phaseOf(pod) === 'Failed');
  const failure = conditionsOf(job).find(
    ({ type, status }) => /^(?:Failed|FailureTarget)$/.test(type) && status === 'True',
  );
  if (failure && failed) return (await explainPod(failed, inquiry)).map((finding) => asFailure(job, failure, finding));
  if (failure) {
    const gap = read.ok ? 'its pods are gone, and their logs with them' : `its pods could not be read: ${read.message}`;
    return explainWithoutPod(job, failure, gap, inquiry);
  }
  if (!read.ok) return [unreadable(job, 'the pods', read)];

  const active = pods.findLast((pod) => phaseOf(pod) === 'Pending' || phaseOf(pod) === 'Running');
  const findings = active ? await explainActive(job, active, inquiry) : await explainAdmission(job, inquiry);
  if (findings.some(({ id }) => id !== STARTING)) return findings.map(asAttempt);
  if (failed) return (await explainPod(failed, inquiry)).map(asAttempt);
  if (findings.length > 0) return findings;
  return [
    progressing(STARTING, job, {
      message: 'it has no running pod',
      fix: `wait; if this lasts, see ${kubectl('describe', job)}`,
    }),
  ];
}

function rerun(job: KubeObject): string {
  if (isGeneratorObject(job)) return 'its CronJob then deletes the Job, and the next sync runs it again';
  const deletion = kubectl('delete', job);
  if (runsAt(job) !== 'install') {
    return `a commit that changes the Job runs it again, and so does the next sync after ${deletion}`;
  }
  return `the Job is only for a first install, so if the release has data, ${LEAVE_OUT}; if not, run ${deletion}`;
}

/** A cause that has ended the Job, which then needs more than a cure. */
function asFailure(job: KubeObject, failure: Condition, finding: Finding): Finding {
  const evidence = [...showConditions(failure), ...finding.evidence];
  const failed: Finding = { ...finding, health: 'stuck', evidence, fix: `${finding.fix}; ${rerun(job)}` };
  if (finding.id !== 'pod-failed') return failed;
  return { ...failed, id: 'job-failed', message: `the Job has failed: ${finding.message}` };
}

/** A Job that passes its deadline deletes its pods. They may never have started, or never have been admitted. */
async function explainWithoutPod(
  job: KubeObject,
  failure: Condition,
  gap: string,
  inquiry: Inquiry,
): Promise<Finding[]> {
  const isLate = failure.reason === 'DeadlineExceeded';
  const findings = isLate ? await explainLateStart(job, inquiry) : [];
  if (findings.length > 0) return findings.map((finding) => asFailure(job, failure, finding));

  const warnings = await warningsOfLastPod(job, inquiry.cluster);
  // The warnings that follow a failed pull say less than it does.
  const warning = warnings.findLast(({ message }) => message.startsWith(FAILED_PULL)) ?? warnings.at(-1);
  const evidence = [...showConditions(failure), gap, ...showEvent(warning)];
  const message = isLate ? 'the Job did not finish within its activeDeadlineSeconds' : 'the Job has failed';
  const advice = warning ? 'mend what the event of its last pod names' : 'watch the log of its next run';
  return [stuck('job-failed', job, { message, evidence, fix: `${advice}; ${rerun(job)}` })];
}

async function explainLateStart(job: KubeObject, inquiry: Inquiry): Promise<Finding[]> {
  const refused = await explainAdmission(job, inquiry);
  const faults = refused.filter(({ id }) => id !== STARTING);
  if (faults.length > 0) return faults;
  const needs = referencesOf(job).filter(({ need, path }) => need === 'required' && !path.includes('imagePullSecrets'));
  return explainNeeds(job, needs, [], inquiry);
}

function asAttempt(finding: Finding): Finding {
  if (finding.id !== 'pod-failed') return finding;
  return {
    ...finding,
    id: 'job-retrying',
    health: 'progressing',
    message: `an attempt of the Job has failed: ${finding.message}`,
  };
}

async function explainActive(job: KubeObject, pod: Pod, inquiry: Inquiry): Promise<Finding[]> {
  const findings = await explainPod(pod, inquiry);
  const containers = reportedContainers(pod).filter(({ role }) => role === 'main');
  const running = containers.find(({ status }) => status.state?.running);
  if (!running || findings.some(({ id }) => id !== STARTING)) return findings;

  const log = await logOf(pod, running.spec.name, inquiry.cluster);
  const said = await explainLastWords(running, log, inquiry);
  if (said.length > 0) return said;
  const evidence = [`it started at ${stringAt(job, 'status', 'startTime')}`, ...log.evidence];
  const finished = containers.find(({ status }) => status.state?.terminated);
  if (finished) {
    return [
      progressing('job-running', pod, {
        message: `the Job has not finished: ${finished.label} has ended, but ${running.label} still runs`,
        evidence,
        fix: 'if that is a sidecar, make it an init container with restartPolicy: Always, or turn its injection off',
      }),
    ];
  }
  const fix = `wait, or see to what its log shows: ${kubectl('logs', pod)} -c ${running.spec.name}`;
  return [
    progressing('job-running', pod, {
      message: `the Job has not finished: ${running.label} still runs`,
      evidence,
      fix,
    }),
  ];
}
