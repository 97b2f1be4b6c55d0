// Charts put a Secret's hash on pods to restart them. Committed, it lets a weak password be guessed, and it no longer
// follows the Secret.
import { Catalog } from '../../manifest/catalog';
import { contentHash } from '../../manifest/hash';
import {
  type FieldPath,
  fieldsAt,
  type KubeObject,
  listAt,
  objectKey,
  stringAt,
  withField,
  withoutField,
} from '../../manifest/object';
import { containersOf, podSpecsOf } from '../../manifest/pods';
import type { Recipe } from '../../manifest/recipe';
import { referencesOf } from '../../manifest/references';
import { annotationPaths } from '../unhook/annotations';
import type { Item } from '../unhook/model';
import type { ChartSecret, Twins } from './chart-secrets';
import type { Edits } from './edits';
import type { Probe, Probes } from './facts';
import { differs } from './pair';
import { DIGESTS } from './pieces';
import { secretData, textOutsideSecrets } from './texts';

const DIGEST_NAME = /checksum|hash|sha\d/i;
/** Narrower, since a program may need its `PASSWORD_HASH` or `HASH_KEY`. */
const DIGEST_VARIABLE = /checksum|config.*(?:hash|sha)/i;
/** Wider than the words that mark a secret, since charts name a checksum after the Secret's template. */
const OF_A_SECRET = /secret|cred|passw|token|tls|cert|key/i;
const OF_A_CONFIG = /config|script|\bcm\b/i;
const HEX = /^[\da-f]{8,}$/i;
/** SHA-256 or SHA-512. SHA-1 is as long as a commit's id. */
const WHOLE_DIGEST = /^(?:[\da-f]{64}){1,2}$/i;
const BASE64_DIGEST = /^[A-Za-z\d+/]{27,}={0,2}$/;
/** What a chart gets from a template that is switched off. */
const OF_NOTHING = ['', '\n', '\n\n', '\n\n\n', '{}', 'null'].flatMap(digestsOf);

export interface Checksum {
  readonly item: Item;
  readonly path: FieldPath;
  readonly name: string;
}

/**
 * The checksums that may be of a secret value. Any other stays as it is, since a change would restart pods.
 * `unproven` are the Secrets that keep values out of git which no second render changes. A stream has no `probes`.
 */
export function findChecksums(
  items: readonly Item[],
  twins: Twins,
  unproven: readonly ChartSecret[],
  probes: Probes | undefined,
): Checksum[] {
  const catalog = new Catalog(items);
  const unprovenKeys = new Set(unproven.map(({ item }) => objectKey(item.object)));
  const values = unproven.flatMap(({ keys }) => [...keys.values()]).filter(({ first }) => first !== '');
  const ofValues = values.flatMap(({ first }) => digestsOf(first));
  const followsSecret = changedBy(probes?.secret);
  const followsUnseen = changedBy(probes?.unseen);
  const isProbed = probes !== undefined && [probes.secret, probes.unseen].every((probe) => !probe || probe.render);

  return items.flatMap((item) => {
    const isSuspect = (path: FieldPath, name: string): boolean => {
      const texts = twins.textAt(item.object, path);
      if (!texts || !hasFormOfDigest(name, texts.first)) return false;
      const isVariable = path.at(-1) === 'value';
      if (isVariable && !DIGEST_VARIABLE.test(name)) return false;
      const text = texts.first;
      if (differs(texts)) return hasFormOfDigest(name, texts.second) && (DIGEST_NAME.test(name) || text.length >= 32);
      if (followsSecret(text)) return true;
      if (unproven.length === 0) return false;
      if (namesSecretDigest(name) && !isVariable) return true;
      // Then it is of nothing but the chart's published text and values that are in git.
      if (isProbed && !followsUnseen(text)) return false;
      if (OF_NOTHING.some((digest) => digest.startsWith(text))) return false;
      if (ofValues.some((digest) => digest.startsWith(text))) return true;
      if (!DIGEST_NAME.test(name) && !WHOLE_DIGEST.test(text)) return false;
      const used = usedBy(item.object, catalog);
      const secrets = used.filter((object) => unprovenKeys.has(objectKey(object)));
      if (secrets.length === 0 || isOfConfigMap(name, used, secrets)) return false;
      // Where each Secret has a checksum of its own, another is of a ConfigMap, though these pods do not use it.
      const ofSecrets = fieldsOf(item.object).filter((other) => namesSecretDigest(other.name));
      const isSpare = ofSecrets.length >= secrets.length && OF_A_CONFIG.test(name) && !secrets.some(holdsConfig);
      return isProbed || !isSpare || !items.some(({ object }) => isConfigMap(object));
    };
    return fieldsOf(item.object)
      .filter(({ path, name }) => isSuspect(path, name))
      .map((place) => ({ item, ...place }));
  });
}

/** Each checksum becomes a hash of what git has of its sources. With nothing to hash, an annotation goes. */
export function replaceChecksums(
  checksums: readonly Checksum[],
  items: readonly Item[],
  recipes: ReadonlyMap<string, Recipe>,
  edits: Edits,
): void {
  const catalog = new Catalog(items);
  for (const { item, path, name } of checksums) {
    const used = usedBy(item.object, catalog);
    const templates = used.map((object) => recipes.get(objectKey(object))?.keys).filter(Boolean);
    const configs = OF_A_SECRET.test(name) ? [] : used.filter(isConfigMap).map((object) => fieldsAt(object, 'data'));
    const sources = [...templates, ...configs];
    const isDropped = sources.length === 0 && path.at(-2) === 'annotations';
    edits.change(item.object, (object) =>
      isDropped ? withoutField(object, path) : withField(object, path, contentHash(sources)),
    );
  }
}

function digestsOf(text: string): string[] {
  return Object.values(DIGESTS).map((digest) => digest(text));
}

function namesSecretDigest(name: string): boolean {
  return OF_A_SECRET.test(name) && DIGEST_NAME.test(name);
}

function holdsConfig(secret: KubeObject): boolean {
  return [...secretData(secret).values()].some((text) => /\s/.test(text.trim()) && !text.startsWith('-----BEGIN'));
}

function hasFormOfDigest(name: string, text: string): boolean {
  return HEX.test(text) || (DIGEST_NAME.test(name) && BASE64_DIGEST.test(text));
}

/** Tells whether a text of the first render is derived from the probe's values, and is not simply one of them. */
function changedBy(probe: Probe | undefined): (text: string) => boolean {
  if (!probe?.render) return () => false;
  const probed = textOutsideSecrets(probe.render.map(({ object }) => object));
  return (text) => !probed.includes(text) && !probe.values.some((value) => value.text === text);
}

/** The name says so, the pods use one, and no Secret of theirs has as good a claim to the name. */
function isOfConfigMap(name: string, used: readonly KubeObject[], secrets: readonly KubeObject[]): boolean {
  const subject = name.slice(name.lastIndexOf('/') + 1).toLowerCase();
  const isNamedBy = ({ metadata }: KubeObject): boolean => metadata.name.includes(subject);
  const configMaps = used.filter(isConfigMap);
  if (configMaps.length === 0 || secrets.some(isNamedBy)) return false;
  return OF_A_CONFIG.test(name) || configMaps.some(isNamedBy);
}

function isConfigMap({ kind }: KubeObject): boolean {
  return kind === 'ConfigMap';
}

function usedBy(object: KubeObject, catalog: Catalog<Item>): KubeObject[] {
  const providers = referencesOf(object).flatMap((reference) => catalog.resolve(reference)?.subject.object ?? []);
  return [...new Set(providers)];
}

/** Annotations, labels and containers' variables. */
function fieldsOf(object: KubeObject): { path: FieldPath; name: string }[] {
  const maps = annotationPaths(object).flatMap((path) => [path, [...path.slice(0, -1), 'labels']]);
  const entries = maps.flatMap((map) =>
    Object.keys(fieldsAt(object, ...map)).map((name) => ({ path: [...map, name], name })),
  );
  const variables = podSpecsOf(object).flatMap((pod) =>
    containersOf(pod.spec).flatMap(({ container, path }) =>
      listAt(container, 'env').map((variable, index) => ({
        path: [...pod.path, ...path, 'env', index, 'value'],
        name: stringAt(variable, 'name') ?? '',
      })),
    ),
  );
  return [...entries, ...variables];
}
