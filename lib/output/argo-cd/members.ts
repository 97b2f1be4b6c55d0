import { didYouMean, type Problem } from '../../base/problems';
import { listSome } from '../../base/text';
import type { Lock, ReleaseLock } from '../../lock/lock';
import { describeKey } from '../../manifest/object';
import type { Synthesis } from '../../synth/synthesize';
import type { ArgoCdSettings } from '../settings';
import { applicationContents } from './applications';

const PROP = 'argoCd.sharedApplications';

/** The name of the Application that has a release's objects: a shared one, or the release's own. */
export function applicationOf(release: string, lock: Lock): string {
  return lock.releases.get(release)?.application ?? release;
}

/** Checks the prop against the app. `sharedRelease` may be listed even while it owns nothing. */
export function checkMembers(synthesis: Synthesis, argoCd: ArgoCdSettings, sharedRelease: string): Problem[] {
  const withOwnName = new Set([...synthesis.releases, ...synthesis.removed].map(({ name }) => name));
  const known = new Set([...synthesis.lock.releases.keys(), sharedRelease]);
  const applicationByMember = new Map<string, string>();
  const problems: Problem[] = [];

  for (const [application, members] of Object.entries(argoCd.sharedApplications)) {
    const place = `${PROP}.${application}`;
    if (withOwnName.has(application) || application === sharedRelease) {
      problems.push({
        place,
        message: `${application} is the name of a release, and so of that release's own Application`,
        fix: `choose another, such as ${application}-all`,
      });
    }
    for (const member of members) {
      const other = applicationByMember.get(member) ?? application;
      applicationByMember.set(member, application);
      if (other !== application) {
        problems.push({ place, message: `the release ${member} is also in ${other}`, fix: 'list it once' });
      } else if (!known.has(member)) {
        const fix = `${didYouMean(member, [...known])}correct the name, or drop it`;
        problems.push({ place, message: `the app has no release ${member}`, fix });
      }
    }
  }
  return problems;
}

/** The next lock, with the shared Application of each release. */
export function withApplications(next: Lock, before: Lock, argoCd: ArgoCdSettings): Lock {
  const applicationByMember = new Map<string, string>();
  for (const [application, members] of Object.entries(argoCd.sharedApplications)) {
    for (const member of members) applicationByMember.set(member, application);
  }

  const applicationFor = (name: string, { removed }: ReleaseLock): string | undefined => {
    if (!removed) return applicationByMember.get(name);
    // A removed release's objects are with the Application that applied them last, whatever the prop says.
    const former = before.releases.get(name)?.application;
    if (former === undefined || removed === 'orphan') return former;
    return Object.hasOwn(argoCd.sharedApplications, former) ? former : undefined;
  };

  const releases = new Map<string, ReleaseLock>();
  for (const [name, release] of next.releases) {
    releases.set(name, { ...release, application: applicationFor(name, release) });
  }
  return { ...next, releases };
}

/**
 * An Application prunes what it no longer lists, unless another has taken the object over first, and nothing orders
 * the two. One whose folder is gone prunes nothing. So objects may leave only an Application that leaves too.
 */
export function checkDepartures(before: Lock, synthesis: Synthesis, argoCd: ArgoCdSettings): Problem[] {
  const inOutput = new Set(applicationContents(synthesis, argoCd).map(({ name }) => name));
  const inUseBefore = applicationsInUse(before);
  const problems: Problem[] = [];

  for (const [name, release] of before.releases) {
    const next = synthesis.lock.releases.get(name);
    if (!next) continue;
    const former = applicationOf(name, before);
    const stays = next.removed !== 'orphan' && applicationOf(name, synthesis.lock) === former;
    if (stays) continue;

    const unprotected = [...release.objects].filter(([, object]) => !object.gone && !object.protected);
    const objects = listSome(unprotected.map(([key]) => describeKey(key)));
    if (release.removed === 'orphan') {
      if (inOutput.has(former) && !inUseBefore.has(former)) problems.push(reusedName(name, former));
    } else if (unprotected.length === 0) {
      continue;
    } else if (next.removed === 'prune') {
      problems.push(nothingPrunes(name, former));
    } else if (inOutput.has(former)) {
      problems.push(prunedOnTheWay(name, former, objects));
    }
  }
  return problems;
}

/** The Applications of the releases that a lock has in its output. */
export function applicationsInUse(lock: Lock): Set<string> {
  const deployed = [...lock.releases].filter(([, { removed, draft }]) => !removed && !draft);
  return new Set(deployed.map(([name]) => applicationOf(name, lock)));
}

function prunedOnTheWay(release: string, application: string, objects: string): Problem {
  return {
    place: PROP,
    message: `the release ${release} would leave the Application ${application}, which would prune ${objects}`,
    fix: `in this same commit, give the Application ${application} a new name: the old one then stops, and prunes nothing`,
  };
}

function nothingPrunes(release: string, application: string): Problem {
  return {
    place: PROP,
    message: `only the Application ${application} can prune the release ${release}, and it would leave the output`,
    fix: `keep ${application} until the removal has deployed, with an empty list if need be`,
  };
}

function reusedName(release: string, application: string): Problem {
  return {
    place: application,
    message: `the orphaned release ${release} was in an Application called ${application}, and a new one would prune its objects`,
    fix: 'choose another name',
  };
}
