import { groupOf, isFields, type KubeObject } from '../../../lib/manifest/object';
import { ApiError, type LiveObject, type Ref } from './api';
import type { Cluster } from './cluster';
import { waitFor } from './processes';

const MANAGER = 'kustomize-controller';
const PREFIX = 'kustomize.toolkit.fluxcd.io/';

const FIRST_STAGE = ['CustomResourceDefinition', 'Namespace', 'ClusterRole'];
// Any other kind comes after these, so a Job, a claim and an ExternalSecret come after a Deployment.
const KIND_ORDER = [
  'ClusterRoleBinding',
  'ResourceQuota',
  'ServiceAccount',
  'Role',
  'RoleBinding',
  'ConfigMap',
  'Secret',
  'Service',
  'LimitRange',
  'Deployment',
  'StatefulSet',
  'CronJob',
  'PodDisruptionBudget',
];

/** A line of a Kustomization's `status.inventory`. */
export interface InventoryEntry {
  readonly id: string;
  readonly v: string;
}

export function entryOf({ apiVersion, kind, metadata }: KubeObject): InventoryEntry {
  const id = [metadata.namespace ?? '', metadata.name.replaceAll(':', '__'), groupOf(apiVersion), kind].join('_');
  return { id, v: apiVersion.split('/').at(-1)! };
}

function refOf({ id, v }: InventoryEntry): Ref {
  const [, namespace, name, group, kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(id)!;
  return { apiVersion: group ? `${group}/${v}` : v, kind, metadata: { name: name.replaceAll('__', ':'), namespace } };
}

function says({ metadata }: KubeObject, key: string, value: string) {
  return [metadata.annotations, metadata.labels].some(
    (map) => map?.[PREFIX + key]?.toLowerCase() === value.toLowerCase(),
  );
}

function isIgnored(object: KubeObject) {
  return says(object, 'reconcile', 'disabled') || says(object, 'ssa', 'Ignore');
}

function ownerLabels({ metadata }: KubeObject) {
  return { [`${PREFIX}name`]: metadata.name, [`${PREFIX}namespace`]: metadata.namespace! };
}

/** Applies objects in Flux's order, and returns those that it did not skip. */
export async function applyAll(
  cluster: Cluster,
  owner: KubeObject,
  objects: readonly KubeObject[],
): Promise<KubeObject[]> {
  const rank = ({ kind }: KubeObject) => {
    if (FIRST_STAGE.includes(kind)) return -2;
    if (kind.endsWith('Class')) return -1;
    return KIND_ORDER.includes(kind) ? KIND_ORDER.indexOf(kind) : KIND_ORDER.length;
  };
  const applied: KubeObject[] = [];
  for (const stage of [...new Set(objects.map(rank))].sort((a, b) => a - b)) {
    await Promise.all(
      objects
        .filter((object) => rank(object) === stage)
        .map(async (object) => {
          const labels = { ...object.metadata.labels, ...ownerLabels(owner) };
          const labelled = { ...object, metadata: { ...object.metadata, labels } };
          if (await applyOne(cluster, labelled).catch(failedFor(object))) applied.push(object);
        }),
    );
  }
  return applied;
}

/** Flux's error starts with the object. */
function failedFor({ kind, metadata }: KubeObject) {
  return (error: Error): never => {
    error.message = `${[kind, metadata.namespace, metadata.name].filter(Boolean).join('/')} apply failed: ${error.message}`;
    throw error;
  };
}

async function applyOne(cluster: Cluster, object: KubeObject) {
  const { api } = cluster;
  const live = await api.find(object);
  if (isIgnored(object) || (live && (isIgnored(live) || says(object, 'ssa', 'IfNotPresent')))) return false;
  if (live && !says(object, 'ssa', 'Merge')) await takeOverFromKubectl(cluster, live);
  try {
    await api.apply(object, { manager: MANAGER });
  } catch (error) {
    if (!(live && error instanceof ApiError && error.status === 422 && says(object, 'force', 'enabled'))) throw error;
    await api.delete(live);
    await waitFor(`${object.metadata.name} to go`, async () => !(await api.find(live)));
    await api.apply(object, { manager: MANAGER });
  }
  if (object.kind === 'CustomResourceDefinition' && !live) await cluster.served(object);
  return true;
}

/** Flux claims the fields that kubectl wrote, so its next apply removes those that it does not declare. */
async function takeOverFromKubectl({ api }: Cluster, live: LiveObject) {
  const entries = live.metadata.managedFields ?? [];
  const taken = entries.filter(
    ({ manager, subresource }) => !subresource && (manager!.startsWith('kubectl') || manager === MANAGER),
  );
  if (taken.every(({ manager }) => manager === MANAGER)) return;
  const ours = {
    ...taken[0],
    manager: MANAGER,
    operation: 'Apply',
    fieldsV1: taken.map(({ fieldsV1 }) => fieldsV1).reduce(union),
  };
  const value = [ours, ...entries.filter((entry) => !taken.includes(entry))];
  await api.patch(live, [{ op: 'replace', path: '/metadata/managedFields', value }], { manager: MANAGER });
}

function union(a: any, b: any): any {
  if (!isFields(a) || !isFields(b)) return a ?? b;
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, union(a[key], b[key])]));
}

/** Deletes those of these objects that still carry the owner's labels and are not protected. */
export async function prune({ api }: Cluster, owner: KubeObject, entries: readonly InventoryEntry[]): Promise<void> {
  await Promise.all(
    entries.map(async (entry) => {
      const live = await api.find(refOf(entry));
      const owned = Object.entries(ownerLabels(owner)).every(([key, value]) => live?.metadata.labels?.[key] === value);
      if (live && owned && !isIgnored(live) && !says(live, 'prune', 'disabled')) await api.delete(live);
    }),
  );
}
