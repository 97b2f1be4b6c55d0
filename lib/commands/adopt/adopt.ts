import { throwIfAny } from '../../base/problems';
import { adoptionProblems } from '../../charts';
import { type KubeObject, objectKey } from '../../manifest/object';
import type { Entry } from '../../output/read/snapshot';
import { compareInstalled } from './compare';
import { handOverSecrets } from './generated/handover';
import { type HelmRelease, type Installed, installedObjects } from './installed';
import type { Move } from './move';
import { defaultEngine, type Engine, type Output, sharedReleaseOf, wiringOf } from './output';
import { appliesRendered, findOwner, type Owner } from './owner';
import { abandonedClaims, conflicts, installOnlyHooks, nothingInCommon, unknownAbandons } from './refusals';
import { checkStep } from './steps/check';
import { cleanStep } from './steps/clean';
import { deployStep } from './steps/deploy';
import { differencesStep } from './steps/differences';
import { pauseStep, releaseSteps, retireStep } from './steps/old-owner';
import { protectStep } from './steps/protect';
import { replaceStep } from './steps/replace';
import { reviewStep } from './steps/review';
import type { Step } from './step';

export interface AdoptOptions {
  /** @default - what the output is wired for */
  readonly engine?: Engine;
  /** @default - what the objects' labels say */
  readonly owner?: Owner;
  /** @default - the HelmRelease's namespace, or else the release's */
  readonly storageNamespace?: string;
  /** Names of claims whose data may stay behind. */
  readonly abandon?: readonly string[];
  /** Generated Secrets, as `SECRET` or `SECRET/KEY`, whose present values may be lost. */
  readonly newValue?: readonly string[];
}

/** The steps from an installed release to our output. It throws if the output must change first. */
export function adoptionSteps(
  release: HelmRelease,
  input: readonly KubeObject[],
  output: Output,
  options: AdoptOptions = {},
): Step[] {
  const ours = output.entries.filter(({ position }) => !position.wiring).map(({ object }) => object);
  const installed = installedObjects(input, release, ours);
  const releaseObjects = installed.filter(({ isOwn }) => isOwn).map(({ object }) => object);
  const entries = entriesToDeploy(installed, output);
  if (entries.length === 0) throw nothingInCommon(release, releaseObjects, output);

  // With a whole namespace as input, objects of our other releases match too, and are no part of this move.
  const deployedKeys = new Set(entries.map(({ key }) => key));
  const affected = installed.filter(({ key, isOwn }) => isOwn || deployedKeys.has(key));
  const ourKustomizations = new Set(wiringOf(output, 'Kustomization').map(objectKey));
  const owner = options.owner ?? findOwner(releaseObjects, ourKustomizations);
  const usualStorageNamespace = owner?.kind === 'HelmRelease' ? owner.namespace : release.namespace;
  const move: Move = {
    ...compareInstalled(affected, ours, appliesRendered(owner)),
    release,
    owner,
    storageNamespace: options.storageNamespace ?? usualStorageNamespace,
    deployed: entries.map(({ object }) => object),
    ours,
  };

  const { abandon = [], engine = defaultEngine(output) } = options;
  const handover = handOverSecrets(move, input, options.newValue ?? []);
  throwIfAny([
    ...handover.problems,
    ...conflicts(move),
    ...installOnlyHooks(move),
    ...abandonedClaims(move, abandon),
    ...unknownAbandons(move, abandon),
    ...adoptionProblems(releaseObjects, move.deployed),
  ]);

  const steps = [
    differencesStep(move, input, handover.notes),
    checkStep(move),
    pauseStep(move),
    protectStep(move),
    ...releaseSteps(move),
    replaceStep(move),
    deployStep(output, entries, engine),
    cleanStep(move),
    retireStep(move),
    reviewStep(move),
  ];
  return steps.filter(hasContent);
}

/** All of each release of ours that has an object of the Helm release, and the shared release with them. */
function entriesToDeploy(installed: readonly Installed[], output: Output): Entry[] {
  // Many releases live in one Namespace, so having it in common means nothing.
  const ownObjects = installed.filter(({ isOwn, object }) => isOwn && object.kind !== 'Namespace');
  const installedKeys = new Set(ownObjects.map(({ key }) => key));
  const entries = output.entries.filter(({ position }) => !position.wiring);
  const inCommon = entries.filter(({ key }) => installedKeys.has(key));
  if (inCommon.length === 0) return [];

  const releases = new Set(inCommon.map(({ position }) => position.release));
  const sharedRelease = sharedReleaseOf(output);
  if (sharedRelease !== undefined) releases.add(sharedRelease);
  return entries.filter(({ position }) => releases.has(position.release));
}

function hasContent(step: Step | undefined): step is Step {
  return step !== undefined && (step.notes.length > 0 || step.commands.length > 0);
}
