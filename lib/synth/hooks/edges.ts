import { annotationList, HOOKLESS } from '../../manifest/annotations';
import { isTest } from '../../manifest/hooks';
import { isClaim } from '../../manifest/kinds';
import { logicalKey, logicalName } from '../../manifest/logical-name';
import type { KubeObject } from '../../manifest/object';
import type { Resource } from '../model';
import { type Edge, YIELDS } from '../waves/edge';

/** The edges that a chart's hooks add within one release. */
export function hookEdges(resources: readonly Resource[]): Edge[] {
  const objects = resources.map(({ object }) => object);
  return [...startsWithEdges(objects), ...testEdges(objects)];
}

/** Equal `sync-wave` numbers would not do: the lock may hold only one of the two in an earlier wave. */
function startsWithEdges(objects: readonly KubeObject[]): Edge[] {
  const sources = objects.filter((object) => annotationList(object, HOOKLESS.startsWith).length > 0);
  if (sources.length === 0) return [];
  const byName = new Map(
    objects.map((object) => [`${object.metadata.namespace}/${object.kind}/${logicalName(object)}`, object]),
  );

  const edges: Edge[] = [];
  for (const source of sources) {
    const from = [logicalKey(source)];
    for (const name of annotationList(source, HOOKLESS.startsWith)) {
      // The target may be a hook that does not run this time.
      const target = byName.get(`${source.metadata.namespace}/${name}`);
      if (target) edges.push({ from, to: [logicalKey(target)], needs: 'exist', why: 'needs', yields: YIELDS.named });
    }
  }
  return edges;
}

/** Tests get the last wave to themselves. A PersistentVolumeClaim follows its pods, and may never bind without. */
function testEdges(objects: readonly KubeObject[]): Edge[] {
  const from = objects.filter(isTest).map(logicalKey);
  if (from.length === 0) return [];
  const others = objects.filter((object) => !isTest(object) && !isClaim(object));
  if (others.length === 0) return [];
  return [{ from, to: [...new Set(others.map(logicalKey))], needs: 'ready', why: 'tests', yields: YIELDS.never }];
}
