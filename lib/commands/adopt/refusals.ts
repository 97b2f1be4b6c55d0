import { didYouMean, HooklessError, type Problem } from '../../base/problems';
import { listSome } from '../../base/text';
import { isAction, runsAt } from '../../manifest/hooks';
import { describe, type KubeObject } from '../../manifest/object';
import { ClaimSet, claimsOf, describeClaim } from './claims';
import { type HelmRelease, otherRelease } from './installed';
import type { Move } from './move';
import type { Output } from './output';

export function nothingInCommon(release: HelmRelease, objects: readonly KubeObject[], output: Output): HooklessError {
  const { name, namespace } = release;
  const example = objects.at(-1);
  if (!example) {
    return new HooklessError({
      place: name,
      message: `the input has no object of this release in the namespace ${namespace}`,
      fix: `correct the name, or give what "helm get manifest ${name} -n ${namespace}" and "helm get hooks" print`,
    });
  }
  return new HooklessError({
    place: output.path,
    message: `it has none of the release's objects, such as ${describe(example)}`,
    fix: 'give your Release the name and namespace of the Helm release, and synthesize again',
  });
}

/** Objects of our output that can be neither taken over nor replaced. */
export function conflicts({ fates, release }: Move): Problem[] {
  const problems: Problem[] = [];
  for (const fate of fates) {
    const { identity, live } = fate.installed;
    const other = live && otherRelease(live, release);
    if (other) {
      problems.push({
        place: describe(identity),
        message: `it belongs to the Helm release ${other}`,
        fix: 'leave it out of the output, or rename ours',
      });
    } else if (fate.type === 'conflict') {
      const addLive = '; for what the cluster filled in, add the live object from "kubectl get -o yaml" to the input';
      problems.push({
        place: describe(identity),
        message: `it holds data, so it cannot be replaced, and ${fate.reasons.join('; ')}`,
        fix: `make the output say what is installed${live ? '' : addLive}`,
      });
    }
  }
  return problems;
}

/** Helm has run these already, and one may be a restore. */
export function installOnlyHooks({ deployed }: Move): Problem[] {
  return deployed
    .filter((object) => isAction(object) && runsAt(object) === 'install')
    .map((job) => ({
      place: describe(job),
      message: "it is an install-only hook, and would run again on the release's data",
      fix: 'write the output again with --installed (installed: true in HelmChart), and with no rerun of this Job',
    }));
}

/** PersistentVolumeClaims whose data would stay behind, unless `--abandon` names them. */
export function abandonedClaims(move: Move, accepted: readonly string[]): Problem[] {
  const installedClaims = new ClaimSet(move.fates.map(({ installed }) => installed.object));
  const newClaims = move.deployed.flatMap(claimsOf).filter((claim) => !installedClaims.has(claim));
  const newNames = newClaims.map(({ name }) => name);
  const consequence = newNames.length > 0 ? `, and ${listSome(newNames, 3)} would start empty` : '';
  return move.unusedClaims
    .filter(({ name }) => !accepted.includes(name))
    .map((claim) => ({
      place: describeClaim(claim),
      message: `the output does not use this claim${consequence}`,
      fix: `use it in the output, or pass --abandon ${claim.name} to go on without its data; it is not deleted`,
    }));
}

export function unknownAbandons({ unusedClaims }: Move, accepted: readonly string[]): Problem[] {
  const names = unusedClaims.map(({ name }) => name);
  return accepted
    .filter((name) => !names.includes(name))
    .map((name) => ({
      place: `--abandon ${name}`,
      message: 'the release has no such unused claim',
      fix: `${didYouMean(name, names)}leave the option out`,
    }));
}
