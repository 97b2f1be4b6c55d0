import { changedFields } from '../../../manifest/field-changes';
import type { ImmutableChange } from '../../../manifest/immutable';
import { field, type KubeObject } from '../../../manifest/object';
import { withoutDigest } from '../../../output/flux/digest';
import type { Entry } from '../../../output/read/snapshot';
import type { Sides } from '../difference';
import type { Change, ImageChange, PlanField } from '../model';
import { changedRights } from '../notices/rights';
import { changedImages } from './images';
import { schemaChange } from './schema';
import { masked, withheldOf, withoutOldValue } from './secrets';
import { topicOf } from './topics';

/** What a plan says of the difference between two versions of an object. */
export type Content = {
  -readonly [Key in 'fields' | 'images' | 'schema' | 'rights']?: Change[Key];
} & { fields: readonly PlanField[]; notes: string[] };

export function changedContent(before: Entry, after: Entry, sides: Sides): Content {
  const images = changedImages(before.object, after.object);
  const content = shownFields(before, after, images, sides);
  const topics = new Set(content.fields.map(({ topic }) => topic));
  if (images.length > 0) content.images = images;
  if (topics.has('schema')) content.schema = schemaChange(before.object, after.object);
  if (topics.has('rules')) content.rights = changedRights(before.object, after.object);
  return content;
}

function shownFields(before: Entry, after: Entry, images: readonly ImageChange[], sides: Sides): Content {
  const oldObject = comparable(before);
  const newObject = comparable(after);
  const plain = fieldsOf(oldObject, newObject, images);
  // The commonest change has no need to read any other file.
  if (plain.every(({ topic }) => topic === 'image' || topic === 'version')) return { fields: plain, notes: [] };

  const safe = masked(oldObject, newObject, sides);
  const hidesNothing = safe.before === oldObject && safe.after === newObject;
  const fields = hidesNothing ? plain : fieldsOf(safe.before, safe.after, images);
  const withheld = withheldOf(before, after, sides);
  const isWithheld = (change: PlanField): boolean => hasOldValue(change) && withheld?.paths.test(change.path) === true;
  if (!withheld || !fields.some(isWithheld)) return { fields, notes: [] };
  return {
    fields: fields.map((change) => (isWithheld(change) ? withoutOldValue(change) : change)),
    notes: [`old values are hidden: ${withheld.why}`],
  };
}

function comparable({ object, position }: Entry): KubeObject {
  return position.wiring ? withoutDigest(object) : object;
}

function fieldsOf(before: KubeObject, after: KubeObject, images: readonly ImageChange[]): PlanField[] {
  return changedFields(before, after).map((change) => {
    const topic = topicOf(change, after, images);
    return topic ? { ...change, topic } : change;
  });
}

function hasOldValue({ before, diff = [] }: PlanField): boolean {
  return before !== undefined || diff.some((line) => /^[- ]/.test(line));
}

/** The same changes for a danger's message, which keeps only the values that hold no secret. */
export function withoutSecrets(
  changes: readonly ImmutableChange[],
  before: Entry,
  after: Entry,
  sides: Sides,
): ImmutableChange[] {
  const safe = masked(before.object, after.object, sides);
  const isWithheld = withheldOf(before, after, sides) !== undefined;
  // A mask copies only the path to what it hides.
  const isUntouched = ({ path }: ImmutableChange): boolean =>
    field(safe.before, ...path) === field(before.object, ...path) &&
    field(safe.after, ...path) === field(after.object, ...path);
  return changes.map((change) =>
    !isWithheld && isUntouched(change) ? change : { path: change.path, reason: change.reason },
  );
}
