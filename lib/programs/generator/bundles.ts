import { type BundleField, type BundleTarget, refId } from '../../synth/generator/contract';
import { type Cluster, describe, type Fields, type LiveObject } from './cluster';
import type { Context } from './context';
import { contentOf } from './render';
import { describeMissing } from './waiting';

/** The PEM that a field holds now. */
export function liveBundle({ kind }: BundleTarget, { entry }: BundleField, live: LiveObject): string {
  if (kind === 'ConfigMap') return new Map(Object.entries(live.data ?? {})).get(entry as string) ?? '';
  const webhook = live.webhooks?.find(({ name }) => name === entry)?.clientConfig;
  const holder = webhook ?? live.spec?.conversion?.webhook?.clientConfig ?? live.spec;
  return Buffer.from(holder?.caBundle ?? '', 'base64').toString();
}

/** Whether the object has the field's place yet. On an upgrade the first Job runs before the object is applied. */
function hasField({ kind }: BundleTarget, { entry }: BundleField, live: LiveObject | undefined): boolean {
  if (!live) return false;
  if (kind === 'CustomResourceDefinition') return live.spec?.conversion?.webhook?.clientConfig !== undefined;
  if (kind === 'ConfigMap' || kind === 'APIService') return true;
  return (live.webhooks ?? []).some(({ name }) => name === entry);
}

/** Fills the fields of one object. One that is not there yet is waited for only if it is `required`. */
export async function writeBundle(
  target: BundleTarget,
  required: readonly string[],
  cluster: Cluster,
  context: Context,
): Promise<void> {
  const live = context.liveBundles.get(target);
  const present = target.fields.filter((field) => hasField(target, field, live));
  if (present.length < target.fields.length && required.includes(refId(target))) {
    context.waits.push(`waiting for ${describe(target)} to be applied`);
  }
  if (!live) return;

  const changes = new Map<string | undefined, string>();
  for (const field of present) {
    const input = typeof field.value === 'string' ? ({ value: field.value, field: 'bundle' } as const) : field.value;
    const pem = contentOf(input, context)?.toString();
    if (pem === undefined) context.waits.push(describeMissing(input, describe(target), context));
    else if (pem !== liveBundle(target, field, live)) changes.set(field.entry, pem);
  }
  if (changes.size === 0) return;
  await cluster.patch(target, live, patchOf(target, live, changes));
  context.log.did(`wrote the CA bundle of ${describe(target)}`);
}

/** A patch owns only what it changes. An apply would own each webhook too, which then could not leave git. */
function patchOf({ kind }: BundleTarget, live: LiveObject, changes: ReadonlyMap<string | undefined, string>): Fields {
  if (kind === 'ConfigMap') return { data: Object.fromEntries(changes) };
  const clientConfig = (entry?: string): object => ({
    caBundle: Buffer.from(changes.get(entry) as string).toString('base64'),
  });
  if (kind === 'APIService') return { spec: clientConfig() };
  if (kind === 'CustomResourceDefinition')
    return { spec: { conversion: { webhook: { clientConfig: clientConfig() } } } };
  const webhooks = live.webhooks?.map((webhook) => {
    if (!changes.has(webhook.name)) return webhook;
    return { ...webhook, clientConfig: { ...webhook.clientConfig, ...clientConfig(webhook.name) } };
  });
  return { webhooks };
}
