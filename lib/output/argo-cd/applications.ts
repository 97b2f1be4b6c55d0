import { posix } from 'node:path';
import type { IApplication } from '@kubernetes-models/argo-cd/argoproj.io/v1alpha1/Application';
import { groupBy } from '../../base/collections';
import { ARGO, HOOKLESS } from '../../manifest/annotations';
import type { KubeObject } from '../../manifest/object';
import { jobDeadline } from '../../rules/job-deadline';
import type { SynthesizedRelease } from '../../synth/model';
import type { Synthesis } from '../../synth/synthesize';
import { releaseFolder, sharedApplicationFolder } from '../layout';
import type { ArgoCdSettings } from '../settings';
import { applicationName } from '../wiring-names';

export type Application = IApplication & { metadata: KubeObject['metadata'] };

/** What one Application applies. */
export interface ApplicationContent {
  /** That of its one release, or its key in `sharedApplications`. */
  readonly name: string;
  readonly isShared: boolean;
  readonly releases: readonly SynthesizedRelease[];
}

/** A failed wave is tried again for as long as it takes, and on the newest commit, which may hold the cure. */
const RETRY = { limit: -1, refresh: true, backoff: { duration: '10s', factor: 2, maxDuration: '3m' } };

const SYNC_OPTIONS = [
  'ServerSideApply=true',
  // Otherwise a renamed Deployment goes in the wave of whatever else is pruned, which may be before its successor's.
  'PruneLast=true',
];

/** Only the API server knows a CRD's defaults inside a list. Without them an ExternalSecret never turns Synced. */
const COMPARE_OPTIONS = 'ServerSideDiff=true';

/** The shared Applications, and one for each other release. The synthesis's lock says who shares which. */
export function applicationContents(synthesis: Synthesis, argoCd: ArgoCdSettings): ApplicationContent[] {
  const sharedBy = (release: string): string | undefined => synthesis.lock.releases.get(release)?.application;
  const releasesByApplication = groupBy(synthesis.releases, ({ name }) => sharedBy(name));

  const contents: ApplicationContent[] = [];
  for (const release of releasesByApplication.get(undefined) ?? []) {
    contents.push({ name: release.name, isShared: false, releases: [release] });
  }
  for (const name of Object.keys(argoCd.sharedApplications).sort()) {
    contents.push({ name, isShared: true, releases: releasesByApplication.get(name) ?? [] });
  }
  // Argo CD prunes what an Application no longer lists, and does nothing when its path is gone.
  for (const { name, removal } of synthesis.removed) {
    if (removal === 'prune' && sharedBy(name) === undefined) contents.push({ name, isShared: false, releases: [] });
  }
  return contents;
}

/** None has Argo CD's finalizer, so deleting one deletes no workload. */
export function applications(synthesis: Synthesis, argoCd: ArgoCdSettings): Application[] {
  return applicationContents(synthesis, argoCd).map((content) =>
    application(applicationName(content.name, synthesis.lock), content, argoCd),
  );
}

function application(name: string, content: ApplicationContent, argoCd: ArgoCdSettings): Application {
  const { repoURL, targetRevision, path, project, destination } = argoCd;
  const { isShared, releases } = content;
  const folder = isShared ? sharedApplicationFolder(content.name) : releaseFolder(content.name);
  // Every object names its own namespace. This one is for the project, which may allow only some.
  const namespace = releases.find((release) => release.namespace !== undefined)?.namespace;

  const annotations: Record<string, string> = { [ARGO.compareOptions]: COMPARE_OPTIONS };
  if (isShared) annotations[HOOKLESS.releases] = releases.map((release) => release.name).join(',');
  // For `hookless check`, which sees only the output.
  if (argoCd.hasSyncTimeout) annotations[HOOKLESS.ignore] = jobDeadline.id;

  const isEmpty = releases.every(({ waves }) => waves.every(({ resources }) => resources.length === 0));
  const automated = { prune: true, selfHeal: true, allowEmpty: isEmpty || undefined };
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name, namespace: argoCd.namespace, annotations },
    spec: {
      project,
      destination: { ...destination, namespace },
      source: { repoURL, targetRevision, path: posix.join(path, folder) },
      syncPolicy: { automated, syncOptions: [...SYNC_OPTIONS], retry: RETRY },
    },
  };
}
