import { isDeepStrictEqual } from 'node:util';
import { parseQuantity, withoutDefaults } from '../defaults';
import { field, fieldsAt, isFields, type KubeObject, stringAt, withoutField } from '../object';
import { change, type Check, fixed } from './check';

const STORAGE = ['spec', 'resources', 'requests', 'storage'];

function sizeOf(claim: KubeObject): number {
  return parseQuantity(field(claim, ...STORAGE)) ?? 0;
}

export const claimShrinks: Check = (before, after) =>
  sizeOf(after) < sizeOf(before) ? change(before, after, STORAGE, 'cannot shrink') : [];

/** `classOf` gives a StorageClass by its name, if it is at hand. */
export function claimOutgrowsClass(classOf: (name: string) => KubeObject | undefined): Check {
  return (before, after) => {
    const name = stringAt(after, 'spec', 'storageClassName');
    if (name === undefined || sizeOf(after) <= sizeOf(before)) return [];
    if (name === '') return change(before, after, STORAGE, 'cannot grow without a StorageClass');
    const storageClass = classOf(name);
    if (!storageClass || storageClass.allowVolumeExpansion === true) return [];
    return change(before, after, STORAGE, `cannot grow, since StorageClass ${name} lacks allowVolumeExpansion`);
  };
}

/** The server stores `{}` as nothing, and then takes every `{}` that is applied for a change. */
export const emptyParameters: Check = (_, { parameters }) => {
  const isEmpty = isFields(parameters) && Object.keys(parameters).length === 0;
  return isEmpty ? [{ path: ['parameters'], reason: 'cannot be empty in an update, but may be left out' }] : [];
};

/** The server copies `dataSource` and `dataSourceRef` into each other, and keeps the source when both are left out. */
export const claimSource: Check = (before, after) => {
  const sourceOf = (claim: KubeObject): unknown =>
    withoutDefaults(field(claim, 'spec', 'dataSourceRef') ?? field(claim, 'spec', 'dataSource'), 'dataSource');
  const wanted = sourceOf(after);
  if (wanted === undefined || isDeepStrictEqual(wanted, sourceOf(before))) return [];
  return [{ path: ['spec', 'dataSource'], before: sourceOf(before), after: wanted, reason: 'cannot be changed' }];
};

/**
 * The cluster picks a PersistentVolumeClaim's class and volume unless they are given.
 * What it picked may be left out, but what was applied may not.
 */
export function pickedForClaim(name: string): Check {
  const path = ['spec', name];
  return (before, after) => {
    const was = field(before, ...path);
    const wanted = field(after, ...path);
    if (was === wanted) return [];
    const isFromCluster = before.metadata.uid !== undefined;
    if (wanted === undefined && isFromCluster) return [];
    if (was === undefined) return change(before, after, path, 'cannot differ from what the cluster picked');
    return change(before, after, path);
  };
}

export const volumeSource: Check = (before, after) => {
  const mutable = [
    'accessModes',
    'capacity',
    'claimRef',
    'mountOptions',
    'nodeAffinity',
    'persistentVolumeReclaimPolicy',
    'storageClassName',
    'volumeAttributesClassName',
    'volumeMode',
  ];
  const sources = Object.keys({ ...fieldsAt(before, 'spec'), ...fieldsAt(after, 'spec') }).filter(
    (key) => !mutable.includes(key),
  );
  // This one may be added later.
  const expandSecret = ['spec', 'csi', 'controllerExpandSecretRef'];
  const compared = field(before, ...expandSecret) ? after : withoutField(after, expandSecret);
  return sources.flatMap((key) => fixed(`spec.${key}`)(before, compared));
};
