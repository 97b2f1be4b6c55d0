import { field, type FieldPath, groupOf, listAt, stringAt } from '../object';
import type { PodSpecAt } from '../pods';
import type { ReferenceField } from '../projects/model';
import { applies } from '../projects/paths';
import { factsOf, VOLUME_ATTRIBUTES } from '../projects/table';
import type { ReferenceCollector } from './collector';

/** The references that the table of projects lists for an object's kind. */
export function addTableReferences(collector: ReferenceCollector): void {
  const { object } = collector;
  for (const entry of factsOf(object)?.references ?? []) {
    if (!applies(entry, object)) continue;
    for (const path of collector.pathsMatching(entry.path.split('.'))) addReference(collector, entry, path);
  }
}

function addReference(collector: ReferenceCollector, entry: ReferenceField, path: FieldPath): void {
  const { need = 'expected', waits } = entry;
  const isInReferenceObject = path.at(-1) === 'name' && path[0] !== 'metadata';
  const holder = isInReferenceObject ? field(collector.object, ...path.slice(0, -1)) : undefined;
  const kind = stringAt(holder, entry.kindField ?? 'kind') || entry.kind;
  const stated = statedGroup(holder);
  // An empty group means the core one, but beside the entry's own kind it can only be an omission.
  const group = stated === '' && kind.endsWith(entry.kind) ? entry.group : (stated ?? entry.group);
  // No name of a custom resource has a slash, so with one the field is `namespace/name`.
  const qualified = group ? /^([^/]+)\/([^/]+)$/.exec(stringAt(collector.object, ...path) ?? '') : null;
  const namespace = qualified?.[1] ?? (stringAt(holder, 'namespace') || undefined);
  collector.add(kind, path, { group, namespace, name: qualified?.[2], need, waits });
}

function statedGroup(holder: unknown): string | undefined {
  const apiVersion = stringAt(holder, 'apiVersion');
  const group = apiVersion ? groupOf(apiVersion) : (stringAt(holder, 'group') ?? stringAt(holder, 'apiGroup'));
  // Gateway API's implementations take both spellings.
  return group === 'core' ? '' : group;
}

/** The objects that pods' CSI volumes name in their attributes. */
export function addVolumeAttributes(collector: ReferenceCollector, pods: readonly PodSpecAt[]): void {
  for (const { spec, path } of pods) {
    for (const [index, volume] of listAt(spec, 'volumes').entries()) {
      for (const { driver, attribute, group, kind } of VOLUME_ATTRIBUTES) {
        if (field(volume, 'csi', 'driver') !== driver) continue;
        const attributePath = [...path, 'volumes', index, 'csi', 'volumeAttributes', attribute];
        collector.add(kind, attributePath, { group, need: 'expected' });
      }
    }
  }
}
