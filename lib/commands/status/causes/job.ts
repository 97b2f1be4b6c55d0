import { plural } from '../../../base/text';
import { isGeneratorObject } from '../../../manifest/generator';
import { type KubeObject, stringAt } from '../../../manifest/object';
import { referencesOf } from '../../../manifest/references';
import { explainAdmission } from './admission';
import { type Condition, conditionsOf, showConditions } from './conditions';
import { type Finding, type Inquiry, kubectl, progressing, stuck, unreadable } from './finding';
import { explainLastWords } from './last-words';
import { logOf } from './logs';
import { explainNeeds } from './missing';
import { explainPod, STARTING } from './pod';
import { isOwnedBy, newestFirst, type Pod, reportedContainers } from './pod-model';
import { countOf, phaseOf } from './readiness';

/** Why a Job has not completed. */
export async function explainJob(job: KubeObject, inquiry: Inquiry): Promise<Finding[]> {
  const read = await inquiry.cluster.list({ group: '', kind: 'Pod' }, job.metadata.namespace ?? '');
  const pods = read.ok ? newestFirst(read.value as Pod[]).filter((pod) => isOwnedBy(pod, job) && !pod.metadata.deletionTimestamp) : [];
  const failed = pods.find((pod) => phaseOf(pod) === 'Failed');
  const failure = conditionsOf(job).find(({ type, status }) => /^(?:Failed|FailureTarget)$/.test(type) && status === 'True');
  if (failure) {
    const gap = read.ok ? 'its pods are gone, and their logs with them' : `its pods could not be read: ${read.message}`;
    return failed ? explainFailedPod(job, failure, failed, inquiry) : explainWithoutPod(job, failure, gap, inquiry);
  }
  if (!read.ok) return [unreadable(job, 'the pods', read)];

  const active = pods.findLast((pod) => phaseOf(pod) === 'Pending' || phaseOf(pod) === 'Running');
  const findings = active ? await explainActive(job, active, inquiry) : await explainAdmission(job, inquiry);
  if (findings.some(({ id }) => id !== STARTING)) return findings;
  if (failed) return (await explainPod(failed, inquiry)).map((finding) => asRetry(job, finding));
  if (findings.length > 0) return findings;
  return [progressing(STARTING, job, { message: 'it has no running pod', fix: `wait; if this lasts, see ${kubectl('describe', job)}` })];
}

function rerun(job: KubeObject): string {
  if (isGeneratorObject(job)) return 'its CronJob then deletes the Job, and the next sync runs it again';
  return `a commit that changes the Job runs it again, and so does the next sync after ${kubectl('delete', job)}`;
}

async function explainFailedPod(job: KubeObject, failure: Condition, pod: Pod, inquiry: Inquiry): Promise<Finding[]> {
  return (await explainPod(pod, inquiry)).map((finding) => {
    const evidence = [...showConditions(failure), ...finding.evidence];
    const failed: Finding = { ...finding, health: 'stuck', evidence, fix: `${finding.fix}; ${rerun(job)}` };
    return finding.id === 'pod-failed' ? { ...failed, id: 'job-failed', message: `the Job has failed: ${finding.message}` } : failed;
  });
}

/** A Job that passes its deadline deletes its pods. They may never have started, for lack of something. */
async function explainWithoutPod(job: KubeObject, failure: Condition, gap: string, inquiry: Inquiry): Promise<Finding[]> {
  const evidence = [...showConditions(failure), gap];
  const isLate = failure.reason === 'DeadlineExceeded';
  const needs = isLate ? referencesOf(job).filter(({ need }) => need === 'required') : [];
  const lacking = await explainNeeds(job, needs, [], inquiry);
  if (lacking.length > 0) {
    return lacking.map((finding) => ({ ...finding, evidence: [...finding.evidence, ...evidence], fix: `${finding.fix}; ${rerun(job)}` }));
  }
  const message = isLate ? 'the Job did not finish within its activeDeadlineSeconds' : 'the Job has failed';
  return [stuck('job-failed', job, { message, evidence, fix: `watch the log of its next run: ${rerun(job)}` })];
}

function asRetry(job: KubeObject, finding: Finding): Finding {
  if (finding.id !== 'pod-failed') return finding;
  const attempts = plural(Math.max(1, countOf(job, 'failed')), 'failed attempt');
  return { ...finding, id: 'job-retrying', health: 'progressing', message: `the Job tries again after ${attempts}: ${finding.message}` };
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
  return [progressing('job-running', pod, { message: `the Job has not finished: ${running.label} still runs`, evidence, fix })];
}
