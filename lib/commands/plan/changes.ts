// What the engine does with one object: it is created, removed, replaced by one of another name, or updated.
import { isDeepStrictEqual } from 'node:util';
import { FLUX, hasFluxSetting } from '../../manifest/annotations';
import type { ImmutableChange } from '../../manifest/immutable';
import { isJob } from '../../manifest/kinds';
import { isEarlierRevision, logicalIdentity } from '../../manifest/logical-name';
import { identityOf } from '../../manifest/object';
import type { Entry } from '../../output/read/snapshot';
import type { Difference, Sides } from './difference';
import { changedContent, withoutSecrets } from './fields/content';
import { changedImages } from './fields/images';
import { type Change, describePosition, type Predecessor } from './model';
import { isPruned, whyMoveDeletes } from './pruning';
import { isForced, refusedChanges } from './refusals';
import { consumerNotes, restartOf } from './restarts';

type Draft = { -readonly [Key in keyof Change]: Change[Key] } & { notes: string[] };

/** What Flux does when it applies a new version of an object. */
type Outcome =
  | { readonly type: 'applied' }
  | { readonly type: 'skipped'; readonly ssaPolicy: string }
  | { readonly type: 'rejected'; readonly immutable: readonly ImmutableChange[] }
  | { readonly type: 'recreated'; readonly immutable: readonly ImmutableChange[]; readonly why: string };

const PREDECESSOR_FATES = { kept: 'stays', pruned: 'is pruned', left: 'is left behind' };

export function created(after: Entry): Difference {
  const change = draft('create', after);
  const images = changedImages(undefined, after.object);
  if (images.length > 0) change.images = images;
  if (isJob(after.object)) change.runs = 'first';
  if (isEarlierRevision(after.object)) change.notes.push('an earlier revision');
  return { after, change };
}

export function removed(before: Entry, sides: Sides): Difference {
  const change = draft(isPruned(before, sides) ? 'prune' : 'leave', before);
  if (isEarlierRevision(before.object)) change.notes.push('an earlier revision');
  return { before, change };
}

export function replaced(
  before: Entry,
  after: Entry,
  { predecessorStays, isRollback }: { predecessorStays: boolean; isRollback: boolean },
  sides: Sides,
): Difference {
  const fate = predecessorStays ? 'kept' : fateOfRemoved(before, sides);
  const verb = isRollback ? 'goes back to' : 'becomes';
  const change: Draft = { ...draft('change', after), ...changedContent(before, after, sides) };
  change.previous = predecessor(before, fate);
  if (isJob(after.object)) change.runs = 'again';
  change.notes.unshift(`${verb} ${change.name}; ${change.previous.name} ${PREDECESSOR_FATES[fate]}`);
  return { before, after, change };
}

function fateOfRemoved(entry: Entry, sides: Sides): 'pruned' | 'left' {
  return isPruned(entry, sides) ? 'pruned' : 'left';
}

/** Nothing, if the two versions differ in no way that is worth a line. */
export function updated(before: Entry, after: Entry, sides: Sides): Difference | undefined {
  const moves = !isDeepStrictEqual(before.position, after.position);
  const isEarlier = isEarlierRevision(after.object);
  // A revision loses the user's labels when a newer one follows it. The newer one's change says all that matters.
  const isSuperseded = isEarlier && !isEarlierRevision(before.object);
  const change = draft('change', after);
  if (!isSuperseded) Object.assign(change, changedContent(before, after, sides));
  const { fields } = change;
  const whyDeleted = whyMoveDeletes(before, after, sides);
  const isWorthShowing = fields.length > 0 || whyDeleted !== undefined || (moves && !isEarlier);
  if (!isWorthShowing) return undefined;

  if (moves) {
    change.previous = predecessor(before, 'moved');
    change.notes.push(`moves here from ${describePosition(before.position)}`);
  }

  const outcome = outcomeOf(before, after, whyDeleted, sides);
  switch (outcome.type) {
    case 'recreated':
      change.previous = predecessor(before, 'recreated');
      if (isJob(after.object)) change.runs = 'again';
      return { before, after, change, immutable: outcome.immutable, whyRecreated: outcome.why };
    case 'rejected':
      change.rejected = true;
      return { before, after, change, immutable: outcome.immutable };
    case 'skipped':
      if (fields.length > 0) change.notes.push(`Flux does not apply this change ("ssa: ${outcome.ssaPolicy}")`);
      return { before, after, change };
    case 'applied': {
      const { reasons, note } = restartOf(before, after, sides);
      if (reasons) change.restarts = reasons;
      if (note) change.notes.push(note);
      change.notes.push(...consumerNotes(before, after, sides));
      return { before, after, change };
    }
  }
}

function outcomeOf(before: Entry, after: Entry, whyDeleted: string | undefined, sides: Sides): Outcome {
  if (whyDeleted !== undefined) return { type: 'recreated', immutable: [], why: whyDeleted };
  const ssaPolicy = ['IfNotPresent', 'Ignore'].find((policy) => hasFluxSetting(after.object, FLUX.ssa, policy));
  if (ssaPolicy) return { type: 'skipped', ssaPolicy };
  const refused = refusedChanges(before.object, after.object, sides.after);
  if (refused.length === 0) return { type: 'applied' };
  const immutable = withoutSecrets(refused, before, after, sides);
  if (!isForced(after, sides.after)) return { type: 'rejected', immutable };
  return { type: 'recreated', immutable, why: 'an immutable field changes, and it is marked "force: enabled"' };
}

function draft(action: Change['action'], { object, position }: Entry): Draft {
  const subject: Omit<Draft, 'fields' | 'notes'> = { action, ...identityOf(object) };
  const logicalName = logicalIdentity(object).name;
  if (logicalName !== subject.name) subject.logicalName = logicalName;
  return { ...subject, ...position, fields: [], notes: [] };
}

function predecessor({ object, position }: Entry, fate: Predecessor['fate']): Predecessor {
  return { name: object.metadata.name, ...position, fate };
}
