import { getOrAdd } from '../../base/collections';
import { annotation, annotationList, ARGO, HOOKLESS, withAnnotations } from '../../manifest/annotations';
import { Catalog } from '../../manifest/catalog';
import { contentHash } from '../../manifest/hash';
import { isAction, isTest, runsAt } from '../../manifest/hooks';
import { withJobNames } from '../../manifest/job-mentions';
import { isJob } from '../../manifest/kinds';
import { logicalName } from '../../manifest/logical-name';
import { describe, field, fieldsAt, identityOf, isKind, type KubeObject, withoutField } from '../../manifest/object';
import { referencesOf } from '../../manifest/references';
import { configDigest } from '../../synth/hooks/digests';
import { hasFixedName, MAX_JOB_NAME } from '../../synth/job-names';
import { referenceRewriter, type Renamed } from '../../synth/rename';
import { templateMetadata } from './annotations';
import { Chooser, type Chosen, listChooser } from './chooser';
import { reportJobMentions } from './job-mentions';
import type { Context, Item, UnhookOptions } from './model';
import { warnOfChoice } from './warn-of-choice';

const RERUN_OPTIONS = ['Force=true', 'Replace=true'];
const SHORT_HASH = 6;

/** Readies each Job for the content name that synth gives it. */
export function prepareJobs(given: readonly Item[], context: Context): Item[] {
  const kept = listChooser(context.options.keepJobNames);
  const reruns = new Chooser(Object.entries(context.options.rerun ?? {}));
  const prepared = given.map((source) => {
    const item = asJob(source, context);
    if (!isAction(item.object)) return item;
    if (!isJob(item.object)) return { ...item, object: withRequests(item.object, undefined, context.options) };
    const keepName = kept.choose(item.object) !== undefined;
    const job = withRequests(runOnce(item.object, keepName), reruns.choose(item.object), context.options);
    return { ...item, object: job };
  });
  context.report.errors.push(...kept.unmatched(context.spelling.options.keepJobNames, 'Job'));
  context.report.errors.push(...reruns.unmatched(context.spelling.options.rerun, 'Job'));
  return withUsableNames(reportJobMentions(prepared, plainName, context));
}

/** Helm waits for a hook Pod to finish, while Flux passes one that is merely running. */
function asJob(item: Item, context: Context): Item {
  const { object } = item;
  if (!item.hook || !isKind(object, 'Pod')) return item;
  const given = field(object, 'spec', 'restartPolicy');
  const ends = given === 'Never' || given === 'OnFailure';
  if (!ends && !isTest(object)) return { ...item, object: withAnnotations(object, { [HOOKLESS.runsAt]: undefined }) };
  if (!isTest(object)) {
    warnOfChoice(
      context,
      item,
      `${describe(object)} is a hook, and becomes a Job so that the next wave waits for its end`,
    );
  }
  const restartPolicy = ends ? given : 'Never';
  const metadata = templateMetadata(withAnnotations(object, { [HOOKLESS.runsAt]: undefined }));
  const template = { metadata, spec: { ...fieldsAt(object, 'spec'), restartPolicy } };
  const spec = restartPolicy === 'Never' ? { backoffLimit: 0, template } : { template };
  return { ...item, object: { apiVersion: 'batch/v1', kind: 'Job', metadata: object.metadata, spec } };
}

/** Only synth has the lock, so what the user says of the release goes there on the Jobs that it concerns. */
function withRequests(job: KubeObject, rerun: Chosen<string> | undefined, options: UnhookOptions): KubeObject {
  const occasion = runsAt(job);
  const annotations: Record<string, string> = {};
  // A star must not start a restore.
  if (rerun && (rerun.byName || occasion !== 'install')) annotations[HOOKLESS.rerunToken] = rerun.value;
  if (occasion === 'install' || occasion === 'upgrade') {
    if (options.installed) annotations[HOOKLESS.installed] = 'true';
    if (options.firstInstall) annotations[HOOKLESS.firstInstall] = options.firstInstall;
  }
  return withAnnotations(job, annotations);
}

/** Without the TTL and the sync options that make an engine run it again. */
function runOnce(job: KubeObject, keepName: boolean): KubeObject {
  const options = annotationList(job, ARGO.options).filter((option) => !RERUN_OPTIONS.includes(option));
  const annotations: Record<string, string | undefined> = { [ARGO.options]: options.join(',') || undefined };
  if (keepName) annotations[HOOKLESS.fixedName] = 'true';
  return withAnnotations(withoutField(job, ['spec', 'ttlSecondsAfterFinished']), annotations);
}

/** The name that the hash goes after. */
export function plainName(job: KubeObject): string {
  const { name: given, generateName } = job.metadata;
  const name = given === generateName ? given.replace(/[-.]$/, '') : logicalName(job);
  if (name.length <= MAX_JOB_NAME || hasFixedName(job)) return name;
  // Long names often differ only at the end.
  const start = name.slice(0, MAX_JOB_NAME - SHORT_HASH - 1).replace(/[-.]+$/, '');
  return `${start}-${contentHash(name).slice(0, SHORT_HASH)}`;
}

function withUsableNames(items: readonly Item[]): Item[] {
  const renames: Renamed[] = [];
  const named = items.map((item) => {
    const { object } = item;
    if (!isJob(object)) return item;
    const { generateName: _, ...metadata } = object.metadata;
    const name = plainName(object);
    if (name !== metadata.name) renames.push({ identity: identityOf(object), current: name, all: [name] });
    return {
      ...item,
      object: withAnnotations({ ...object, metadata: { ...metadata, name } }, { [HOOKLESS.logicalName]: undefined }),
    };
  });
  if (renames.length === 0) return named;
  const rewrite = referenceRewriter(renames);
  const names = new Map(renames.map(({ identity, current }) => [identity.name, current]));
  return named.map((item) => {
    const object = rewrite(item.object);
    if (!annotation(object, HOOKLESS.namesJobs)) return { ...item, object };
    return { ...item, object: withJobNames(object, (name) => names.get(name)) };
  });
}

/** Helm ran a hook at every upgrade, and charts keep its scripts in ConfigMaps. A change to those must run it again. */
export function withConfigHashes(items: readonly Item[]): Item[] {
  const catalog = new Catalog(items);
  const hashes = new Map<Item, string>();
  const hashOf = (config: Item): string => getOrAdd(hashes, config, () => configDigest(config.object));
  return items.map((item) => {
    const { object } = item;
    if (!isJob(object) || !runsAt(object) || annotation(object, HOOKLESS.configHash) !== undefined) return item;
    // An ordinary Job that only an install renders had no such hash in the name that a format 1 lock knows it by.
    if (!item.hook && runsAt(object) === 'install') return item;
    const configs = referencesOf(object)
      .filter(({ kind }) => kind === 'ConfigMap')
      .flatMap((reference) => catalog.resolve(reference)?.subject ?? [])
      .filter((config) => isKind(config.object, 'ConfigMap'));
    if (configs.length === 0) return item;
    return { ...item, object: withAnnotations(object, { [HOOKLESS.configHash]: contentHash(configs.map(hashOf)) }) };
  });
}
