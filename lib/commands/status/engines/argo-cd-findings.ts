import { describe } from '../../../manifest/object';
import { ARGO_CD_FOLDER } from '../../../output/layout';
import { shortRevision } from '../commits';
import { type Finding, stuck } from '../finding';
import type { ClusterOutput, Stage } from '../stages';
import type { LiveApplication } from './argo-cd-application';

export function applicationNotApplied(stage: Stage, { prefix }: ClusterOutput, differences: string[]): Finding {
  const { object } = stage.application!;
  return stuck('application-not-applied', object, {
    message: `${describe(object)} ${differences.length > 0 ? "is not the output's" : 'is not in the cluster'}`,
    evidence: differences,
    fix: `if this is the right cluster, sync your app of apps, or run \`kubectl apply --server-side -k ${prefix}${ARGO_CD_FOLDER}\``,
  });
}

export function cannotCompare({ object, description, errors }: LiveApplication): Finding {
  if (errors.some((message) => message.includes('Failed to load target state'))) {
    return stuck('source-failing', object, {
      message: `Argo CD cannot fetch or render ${description}`,
      evidence: errors,
      fix: "check the app's argoCd.repoURL, targetRevision and path, Argo CD's credentials, and that the output is pushed",
    });
  }
  return stuck('engine-failed', object, {
    message: `Argo CD cannot compare ${description}`,
    evidence: errors,
    fix: "check the app's argoCd.project and destination against Argo CD's settings",
  });
}

export function syncOff(application: LiveApplication): Finding {
  return stuck('sync-off', application.object, {
    message: `automated sync is turned off for ${application.description}`,
    fix: `run \`${application.command('sync')}\`, or apply the output's Application to turn it on again`,
  });
}

/** A sync that holds a newer commit back, or has failed at the present one. */
export function syncFault(application: LiveApplication): Finding | undefined {
  const { object, description, revision } = application;
  const { phase, message, revision: syncing } = application.operation;
  const isRetrying = message?.includes('Retrying attempt') === true;
  if (phase === 'Running' && !isRetrying && syncing && revision && syncing !== revision) {
    return stuck('sync-held', object, {
      message: `a sync of the older commit ${shortRevision(syncing)} still runs, and ${shortRevision(revision)} waits behind it`,
      evidence: [message],
      fix: `end it with \`${application.command('terminate-op')}\`; controller.sync.timeout.seconds ends such syncs by itself`,
    });
  }
  const hasFailed = phase === 'Failed' || phase === 'Error' || isRetrying;
  if (!hasFailed || syncing !== revision) return undefined;
  return stuck('sync-failed', object, {
    message: `the sync of ${description} has failed`,
    evidence: [message],
    fix: isRetrying
      ? 'mend what the message names; Argo CD tries again'
      : `mend what the message names, then push a commit or run \`${application.command('sync')}\``,
  });
}

export function otherCluster({ object, description }: LiveApplication, evidence: readonly string[]): Finding {
  return stuck('other-cluster', object, {
    message: `${description} is Synced, but deploys to another cluster than the one that has it`,
    evidence,
    fix: 'give that cluster as --context, and this one as --argo-cd-context',
  });
}

export function syncedButDiffers(application: LiveApplication, evidence: readonly string[]): Finding {
  return stuck('synced-but-differs', application.object, {
    message: `${application.description} says Synced at your commit, but the objects are not the output's`,
    evidence,
    fix: `run \`${application.command('get')} --hard-refresh\`, since it may have compared from its cache`,
  });
}
