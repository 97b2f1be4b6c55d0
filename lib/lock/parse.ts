import * as z from 'zod/mini';
import { append } from '../collections';
import { DNS_LABEL, DNS_SUBDOMAIN, nameFault } from '../manifest/names';
import { field, formatPath } from '../manifest/object';
import { HooklessError, type Problem, throwIfAny } from '../problems';
import { revisionHash } from '../synth/revisions/content';
import { LAST_WAVE } from '../synth/waves/numbers';
import { hasConflict } from './conflicts';
import { LOCK_FORMAT, MAIN_FILE, PLAIN_FILE } from './format';
import { EMPTY_LOCK, type Lock, type ReleaseLock, type RevisionEntry } from './lock';

const flag = z.optional(z.boolean());
const wave = z.int().check(z.gte(0), z.lte(LAST_WAVE));
const objectKey = z.string().check(z.regex(/^[^/]+\/[^/]*\/./));
const texts = z.optional(z.record(z.string(), z.string()));
// These files get deleted, so none may lie outside the output folder.
const outputPath = z.string().check(z.refine((path) => path.split(/[/\\]/).every((step) => /^(?!\.\.?$)[^:\0]+$/.test(step))));

const mainFile = z.strictObject({
  format: z.literal(LOCK_FORMAT),
  cluster: z.optional(z.string()),
  fluxNamespace: z.optional(z.string()),
  verbatimFiles: z.optional(z.array(outputPath)),
});
const plainFile = z.strictObject({ objects: z.record(objectKey, z.strictObject({ protected: flag })) });
const releaseFile = z.strictObject({
  waves: z.array(wave),
  shared: flag,
  removed: z.optional(z.enum(['prune', 'orphan'])),
  objects: z.record(objectKey, z.strictObject({ wave, protected: flag, hashed: flag, gone: flag })),
});
const revisionFile = z.strictObject({
  seq: z.int().check(z.gte(0)),
  consumers: z.array(objectKey),
  adopted: flag,
  data: texts,
  binaryData: texts,
});

const RESTORE = 'restore the file from git; do not delete the lock, because Flux would then recreate objects and prune revisions in use';

/** Reads a lock from its files, by path below `folder`. No files make an empty lock. */
export function parseLock(files: ReadonlyMap<string, string>, folder: string): Lock {
  if (files.size === 0) return EMPTY_LOCK;
  const problems: Problem[] = [];
  const corrupt = (path: string, cause: string): undefined => {
    problems.push({ place: `${folder}/${path}`, message: `the lock is corrupt: ${cause}`, fix: RESTORE });
  };
  const read = <T>(path: string, schema: z.ZodMiniType<T>): T | undefined => {
    const text = files.get(path);
    if (text === undefined) return corrupt(path, 'the file is missing');
    if (hasConflict(text)) {
      problems.push({ place: `${folder}/${path}`, message: 'the lock has a merge conflict', fix: 'run `hookless synth --base <the deployed branch>`' });
      return undefined;
    }
    let json: unknown;
    try {
      json = JSON.parse(text.replace(/^\ufeff/, ''));
    } catch {
      return corrupt(path, 'it is not JSON');
    }
    if (path === MAIN_FILE) refuseNewer(field(json, 'format'), `${folder}/${path}`);
    const issue = schema.safeParse(json).error?.issues[0];
    if (!issue) return json as T;
    const where = formatPath(issue.path.map((step) => (typeof step === 'number' ? step : String(step)))) || 'the top level';
    return corrupt(path, issue.code === 'unrecognized_keys' ? `unknown field "${issue.keys[0]}" at ${where}` : `a wrong or missing value at ${where}`);
  };

  const main = read(MAIN_FILE, mainFile);
  const plain = files.has(PLAIN_FILE) ? read(PLAIN_FILE, plainFile) : undefined;
  const releases = new Map<string, ReleaseLock>();
  const revisions = new Map<string, RevisionEntry[]>();
  for (const path of [...files.keys()].sort()) {
    const [section, ...names] = path.slice(0, -'.json'.length).split('/');
    if (section === 'releases' && names.length === 1 && !nameFault(names[0], DNS_LABEL)) {
      const release = read(path, releaseFile);
      if (release) releases.set(names[0], { ...release, objects: new Map(Object.entries(release.objects)) });
    } else if (section === 'revisions' && names.length === 3 && names.every((name) => !nameFault(name, DNS_SUBDOMAIN))) {
      const entry = read(path, revisionFile);
      if (entry && revisionHash(entry) !== names[2]) corrupt(path, 'the content does not match the hash in its name');
      else if (entry) append(revisions, `${names[0]}/${names[1]}`, { ...entry, hash: names[2] });
    } else if (path !== MAIN_FILE && path !== PLAIN_FILE) {
      problems.push({ place: `${folder}/${path}`, message: 'this file does not belong in the lock', fix: 'move it elsewhere' });
    }
  }
  throwIfAny(problems);

  return {
    cluster: main?.cluster,
    fluxNamespace: main?.fluxNamespace,
    verbatimFiles: main?.verbatimFiles ?? [],
    plainObjects: new Map(Object.entries(plain?.objects ?? {}).map(([key, entry]) => [key, entry.protected === true])),
    releases,
    revisions,
  };
}

function refuseNewer(format: unknown, place: string): void {
  if (typeof format !== 'number' || format <= LOCK_FORMAT) return;
  throw new HooklessError({
    place,
    message: `the lock has format ${format}, which is newer than this version of cdk8s-hookless knows (${LOCK_FORMAT})`,
    fix: 'upgrade cdk8s-hookless',
  });
}
