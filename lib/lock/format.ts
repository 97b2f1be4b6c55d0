import { perConstant } from '../base/constant';
import { repeatsAsConstants } from '../base/repeats';
import { canonicalJson } from '../manifest/hash';
import type { HooksLock } from './hooks';
import type { Lock, ReleaseLock, RevisionEntry, Rollback } from './lock';

export const LOCK_FORMAT = 2;

/** Its name is distinctive, so that `--base` can find every lock in a ref. */
export const MAIN_FILE = 'hookless-lock.json';
export const PLAIN_FILE = 'plain-charts.json';

export const LOCK_FOLDERS = ['releases', 'revisions'] as const;

export const ROLLBACK_NAME = '_rollback';
export const FORGOTTEN_SUFFIX = '.forgotten';
export const FORGOTTEN_TEXT = '{}\n';

export function revisionPath(history: string, name: string): string {
  return `revisions/${history}/${name}.json`;
}

/** Whether a path below the lock folder is one of the lock's own files. */
export function isLockFile(path: string): boolean {
  return path === MAIN_FILE || path === PLAIN_FILE || /^releases\/.+\.json$/.test(path) || isRevisionFile(path);
}

/** Whether a path below the lock folder belongs to a history: a revision, a rollback or a forgotten revision. */
export function isRevisionFile(path: string): boolean {
  return /^revisions\/.+\.json$/.test(path);
}

/** The lock as files, by path below its folder. */
export function lockToFiles(lock: Lock): Map<string, string> {
  const files = new Map([[MAIN_FILE, mainText(lock)]]);
  if (lock.plainObjects.size > 0) files.set(PLAIN_FILE, plainObjectsText(lock.plainObjects));
  for (const [name, release] of lock.releases) files.set(`releases/${name}.json`, releaseText(release));
  for (const [history, entries] of lock.revisions) {
    for (const entry of entries) files.set(revisionPath(history, entry.hash), revisionText(asConstant(entry)));
  }
  for (const [history, rollback] of lock.rollbacks) {
    files.set(revisionPath(history, ROLLBACK_NAME), rollbackText(rollback));
  }
  for (const [history, hashes] of lock.forgotten) {
    for (const hash of hashes) files.set(revisionPath(history, `${hash}${FORGOTTEN_SUFFIX}`), FORGOTTEN_TEXT);
  }
  return files;
}

function mainText({ cluster, fluxNamespace, wiringPrefix, verbatimFiles }: Lock): string {
  return indentedJson({
    format: LOCK_FORMAT,
    cluster,
    fluxNamespace,
    wiringPrefix,
    verbatimFiles: omitIfEmpty(verbatimFiles),
  });
}

function plainObjectsText(plainObjects: Lock['plainObjects']): string {
  const objects = new Map<string, object>();
  for (const [key, isProtected] of plainObjects) objects.set(key, { protected: omitIfFalse(isProtected) });
  return jsonWithObjectLines({}, objects);
}

function releaseText(release: ReleaseLock): string {
  const objects = new Map<string, object>();
  for (const [key, entry] of release.objects) {
    objects.set(key, {
      wave: entry.wave,
      formerWaves: omitIfEmpty(entry.formerWaves),
      protected: omitIfFalse(entry.protected),
      hashed: omitIfFalse(entry.hashed),
      gone: omitIfFalse(entry.gone),
      left: omitIfFalse(entry.left),
    });
  }
  const fields = {
    format: LOCK_FORMAT,
    waves: release.waves,
    pinnedWaves: omitIfEmpty(release.pinnedWaves),
    shared: omitIfFalse(release.shared),
    removed: release.removed,
    chart: release.chart,
    application: release.application,
    existingConfig: inKeyOrder(release.existingConfig),
  };
  return jsonWithObjectLines(fields, objects, release.hooks);
}

const asConstant = repeatsAsConstants<RevisionEntry>(({ hash }) => hash);

const revisionText = perConstant(({ seq, consumers, adopted, data, binaryData, secret }: RevisionEntry): string =>
  indentedJson({
    seq,
    consumers,
    adopted: omitIfFalse(adopted),
    data: inKeyOrder(data),
    binaryData: inKeyOrder(binaryData),
    secret: withSortedKeys(secret),
  }),
);

export function rollbackText({ to, from }: Rollback): string {
  return indentedJson({ to, from });
}

/** JSON leaves out a field that is undefined. */
function omitIfFalse(flag: boolean | undefined): true | undefined {
  return flag || undefined;
}

function omitIfEmpty<T>(list: readonly T[] | undefined): readonly T[] | undefined {
  return list?.length ? list : undefined;
}

/** For a flat map, whose values may be large. */
function inKeyOrder(texts: Readonly<Record<string, string>> | undefined): unknown {
  return texts && Object.fromEntries(Object.entries(texts).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function withSortedKeys(value: object | undefined): unknown {
  return value && JSON.parse(canonicalJson(value));
}

function indentedJson(value: object): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

/** The fields, then `objects` with one line for each, so that git merges and shows each by itself. */
function jsonWithObjectLines(fields: object, objects: ReadonlyMap<string, object>, hooks?: HooksLock): string {
  const presentFields = Object.entries(fields).filter(([, value]) => value !== undefined);
  const lines = presentFields.map(([key, value]) => `  ${member(key, value)},`);
  if (hooks) {
    const tracked = linePerKey(new Map(Object.entries(hooks.tracked)), '    ');
    lines.push('  "hooks": {', `    ${member('requests', hooks.requests)},`, `    "tracked": ${tracked}`, '  },');
  }
  return ['{', ...lines, `  "objects": ${linePerKey(objects, '  ')}`, '}', ''].join('\n');
}

function linePerKey(entries: ReadonlyMap<string, object>, indent: string): string {
  const lines = [...entries.keys()].sort().map((key) => `${indent}  ${member(key, entries.get(key))}`);
  return lines.length > 0 ? `{\n${lines.join(',\n')}\n${indent}}` : '{}';
}

function member(key: string, value: unknown): string {
  return `${JSON.stringify(key)}: ${JSON.stringify(value)}`;
}
