import { isCustomResource } from '../../../manifest/kinds';
import { describe, identityOf, type KubeObject, typeOf } from '../../../manifest/object';
import { readyConditionOf } from '../../../manifest/projects/table';
import { type Reference, referencesOf } from '../../../manifest/references';
import { type Finding, progressing, stuck } from '../finding';
import { conditionOf, conditionsOf, isTrue, showConditions } from './conditions';
import { historyOf, showEvent, standingWarning } from './events';
import { type Inquiry, kubectl, reachedThrough } from './inquiry';
import { explainNeeds } from './missing';

interface Advice {
  readonly id: string;
  readonly message: string;
  readonly fix: string;
}

const STORE: Advice = {
  id: 'secret-store',
  message: 'the store cannot reach its provider, or log in to it',
  fix: "correct the store's address or credentials",
};

const ADVICE = new Map<string, Advice>([
  [
    'ExternalSecret.external-secrets.io',
    {
      id: 'external-secret',
      message: 'it cannot make its Secret',
      fix: 'check that the provider has each remote key, property and version, and lets the store read them',
    },
  ],
  ['SecretStore.external-secrets.io', STORE],
  ['ClusterSecretStore.external-secrets.io', STORE],
]);

/** Its controller's word is all that there is to go by. */
export function notObserved(object: KubeObject): Finding {
  return progressing('not-observed', object, {
    message: 'its controller has not reported on its present spec',
    fix: `if this lasts, check that the controller for ${object.kind} is installed, runs and watches this object`,
  });
}

/** Why an object of any other kind is not ready: by what it refers to, else by its conditions and events. */
export async function explainResource(object: KubeObject, inquiry: Inquiry): Promise<Finding[]> {
  const { events, gaps } = await historyOf(object, inquiry.cluster);
  const awaited = readyConditionOf(object) ?? (isCustomResource(object) ? 'Ready' : 'Established');
  const telling = conditionsOf(object).filter(({ type, status }) =>
    ['Stalled', 'Reconciling'].includes(type)
      ? status === 'True'
      : [awaited, 'NamesAccepted'].includes(type) && status !== 'True',
  );
  // Controllers name their successes as they like, so any later event outdates a warning.
  const warning = standingWarning(
    events,
    events.filter(({ isWarning }) => !isWarning).map(({ reason }) => reason),
  );
  const evidence = [...showConditions(...telling), ...showEvent(warning), ...gaps];

  const upstream = await Promise.all(
    referencesOf(object).map((reference) => explainReference(object, reference, evidence, inquiry)),
  );
  if (upstream.flat().length > 0) return upstream.flat();
  if (telling.length === 0 && !warning) return [notObserved(object)];

  const hasFailed = conditionOf(object, awaited)?.status === 'False';
  const advice = ADVICE.get(typeOf(object));
  if (advice && hasFailed) return [stuck(advice.id, object, { message: advice.message, evidence, fix: advice.fix })];
  // Many controllers report False while they work.
  const finding = isTrue(object, 'Stalled') || (hasFailed && warning) ? stuck : progressing;
  const fix = `see ${kubectl('describe', object)}, and the log of its controller`;
  return [finding('not-ready', object, { message: 'its controller says that it is not ready', evidence, fix })];
}

async function explainReference(
  object: KubeObject,
  reference: Reference,
  complaint: readonly string[],
  inquiry: Inquiry,
): Promise<Finding[]> {
  const { need, group, name } = reference;
  // A controller may do without a target, or make it. So a doubtful one counts only if the controller names it.
  const isNamed = complaint.some((line) => line.includes(`"${name}"`));
  if (!isNamed && need !== 'required' && !(need === 'expected' && group !== '')) return [];

  const read = await inquiry.cluster.get(reference);
  if (!read.ok || !read.value || group === '') return explainNeeds(object, [reference], complaint, inquiry);
  const target = read.value;
  const link = `${describe(object)} uses ${describe(target)}`;
  return (await inquiry.follow(target)).map((finding) => reachedThrough(finding, link, identityOf(target)));
}
