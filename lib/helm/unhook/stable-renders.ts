import { groupBy } from '../../base/collections';
import { annotation, HOOKLESS, withAnnotations } from '../../manifest/annotations';
import { hookOf } from '../../manifest/hooks';
import { isClaim, isJob } from '../../manifest/kinds';
import { isFields, isKind, type KubeObject } from '../../manifest/object';
import { plainName } from './jobs';
import type { Source } from './model';
import { withoutRestartTriggers } from './restart-triggers';
import { type RenderClock, withoutTime } from './timestamps';

/**
 * Takes out what a chart makes anew at each render only to force a rollout or a new Job: synth does that when there is
 * a change. `renders` are of one command. What has to stay, such as a variable, is left for the comparison to refuse.
 */
export function stableRenders(
  renders: readonly (readonly Source[])[],
  clock: RenderClock | undefined,
  deployedJobs: readonly string[] = [],
): Source[][] {
  const undatedName = (object: KubeObject): string => {
    const { name } = object.metadata;
    return deployedJobs.includes(plainName(object)) ? name : withoutTime(name, clock);
  };
  const undated = renders.map((render) => renamed(render, undatedName));
  const named = undated.map((render, index) => {
    const other = undated[(index + 1) % undated.length];
    return renamed(render, stableNameFinder(render, other));
  });
  return withoutRestartTriggers(named, clock);
}

/** Only what Helm itself replaces at each run. A new name for anything else would lose its data or its pods. */
function canBeRenamed(object: KubeObject): boolean {
  if (isKind(object, 'Secret') || isClaim(object)) return false;
  if (annotation(object, HOOKLESS.logicalName) !== undefined) return false;
  return isJob(object) || hookOf(object) !== undefined;
}

/** Finds what is left of a name without the parts that differ in the other render. Helm keeps the objects' order. */
function stableNameFinder(render: readonly Source[], other: readonly Source[]): (object: KubeObject) => string {
  const byKind = (sources: readonly Source[]): Map<string, KubeObject[]> =>
    groupBy(
      sources.map(({ object }) => object),
      ({ kind }) => kind,
    );
  const othersByKind = byKind(other);

  const names = new Map<KubeObject, string>();
  for (const [kind, objects] of byKind(render)) {
    const others = othersByKind.get(kind) ?? [];
    const ours = withNamesNotIn(objects, others);
    const theirs = withNamesNotIn(others, objects);
    if (ours.length !== theirs.length) continue;
    for (const [index, object] of ours.entries()) {
      names.set(object, commonParts(object.metadata.name, theirs[index].metadata.name));
    }
  }
  return (object) => names.get(object) || object.metadata.name;
}

function withNamesNotIn(objects: readonly KubeObject[], others: readonly KubeObject[]): KubeObject[] {
  const names = new Set(others.map(({ metadata }) => metadata.name));
  return objects.filter(({ metadata }) => !names.has(metadata.name));
}

function commonParts(name: string, other: string): string {
  const otherParts = other.split('-');
  return name
    .split('-')
    .filter((part, index) => part === otherParts[index])
    .join('-');
}

/** Renames objects, and every copy of their old names: in labels, commands and Roles. */
function renamed(render: readonly Source[], newName: (object: KubeObject) => string): Source[] {
  const candidates = render.map(({ object }) => ({
    object,
    name: canBeRenamed(object) ? newName(object) : object.metadata.name,
  }));
  const renames = new Map<string, string>();
  for (const [first, ...namesakes] of groupBy(candidates, ({ object, name }) => `${object.kind}/${name}`).values()) {
    const oldName = first.object.metadata.name;
    if (namesakes.length === 0 && first.name !== oldName) renames.set(oldName, first.name);
  }
  if (renames.size === 0) return [...render];

  const rename = (text: string): string => text.replace(/[\w-]+(?:\.[\w-]+)*/g, (word) => renames.get(word) ?? word);
  return render.map((source) => {
    const { object } = source;
    const result = withStrings(object, rename) as KubeObject;
    // A chart gives an ordinary Job a new name each time to run it at every upgrade.
    const runsEachTime = isJob(object) && !hookOf(object) && renames.has(object.metadata.name);
    return {
      ...source,
      object: runsEachTime ? withAnnotations(result, { [HOOKLESS.runsAt]: 'install,upgrade' }) : result,
    };
  });
}

function withStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => withStrings(item, change));
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withStrings(item, change)]));
}
