import type { Problem } from '../../base/problems';
import { listSome } from '../../base/text';
import { parseKey } from '../../manifest/object';
import type { Reason } from '../../synth/model';
import type { Synthesis } from '../../synth/synthesize';
import { applicationOf } from './members';

const FOUND_BY_RETRY = ['Namespace', 'CustomResourceDefinition'];

interface Need {
  readonly release: string;
  readonly needed: string;
}

/** One warning for all the releases that need a release of another Application. */
export function warnOfUnorderedReleases(synthesis: Synthesis): Problem[] {
  const { releases, lock } = synthesis;
  const unordered = needsBetweenReleases(synthesis).filter(
    ({ release, needed }) => applicationOf(release, lock) !== applicationOf(needed, lock),
  );
  if (unordered.length === 0) return [];

  const applications = new Set(
    unordered.flatMap(({ release, needed }) => [applicationOf(release, lock), applicationOf(needed, lock)]),
  );
  const members = releases.map(({ name }) => name).filter((name) => applications.has(applicationOf(name, lock)));
  const sharedName = members.map((name) => lock.releases.get(name)?.application).find(Boolean) ?? 'all-in-order';
  const list = members.map((name) => `'${name}'`).join(', ');
  const needs = listSome(unordered.map(({ release, needed }) => `${release} needs ${needed}`));
  return [
    {
      place: 'argoCd',
      message: `Argo CD keeps no order between Applications, so a release may roll out before what it needs: ${needs}`,
      fix: `let them share one, with sharedApplications: { '${sharedName}': [${list}] }, or accept it with allowUnordered: true`,
    },
  ];
}

function needsBetweenReleases({ releases }: Synthesis): Need[] {
  return releases.flatMap(({ name, dependsOn, outsideReasons }) => {
    const inferred = outsideReasons.filter(needsAnOrder).map(({ release }) => release);
    return [...new Set([...dependsOn, ...inferred])].map((needed) => ({ release: name, needed }));
  });
}

/** What lacks its Namespace or CRD is refused, and the sync is tried again until that is there. */
function needsAnOrder({ to, guess }: Reason): boolean {
  return !guess && to.some((key) => !FOUND_BY_RETRY.includes(parseKey(key).kind));
}
