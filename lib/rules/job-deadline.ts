import { listSome } from '../base/text';
import { annotation, ARGO, ignoresRule } from '../manifest/annotations';
import { hookOf } from '../manifest/hooks';
import { isJob } from '../manifest/kinds';
import { describe, field, isKind, type KubeObject } from '../manifest/object';
import type { Finding, Rule, Subject } from './rule';

/** For any manifests: only an Application among them shows that Argo CD applies them. */
export const jobDeadline: Rule = {
  id: 'job-deadline',
  summary:
    'Under Argo CD, a Job that is suspended or has no deadline. If it never ends, nor does the sync, and no later commit is applied.',
  check({ subjects, whole }) {
    const ordered = subjects.filter(({ object }) => isJob(object) && isOrdered(object));
    if (ordered.length === 0) return [];
    const isForArgoCd = (whole?.subjects ?? subjects).some(({ object }) => isWaitingApplication(object));
    return isForArgoCd ? findEndlessJobs(ordered) : [];
  },
};

/** For what synth makes for Argo CD. Even a Job of the last wave is waited for, before its predecessor is pruned. */
export const jobDeadlineUnderArgoCd: Rule = { ...jobDeadline, check: ({ subjects }) => findEndlessJobs(subjects) };

/** One finding for all the Jobs, since one setting of the controller answers it for all. */
function findEndlessJobs<S extends Subject>(subjects: readonly S[]): Finding<S>[] {
  const endless = subjects.filter(({ object }) => canRunForEver(object) && !ignoresRule(object, jobDeadline.id));
  if (endless.length === 0) return [];
  const jobs = listSome(endless.map(({ object }) => describe(object)));
  return [
    {
      subject: endless[0],
      path: ['spec'],
      severity: 'warning',
      message: `Argo CD waits for a Job that cannot start, and applies no later commit meanwhile; no deadline ends ${jobs}`,
      fix:
        'set controller.sync.timeout.seconds in argocd-cmd-params-cm, then argoCd.hasSyncTimeout or --ignore job-deadline; ' +
        'or give each Job activeDeadlineSeconds, which runs it again',
    },
  ];
}

/** A pod's own deadline starts only once it is scheduled, and a Job's stops while it is suspended. */
function canRunForEver(object: KubeObject): boolean {
  if (!isJob(object)) return false;
  return (
    field(object, 'spec', 'suspend') === true || typeof field(object, 'spec', 'activeDeadlineSeconds') !== 'number'
  );
}

/** Argo CD waits for a hook, and for a wave that another follows. */
function isOrdered(job: KubeObject): boolean {
  return annotation(job, ARGO.wave) !== undefined || hookOf(job) !== undefined;
}

/** An Application that is exempt says that its controller has a timeout. */
function isWaitingApplication(object: KubeObject): boolean {
  return isKind(object, 'Application', 'argoproj.io') && !ignoresRule(object, jobDeadline.id);
}
