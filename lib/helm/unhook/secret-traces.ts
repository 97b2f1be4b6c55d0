import { namesIn, passagesOf } from '../../manifest/mentions';
import { describe, field, formatPath } from '../../manifest/object';
import { findScalars } from '../../manifest/walk';
import type { Renamed } from '../../synth/rename';
import { type ChartSecret, isDistinctSecret } from '../secrets/chart-secrets';
import { nameAt, namesSecretValue } from '../secrets/names';
import { fromBytes, toBase64 } from '../secrets/pair';
import { type Context, type Item, warn } from './model';

/** `password=1234`, in a config file or a command. */
const SETTING = /(?<![\w.-])([\w.-]{1,100})["']? ?[:=] ?["']?([^\s"',;&]+)/g;

/** By value, the key and Secret that it came from. */
interface Sources {
  /** These tell wherever they stand. */
  readonly distinct: Map<string, string>;
  /** Short values and plain words turn up by chance, so these count only under a name such as `DB_PASSWORD`. */
  readonly all: Map<string, string>;
}

/** Warns where the rest of the chart still holds a value, or the old name, of a Secret that was taken out. */
export function reportTraces(
  items: readonly Item[],
  removed: readonly ChartSecret[],
  renames: readonly Renamed[],
  context: Context,
): void {
  const objectNames = new Set(items.map(({ object }) => object.metadata.name));
  const sources = sourcesByValue(removed, objectNames);
  const newNames = new Map(renames.map(({ identity, current }) => [identity.name, current]));
  for (const item of items) {
    if (sources.all.size > 0) reportCopy(item, sources, context);
    if (newNames.size > 0) reportOldName(item, newNames, objectNames, context);
  }
}

function sourcesByValue(secrets: readonly ChartSecret[], objectNames: ReadonlySet<string>): Sources {
  const sources: Sources = { distinct: new Map(), all: new Map() };
  for (const { item, keys } of secrets) {
    for (const [key, { first }] of [...keys].filter(([, texts]) => texts.first !== '')) {
      const source = `the key ${key} of ${describe(item.object)}`;
      sources.all.set(fromBytes(first), source);
      if (!isDistinctSecret(key, first, objectNames)) continue;
      sources.distinct.set(fromBytes(first), source);
      sources.distinct.set(toBase64(first), source);
    }
  }
  return sources;
}

function reportCopy(item: Item, { distinct, all }: Sources, context: Context): void {
  const { object } = item;
  const distinctSourceOf = (value: unknown): string | undefined => {
    if (typeof value !== 'string' || distinct.size === 0) return undefined;
    const words = [value, ...value.split(/[\s"',;]+/), ...value.split(/[\s"',;:=@&]+/)];
    return words.map((word) => distinct.get(word)).find(Boolean);
  };
  const settingSourceOf = (value: unknown): string | undefined => {
    if (typeof value !== 'string') return undefined;
    const settings = [...value.matchAll(SETTING)].filter(([, name]) => namesSecretValue(name));
    return settings.map(([, , text]) => all.get(text)).find(Boolean);
  };
  const sourceIn = (value: unknown): string | undefined => distinctSourceOf(value) ?? settingSourceOf(value);
  const inText = findScalars(object, (value, isKey) => !isKey && sourceIn(value) !== undefined);
  const whole = findScalars(object, (value, isKey) => !isKey && all.has(String(value)));
  const path = inText.at(0) ?? whole.find((found) => namesSecretValue(nameAt(object, found)));
  if (!path) return;
  const value = field(object, ...path);
  const source = sourceIn(value) ?? all.get(String(value));
  const message = `${describe(object)} repeats ${source} at ${formatPath(path)}, and the output is committed`;
  warn(context, item, message, "set the chart's value that reads it from a Secret, or render with a stand-in for it");
}

function reportOldName(
  item: Item,
  newNames: ReadonlyMap<string, string>,
  objectNames: ReadonlySet<string>,
  context: Context,
): void {
  for (const { text, path } of passagesOf(item.object)) {
    // A name that another object shares means the Secret only if the text speaks of one.
    const name = namesIn(text).find((word) => newNames.has(word) && (!objectNames.has(word) || /secret/i.test(text)));
    if (name === undefined) continue;
    const place = formatPath(path);
    const message = `${describe(item.object)} names the Secret ${name} at ${place}, which is now ${newNames.get(name)}`;
    warn(context, item, message, "if the text means that Secret, create yours under the chart's name for it");
    return;
  }
}
