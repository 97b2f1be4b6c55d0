import { annotation, ARGO } from '../../../manifest/annotations';
import { field, type Fields, fieldsAt, isFields, type KubeObject, listAt, stringAt } from '../../../manifest/object';

/** One manager's share of an object, from `metadata.managedFields`, at some field of it. */
export interface Share {
  readonly manager: string;
  /** It applied the output, on the server side. Such a manager owns what it sent, and no default. */
  readonly isApplier: boolean;
  readonly isEngine: boolean;
  readonly fields: Fields;
  /** The field lies inside a list or a map that is owned as a whole. */
  readonly isInsideAtomic?: boolean;
}

/** Synth gives every object of a release a `sync-wave`, so whoever owns that has applied it. */
const SYNC_WAVE = ['f:metadata', 'f:annotations', `f:${ARGO.wave}`];
const ENGINES = ['kustomize-controller', 'argocd-controller'];

export function sharesOf(live: KubeObject): Share[] {
  // A plain chart's objects have no such mark.
  const isUnmarked = annotation(live, ARGO.wave) === undefined;
  return listAt(live.metadata, 'managedFields').map((entry) => {
    const manager = stringAt(entry, 'manager') ?? '';
    const fields = fieldsAt(entry, 'fieldsV1');
    const isEngine = ENGINES.includes(manager);
    const hasOutput = isEngine || (isUnmarked ? manager === 'kubectl' : field(fields, ...SYNC_WAVE) !== undefined);
    return { manager, fields, isEngine, isApplier: hasOutput && stringAt(entry, 'operation') === 'Apply' };
  });
}

export function sharesOfField(shares: readonly Share[], key: string): Share[] {
  return below(shares, (fields) => field(fields, `f:${key}`));
}

export function sharesOfItem(shares: readonly Share[], item: unknown): Share[] {
  return below(shares, (fields) => Object.entries(fields).find(([name]) => namesItem(name, item))?.[1]);
}

export function hasFields({ fields }: Share): boolean {
  return Object.keys(fields).length > 0;
}

/** Whether a share of a list has so many items. An edit takes a removed item from its owner; a webhook does not. */
export function hasItems(share: Share, count: number): boolean {
  return !hasFields(share) || Object.keys(share.fields).filter((name) => name !== '.').length >= count;
}

function below(shares: readonly Share[], childOf: (fields: Fields) => unknown): Share[] {
  return shares.flatMap((share) => {
    if (!hasFields(share)) return { ...share, isInsideAtomic: true };
    const fields = childOf(share.fields);
    return isFields(fields) ? { ...share, fields } : [];
  });
}

/** `k:{"name":"web"}` names an item by its keys, and `v:"web"` by its value. */
function namesItem(name: string, item: unknown): boolean {
  if (name.startsWith('v:')) return JSON.parse(name.slice(2)) === item;
  if (!name.startsWith('k:')) return false;
  return Object.entries(JSON.parse(name.slice(2)) as Fields).every(([key, value]) => field(item, key) === value);
}
