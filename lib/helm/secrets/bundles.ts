import { groupBy } from '../../base/collections';
import {
  describe,
  type FieldPath,
  fieldsAt,
  formatPath,
  isKind,
  type KubeObject,
  withoutField,
} from '../../manifest/object';
import { bundlePaths } from '../../manifest/placeholders';
import { type Bundle, type SecretPart, type Value, withRecipe } from '../../manifest/recipe';
import { type Context, type Item, warn } from '../unhook/model';
import { certificatesIn, isSignedBy } from './certificates';
import { partOf, type ReplacedSecret, type Twins } from './chart-secrets';
import type { Edits } from './edits';
import { differs, fromBase64, mapPair, type Pair } from './pair';
import { type Known, knownsIn, literalsIn, referenceOf } from './pieces';
import type { Reader } from './reader';
import type { RecipeWriter } from './recipes';

/** A field that trusts a certificate which is not in git. */
export interface BundleField {
  readonly item: Item;
  readonly path: FieldPath;
  readonly trusts: Known | SecretPart;
}

/** Where the user puts the CA of a certificate that the chart rendered without it. */
const CA_KEY = 'ca.crt';

export interface BundleSources {
  readonly twins: Twins;
  readonly reader: Reader;
  readonly replaced: readonly ReplacedSecret[];
  readonly isCompared: boolean;
}

/** The `caBundle` fields, and the keys of ConfigMaps, that must follow a certificate in the cluster. */
export function findBundles(items: readonly Item[], sources: BundleSources, context: Context): BundleField[] {
  return items.flatMap((item) =>
    candidatesIn(item.object, sources.twins).flatMap(({ path, texts }): BundleField[] => {
      // A bundle that two renders agree on was given in the values, and is right as it is.
      const mayBeRandom = differs(texts) || !sources.isCompared;
      const trusts = (mayBeRandom && replacedCa(texts.first, sources.replaced)) || madeCa(texts, sources.reader);
      if (!trusts) return [];
      if ('secret' in trusts && isAddedKey(trusts, sources.replaced)) {
        const message = `${describe(item.object)} takes ${formatPath(path)} from the key ${CA_KEY} of the Secret ${trusts.secret}`;
        warn(context, item, message, "put the CA's certificate there");
      }
      return [{ item, path, trusts }];
    }),
  );
}

/** Takes each field out, and has the cluster fill it. One that cannot be made stays, and is refused for differing. */
export function writeBundles(fields: readonly BundleField[], writer: RecipeWriter, edits: Edits): void {
  for (const [item, own] of groupBy(fields, (field) => field.item)) {
    const values: Record<string, Value> = {};
    const bundles = own.flatMap(({ path, trusts }): Bundle[] => {
      if ('secret' in trusts) return [{ path, value: trusts }];
      if (!writer.isCertificate(trusts)) return [];
      return [{ path, value: writer.define(trusts, values, `${item.object.metadata.name}/caBundle`) }];
    });
    edits.change(item.object, (object) => {
      const without = bundles.reduce((result, { path }) => withoutField(result, path), object);
      return withRecipe(without, { values, bundles });
    });
  }
}

/** Whether the user's Secret needs a key that the chart's did not have. */
function isAddedKey({ secret, key }: SecretPart, replaced: readonly ReplacedSecret[]): boolean {
  return key === CA_KEY && replaced.some(({ name, keys }) => name === secret && !keys.has(key));
}

function candidatesIn(object: KubeObject, twins: Twins): { path: FieldPath; texts: Pair }[] {
  const isConfig = isKind(object, 'ConfigMap');
  const paths = isConfig ? Object.keys(fieldsAt(object, 'data')).map((key) => ['data', key]) : bundlePaths(object);
  return paths.flatMap((path) => {
    const stored = twins.textAt(object, path);
    if (!stored?.first || (isConfig && !isOneCertificate(stored.first))) return [];
    return [{ path, texts: isConfig ? stored : mapPair(stored, fromBase64) }];
  });
}

function isOneCertificate(text: string): boolean {
  return /^\s*-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----\s*$/.test(text);
}

function replacedCa(bundle: string, replaced: readonly ReplacedSecret[]): SecretPart | undefined {
  const keys = replaced.flatMap((secret) => [...secret.keys].map(([key, { first }]) => ({ secret, key, text: first })));
  const copy = keys.find(({ text }) => text.trim() === bundle.trim());
  if (copy) return partOf(copy.secret, copy.key);
  const authorities = keys.length > 0 ? certificatesIn(bundle) : [];
  const issued = keys.find(({ text }) =>
    certificatesIn(text).some((certificate) => authorities.some((authority) => isSignedBy(certificate, authority))),
  );
  return issued && partOf(issued.secret, CA_KEY);
}

function madeCa(texts: Pair, reader: Reader): Known | SecretPart | undefined {
  const { pieces, fault } = reader.read(texts);
  const [known, ...others] = knownsIn(pieces);
  if (fault || !known || others.length > 0 || literalsIn(pieces).join('').trim() !== '') return undefined;
  return known.source === 'pem' ? known : referenceOf(known);
}
