import { runsAt } from '../../../manifest/hooks';
import { isJob } from '../../../manifest/kinds';
import { describe, type KubeObject } from '../../../manifest/object';
import { isTrue } from '../causes/conditions';
import { LEAVE_OUT } from '../causes/job';
import type { Examined } from './examine';

/** Only the cluster knows when an install has finished. */
export function finishedInstallNotes({ entry: { object }, live }: Examined): string[] {
  if (!live || !isInstallJob(object) || !isTrue(live, 'Complete')) return [];
  const risk = `${describe(object)} runs only at install and has finished; if it is deleted, it runs again on live data`;
  return [`${risk}. To prevent that, ${LEAVE_OUT}`];
}

/** A fix that applies these objects, after a warning if that would start a Job that runs only at install. */
export function withInstallWarning(fix: string, objects: readonly Examined[]): string {
  const job = objects.find(({ entry, isAbsent }) => isAbsent && isInstallJob(entry.object));
  if (!job) return fix;
  const risk = `an apply starts ${describe(job.entry.object)}, which is only for a first install`;
  return `${risk}, so if the release has data, first ${LEAVE_OUT}; then ${fix}`;
}

function isInstallJob(object: KubeObject): boolean {
  return isJob(object) && runsAt(object) === 'install';
}
