import type * as z from 'zod/mini';
import { append } from '../base/collections';
import { HooklessError, type Problem, throwIfAny } from '../base/problems';
import { DNS_LABEL, nameFault } from '../manifest/names';
import { field, formatPath } from '../manifest/object';
import { hasConflict } from './conflicts';
import { FORGOTTEN_SUFFIX, LOCK_FORMAT, MAIN_FILE, PLAIN_FILE, ROLLBACK_NAME } from './format';
import { isHistoryId, parseHistoryId } from './history-id';
import {
  EMPTY_LOCK,
  type Lock,
  type ReleaseLock,
  type RevisionContent,
  type RevisionEntry,
  type Rollback,
} from './lock';
import { migrateRelease } from './migrate';
import { revisionHash } from './revision-content';
import { mainFileSchema, plainFileSchema, releaseFileSchema, revisionFileSchema, rollbackFileSchema } from './schemas';

const SYNTH_FROM_BASE = 'run `hookless synth --base <the deployed branch>`';
const RESTORE_FROM_GIT =
  'restore the file from git; do not delete the lock, because Flux would then recreate objects and prune revisions in use';

/**
 * Reads a lock from its files, by path below `folder`. No files make an empty lock.
 *
 * `skipDamagedRevisions` is for a lock whose revisions are only drafts. When two branches each add a revision and drop
 * the oldest, git sees one file renamed twice, and its merge leaves files that match neither hash.
 */
export function parseLock(files: ReadonlyMap<string, string>, folder: string, skipDamagedRevisions = false): Lock {
  if (files.size === 0) return EMPTY_LOCK;
  const reader = new LockFileReader(files, folder);
  // The problems of a second reader are never thrown.
  const revisionReader = skipDamagedRevisions ? new LockFileReader(files, folder) : reader;

  const main = reader.read(MAIN_FILE, mainFileSchema);
  const plainObjects = readPlainObjects(reader);
  const releases = new Map<string, ReleaseLock>();
  const revisions = new Map<string, RevisionEntry[]>();
  const rollbacks = new Map<string, Rollback>();
  const forgotten = new Map<string, string[]>();

  for (const path of [...files.keys()].sort()) {
    if (path === MAIN_FILE || path === PLAIN_FILE) continue;
    const file = identifyFile(path);
    switch (file?.type) {
      case 'release': {
        const release = reader.read(path, releaseFileSchema);
        if (release) releases.set(file.name, migrateRelease(release));
        break;
      }
      case 'rollback': {
        const rollback = reader.read(path, rollbackFileSchema);
        if (rollback) rollbacks.set(file.historyId, rollback);
        break;
      }
      case 'forgotten':
        append(forgotten, file.historyId, file.hash);
        break;
      case 'revision': {
        const entry = readRevision(revisionReader, path, file.historyId, file.hash);
        if (entry) append(revisions, file.historyId, entry);
        break;
      }
      default:
        reader.report(path, 'this file does not belong in the lock', 'move it elsewhere');
    }
  }
  throwIfAny(reader.problems);

  return {
    cluster: main?.cluster,
    fluxNamespace: main?.fluxNamespace,
    wiringPrefix: main?.wiringPrefix,
    verbatimFiles: main?.verbatimFiles ?? [],
    plainObjects,
    releases,
    revisions,
    rollbacks,
    forgotten,
  };
}

type LockFile =
  | { readonly type: 'release'; readonly name: string }
  | { readonly type: 'rollback'; readonly historyId: string }
  | { readonly type: 'revision' | 'forgotten'; readonly historyId: string; readonly hash: string };

/** What a file holds, by its path: `releases/<name>.json` or `revisions/<history id>/<name>.json`. */
function identifyFile(path: string): LockFile | undefined {
  const [section, ...steps] = path.slice(0, -'.json'.length).split('/');
  const name = steps.pop() ?? '';
  const isValidName = !nameFault(name, DNS_LABEL);
  if (section === 'releases' && steps.length === 0 && isValidName) return { type: 'release', name };

  const historyId = steps.join('/');
  if (section !== 'revisions' || !isHistoryId(historyId)) return undefined;
  if (name === ROLLBACK_NAME) return { type: 'rollback', historyId };
  if (name.endsWith(FORGOTTEN_SUFFIX)) {
    return { type: 'forgotten', historyId, hash: name.slice(0, -FORGOTTEN_SUFFIX.length) };
  }
  return isValidName ? { type: 'revision', historyId, hash: name } : undefined;
}

function readPlainObjects(reader: LockFileReader): Map<string, boolean> {
  if (!reader.has(PLAIN_FILE)) return new Map();
  const objects = reader.read(PLAIN_FILE, plainFileSchema)?.objects ?? {};
  return new Map(Object.entries(objects).map(([key, entry]) => [key, entry.protected === true]));
}

function readRevision(
  reader: LockFileReader,
  path: string,
  historyId: string,
  hash: string,
): RevisionEntry | undefined {
  const entry = reader.read(path, revisionFileSchema);
  if (!entry) return undefined;
  if (matchesPath(entry, historyId, hash)) return { ...entry, hash };
  const fix = `after a merge, ${SYNTH_FROM_BASE}; otherwise ${RESTORE_FROM_GIT}`;
  return reader.reportCorrupt(path, 'the content does not match the hash in its name', fix);
}

function matchesPath(content: RevisionContent, historyId: string, hash: string): boolean {
  const isSecret = content.secret !== undefined;
  const shouldBeSecret = parseHistoryId(historyId).kind === 'Secret';
  if (isSecret !== shouldBeSecret) return false;
  try {
    return revisionHash(content) === hash;
  } catch (error) {
    // A damaged SOPS file has no hash.
    if (HooklessError.is(error)) return false;
    throw error;
  }
}

/** Reads JSON files against their schemas, and collects what is wrong with them. */
class LockFileReader {
  public readonly problems: Problem[] = [];

  public constructor(
    private readonly files: ReadonlyMap<string, string>,
    private readonly folder: string,
  ) {}

  public has(path: string): boolean {
    return this.files.has(path);
  }

  /** Undefined once a problem is reported. */
  public read<T>(path: string, schema: z.ZodMiniType<T>): T | undefined {
    const text = this.files.get(path);
    if (text === undefined) return this.reportCorrupt(path, 'the file is missing');
    if (hasConflict(text)) return this.report(path, 'the lock has a merge conflict', SYNTH_FROM_BASE);

    let json: unknown;
    try {
      json = JSON.parse(text);
    } catch {
      return this.reportCorrupt(path, 'it is not JSON');
    }
    refuseNewerFormat(field(json, 'format'), `${this.folder}/${path}`);

    const issue = schema.safeParse(json).error?.issues[0];
    if (issue) return this.reportCorrupt(path, describeIssue(issue));
    return json as T;
  }

  public reportCorrupt(path: string, cause: string, fix = RESTORE_FROM_GIT): undefined {
    return this.report(path, `the lock is corrupt: ${cause}`, fix);
  }

  public report(path: string, message: string, fix: string): undefined {
    this.problems.push({ place: `${this.folder}/${path}`, message, fix });
  }
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const path = issue.path.map((step) => (typeof step === 'number' ? step : String(step)));
  const where = formatPath(path) || 'the top level';
  if (issue.code === 'unrecognized_keys') return `unknown field "${issue.keys[0]}" at ${where}`;
  return `a wrong or missing value at ${where}`;
}

function refuseNewerFormat(format: unknown, place: string): void {
  if (typeof format !== 'number' || format <= LOCK_FORMAT) return;
  throw new HooklessError({
    place,
    message: `the lock has format ${format}, which is newer than this version of cdk8s-hookless knows (${LOCK_FORMAT})`,
    fix: 'upgrade cdk8s-hookless',
  });
}
