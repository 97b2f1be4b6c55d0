// Warnings of the one synth that makes a change, for what a commit alone does not do under Argo CD.
import { posix } from 'node:path';
import type { Problem } from '../../base/problems';
import { listSome } from '../../base/text';
import type { Lock } from '../../lock/lock';
import { isClaim } from '../../manifest/kinds';
import { logicalKey } from '../../manifest/logical-name';
import { describe, describeKey } from '../../manifest/object';
import { deployedObjects } from '../../synth/moves';
import type { Synthesis } from '../../synth/synthesize';
import { ARGO_CD_FOLDER } from '../layout';
import type { ArgoCdSettings } from '../settings';
import { applicationName } from '../wiring-names';
import { applicationContents } from './applications';
import { applicationOf, applicationsInUse } from './members';

/** Applications that were applied by hand do not follow the output by themselves. */
export function stepsByHand(before: Lock, synthesis: Synthesis, argoCd: ArgoCdSettings): Problem[] {
  const contents = applicationContents(synthesis, argoCd);
  const inOutput = new Set(contents.map(({ name }) => name));
  const inUseBefore = applicationsInUse(before);
  const namesOf = (applications: readonly string[]): string[] =>
    applications.map((name) => applicationName(name, synthesis.lock));
  const unlessManaged = 'unless an app of apps applies and prunes them, push this and run';
  const apply = `kubectl apply --server-side -k ${posix.join(argoCd.path, ARGO_CD_FOLDER)}`;
  const problems: Problem[] = [];

  const emptied = contents.filter(({ name, releases }) => releases.length === 0 && inUseBefore.has(name));
  if (emptied.length > 0) {
    const names = namesOf(emptied.map(({ name }) => name));
    problems.push({
      place: 'argoCd',
      message: `Argo CD prunes all of an Application only once that allows it, as these now do: ${names.join(', ')}`,
      fix: `${unlessManaged} \`${apply}\``,
    });
  }

  const dropped = namesOf([...inUseBefore].filter((name) => !inOutput.has(name)));
  if (dropped.length > 0) {
    const remove = `kubectl delete applications.argoproj.io -n ${argoCd.namespace} ${dropped.join(' ')}`;
    const hasNewOnes = [...inOutput].some((name) => !inUseBefore.has(name));
    const commands = hasNewOnes ? `\`${apply}\`, then \`${remove}\`` : `\`${remove}\``;
    problems.push({
      place: 'argoCd',
      message: `these Applications leave the output, and stop with an error until they are deleted: ${dropped.join(', ')}`,
      fix: `${unlessManaged} ${commands}; that deletes no workload`,
    });
  }
  return problems;
}

/** The new Application of a release never sees what the same commit removes. */
export function warnOfUnprunedObjects(before: Lock, after: Lock): Problem[] {
  const objectsAfter = deployedObjects(after);
  const unpruned: string[] = [];
  for (const [key, { release, protected: isProtected }] of deployedObjects(before)) {
    if (release === undefined || isProtected || objectsAfter.has(key)) continue;
    if (applicationOf(release, before) !== applicationOf(release, after)) unpruned.push(describeKey(key));
  }
  if (unpruned.length === 0) return [];
  return [
    {
      place: 'argoCd',
      message: `these leave the output as their release changes its Application, so nothing prunes them: ${listSome(unpruned)}`,
      fix: 'change the Application in a commit of its own, or delete them by hand',
    },
  ];
}

/** Pruning waits until all is healthy, and a Pending PersistentVolumeClaim is not. */
export function warnOfNewIdleClaims(before: Lock, { releases }: Synthesis): Problem[] {
  const deployed = deployedObjects(before);
  const idle = releases
    .flatMap(({ waves }) => waves)
    .flatMap(({ resources, idleClaims }) =>
      resources.filter(({ object }) => isClaim(object) && idleClaims.includes(object.metadata.name)),
    );
  return idle
    .filter(({ object }) => !deployed.has(logicalKey(object)))
    .map(({ object, place }) => ({
      place,
      message: `no running pod of its release mounts ${describe(object)}, so it may stay Pending, and a sync that prunes would wait for it`,
      fix: 'use a storage class that binds at once, or have a pod mount it, as a first run of its CronJob does',
    }));
}
