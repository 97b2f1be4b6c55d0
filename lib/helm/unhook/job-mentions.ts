import { HOOKLESS, withAnnotations } from '../../manifest/annotations';
import { isTest, runsAt } from '../../manifest/hooks';
import { withJobNames } from '../../manifest/job-mentions';
import { isJob } from '../../manifest/kinds';
import { namesIn, passagesOf } from '../../manifest/mentions';
import { describe, formatPath, type KubeObject } from '../../manifest/object';
import { hasFixedName } from '../../synth/job-names';
import { type Context, type Item, warn } from './model';

/** Finds the Jobs that an object's text names. A name that another object shares counts only beside the word "job". */
export function jobFinder(items: readonly Item[]): (object: KubeObject) => Map<Item, string> {
  const jobs = new Map(items.filter(({ object }) => isJob(object)).map((item) => [item.object.metadata.name, item]));
  const others = new Set(items.filter(({ object }) => !isJob(object)).map(({ object }) => object.metadata.name));
  return (object) => {
    const found = new Map<Item, string>();
    if (jobs.size === 0) return found;
    for (const { path, text } of passagesOf(object)) {
      const words = namesIn(text);
      // A single word such as "migrate" is also a sub-command.
      const speaksOfJob = words.some((word) => !jobs.has(word) && /job/i.test(word));
      for (const name of words) {
        const job = jobs.get(name);
        if (!job || (isJob(object) && name === object.metadata.name)) continue;
        if (speaksOfJob || (!others.has(name) && name.includes('-'))) found.set(job, formatPath(path));
      }
    }
    return found;
  };
}

/** Marks the containers whose text can follow a Job's new name, and warns of every other mention. */
export function reportJobMentions(
  items: readonly Item[],
  plainName: (job: KubeObject) => string,
  context: Context,
): Item[] {
  const jobsIn = jobFinder(items);
  const isRenamed = ({ object }: Item): boolean => !hasFixedName(object);
  return items.map((item) => {
    const { object } = item;
    const mentioned = [...jobsIn(object).keys()].filter(isRenamed);
    if (mentioned.length === 0) return item;
    // Charts delete an ordinary Job in a hook, since it cannot be updated. Its new name already sees to that.
    const deletesJobs = isJob(object) && passagesOf(object).some(({ text }) => /\bdelete\b/.test(text));
    const followable = new Map(
      mentioned
        .filter((job) => !deletesJobs && job.object.metadata.namespace === object.metadata.namespace)
        .map((job) => [job.object.metadata.name, plainName(job.object)]),
    );
    const followed = new Set<string>();
    // With the names that can follow taken out, what is left needs a warning.
    const rest = withJobNames(object, (name) => {
      const plain = followable.get(name);
      if (plain === undefined) return undefined;
      followed.add(plain);
      return '';
    });
    for (const [job, path] of jobsIn(rest)) {
      // An install-only hook gains a hash only when it is run again, and nothing waits for a test.
      if (isRenamed(job) && runsAt(job.object) !== 'install' && !isTest(job.object))
        warnOfMention(item, job.object, path, context);
    }
    if (followed.size === 0) return item;
    return { ...item, object: withAnnotations(object, { [HOOKLESS.namesJobs]: [...followed].sort().join(',') }) };
  });
}

function warnOfMention(item: Item, job: KubeObject, path: string, context: Context): void {
  const { object } = item;
  const { spelling } = context;
  const message = `${describe(object)} names ${describe(job)} at ${path}, and that Job's name gains a hash`;
  const keep = spelling.keepJobName(job.metadata.name);
  warn(
    context,
    item,
    message,
    `if the text means the Job, use ${keep}; under Argo CD, delete that Job when it changes`,
  );
}
