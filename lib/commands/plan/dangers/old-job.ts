import { parseImage, versionInTag } from '../../../manifest/image';
import { isEarlierRevision, logicalIdentity } from '../../../manifest/logical-name';
import { describe, field, parseKey, stringAt } from '../../../manifest/object';
import { containersOf } from '../../../manifest/pods';
import { usesOf } from '../../../manifest/uses';
import type { Entry } from '../../../output/read/snapshot';
import type { DangerContext, FoundDanger } from './danger';

export function* oldJobs(context: DangerContext): Iterable<FoundDanger> {
  for (const { change, before, after } of context.differences) {
    if (!change.runs || !after) continue;
    const evidence = whyJobIsOld(before, after, context);
    if (!evidence) continue;
    const subject = logicalIdentity(after.object);
    const risk = 'against data that a later one may have changed';
    yield {
      kind: 'old-job',
      subject,
      message: `an earlier version of ${describe(subject)} runs again, ${risk}: ${evidence}`,
      fix: "accept this if the old Job is safe on today's data; otherwise keep the Job as it is and roll back only the rest",
    };
  }
}

function whyJobIsOld(before: Entry | undefined, after: Entry, context: DangerContext): string | undefined {
  const hasNewName = before?.key !== after.key;
  if (hasNewName && context.hasRun(after.file)) return 'this very Job has run before';
  const rolledBack = usesOf(after.object).find(({ key }) => becomesCurrentAgain(key, context));
  if (rolledBack) return `it goes back to ${describe(parseKey(rolledBack.key))}`;
  return before && imageDowngrade(before, after);
}

function becomesCurrentAgain(revisionKey: string, { before, after }: DangerContext): boolean {
  const oldVersion = before.providerOf(revisionKey);
  const newVersion = after.providerOf(revisionKey);
  if (!oldVersion || !newVersion) return false;
  return isEarlierRevision(oldVersion.object) && !isEarlierRevision(newVersion.object);
}

function imageDowngrade(before: Entry, after: Entry): string | undefined {
  const oldImages = imagesOf(before);
  for (const image of imagesOf(after)) {
    if (oldImages.includes(image)) continue;
    const later = oldImages.find((oldImage) => isLaterVersion(oldImage, image));
    if (later) return `its image goes back from ${later} to ${image}`;
  }
  return undefined;
}

function imagesOf(job: Entry): string[] {
  const containers = containersOf(field(job.object, 'spec', 'template', 'spec'));
  return containers.map(({ container }) => stringAt(container, 'image') ?? '');
}

function isLaterVersion(image: string, other: string): boolean {
  if (parseImage(image).repository !== parseImage(other).repository) return false;
  const version = versionInTag(parseImage(image).tag);
  const otherVersion = versionInTag(parseImage(other).tag);
  if (version === undefined || otherVersion === undefined) return false;
  return version.localeCompare(otherVersion, 'en', { numeric: true }) > 0;
}
