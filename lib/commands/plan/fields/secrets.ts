// A plan is posted where more people read it than the repository, and outlives a history that is rewritten.
import { isDeepStrictEqual } from 'node:util';
import { getOrAdd, groupBy } from '../../../base/collections';
import { secretWordOf } from '../../../base/secrets';
import { isName } from '../../../base/secrets/values';
import { DISTINCT_LENGTH, isText, secretData } from '../../../helm/secrets/texts';
import type { FieldChange } from '../../../manifest/field-changes';
import { isEarlierRevision, isRevision, logicalKey } from '../../../manifest/logical-name';
import { field, fieldsAt, isKind, type KubeObject, listAt, parseKey } from '../../../manifest/object';
import { isEncrypted } from '../../../manifest/sops';
import { usesOf } from '../../../manifest/uses';
import type { Entry, Snapshot } from '../../../output/read/snapshot';
import { Mask } from '../../shared/mask';
import type { Sides } from '../difference';
import { oncePer } from '../once';

const HIDDEN = '(hidden)';
const SHORTEST_PASSWORD = 4;
/** Where a container is handed values. */
const CONTAINER_INPUT = /\.(?:env|args|command)\b/;
const CONTENT = /^(?:data|spec)\b/;

const knownValues = oncePer(({ before, after }: Sides) => [...new Set([before, after].flatMap(secretValuesIn))]);
/** By release, then by logical key. */
const versions = oncePer((_: Snapshot) => new Map<string, Map<string, Entry[]>>());

/** Both versions of an object, with every secret that can be recognised replaced by a number. */
export function masked(before: KubeObject, after: KubeObject, sides: Sides): Record<keyof Sides, KubeObject> {
  const mask = new Mask(knownValues(sides));
  return { before: mask.apply(before), after: mask.apply(after) };
}

/** The values of Secrets that are in git in the clear, less those such as a user's name, which stand everywhere. */
function secretValuesIn(snapshot: Snapshot): string[] {
  const values: string[] = [];
  for (const { object } of snapshot.ofKind('Secret').values()) {
    if (isEncrypted(object)) continue;
    for (const [key, bytes] of secretData(object)) {
      if (!isText(bytes)) continue;
      const value = Buffer.from(bytes, 'latin1').toString().trim();
      const isPassword = secretWordOf(key) !== undefined && value.length >= SHORTEST_PASSWORD;
      const isDistinct = value.length >= DISTINCT_LENGTH && !isName(value.slice(0, 500));
      if (isPassword || isDistinct) values.push(value, Buffer.from(value).toString('base64'));
    }
  }
  return values;
}

/** Fields whose old values may be secret though nothing in them says so. */
export interface Withheld {
  readonly paths: RegExp;
  /** Completes "old values are hidden: ...". */
  readonly why: string;
}

export function withheldOf(before: Entry, after: Entry, sides: Sides): Withheld | undefined {
  if (leavesHistory(before, after, sides)) return { paths: CONTENT, why: 'the old revision leaves the output' };
  const why = 'they may have moved to a Secret';
  if (!isKind(before.object, 'ConfigMap')) {
    return readsMoreSecrets(before, after, sides) ? { paths: CONTAINER_INPUT, why } : undefined;
  }
  const hasMoved = sides.before.usersOf(before.key).some(({ user }) => {
    const successor = successorOf(user, sides.after);
    return successor !== undefined && readsMoreSecrets(user, successor, sides);
  });
  return hasMoved ? { paths: CONTENT, why } : undefined;
}

/** An ordinary edit keeps the old content as an earlier revision. Where it does not, that may have been forgotten. */
function leavesHistory(before: Entry, after: Entry, sides: Sides): boolean {
  if (before.key !== after.key) return [before.object, after.object].some(isRevision) && !sides.after.get(before.key);
  if (!['ConfigMap', 'ExternalSecret'].includes(before.object.kind)) return false;
  // A copy under the plain name has the content of a revision.
  const revisions = versionsOf(before, sides.before).filter(({ object }) => isRevision(object));
  return revisions.some(
    ({ key, object }) => isDeepStrictEqual(object.data, before.object.data) && !sides.after.get(key),
  );
}

/** The objects that have the same name but for a hash. */
function versionsOf({ object, position: { release } }: Entry, snapshot: Snapshot): Entry[] {
  if (release === undefined) return [];
  const releases = versions(snapshot);
  const index = getOrAdd(releases, release, () => groupBy(snapshot.inRelease(release), (it) => logicalKey(it.object)));
  return index.get(logicalKey(object)) ?? [];
}

function successorOf(entry: Entry, after: Snapshot): Entry | undefined {
  return after.get(entry.key) ?? versionsOf(entry, after).find(({ object }) => !isEarlierRevision(object));
}

function readsMoreSecrets(before: Entry, after: Entry, sides: Sides): boolean {
  const known = new Set(secretKeysRead(before, sides.before));
  return secretKeysRead(after, sides.after).some((key) => !known.has(key));
}

/** Each Secret that an object reads, and each key of it, whichever revision that is. */
function secretKeysRead({ object }: Entry, snapshot: Snapshot): string[] {
  return usesOf(object).flatMap(({ key, keys }) => {
    if (parseKey(key).kind !== 'Secret') return [];
    const provider = snapshot.providerOf(key)?.object;
    const secret = provider ? logicalKey(provider) : key;
    const read = keys.length === 0 && provider ? declaredKeys(provider) : keys;
    return [secret, ...read.map((name) => `${secret}/${name}`)];
  });
}

/** Of a Secret, a SealedSecret or an ExternalSecret. */
function declaredKeys(provider: KubeObject): string[] {
  const maps = [provider.data, provider.stringData, field(provider, 'spec', 'encryptedData')];
  const fetched = listAt(provider, 'spec', 'data').map((item) => String(field(item, 'secretKey')));
  return [...maps.flatMap((map) => Object.keys(fieldsAt(map))), ...fetched];
}

/** The same change, with only its new side. */
export function withoutOldValue<T extends FieldChange>(change: T): T {
  if (change.whole?.before) return { ...change, before: HIDDEN, whole: { ...change.whole, before: HIDDEN } };
  if (!change.diff) return change.before === undefined ? change : { ...change, before: HIDDEN };
  const lines = change.diff.filter((line) => !line.startsWith(' '));
  const diff = lines.map((line) => (line.startsWith('-') ? `-${HIDDEN}` : line));
  return { ...change, diff };
}
