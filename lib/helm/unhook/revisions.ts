import { isFilledInCluster } from '../../manifest/catalog';
import { namesIn, passagesOf } from '../../manifest/mentions';
import { describe, isKind, keyOf, type KubeObject, objectKey } from '../../manifest/object';
import { writtenInCluster } from '../../manifest/placeholders';
import { referencesOf } from '../../manifest/references';
import { DEFAULT_HISTORY } from '../../synth/revisions/retention';
import { listChooser } from './chooser';
import { rollReaders } from './config-readers';
import { type Context, type Item, warn } from './model';

/** Marks the chosen ConfigMaps to become revisions. A star takes only those that pods use and nothing writes. */
export function markRevisions(items: readonly Item[], context: Context): readonly Item[] {
  if (!context.options.revisions?.length) return items;
  const choices = listChooser(context.options.revisions);
  const objects = items.map(({ object }) => object);
  const isWritten = writtenInCluster(objects);
  const references = objects.flatMap(referencesOf).filter(({ kind }) => kind === 'ConfigMap');
  const used = new Set(references.filter(({ need }) => need !== 'named').map(keyOf));
  const mentioned = namesInText(objects);
  // A program that may read it by name knows no hash.
  for (const { name, need } of references) if (need === 'named') mentioned.add(name);

  const readByName: KubeObject[] = [];
  const marked = items.map((item) => {
    const { object } = item;
    const chosen = isKind(object, 'ConfigMap') ? choices.choose(object) : undefined;
    if (!chosen) return item;
    const isUsed = used.has(objectKey(object));
    const isOurs = !isWritten(object) && !isFilledInCluster(object);
    const keepPlainName = !isUsed || mentioned.has(object.metadata.name);
    if (isOurs && keepPlainName && !item.hook) readByName.push(object);
    if (!chosen.byName && (!isUsed || !isOurs)) return item;
    if (keepPlainName) {
      const cause = isUsed ? 'the chart also names it in text or in a Role' : 'no pod refers to it';
      warn(
        context,
        item,
        `${describe(object)} keeps a copy under its plain name, because ${cause}`,
        'what looks it up by name gets no history; leave it out of the revisions if nothing else uses it',
      );
    }
    return { ...item, revisioned: { history: DEFAULT_HISTORY, keepPlainName } };
  });
  context.report.errors.push(...choices.unmatched(context.spelling.options.revisions, 'ConfigMap'));
  return rollReaders(marked, readByName);
}

/** Words that may name a ConfigMap. A name that another kind shares counts only beside the word "configmap". */
function namesInText(objects: readonly KubeObject[]): Set<string> {
  const otherNames = new Set(objects.filter(({ kind }) => kind !== 'ConfigMap').map(({ metadata }) => metadata.name));
  const names = objects.flatMap(passagesOf).flatMap(({ text }) => {
    const speaksOfConfigMap = /config-?_?map/i.test(text);
    return namesIn(text).filter((word) => speaksOfConfigMap || !otherNames.has(word));
  });
  return new Set(names);
}
