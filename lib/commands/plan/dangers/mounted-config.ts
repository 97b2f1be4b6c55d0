import { listSome } from '../../../base/text';
import { RESYNTH } from '../../../lock/conflicts';
import { objectsMadeBy } from '../../../manifest/catalog';
import { isRevision, logicalIdentity } from '../../../manifest/logical-name';
import { describe, parseKey } from '../../../manifest/object';
import { providedKey } from '../../../manifest/uses';
import type { Entry } from '../../../output/read/snapshot';
import type { Change } from '../model';
import { isPruned } from '../pruning';
import { prunedIn, rollsBeforePruning } from './commit';
import type { DangerContext, FoundDanger } from './danger';

/** Flux prunes before a rollout ends, so what the old pods use must outlive the commit that replaces it. */
export function* droppedConfigs(context: DangerContext): Iterable<FoundDanger> {
  for (const difference of context.differences) {
    const config = prunedIn(difference);
    const users = config ? podsLosingConfig(config, context) : [];
    if (!config || users.length === 0) continue;

    const key = providedKey(config.object)!;
    const names = users.map(({ object }) => describe(object));
    const deletion = `${describe(parseKey(key))} is deleted while running pods of ${listSome(names, 3)} use it`;
    yield {
      kind: isRevision(config.object) ? 'revision-dropped' : 'config-pruned',
      subject: logicalIdentity(config.object),
      message: `${deletion}; until the rollout ends, none of them can be replaced`,
      fix: fixFor(difference.change, config, users, context),
    };
  }
}

/** The workloads whose pods still read a config, or the Secret that goes with its maker, when it is pruned. */
export function podsLosingConfig(config: Entry, context: DangerContext): Entry[] {
  const key = providedKey(config.object);
  if (key === undefined || context.after.providerOf(key)) return [];
  if (objectsMadeBy(config.object).some(({ stays }) => stays)) return [];

  const countOptional = isRevision(config.object);
  const uses = context.before.usersOf(key).filter(({ use }) => use.mounted && (countOptional || !use.optional));
  const staying = uses
    .map(({ user }) => user)
    .filter((user) => context.after.get(user.key) || !isPruned(user, context));
  return staying.filter((user) => !rollsBeforePruning(user, config, context));
}

function fixFor(change: Change, config: Entry, users: readonly Entry[], context: DangerContext): string {
  const areLeftBehind = users.every((user) => !context.after.get(user.key));
  if (areLeftBehind) return 'they are protected and so stay: keep it in the app until you have deleted them by hand';
  if (isRevision(config.object)) {
    const ifForgotten = 'after "revisions forget", deploy the corrected source first, or accept this';
    return `after a revert, a lost lock or many local drafts, ${RESYNTH}; ${ifForgotten}`;
  }
  const becomesRevisioned = change.kind === 'ConfigMap' && change.previous !== undefined;
  if (becomesRevisioned) return 'set keepPlainName on the RevisionedConfigMap for this commit';
  return 'stop using it in one commit, and remove it in the next';
}
