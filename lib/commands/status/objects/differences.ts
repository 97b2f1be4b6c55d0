import { isDeepStrictEqual } from 'node:util';
import { annotation, FLUX, hasFluxSetting, LAST_APPLIED } from '../../../manifest/annotations';
import { isFilledInCluster } from '../../../manifest/catalog';
import { parseQuantity } from '../../../manifest/defaults';
import { isCustomResource } from '../../../manifest/kinds';
import {
  field,
  type FieldPath,
  type Fields,
  fieldsAt,
  isFields,
  isKind,
  type KubeObject,
  stringAt,
} from '../../../manifest/object';
import { isEncrypted } from '../../../manifest/sops';
import { hadValue, valuesIn } from '../cluster/secret-values';
import { hasFields, hasItems, type Share, sharesOf, sharesOfField, sharesOfItem } from './owners';

/** A field in which a live object is not what the output says. */
export interface Difference {
  readonly path: FieldPath;
  /** The values, for the few fields that can hold no secret. */
  readonly values?: { readonly wanted: string; readonly live: string };
  /** The live value came with an apply: of another version of the output, or of this one, changed on admission. */
  readonly isApplied: boolean;
  /** That apply was an engine's, and nobody has applied over it by hand. */
  readonly isByEngine: boolean;
  /** The output does not have the field at all. */
  readonly isExtra?: boolean;
  /** It is extra, but may be a default of its CRD or a webhook's doing. */
  readonly mayBeAdded?: boolean;
  /** Whoever else has set it. */
  readonly changedBy?: string;
}

/** A place in a live object. */
interface Place {
  readonly path: FieldPath;
  readonly shares: readonly Share[];
  /** What a client-side apply last sent for it. */
  readonly lastApplied: unknown;
}

const SHOWN = new Set(['image', 'replicas']);
const DATA = ['data', 'stringData', 'binaryData'];
const FREE_TEXT = [...DATA, 'labels', 'annotations'];
/** What the engines add to all that they apply. */
const ENGINE_MARK =
  /^(?:kustomize\.toolkit\.fluxcd\.io\/name(?:space)?|argocd\.argoproj\.io\/(?:tracking|installation)-id)$/;
/** An empty value here asks the cluster for one. */
const FILLED_WHEN_EMPTY = new Set(['apiGroup', 'caBundle', 'clusterIP', 'nodePort', 'targetPort', 'volumeName']);
/** So does an empty text in a field of choices, such as `IfNotPresent` or `TCP`. */
const CHOICE = /^[A-Z][A-Za-z]+$/;
/**
 * Defaults of built-in kinds that the applier comes to own: they lie in a list that is owned as a whole, or Flux has
 * filled them in before it applied.
 */
const OWNED_DEFAULTS: Readonly<Fields> = {
  apiGroup: 'rbac.authorization.k8s.io',
  apiVersion: 'v1',
  divisor: '0',
  expirationSeconds: 3600,
  kind: 'PersistentVolumeClaim',
  protocol: 'TCP',
  scope: '*',
  volumeMode: 'Filesystem',
};
/** Maps that are owned as a whole. For any other, an owner without fields has sent `{}`, and the rest is defaults. */
const ATOMIC_MAP = /(?:[sS]elector|Ref|^requiredDuringSchedulingIgnoredDuringExecution)$/;
/** The maps and fields that hold quantities, which the API server rewrites: `0.5` becomes `500m`. */
const QUANTITIES =
  /^(?:limits|requests|hard|capacity|default|defaultRequest|m(?:in|ax)\w*|podFixed|target|emptyDir|resourceFieldRef)$/;
/** What Flux replaces: a variable, or `$$` with `$`. */
const VARIABLE = /\$\$|\$\{[^}]*\}/;
/** The managers that set `replicas` for a HorizontalPodAutoscaler, for KEDA, and for the proportional autoscaler. */
const AUTOSCALER = /^kube-controller-manager$|^keda|autoscaler/;

/** `hasVariables`: Flux substitutes `${NAME}` in this object's wave. */
export function differencesOf(wanted: KubeObject, live: KubeObject, hasVariables: boolean): Difference[] {
  if (isAppliedOnlyOnce(wanted)) return [];
  const isSubstituted = hasVariables && !hasFluxSetting(wanted, FLUX.substitute, 'disabled');
  const comparison = new Comparison(!isCustomResource(wanted), isSubstituted);
  const root = { path: [], shares: sharesOf(live), lastApplied: lastAppliedOf(live) };
  comparison.compare(comparable(wanted, wanted), comparable(live, wanted), root);
  if (isKind(wanted, 'Secret') && !isFilledInCluster(wanted)) comparison.compareSecret(wanted, live, root);
  return comparison.differences.filter((difference) => !isSetByController(difference));
}

function isAppliedOnlyOnce(object: KubeObject): boolean {
  const modes = ['IfNotPresent', 'Ignore'];
  if (modes.some((mode) => hasFluxSetting(object, FLUX.ssa, mode))) return true;
  return hasFluxSetting(object, FLUX.reconcile, 'disabled');
}

/** The output's value is only a start: an autoscaler's `replicas`, or a placeholder for an injected `caBundle`. */
function isSetByController({ path, changedBy }: Difference): boolean {
  if (changedBy === undefined) return false;
  if (path.join('.') === 'spec.replicas') return AUTOSCALER.test(changedBy);
  return path.at(-1) === 'caBundle' && !DATA.includes(String(path[0])) && !changedBy.startsWith('kubectl');
}

/** Without what the cluster keeps or fills. */
function comparable(object: KubeObject, wanted: KubeObject): Fields {
  const skipped = ['apiVersion', 'kind', 'status', 'sops'];
  if (isKind(wanted, 'Secret') || isFilledInCluster(wanted)) skipped.push(...DATA);
  if (wanted.aggregationRule) skipped.push('rules');
  const { labels, annotations } = object.metadata;
  const fields = Object.entries(object).filter(([key]) => !skipped.includes(key));
  return { ...Object.fromEntries(fields), metadata: { labels, annotations } };
}

function lastAppliedOf(live: KubeObject): unknown {
  try {
    return JSON.parse(annotation(live, LAST_APPLIED) ?? 'null');
  } catch {
    return undefined;
  }
}

class Comparison {
  public readonly differences: Difference[] = [];

  public constructor(
    private readonly isOfBuiltInKind: boolean,
    private readonly hasVariables: boolean,
  ) {}

  public compare(wanted: unknown, live: unknown, place: Place): void {
    if (Array.isArray(wanted)) this.compareLists(wanted, Array.isArray(live) ? live : [], place);
    else if (isFields(wanted)) this.compareMaps(wanted, isFields(live) ? live : {}, place);
    else if (!this.isSameValue(wanted, live, place.path)) this.add(place, wanted, live);
  }

  /** The view has kept no values in the Secret. Those of an encrypted one are unknown, so only its keys count. */
  public compareSecret(wanted: KubeObject, live: KubeObject, root: Place): void {
    const values = valuesIn(wanted);
    const data = atField(root, 'data');
    const liveKeys = Object.keys(fieldsAt(live, 'data'));
    for (const [key, value] of values) {
      const isUnknown = isEncrypted(wanted) || (this.hasVariables && VARIABLE.test(value.toString()));
      const isSame = isUnknown ? liveKeys.includes(key) : hadValue(live, key, value);
      if (!isSame) this.add(atField(data, key));
    }
    for (const key of liveKeys.filter((each) => !values.has(each))) {
      const places = [atField(data, key), atField(atField(root, 'stringData'), key)];
      if (places.some(({ shares }) => shares.some(({ isApplier }) => isApplier))) this.add(places[0]);
    }
  }

  private compareMaps(wanted: Fields, live: Fields, place: Place): void {
    for (const [key, value] of Object.entries(wanted)) {
      if (!isUnset(value)) this.compare(value, field(live, key), atField(place, key));
    }
    const mayBeAtomic = Object.keys(wanted).length > 0 || ATOMIC_MAP.test(String(place.path.at(-1)));
    const shares = place.shares.filter((share) => mayBeAtomic || share.isInsideAtomic || hasFields(share));
    for (const [key, value] of Object.entries(live)) {
      // The applier owns a field that it sent as null, and so the default there too.
      if (field(wanted, key) !== undefined || ENGINE_MARK.test(key)) continue;
      if (this.isOfBuiltInKind && isOwnedDefault(key, live, place.path)) continue;
      this.checkExtra(value, atField({ ...place, shares }, key));
    }
  }

  /** A field that the output lacks is left from an older version if an apply sent it. Otherwise it is a default. */
  private checkExtra(value: unknown, place: Place): void {
    const share = place.shares.find(({ isApplier }) => isApplier);
    const wasSent = !isUnset(place.lastApplied) || (share !== undefined && !share.isInsideAtomic);
    if (wasSent && isFields(value) && Object.keys(value).length > 0) return this.compareMaps({}, value, place);
    // The API server keeps a `false` or a `0` only where it is not the same as nothing, as in `runAsUser: 0`.
    const isKeptZero = wasSent && (value === false || value === 0);
    // In a NetworkPolicy's peer, an empty selector selects all.
    const isPeerSelector = ['from', 'to'].includes(String(place.path.at(-3))) && isFields(value);
    const hasMeaning = !isEmpty(value) || isKeptZero || isPeerSelector;
    if (!(wasSent || share?.isInsideAtomic) || !hasMeaning) return;
    this.differences.push({
      path: place.path,
      isApplied: true,
      isByEngine: isByEngine(place),
      isExtra: true,
      mayBeAdded: !wasSent && !this.isOfBuiltInKind,
    });
  }

  private compareLists(wanted: readonly unknown[], live: readonly unknown[], place: Place): void {
    const wantedNames = new Set(wanted.map((item) => stringAt(item, 'name')));
    const isAddedByOthers = (item: unknown): boolean => {
      const name = stringAt(item, 'name');
      if (name === undefined || wantedNames.has(name)) return false;
      const sent = Array.isArray(place.lastApplied) ? place.lastApplied : [];
      if (sent.some((each) => stringAt(each, 'name') === name)) return false;
      const hasApplier = place.lastApplied !== undefined || place.shares.some(({ isApplier }) => isApplier);
      return hasApplier && !sharesOfItem(place.shares, item).some(({ isApplier }) => isApplier);
    };
    // Such as a sidecar, or a ServiceAccount's pull Secret.
    let own = this.isOfBuiltInKind ? live.filter((item) => !isAddedByOthers(item)) : live;
    // Admission appends to a bare Pod's, and no update may take one away.
    if (this.isOfBuiltInKind && place.path.join('.') === 'spec.tolerations') own = own.slice(0, wanted.length);
    if (own.length !== wanted.length) {
      return this.add({ ...place, shares: place.shares.filter((share) => hasItems(share, wanted.length)) });
    }
    wanted.forEach((item, index) => this.compare(item, own[index], atItem(place, index, own[index])));
  }

  private isSameValue(wanted: unknown, live: unknown, path: FieldPath): boolean {
    if (wanted === live) return true;
    // The API server drops most empty values.
    if (isEmpty(wanted)) return isUnset(live) || this.isFilled(live, path);
    if (this.hasVariables && typeof wanted === 'string' && VARIABLE.test(wanted)) {
      // A variable may be empty.
      const text = live ?? '';
      return hasInOrder(typeof text === 'string' ? text : JSON.stringify(text), wanted.split(VARIABLE));
    }
    if (live === undefined || typeof live === 'object') return false;
    const quantity = QUANTITIES.test(String(path.at(-2))) ? parseQuantity(wanted) : undefined;
    return quantity !== undefined && quantity === parseQuantity(live);
  }

  private isFilled(live: unknown, path: FieldPath): boolean {
    const key = path.at(-1);
    const isFreeText = typeof key !== 'string' || key === 'value' || FREE_TEXT.some((name) => path.includes(name));
    if (isFreeText) return false;
    return FILLED_WHEN_EMPTY.has(key) || (this.isOfBuiltInKind && typeof live === 'string' && CHOICE.test(live));
  }

  private add(place: Place, wanted?: unknown, live?: unknown): void {
    const { path, shares, lastApplied } = place;
    const isApplied = shares.some(({ isApplier }) => isApplier) || (live !== undefined && lastApplied === live);
    const isShown = SHOWN.has(String(path.at(-1))) && !DATA.includes(String(path[0])) && live !== undefined;
    this.differences.push({
      path,
      values: isShown ? { wanted: JSON.stringify(wanted), live: JSON.stringify(live) } : undefined,
      isApplied,
      isByEngine: isByEngine(place),
      changedBy: isApplied ? undefined : shares[0]?.manager,
    });
  }
}

function isByEngine({ shares, lastApplied }: Place): boolean {
  const appliers = shares.filter(({ isApplier }) => isApplier);
  return lastApplied === undefined && appliers.length > 0 && appliers.every(({ isEngine }) => isEngine);
}

function atField({ path, shares, lastApplied }: Place, key: string): Place {
  return { path: [...path, key], shares: sharesOfField(shares, key), lastApplied: field(lastApplied, key) };
}

function atItem({ path, shares, lastApplied }: Place, index: number, item: unknown): Place {
  return { path: [...path, index], shares: sharesOfItem(shares, item), lastApplied: field(lastApplied, index) };
}

function isOwnedDefault(key: string, holder: Fields, holderPath: FieldPath): boolean {
  if (DATA.includes(String(holderPath[0]))) return false;
  if (holderPath.at(-2) === 'limits') return isLimitRangeDefault(key, holder);
  if (key === 'status') return holderPath.at(-2) === 'volumeClaimTemplates';
  return holder[key] === (key === 'targetPort' ? holder.port : field(OWNED_DEFAULTS, key));
}

/** A LimitRange's `default` falls back on its `max`, and `defaultRequest` on that or on `min`. */
function isLimitRangeDefault(key: string, limit: Fields): boolean {
  if (key === 'default') return isDeepStrictEqual(limit.default, limit.max);
  const fallback = { ...fieldsAt(limit, 'min'), ...fieldsAt(limit, 'default') };
  return key === 'defaultRequest' && isDeepStrictEqual(limit.defaultRequest, fallback);
}

function isUnset(value: unknown): boolean {
  return value === undefined || value === null;
}

function isEmpty(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return !value;
  return Array.isArray(value) ? value.length === 0 : Object.values(value).every(isEmpty);
}

/** Whether a text starts with the first piece, ends with the last, and has the others between. */
function hasInOrder(text: string, pieces: readonly string[]): boolean {
  let position = 0;
  for (const piece of pieces) {
    const start = text.indexOf(piece, position);
    if (start < 0) return false;
    position = start + piece.length;
  }
  return text.startsWith(pieces[0]) && text.endsWith(pieces.at(-1)!);
}
