import { annotationList, FLUX, HOOKLESS, withAnnotations } from '../../manifest/annotations';
import { dataKeys } from '../../manifest/catalog';
import {
  describe,
  fieldsAt,
  type FieldPath,
  keyOf,
  type KubeObject,
  objectKey,
  withField,
  withoutField,
} from '../../manifest/object';
import { blankBundles, blankKeys, holdsData, writableInCluster, writtenInCluster } from '../../manifest/placeholders';
import { referencesOf } from '../../manifest/references';
import { secretValues } from '../../rules/secret-values';
import { namesSecretValue } from '../secrets/names';
import { Chooser } from './chooser';
import { type Context, type Item, warn } from './model';

/** Leaves out the empty fields that something in the cluster fills: a sync resets every field that it declares. */
export function withoutPlaceholders(items: readonly Item[], context: Context): Item[] {
  const objects = items.map(({ object }) => object);
  const isWritten = writtenInCluster(objects);
  const isWritable = writableInCluster(objects);
  const required = requiredKeys(objects);

  return items.map((item) => {
    const { object } = item;
    if (!holdsData(object)) return { ...item, object: blankBundles(object).reduce(withoutField, object) };
    // An empty certificate is of no use until it is filled. Any other empty Secret may be, if something can fill it.
    const mayBeWritten = isEmptySecret(object) && (object.type === 'kubernetes.io/tls' || isWritable(object));
    if (!isWritten(object) && !mayBeWritten) return item;
    const blanks = blankKeys(object);
    if (blanks.length === 0 && dataKeys(object).length > 0) return item;
    // The generator never resets an empty key, so the key can stay.
    if (isGenerated(object, context) && blanks.length < dataKeys(object).length) {
      return { ...item, object: blanks.reduce(withoutPlaceholderWord, object) };
    }
    const filled = withAnnotations(object, { [HOOKLESS.filledInCluster]: 'true' });

    // The API server wants the keys of a typed Secret, and a pod does not start without a key that it reads.
    const isTyped = (object.type ?? 'Opaque') !== 'Opaque';
    const isRequired = ([, key]: FieldPath): boolean => required.has(`${objectKey(object)} ${key}`);
    const needsBlanks = blanks.length > 0 && (isTyped || !isWritten(object) || blanks.some(isRequired));
    if (!needsBlanks) return { ...item, object: withoutKeys(filled, blanks) };
    const message = `${describe(object)} needs its placeholders until the cluster fills them, so Flux now creates it and never updates it`;
    const fix = 'under Argo CD, put its data in ignoreDifferences and set RespectIgnoreDifferences=true';
    warn(context, item, message, fix);
    return { ...item, object: withAnnotations(filled, { [FLUX.ssa]: 'IfNotPresent' }) };
  });
}

function isGenerated(object: KubeObject, { options }: Context): boolean {
  const ignored = [...(options.ignoreRules ?? []), ...annotationList(object, HOOKLESS.ignore)];
  const choices = new Chooser(Object.entries(options.secrets ?? {}));
  return object.kind === 'Secret' && !ignored.includes(secretValues.id) && !choices.choose(object);
}

/** Under a name such as `password`, the word is a published password. */
function withoutPlaceholderWord(secret: KubeObject, path: FieldPath): KubeObject {
  return namesSecretValue(String(path[1])) ? secret : withField(secret, path, '');
}

function isEmptySecret(object: KubeObject): boolean {
  const values = ['data', 'stringData'].flatMap((section) => Object.values(fieldsAt(object, section)));
  return object.kind === 'Secret' && values.length > 0 && values.every((value) => value === '');
}

/** `<object key> <data key>` for each key that something must find. */
function requiredKeys(objects: readonly KubeObject[]): Set<string> {
  const references = objects.flatMap((object) => referencesOf(object)).filter(({ need }) => need === 'required');
  return new Set(references.flatMap((reference) => reference.keys.map((key) => `${keyOf(reference)} ${key}`)));
}

function withoutKeys(object: KubeObject, paths: readonly FieldPath[]): KubeObject {
  const removed = new Set(paths.map((path) => path.join(' ')));
  return ['data', 'stringData'].reduce((result, section) => {
    const kept = Object.entries(fieldsAt(object, section)).filter(([key]) => !removed.has(`${section} ${key}`));
    return kept.length > 0 ? withField(result, [section], Object.fromEntries(kept)) : withoutField(result, [section]);
  }, object);
}
