import { configDigest } from '../../manifest/config-digest';
import { isSecretPart, secretPartsOf } from '../../manifest/recipe-parts';
import { GENERATED_LABEL, KEEP_ANNOTATIONS, type ObjectRef, type TargetSecret } from '../../synth/generator/contract';
import { conceal } from '../kit/failure';
import { isUpToDate, recordWritten } from './adopt';
import { type Cluster, dataOf, describe } from './cluster';
import { type Context, describeKey, type TargetKey } from './context';
import { readBack } from './read-back';
import { digestOf, missingInputs, render } from './render';
import { describeGuarded, describeMissing, describeOwnText } from './waiting';

export function secretRef({ namespace, name }: TargetSecret): ObjectRef {
  return { kind: 'Secret', namespace, name };
}

/** Brings one Secret up to date. Keys that are not in its recipe, and never were, stay as they are. */
export async function writeSecret(secret: TargetSecret, cluster: Cluster, context: Context): Promise<void> {
  const { state, log } = context;
  const ref = secretRef(secret);
  const live = context.liveSecrets.get(secret);
  // Ours would lack the user's keys, and be in the way of whatever creates theirs.
  if (!live && Object.keys(secret.shared?.replaces ?? {}).length > 0) {
    context.waits.push(`waiting for ${describe(ref)}, which is yours to create`);
    return;
  }
  const liveData = dataOf(live);
  const keys = context.keys.filter((key) => key.secret === secret);
  const due = keys.filter((key) => isDue(key, context));
  // A pod that mounts a Secret starts at once, so the Secret must not appear with a key missing.
  if (!live && due.length < keys.length) return;

  const data = new Map<string, string | null>();
  for (const { id, key, template } of due) {
    const content = render(template, context);
    if (template.some((part) => typeof part !== 'string')) conceal(id, content.toString());
    if (!liveData.get(key)?.equals(content)) data.set(key, content.toString('base64'));
  }
  const prefix = `${secret.namespace}/${secret.name}/`;
  const dropped = [...state.written].filter(([id]) => id.startsWith(prefix) && !keys.some((key) => key.id === id));
  for (const [id, { values }] of dropped) {
    const key = id.slice(prefix.length);
    // It may be the last place that shows a database's password.
    const holdsFormerValue = values.some((name) => !Object.hasOwn(context.config.values, name));
    if (liveData.has(key) && !holdsFormerValue && !secret.shared) data.set(key, null);
  }

  const labels = { ...secret.labels, ...GENERATED_LABEL };
  const annotations = { ...secret.annotations, ...KEEP_ANNOTATIONS };
  const fields = { metadata: { labels, annotations }, data: Object.fromEntries(data) };
  if (!live) {
    await cluster.create(ref, { ...fields, type: secret.type });
    log.did(`created ${describe(ref)}`);
  } else if (
    data.size > 0 ||
    !hasAll(live.metadata.labels, labels) ||
    !hasAll(live.metadata.annotations, annotations)
  ) {
    await cluster.patch(ref, live, fields);
    log.did(`updated ${data.size > 0 ? [...data.keys()].join(', ') : 'the metadata'} of ${describe(ref)}`);
  }

  for (const key of due) recordWritten(key, digestOf(key.template, context), context);
  for (const [id] of dropped) state.written.delete(id);
}

function isDue(key: TargetKey, context: Context): boolean {
  const { template, live } = key;
  const missing = missingInputs(template, context);
  if (missing.length > 0) {
    // A hash of a password that is nowhere else needs nothing from us.
    const isComplete = live && !missing.some(isSecretPart) && readBack(template, live, context.config.values).exact;
    if (!isComplete) context.waits.push(describeMissing(missing[0], describeKey(key), context));
    return false;
  }
  if (!live) return true;
  const guarded = guardedKeyOf(key, context);
  if (guarded) {
    context.waits.push(describeGuarded(guarded));
    return false;
  }
  // A key without a record holds a value that differs from ours.
  if (!context.state.written.has(key.id) || isUpToDate(key, context)) return false;
  if (!holdsOwnText(key, live.toString(), context)) return true;
  context.waits.push(describeOwnText(key));
  return false;
}

/** Whether the user has put something else than the chart's config there, such as that config with their passwords. */
function holdsOwnText({ id, secret, key, template }: TargetKey, text: string, context: Context): boolean {
  const replaces = secret.shared?.replaces ?? {};
  if (!Object.hasOwn(replaces, key)) return false;
  const wasWritten = context.state.written.get(id)?.digest === digestOf([text], context);
  const fromChart = [replaces[key], configDigest(render(template, context).toString())];
  return !wasWritten && !fromChart.includes(configDigest(text));
}

/**
 * The key whose generated value would be written over, if this one is that key or has a copy. A chart may bring back
 * its published password unasked, or make one password of two. A reference to the user's Secret is their own choice.
 */
function guardedKeyOf({ id }: TargetKey, context: Context): TargetKey | undefined {
  const { keys, state, config } = context;
  const left = state.written.get(id)?.values.filter((name) => !Object.hasOwn(config.values, name)) ?? [];
  const contents = left.flatMap((name) => state.values.get(name)?.content ?? []);
  return keys.find(({ template, live }) => {
    const holdsOne = live && (contents.includes(live.toString('base64')) || contents.includes(live.toString()));
    if (!holdsOne || secretPartsOf(template).length > 0 || missingInputs(template, context).length > 0) return false;
    return !render(template, context).includes(live);
  });
}

function hasAll(live: Readonly<Record<string, string>> = {}, wanted: Readonly<Record<string, string>>): boolean {
  return Object.entries(wanted).every(([key, value]) => live[key] === value);
}
