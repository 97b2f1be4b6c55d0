import { HooklessError } from '../../base/problems';
import { HELM, HOOKLESS, withAnnotations } from '../../manifest/annotations';
import { hookOf } from '../../manifest/hooks';
import { isJob } from '../../manifest/kinds';
import { type KubeObject, objectKey } from '../../manifest/object';
import type { Source } from '../unhook/model';
import type { ChartFiles } from './files';

const JOB = /^kind: *["']?Job\b/m;
const ASKS_FOR_INSTALL = /\.Release\.Is(?:Install|Upgrade)\b/;

/** Whether a template may leave a Job out of upgrades. Few do, and finding out takes another render. */
export function mayGuardJobs(files: ChartFiles): boolean {
  return [...files].some(([path, bytes]) => {
    if (!path.includes('templates/') || !bytes.includes('.Release.Is')) return false;
    const text = bytes.toString();
    return JOB.test(text) && ASKS_FOR_INSTALL.test(text);
  });
}

/** The Jobs that an install has and an upgrade lacks. None, if the chart refuses an upgrade or gives it others. */
export function guardedJobs(install: readonly Source[], renderUpgrade: () => readonly Source[]): Set<string> {
  const atInstall = jobKeys(install);
  if (atInstall.length === 0) return new Set();
  try {
    const atUpgrade = jobKeys(renderUpgrade());
    // A Job with a random or dated name is in both renders, under two names.
    const hasOthers = atUpgrade.some((key) => !atInstall.includes(key));
    return new Set(hasOthers ? [] : atInstall.filter((key) => !atUpgrade.includes(key)));
  } catch (error) {
    if (HooklessError.is(error)) return new Set();
    throw error;
  }
}

/** The render, with those Jobs marked as install-only. */
export function withGuardedJobs(render: readonly Source[], keys: ReadonlySet<string>): Source[] {
  return render.map((source) =>
    keys.has(objectKey(source.object)) ? { ...source, object: onlyAtInstall(source.object) } : source,
  );
}

function jobKeys(render: readonly Source[]): string[] {
  return render.filter(({ object }) => isJob(object)).map(({ object }) => objectKey(object));
}

function onlyAtInstall(job: KubeObject): KubeObject {
  const hook = hookOf(job);
  if (!hook) return withAnnotations(job, { [HOOKLESS.runsAt]: 'install' });
  if (hook.key !== HELM.hook || hook.upgradeOnly) return job;
  return withAnnotations(job, { [HELM.hook]: hook.events.filter((event) => !event.endsWith('-upgrade')).join(',') });
}
