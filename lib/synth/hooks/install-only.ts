import type { Problem } from '../../base/problems';
import { annotation, ARGO, FLUX, HOOKLESS, mergedList, withAnnotations } from '../../manifest/annotations';
import { describe, type KubeObject } from '../../manifest/object';
import type { Resource } from '../model';
import type { ReleaseState } from './release-state';
import type { Run } from './runs';

const INSTALLED = '--installed (installed: true in HelmChart)';

/**
 * The finished Job stays in the cluster after it has left the output. There it is not stopped halfway, pods can still
 * wait for it, and its name is taken should a revert bring it back.
 */
export function asInstallOnly(job: KubeObject, hasFluxWaves: boolean): KubeObject {
  const annotations: Record<string, string> = {
    [HOOKLESS.protect]: 'true',
    [ARGO.compareOptions]: mergedList(job, ARGO.compareOptions, ['IgnoreExtraneous']),
    [FLUX.force]: 'disabled',
  };
  // In a stream its spec may change under the one name. A wave does not wait for an object that Flux passes over.
  if (!hasFluxWaves) annotations[FLUX.ssa] = 'IfNotPresent';
  return withAnnotations(job, annotations);
}

/** Git cannot tell whether a commit was deployed, so the user is asked until they say. */
export function installOnlyWarning({ object, place }: Resource, run: Run, state: ReleaseState): Problem | undefined {
  if (state.isMarkedInstalled) return undefined;
  const subject = `${describe(object)} runs only at install`;
  if (!run.isInOutput) {
    return {
      place,
      message: `${subject}, and is left out because the lock has had this release before`,
      fix: `${INSTALLED} silences this; if the release was never deployed, see "Drafts" in docs/hooks.md`,
    };
  }
  if (annotation(object, HOOKLESS.firstInstall) !== undefined) return undefined;
  return {
    place,
    message: `${subject}, and is in the output: it runs on any cluster that lacks it, even on live data`,
    fix: `once the release is installed, add ${INSTALLED}, which takes it out`,
  };
}

/** Without a lock every synth is an install, so a migration would be left out for good, in silence. */
export function neverUpgraded({ object, place }: Resource): Problem {
  return {
    place,
    message: `${describe(object)} runs only at upgrades, and is left out, since output without a lock counts as an install`,
    fix: `once the release is installed, add ${INSTALLED}, which brings it in`,
  };
}
