import { secretData } from '../../helm/secrets/texts';
import { ARGO, FLUX, HELM, LAST_APPLIED } from '../../manifest/annotations';
import { isFilledInCluster } from '../../manifest/catalog';
import { firstSpellings, type QuantityForm, withoutDefaults } from '../../manifest/defaults';
import { changedFields, type FieldChange } from '../../manifest/field-changes';
import { isClaim } from '../../manifest/kinds';
import { field, fieldsAt, isFields, isKind, type KubeObject, listAt, stringAt } from '../../manifest/object';
import type { Mask } from '../shared/mask';
import type { Installed } from './installed';
import { masked } from './mask';

const TOOLS_PREFIXES = ['hookless.dev/', 'meta.helm.sh/', HELM.hook, 'helm.toolkit.fluxcd.io/', 'argocd.argoproj.io/'];
const TOOLS_KEYS: readonly string[] = [
  ...Object.values(FLUX),
  ...[ARGO.wave, HELM.resourcePolicy, LAST_APPLIED, 'app.kubernetes.io/managed-by'],
];
/** The server adds nothing to these but the defaults that we know, so all in them is someone's choice. */
const WHOLLY_CHOSEN = ['template', 'jobTemplate', 'data', 'binaryData'];

/** How our object differs from the one that runs. What only the cluster or a tool has put there does not count. */
export function differencesFrom({ object, rendered }: Installed, ours: KubeObject, mask: Mask): FieldChange[] {
  const quantities = firstSpellings();
  const after = normalized(withDataOnly(ours), quantities);
  // Ours leaves the rest of these as it is.
  const keepsTheRest = isClaim(ours) || isFilledInCluster(ours);
  const helms = rendered && !keepsTheRest ? withDataOnly(rendered) : undefined;
  const whole = rendered || keepsTheRest ? [] : WHOLLY_CHOSEN;
  // A field that ours sets to its default counts too, so what is stated is settled before defaults go.
  const running = stated(withDataOnly(object), [withDataOnly(ours), helms], whole) as KubeObject;
  const before = normalized(running, quantities);
  // `changedFields` hides the values of a Secret by itself.
  if (isKind(ours, 'Secret')) return changedFields(before, after);
  if (changedFields(before, after).length === 0) return [];
  return changedFields(masked(before, after, mask), masked(after, before, mask));
}

/** A Secret's `data` and `stringData` as one. */
function withDataOnly(object: KubeObject): KubeObject {
  if (!isKind(object, 'Secret')) return object;
  return { ...object, data: Object.fromEntries(secretData(object)), stringData: undefined };
}

function normalized(object: KubeObject, quantities: QuantityForm): KubeObject {
  const { apiVersion: _apiVersion, status: _status, metadata, ...content } = object;
  const { labels, annotations } = metadata;
  const unmarked = withoutToolsMarks({ ...content, metadata: { labels, annotations } }, '');
  const plain = fieldsAt(withoutDefaults(unmarked, '', quantities));
  // The server gives an object in whichever version is asked for.
  const apiVersion = object.apiVersion.replace(/\/.*/, '/v1');
  return { ...plain, apiVersion, kind: object.kind, metadata: { ...fieldsAt(plain, 'metadata'), name: '' } };
}

function withoutToolsMarks(value: unknown, holder: string): unknown {
  const isTools = (key: string): boolean =>
    TOOLS_KEYS.includes(key) || TOOLS_PREFIXES.some((prefix) => key.startsWith(prefix));
  if (Array.isArray(value)) {
    const items = holder === 'matchConditions' ? value.filter((item) => !isTools(stringAt(item, 'name') ?? '')) : value;
    return items.map((item) => withoutToolsMarks(item, holder));
  }
  if (!isFields(value)) return value;
  const entries = Object.entries(value).filter(([key]) => !['labels', 'annotations'].includes(holder) || !isTools(key));
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutToolsMarks(item, key)]));
}

/** The part of a live value that one of the manifests states, and all of it below the keys in `whole`. */
function stated(live: unknown, manifests: readonly unknown[], whole: readonly string[]): unknown {
  if (Array.isArray(live)) {
    return live.map((item, index) => {
      const counterparts = manifests.flatMap((list) => counterpartOf(item, index, listAt(list), live.length) ?? []);
      return counterparts.length > 0 ? stated(item, counterparts, whole) : item;
    });
  }
  if (!isFields(live)) return live;
  const kept: [string, unknown][] = [];
  for (const [key, value] of Object.entries(live)) {
    const below = manifests.map((manifest) => field(manifest, key));
    if (whole.includes(key)) kept.push([key, value]);
    else if (below.some((each) => each !== undefined)) kept.push([key, stated(value, below, whole)]);
  }
  return Object.fromEntries(kept);
}

function counterpartOf(item: unknown, index: number, list: readonly unknown[], liveLength: number): unknown {
  const name = stringAt(item, 'name');
  const namesakes = list.filter((other) => stringAt(other, 'name') === name);
  if (name !== undefined && namesakes.length <= 1) return namesakes.at(0);
  return list.length === liveLength ? list[index] : undefined;
}
