import { groupBy } from '../../base/collections';
import type { Report } from '../../base/report';
import { annotation, ARGO } from '../../manifest/annotations';
import { goesLast, isClaim } from '../../manifest/kinds';
import { describe } from '../../manifest/object';
import type { Resource } from '../model';
import { type Edge, YIELDS } from './edge';
import { graphOf, type ResourcesByKey } from './settle';

const WHOLE_NUMBER = /^\s*[-+]?\d+\s*$/;

/**
 * Edges that keep the order of the user's `sync-wave` annotations. As in Argo CD, an object without one counts as 0.
 * Unlike there, what an object needs moves forward with it, so this order cannot deadlock or make a cycle.
 */
export function annotatedOrder(resources: ResourcesByKey, needs: readonly Edge[], report: Report): Edge[] {
  const annotated = readSyncWaves(resources, report);
  if (annotated.size === 0) return [];

  const syncWaves = graphOf(resources.keys(), needs).latestNumbers((key) => annotated.get(key) ?? 0, 0);
  const keysBySyncWave = groupBy(syncWaves.keys(), (key) => syncWaves.get(key) ?? 0);
  const earliestFirst = [...keysBySyncWave].sort(([a], [b]) => a - b);

  const isWorthWaitingFor = (key: string): boolean => {
    const { object } = resources.get(key) as Resource;
    // A PersistentVolumeClaim may stay Pending until a pod of a later wave mounts it.
    if (isClaim(object)) return false;
    return annotated.has(key) || !goesLast(object);
  };

  const edges: Edge[] = [];
  let awaited: string[] = [];
  for (const [, keys] of earliestFirst) {
    if (awaited.length > 0) {
      edges.push({ from: keys, to: awaited, needs: 'ready', why: 'has a later sync-wave than', yields: YIELDS.never });
    }
    const awaitedNext = keys.filter(isWorthWaitingFor);
    if (awaitedNext.length > 0) awaited = awaitedNext;
  }
  return edges;
}

function readSyncWaves(resources: ResourcesByKey, report: Report): Map<string, number> {
  const syncWaves = new Map<string, number>();
  for (const [key, { object, place }] of resources) {
    const text = annotation(object, ARGO.wave);
    if (text === undefined) continue;
    if (WHOLE_NUMBER.test(text)) {
      syncWaves.set(key, Number(text));
      continue;
    }
    report.errors.push({
      place,
      message: `${describe(object)} has the sync-wave "${text}"`,
      fix: 'use a whole number, in quotes',
    });
  }
  return syncWaves;
}
