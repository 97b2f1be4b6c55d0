import { type Problem, throwIfAny } from '../../base/problems';
import { fieldsAt, isKind, type KubeObject } from '../../manifest/object';
import { applyScope } from '../../synth/scope';
import { differences, UNSTABLE_RENDER } from './differences';
import { prepareJobs, withConfigHashes } from './jobs';
import type { Context, Item, Source, Spelling, UnhookOptions } from './model';
import { withWaves } from './order';
import { withoutPlaceholders } from './placeholders';
import { markRevisions } from './revisions';
import { mapSecrets } from './secrets';
import { selectObjects } from './select';
import { stableRenders } from './stable-renders';
import { withStartOrder } from './start-order';
import { markTemporary } from './temporary';
import type { RenderClock } from './timestamps';

/** A chart's output. */
export interface Renders {
  readonly first: readonly Source[];
  /** The same command's output once more, which shows what is random. */
  readonly second?: readonly Source[];
  /** For the objects that name none. */
  readonly namespace: string;
  /** Known only to whoever ran Helm. It tells which times to leave out, and never reaches the result. */
  readonly clock?: RenderClock;
}

/**
 * From a chart's objects to ones that synth takes: no hooks, and their order as `sync-wave` annotations.
 * It is a pure function, and throws every problem at once.
 */
export function unhook(
  renders: Renders,
  options: UnhookOptions,
  spelling: Spelling,
): { items: Item[]; warnings: Problem[] } {
  const { first, second, namespace } = withStableRenders(renders, options);
  const newContext = (): Context => ({ options, spelling, report: { errors: [], warnings: [] } });
  const context = newContext();
  const items = prepare(first, namespace, context);
  // After the same steps, so that a test's random name or a Secret that is replaced does not count.
  const isCompared = second && !options.ignoreRules?.includes(UNSTABLE_RENDER);
  const unstable = isCompared ? differences(items, prepare(second, namespace, newContext()), spelling) : [];
  throwIfAny([...context.report.errors, ...unstable]);
  return { items: withWaves(withConfigHashes(items)), warnings: context.report.warnings };
}

function withStableRenders(renders: Renders, options: UnhookOptions): Renders {
  if (options.ignoreRules?.includes(UNSTABLE_RENDER)) return renders;
  const given = renders.second ? [renders.first, renders.second] : [renders.first];
  const [first, second] = stableRenders(given, renders.clock);
  return { ...renders, first, second };
}

function prepare(sources: readonly Source[], namespace: string, context: Context): readonly Item[] {
  const resources = sources.map(({ object, place }) => ({
    object: withTextData(object),
    place,
    release: '',
    namespaceImplied: !object.metadata.namespace,
  }));
  const selected = selectObjects(applyScope(resources, [{ name: '', place: '', namespace }]), context);
  const ordered = withStartOrder(markTemporary(prepareJobs(selected, context), context), context);
  const filled = withoutPlaceholders(ordered, context);
  const withoutSecrets = mapSecrets(filled, context);
  return markRevisions(withoutSecrets, context);
}

/** A template that prints nothing after a key leaves null, which Helm installs as empty text and kustomize drops. */
function withTextData(object: KubeObject): KubeObject {
  if (!isKind(object, 'ConfigMap') && !isKind(object, 'Secret')) return object;
  return ['data', 'stringData'].reduce((result, section) => {
    const entries = Object.entries(fieldsAt(object, section));
    if (entries.every(([, value]) => value !== null)) return result;
    return { ...result, [section]: Object.fromEntries(entries.map(([key, value]) => [key, value ?? ''])) };
  }, object);
}
