import { throwIfAny } from '../../base/problems';
import type { Lock } from '../../lock/lock';
import type { Synthesis } from '../../synth/synthesize';
import type { ArgoCdSettings } from '../settings';
import { checkDepartures, checkMembers, withApplications } from './members';
import { stepsByHand, warnOfNewIdleClaims, warnOfUnprunedObjects } from './notices';
import { withSharedSyncWaves } from './sync-waves';
import { warnOfUnorderedReleases } from './unordered';

/** Puts the releases into their Applications, in the lock and in their sync waves. It refuses a move that prunes. */
export function prepareForArgoCd(
  synthesis: Synthesis,
  before: Lock,
  argoCd: ArgoCdSettings,
  sharedRelease: string,
): Synthesis {
  throwIfAny(checkMembers(synthesis, argoCd, sharedRelease));
  const assigned = { ...synthesis, lock: withApplications(synthesis.lock, before, argoCd) };
  throwIfAny(checkDepartures(before, assigned, argoCd));

  const warnings = [
    ...synthesis.warnings,
    ...stepsByHand(before, assigned, argoCd),
    ...warnOfUnprunedObjects(before, assigned.lock),
    ...warnOfNewIdleClaims(before, assigned),
  ];
  if (!argoCd.allowUnordered) warnings.push(...warnOfUnorderedReleases(assigned));
  return { ...assigned, releases: withSharedSyncWaves(assigned), warnings };
}
