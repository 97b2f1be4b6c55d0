import { type KubeObject, stringAt } from '../../../manifest/object';

/** When an Event last happened, in milliseconds. */
export function lastSeen(event: KubeObject): number {
  const time =
    stringAt(event, 'series', 'lastObservedTime') ??
    stringAt(event, 'lastTimestamp') ??
    stringAt(event, 'eventTime') ??
    event.metadata.creationTimestamp;
  return Date.parse(time ?? '') || 0;
}
