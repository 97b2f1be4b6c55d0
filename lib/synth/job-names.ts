import type { Report } from '../base/report';
import { annotation, annotationList, HOOKLESS, withAnnotations } from '../manifest/annotations';
import { contentHash, HASH_LENGTH } from '../manifest/hash';
import { runsAt } from '../manifest/hooks';
import { withJobNames } from '../manifest/job-mentions';
import { isJob } from '../manifest/kinds';
import { LABEL_VALUE } from '../manifest/names';
import { describe, keyOf, type KubeObject, objectKey, parseKey } from '../manifest/object';
import type { Resource } from './model';
import { referenceRewriter } from './rename';

/** With its hash, the name becomes the value of a label on the Job's pods. */
export const MAX_JOB_NAME = LABEL_VALUE.max - HASH_LENGTH - 1;

/** What the lock has decided for a Job. */
export interface JobNaming {
  /** What follows the name in place of a hash of the spec. Empty for nothing. */
  readonly hash?: string;
  /** Its text keeps the plain names of other Jobs. */
  readonly isLiteral?: boolean;
}

export function hasFixedName(job: KubeObject): boolean {
  return annotation(job, HOOKLESS.fixedName) === 'true';
}

/** Names in users' clusters depend on it, so it must never change. */
export function specHash(job: KubeObject): string {
  const rerunToken = annotation(job, HOOKLESS.rerunToken) ?? annotation(job, HOOKLESS.configHash);
  return contentHash({ spec: job.spec, rerunToken });
}

/**
 * Names each Job after its final spec. A Job's pod template is immutable, so a change has to be a new Job.
 * `naming` is by key, and may have Jobs that are only in the cluster: pods may still wait for those.
 */
export function nameJobs(
  resources: readonly Resource[],
  report: Report,
  naming: ReadonlyMap<string, JobNaming>,
): Resource[] {
  const jobs = resources.filter(({ object }) => isJob(object));
  for (const job of jobs) if (!hasFixedName(job.object)) checkNameLength(job, report);
  const names = hashedNames(new Map(jobs.map(({ object }) => [objectKey(object), object])), naming);
  const rewriteReferences = referenceRewriter(
    [...names].map(([key, name]) => ({ identity: parseKey(key), current: name, all: [name] })),
  );

  return resources.map((resource) => {
    let object = rewriteReferences(resource.object);
    const namedKeys = jobsNamedBy(object, naming);
    if (namedKeys.length > 0) {
      const nameOf = (name: string): string | undefined => {
        const key = jobKey(resource.object, name);
        return namedKeys.includes(key) ? names.get(key) : undefined;
      };
      object = withJobNames(object, nameOf);
    }
    return { ...resource, object: isJob(object) ? withName(object, names.get(objectKey(object))) : object };
  });
}

/** By key, for each Job that has a hash. */
function hashedNames(
  jobs: ReadonlyMap<string, KubeObject>,
  naming: ReadonlyMap<string, JobNaming>,
): Map<string, string> {
  const ownHashes = new Map<string, string>();
  for (const [key, { hash }] of naming) if (hash !== undefined) ownHashes.set(key, hash);
  for (const [key, job] of jobs) if (!ownHashes.has(key)) ownHashes.set(key, hasFixedName(job) ? '' : specHash(job));

  const names = new Map<string, string>();
  for (const [key, ownHash] of ownHashes) {
    if (ownHash === '') continue;
    const job = jobs.get(key);
    // The text of a Job that waits for others changes with their names, so its own name must too.
    const named = job && runsAt(job) !== 'install' ? allJobsNamedBy(job, jobs, naming) : [];
    const hash = named.length > 0 ? contentHash([ownHash, named.map((other) => ownHashes.get(other))]) : ownHash;
    names.set(key, `${parseKey(key).name}-${hash}`);
  }
  return names;
}

function jobKey(user: KubeObject, name: string): string {
  return keyOf({ group: 'batch', kind: 'Job', namespace: user.metadata.namespace ?? '', name });
}

/** The keys of the Jobs whose names follow in an object's commands and variables. */
function jobsNamedBy(object: KubeObject, naming: ReadonlyMap<string, JobNaming>): string[] {
  const names = annotationList(object, HOOKLESS.namesJobs);
  if (names.length === 0 || naming.get(objectKey(object))?.isLiteral) return [];
  return names.map((name) => jobKey(object, name));
}

/** With those that they name in turn. */
function allJobsNamedBy(
  job: KubeObject,
  jobs: ReadonlyMap<string, KubeObject>,
  naming: ReadonlyMap<string, JobNaming>,
): string[] {
  const keys = new Set(jobsNamedBy(job, naming));
  for (const key of keys) {
    const named = jobs.get(key);
    for (const next of named ? jobsNamedBy(named, naming) : []) keys.add(next);
  }
  return [...keys];
}

function withName(job: KubeObject, hashedName: string | undefined): KubeObject {
  if (hashedName === undefined && hasFixedName(job)) return job;
  const { name } = job.metadata;
  const renamed = { ...job, metadata: { ...job.metadata, name: hashedName ?? name } };
  return withAnnotations(renamed, { [HOOKLESS.logicalName]: name });
}

function checkNameLength({ object, place }: Resource, report: Report): void {
  const { length } = object.metadata.name;
  // The rule on names has reported one that is too long even without a hash.
  if (length <= MAX_JOB_NAME || length > LABEL_VALUE.max) return;
  report.errors.push({
    place,
    message: `${describe(object)}: the name has ${length} characters, and with a hash to add the limit is ${MAX_JOB_NAME}`,
    fix: `shorten it by ${length - MAX_JOB_NAME}`,
    rule: 'invalid-name',
  });
}
