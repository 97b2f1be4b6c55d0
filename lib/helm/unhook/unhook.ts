import { type Problem, throwIfAny } from '../../base/problems';
import type { Report } from '../../base/report';
import type { Existing } from '../../manifest/catalog';
import { fieldsAt, type KubeObject } from '../../manifest/object';
import { holdsData } from '../../manifest/placeholders';
import type { ExistingConfig } from '../../synth/model';
import { applyScope } from '../../synth/scope';
import type { ChartFacts } from '../secrets/facts';
import { warnOfPasswords } from '../secrets/user-passwords';
import { differences, UNSTABLE_RENDER } from './differences';
import { prepareJobs, withConfigHashes } from './jobs';
import { leftoverTimes } from './leftover-times';
import type { Context, Item, Source, Spelling, UnhookOptions } from './model';
import { withWaves } from './order';
import { withoutPlaceholders } from './placeholders';
import { markRevisions } from './revisions';
import { type MappedSecrets, mapSecrets } from './secrets';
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
  /** Jobs that are deployed under these names keep them, though a name ends in a time. */
  readonly deployedJobs?: readonly string[];
  /** Known only to whoever has the chart. */
  readonly facts?: ChartFacts;
}

/** Plain data, which holds no secret value unless a Secret is kept. */
export interface Unhooked {
  readonly items: Item[];
  readonly warnings: Problem[];
  /** The chart's Secrets that the user is to create. */
  readonly existing: Existing[];
  readonly existingConfig: ExistingConfig[];
}

/**
 * From a chart's objects to ones that synth takes: no hooks, and their order as `sync-wave` annotations.
 * It is a pure function, and throws every problem at once.
 */
export function unhook(renders: Renders, options: UnhookOptions, spelling: Spelling): Unhooked {
  const { first, second, existing, existingConfig, report } = rehearse(renders, options, spelling);
  // After the same steps, so that a test's random name or a Secret that is replaced does not count.
  const isCompared = second && !options.ignoreRules?.includes(UNSTABLE_RENDER);
  const unstable = isCompared ? differences(first, second, spelling) : [];
  throwIfAny([...report.errors, ...unstable]);
  if (isCompared && renders.clock) throwIfAny(leftoverTimes(first, renders.clock, spelling));
  warnOfPasswords(first, renders.facts?.passwords ?? [], { options, spelling, report });
  return { items: withWaves(withConfigHashes(first)), warnings: report.warnings, existing, existingConfig };
}

/** Takes both renders through the steps of `unhook`, and throws none of the problems. */
export function rehearse(
  renders: Renders,
  options: UnhookOptions,
  spelling: Spelling,
): MappedSecrets & { readonly report: Report } {
  const { first, second, namespace, facts, clock } = withStableRenders(renders, options);
  const newContext = (): Context => ({ options, spelling, report: { errors: [], warnings: [] } });
  const context = newContext();
  const prepared = {
    first: prepare(first, namespace, context),
    second: second && prepare(second, namespace, newContext()),
  };
  const mapped = mapSecrets(prepared, { facts, clock }, context);
  return {
    ...mapped,
    first: markRevisions(mapped.first, context),
    second: mapped.second && markRevisions(mapped.second, newContext()),
    report: context.report,
  };
}

function withStableRenders(renders: Renders, options: UnhookOptions): Renders {
  if (options.ignoreRules?.includes(UNSTABLE_RENDER)) return renders;
  const given = renders.second ? [renders.first, renders.second] : [renders.first];
  const [first, second] = stableRenders(given, renders.clock, renders.deployedJobs);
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
  return withoutPlaceholders(ordered, context);
}

/** A template that prints nothing after a key leaves null, which Helm installs as empty text and kustomize drops. */
function withTextData(object: KubeObject): KubeObject {
  if (!holdsData(object)) return object;
  return ['data', 'stringData'].reduce((result, section) => {
    const entries = Object.entries(fieldsAt(object, section));
    if (entries.every(([, value]) => value !== null)) return result;
    return { ...result, [section]: Object.fromEntries(entries.map(([key, value]) => [key, value ?? ''])) };
  }, object);
}
