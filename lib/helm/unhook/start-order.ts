import { append, sortedUnique } from '../../base/collections';
import { listSome } from '../../base/text';
import { HOOKLESS, mergedList, withAnnotations } from '../../manifest/annotations';
import { compareStages, isTest } from '../../manifest/hooks';
import { isJob } from '../../manifest/kinds';
import { describe } from '../../manifest/object';
import { startsPods } from '../../manifest/pods';
import { AwaitedJobs, isSetUpJob } from './awaited-jobs';
import { type Context, type Item, warn } from './model';
import { NamedWorkloads } from './named-workloads';
import { warnOfChoice } from './warn-of-choice';

/** For an object, those that must come no later. */
type Needs = Map<Item, Item[]>;

/**
 * Synth moves what an object refers to into an earlier wave. The needs here show only in text, such as a command or a
 * variable, and would hang a first install. They are written down as annotations, which synth follows in the same way.
 */
export function withStartOrder(items: readonly Item[], context: Context): readonly Item[] {
  const jobs = items.filter(({ object }) => isJob(object) && !isTest(object));
  if (jobs.length === 0) return items;
  const awaited = new AwaitedJobs(items);
  const needs: Needs = new Map();

  const advanced = advancePostHooks(items, jobs, awaited, needs, context);
  warnOfLateSetUp(
    jobs.filter((job) => !advanced.has(job)),
    context,
  );
  advanceNamedWorkloads(items, jobs, awaited, needs, context);

  return items.map((item) => {
    const names = needs.get(item)?.map(({ object }) => `${object.kind}/${object.metadata.name}`);
    if (!names) return item;
    const list = mergedList(item.object, HOOKLESS.startsWith, sortedUnique(names));
    return { ...item, object: withAnnotations(item.object, { [HOOKLESS.startsWith]: list }) };
  });
}

/** A post hook cannot wait for the workloads if one of them waits for it, so it starts together with them. */
function advancePostHooks(
  items: readonly Item[],
  jobs: readonly Item[],
  awaited: AwaitedJobs,
  needs: Needs,
  context: Context,
): Set<Item> {
  const postHooks = jobs.filter(({ stage }) => stage.phase === 'post');
  if (postHooks.length === 0) return new Set();

  const waiters = new Map<Item, Item>();
  for (const workload of items.filter(({ object, stage }) => stage.phase === 'main' && startsPods(object))) {
    for (const job of awaited.of(workload.object).filter(({ stage }) => stage.phase === 'post')) {
      if (job.pinned) {
        if (awaited.named(workload.object).includes(job)) warnOfHang(job, workload, context);
        continue;
      }
      append(needs, workload, job);
      if (!waiters.has(job)) waiters.set(job, workload);
    }
  }

  // Helm ran the hooks of a lower weight first, so a Job that starts early may need their work.
  const chosenForMain = jobs.filter(
    ({ hook, pinned, stage }) => pinned && stage.phase === 'main' && hook?.phases[0] === 'post',
  );
  const followers = new Set<Item>();
  for (const early of [...waiters.keys(), ...chosenForMain]) {
    const lighter = postHooks.filter(({ hook, pinned }) => !pinned && (hook?.weight ?? 0) < (early.hook?.weight ?? 0));
    for (const job of lighter) {
      append(needs, early, job);
      followers.add(job);
    }
  }

  for (const [job, workload] of waiters) {
    const cause = `${describe(workload.object)} waits for it`;
    warnOfChoice(context, job, `${describe(job.object)} starts with the workloads, because ${cause}`);
  }
  return new Set([...waiters.keys(), ...followers]);
}

function warnOfHang(job: Item, workload: Item, context: Context): void {
  const message = `${describe(job.object)} is set to run after ${describe(workload.object)}, which names it and may wait for it`;
  warn(context, job, message, `use ${context.spelling.phase(job.object.metadata.name, 'auto')} instead`);
}

/**
 * Without `--wait`, Helm starts a post-install hook at once. A workload may count on that without showing it,
 * so a Job with a name such as `migrate` gets a warning.
 */
function warnOfLateSetUp(jobs: readonly Item[], context: Context): void {
  for (const job of jobs) {
    const { object, stage, hook } = job;
    if (stage.phase !== 'post' || !hook?.events.includes('post-install') || !isSetUpJob(object)) continue;
    const message = `${describe(object)} now waits until the workloads are healthy, as under \`helm install --wait\``;
    const advice = `if they need it to turn healthy, use ${context.spelling.phase(object.metadata.name, 'main')}`;
    warnOfChoice(context, job, message, advice);
  }
}

/** On an empty cluster, a hook that connects to a workload of a later wave would never end. */
function advanceNamedWorkloads(
  items: readonly Item[],
  jobs: readonly Item[],
  awaited: AwaitedJobs,
  needs: Needs,
  context: Context,
): void {
  const hooks = jobs.filter(({ hook, stage }) => hook && stage.phase !== 'post');
  if (hooks.length === 0) return;
  const named = new NamedWorkloads(items);

  for (const hook of hooks) {
    const isLater = ({ stage }: Item): boolean => compareStages(stage, hook.stage) > 0;
    const comesAfterHook = (workload: Item): boolean =>
      workload.pinned === true || awaited.of(workload.object).includes(hook) || named.isAppOf(hook.object, workload);

    // A set is iterated as it grows: a proxy brings its database, and a database the Job that makes its Secret.
    const reached = new Set([hook]);
    for (const item of reached) {
      const workloads = named.of(item.object).filter((workload) => !comesAfterHook(workload));
      const makers = item === hook ? [] : awaited.of(item.object).filter(({ pinned }) => !pinned);
      for (const target of [...workloads, ...makers].filter(isLater)) reached.add(target);
    }
    const advanced = [...reached].slice(1);
    if (advanced.length === 0) continue;

    for (const target of advanced) append(needs, hook, target);
    const names = listSome(advanced.map(({ object }) => describe(object)));
    warnOfChoice(context, hook, `${describe(hook.object)} needs ${names}, so it runs with that and not before it`);
  }
}
