import { groupBy } from '../../base/collections';
import { didYouMean } from '../../base/problems';
import { annotation, ARGO, HELM, HOOKLESS, withAnnotations } from '../../manifest/annotations';
import {
  type Hook,
  hookOf,
  isAction,
  knownEvents,
  type Phase,
  runsAtOf,
  type Stage,
  weightKey,
  weightOf,
} from '../../manifest/hooks';
import { isCustomResource, isJob } from '../../manifest/kinds';
import {
  describe,
  field,
  fieldsAt,
  isKind,
  type KubeObject,
  objectKey,
  withField,
  withoutField,
} from '../../manifest/object';
import { startsPods } from '../../manifest/pods';
import { annotationPaths } from './annotations';
import { Chooser } from './chooser';
import { mergeCopies } from './copies';
import { type Context, type HookPhase, type Item, type Source, warn } from './model';
import { warnOfChoice } from './warn-of-choice';

const isHookAnnotation = (key: string): boolean => key.startsWith(HELM.hook) || key.startsWith(ARGO.hook);

/** After every other hook. */
const TEST_STAGE: Stage = { phase: 'post', weight: Number.MAX_SAFE_INTEGER };

/** Keeps what an install or an upgrade applies, each object once, and takes the hook annotations off. */
export function selectObjects(sources: readonly Source[], context: Context): Item[] {
  const phases = new Chooser(Object.entries(context.options.phases ?? {}));
  const items = sources.flatMap((source): Item[] => {
    const hook = hookOf(source.object);
    const choice =
      hook || isJob(source.object) ? phases.choose(source.object)?.value : workloadChoice(source, phases, context);
    if (choice === 'skip') return [];
    const chosen = choice === 'auto' ? undefined : choice;
    const quiet = choice !== undefined;
    const stage = stageFor({ ...source, quiet }, hook, chosen, context);
    if (!stage) return [];
    return [{ ...source, object: offHook(source.object, hook), stage, hook, pinned: chosen !== undefined, quiet }];
  });
  context.report.errors.push(...phases.unmatched(context.spelling.options.phases, 'hook or Job'));
  const copiesByKey = groupBy(items, ({ object }) => objectKey(object));
  return [...copiesByKey.values()].flatMap((copies) => mergeCopies(copies, context));
}

/** A workload can only be held among the others, and only by its whole name. */
function workloadChoice({ object }: Source, phases: Chooser<HookPhase>, { options }: Context): HookPhase | undefined {
  const { name, namespace } = object.metadata;
  const isHeld = [name, `${namespace}/${name}`].some((key) => field(options.phases, key) === 'main');
  if (!isHeld || !(startsPods(object) || isCustomResource(object))) return undefined;
  phases.choose(object);
  return 'main';
}

function stageFor(
  source: Source & Pick<Item, 'quiet'>,
  hook: Hook | undefined,
  chosen: Phase | undefined,
  context: Context,
): Stage | undefined {
  const { object, place } = source;
  const weight = weightOf(object);
  if (!hook) return { phase: chosen ?? 'main', weight: weight ?? 0 };

  for (const event of hook.unknown) {
    const known = knownEvents(hook.key);
    const skip = context.spelling.phase(object.metadata.name, 'skip');
    const fix = `${didYouMean(event, known)}use one of ${known.join(', ')}, or leave it out with ${skip}`;
    context.report.errors.push({ place, message: `${describe(object)} has the unknown hook event "${event}"`, fix });
  }
  // No choice of phase applies to these: a delete hook that ran at install would destroy what it is meant to clean up.
  if (hook.phases.length === 0) {
    if (runsAtOf(hook) === 'test' && context.options.keepTests) return TEST_STAGE;
    const message = `${describe(object)} is a ${hook.events.join(',')} hook, and is left out`;
    warnOfChoice(context, source, message, adviceOnLeftOut(hook, context));
    return undefined;
  }
  if (weight === undefined) {
    const text = annotation(object, weightKey(object) ?? '');
    warn(context, source, `${describe(object)} has the weight "${text}", which counts as 0`, 'use a whole number');
  }
  const phase = chosen ?? (isRun(object) ? phaseOfRun(source, hook, context) : hook.phases[0]);
  // Among the workloads, a weight meant for another phase would put it before or after them again.
  const joinsWorkloads = phase === 'main' && !hook.phases.includes('main');
  return { phase, weight: joinsWorkloads ? 0 : hook.weight };
}

function isRun(object: KubeObject): boolean {
  return isJob(object) || isKind(object, 'Pod');
}

function adviceOnLeftOut(hook: Hook, { spelling }: Context): string {
  if (runsAtOf(hook) === 'test') return `${spelling.keepTests} runs it after each rollout`;
  const isDeleteHook = hook.events.some((event) => /delete/i.test(event));
  return isDeleteHook ? 'do its work yourself if you ever remove the release' : 'run it yourself if you need it';
}

/** A Job has one phase for installs and upgrades alike. Where Helm gave it two, this warns. */
function phaseOfRun(source: Source & Pick<Item, 'quiet'>, { events, phases }: Hook, context: Context): Phase {
  const warnThatItNow = (consequence: string): void =>
    warnOfChoice(context, source, `${describe(source.object)} is a ${events.join(',')} hook, and now ${consequence}`);
  const [first] = phases;

  const lost = events.filter((event) => /delete|rollback|test|fail/i.test(event));
  if (lost.length > 0) warnThatItNow(`does not run for ${lost.join(',')}`);
  if (events.includes('post-install') && events.includes('pre-upgrade') && !events.includes('pre-install')) {
    warnThatItNow('starts together with the workloads, which a first install may need');
    return 'main';
  }
  if (phases.length > 1) warnThatItNow(`runs once, ${first === 'pre' ? 'before' : 'with'} the workloads`);
  return first;
}

/** What is left of a hook's events is when it runs. Its other objects simply stay, unless they serve a test. */
function offHook(object: KubeObject, hook: Hook | undefined): KubeObject {
  const plain = withoutHookAnnotations(object);
  const occasion = hook && runsAtOf(hook);
  const isMarked = occasion === 'test' || (occasion !== undefined && (isRun(object) || isAction(object)));
  return isMarked ? withAnnotations(plain, { [HOOKLESS.runsAt]: occasion }) : plain;
}

/** Charts often repeat a Job's annotations on its pod template. */
function withoutHookAnnotations(object: KubeObject): KubeObject {
  return annotationPaths(object).reduce((result, path) => {
    const all = Object.entries(fieldsAt(result, ...path));
    const kept = all.filter(([key]) => !isHookAnnotation(key));
    if (kept.length === all.length) return result;
    return kept.length > 0 ? withField(result, path, Object.fromEntries(kept)) : withoutField(result, path);
  }, object);
}
