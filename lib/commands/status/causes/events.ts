import { type KubeObject, stringAt } from '../../../manifest/object';
import { lastSeen } from '../cluster/event-time';
import type { ClusterView } from '../model';

/** How the kubelet starts the event that has the registry's answer. */
export const FAILED_PULL = 'Failed to pull image';

export interface Event {
  readonly isWarning: boolean;
  readonly reason: string;
  readonly message: string;
  /** When it last happened, in milliseconds. */
  readonly time: number;
  /** The container that it is about, if any. */
  readonly container?: string;
}

export interface History {
  /** The newest is last. */
  readonly events: readonly Event[];
  /** A line of evidence, if the events could not be read. */
  readonly gaps: readonly string[];
}

/** Events outlive what they report by an hour. So an object's state decides what is wrong, and they only add to it. */
export async function historyOf(object: KubeObject, cluster: ClusterView): Promise<History> {
  const read = await cluster.events(object);
  if (!read.ok) return { events: [], gaps: [`its events could not be read: ${read.message}`] };
  return { events: read.value.map(toEvent), gaps: [] };
}

/** The warnings about the last pod that a Job made, which outlive that pod. The newest is last. */
export async function warningsOfLastPod(job: KubeObject, cluster: ClusterView): Promise<Event[]> {
  const { events } = await historyOf(job, cluster);
  const creation = events.findLast(({ reason }) => reason === 'SuccessfulCreate');
  const pod = /^Created pod: (\S+)/.exec(creation?.message ?? '')?.[1];
  if (!pod) return [];
  const read = await cluster.list({ group: '', kind: 'Event' }, job.metadata.namespace ?? '');
  if (!read.ok) return [];
  return read.value
    .filter((event) => stringAt(event, 'involvedObject', 'name') === pod)
    .map(toEvent)
    .filter(({ isWarning }) => isWarning)
    .sort((a, b) => a.time - b.time);
}

function toEvent(event: KubeObject): Event {
  return {
    isWarning: event.type === 'Warning',
    reason: stringAt(event, 'reason') ?? '',
    message: stringAt(event, 'message')?.trim() ?? '',
    time: lastSeen(event),
    container: /\{(.+)\}$/.exec(stringAt(event, 'involvedObject', 'fieldPath') ?? '')?.[1],
  };
}

/** The newest warning, unless an event with one of these reasons shows that things have gone on since. */
export function standingWarning(events: readonly Event[], successes: readonly string[]): Event | undefined {
  const warning = events.findLast(({ isWarning }) => isWarning);
  const isOver = warning && events.some(({ reason, time }) => successes.includes(reason) && time > warning.time);
  return isOver ? undefined : warning;
}

/** A line of evidence, if there is an event. */
export function showEvent(event: Event | undefined): string[] {
  return event ? [`event ${event.reason}: ${event.message}`] : [];
}
