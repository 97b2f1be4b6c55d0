import { sortedUnique } from '../../base/collections';
import { HOOKLESS, mergedList, withAnnotations } from '../../manifest/annotations';
import { isJob } from '../../manifest/kinds';
import { passagesOfSecret } from '../../manifest/mentions';
import {
  field,
  type FieldPath,
  fieldsAt,
  isKind,
  type KubeObject,
  objectKey,
  withoutField,
} from '../../manifest/object';
import { podSpecsOf } from '../../manifest/pods';
import { referencesOf } from '../../manifest/references';
import { findScalars } from '../../manifest/walk';
import type { Source } from './model';
import { isRenderTime, isTime, type RenderClock } from './timestamps';

/** The idiom of Helm's manual, `rollme: {{ randAlphaNum 5 }}`, which one render is enough to know. */
const RANDOM_KEY = /rollme|random/i;
const RANDOM_VALUE = /^(?!false$|enabled$|disabled$)[a-zA-Z\d]{5,}$/;
const TOKEN = /^[\w+/=-]+$/;
/** Anything longer holds more than a time or a random word. */
const LONGEST_TRIGGER = 64;
/** Of a Secret or a ConfigMap. It follows its source, so it is no mere trigger. */
const CHECKSUM = /^[\da-f]{32,}$/;

/** One label or annotation. */
interface Entry {
  readonly path: FieldPath;
  readonly key: string;
  readonly value: string;
  readonly isOnPods: boolean;
}

/** Drops the labels and annotations that hold a random word or the time of the render. */
export function withoutRestartTriggers(renders: readonly Source[][], clock: RenderClock | undefined): Source[][] {
  return renders.map((render, index) => {
    const otherRender = renders.length > 1 ? renders[(index + 1) % renders.length] : undefined;
    const twins = new Map(otherRender?.map(({ object }) => [objectKey(object), object]));

    const isUnstable = (object: KubeObject, { path, key, value, isOnPods }: Entry): boolean => {
      if (value.length > LONGEST_TRIGGER || CHECKSUM.test(value)) return false;
      if (clock && isRenderTime(value, clock)) return true;
      if (!otherRender) return isOnPods && RANDOM_KEY.test(key) && RANDOM_VALUE.test(value);
      const twin = twins.get(objectKey(object));
      if (!twin || field(twin, ...path) === value) return false;
      return isTime(value) || (isOnPods && TOKEN.test(value));
    };
    const isNeeded = usageTest(render);
    return render.map((source) => {
      const triggers = entriesOf(source.object).filter((entry) => isUnstable(source.object, entry) && !isNeeded(entry));
      return triggers.length > 0 ? { ...source, object: withoutEntries(source.object, triggers) } : source;
    });
  });
}

function entriesOf(object: KubeObject): Entry[] {
  const templates = podSpecsOf(object).map(({ path }) => path.slice(0, -1));
  const entries: Entry[] = [];
  for (const owner of [[], ...templates.filter((path) => path.length > 0)]) {
    for (const section of ['annotations', 'labels']) {
      const path = [...owner, 'metadata', section];
      const isOnPods = owner.length > 0 || isKind(object, 'Pod');
      for (const [key, value] of Object.entries(fieldsAt(object, ...path))) {
        if (typeof value === 'string') entries.push({ path: [...path, key], key, value, isOnPods });
      }
    }
  }
  return entries;
}

/** Whether the value matters: a selector has it, a pod reads it, or it is a copy from a Secret. */
function usageTest(render: readonly Source[]): (entry: Entry) => boolean {
  let usedText: string | undefined;
  return ({ key, value }) => {
    usedText ??= render.flatMap(({ object }) => usedTextsOf(object)).join('\n');
    return usedText.includes(value) || usedText.includes(`['${key}']`);
  };
}

function usedTextsOf(object: KubeObject): string[] {
  if (isKind(object, 'Secret')) return passagesOfSecret(object).map(({ text }) => text);
  const paths = findScalars(object.spec, (_, isKey) => !isKey);
  return paths
    .filter((path) => path.some((step) => /selector$|^fieldRef$/i.test(String(step))))
    .map((path) => String(field(object.spec, ...path)));
}

function withoutEntries(object: KubeObject, triggers: readonly Entry[]): KubeObject {
  let result = object;
  for (const { path } of triggers) {
    result = withoutField(result, path);
    const section = path.slice(0, -1);
    if (Object.keys(fieldsAt(result, ...section)).length === 0) result = withoutField(result, section);
  }
  if (isJob(object) || !triggers.some(({ isOnPods }) => isOnPods)) return result;

  // The chart counted on the trigger to bring edits of its ConfigMaps to the pods.
  const configs = referencesOf(object).filter(({ kind }) => kind === 'ConfigMap');
  if (configs.length === 0) return result;
  const names = sortedUnique(configs.map(({ name }) => name));
  return withAnnotations(result, { [HOOKLESS.rollsWith]: mergedList(result, HOOKLESS.rollsWith, names) });
}
