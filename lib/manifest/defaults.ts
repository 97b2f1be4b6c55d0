import { getOrAdd } from '../base/collections';
import { parseImage } from './image';
import { field, type Fields, isFields, stringAt } from './object';

const PROBE = {
  timeoutSeconds: 1,
  periodSeconds: 10,
  successThreshold: 1,
  failureThreshold: 3,
  initialDelaySeconds: 0,
};
const CONTAINER = {
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
  stdin: false,
  tty: false,
};
const FILES = { defaultMode: 0o644 };

/** What the API server fills in, or cannot tell from nothing, by the name of the field that holds it. */
const DEFAULTS: Readonly<Record<string, Fields>> = {
  spec: {
    restartPolicy: 'Always',
    dnsPolicy: 'ClusterFirst',
    schedulerName: 'default-scheduler',
    terminationGracePeriodSeconds: 30,
    hostNetwork: false,
    hostPID: false,
    hostIPC: false,
    volumeMode: 'Filesystem',
  },
  containers: CONTAINER,
  initContainers: CONTAINER,
  ports: { protocol: 'TCP' },
  env: { value: '' },
  volumeMounts: { readOnly: false, subPath: '' },
  persistentVolumeClaim: { readOnly: false },
  livenessProbe: PROBE,
  readinessProbe: PROBE,
  startupProbe: PROBE,
  httpGet: { scheme: 'HTTP', path: '/' },
  fieldRef: { apiVersion: 'v1' },
  csi: { readOnly: false },
  nfs: { readOnly: false },
  exactly: { allocationMode: 'ExactCount', count: 1 },
  hostPath: { type: '' },
  configMap: FILES,
  secret: FILES,
  projected: FILES,
  downwardAPI: FILES,
  serviceAccountToken: { expirationSeconds: 3600 },
  roleRef: { apiGroup: 'rbac.authorization.k8s.io' },
  volumeClaimTemplates: { apiVersion: 'v1', kind: 'PersistentVolumeClaim' },
};

/** Fields where `{}` is the same as nothing. Elsewhere it can mean something, as in `emptyDir: {}`. */
const VOID_WHEN_EMPTY = new Set([
  'labels',
  'annotations',
  'metadata',
  'nodeSelector',
  'matchLabels',
  'resources',
  'limits',
  'requests',
  'parameters',
]);
const QUANTITIES = new Set(['limits', 'requests']);

/** Gives the same for two quantities exactly when they are the same amount. */
export type QuantityForm = (quantity: unknown) => unknown;

const asAmount: QuantityForm = (quantity) => parseQuantity(quantity) ?? quantity;

/** A form for people to read: each amount as it was first written. */
export function firstSpellings(): QuantityForm {
  const spellings = new Map<unknown, unknown>();
  return (quantity) => getOrAdd(spellings, asAmount(quantity), () => quantity);
}

/** A part of an object in a form that is equal for two parts exactly when the API server stores them alike. */
export function withoutDefaults(value: unknown, holder: string, form = asAmount): unknown {
  if (Array.isArray(value))
    return value.length === 0 ? undefined : value.map((item) => withoutDefaults(item, holder, form));
  if (!isFields(value)) return value ?? undefined;
  const kept: [string, unknown][] = [];
  for (const [key, raw] of Object.entries(value)) {
    const isQuantity = (QUANTITIES.has(holder) || key === 'sizeLimit') && !isFields(raw);
    const item = isQuantity ? form(raw) : withoutDefaults(raw, key, form);
    if (item !== undefined && !isServerDefault(holder, value, key, item)) kept.push([key, item]);
  }
  return kept.length === 0 && VOID_WHEN_EMPTY.has(holder) ? undefined : Object.fromEntries(kept);
}

/** Whether the API server stores the same without this field. `parent` holds it, under the name `holder`. */
function isServerDefault(holder: string, parent: Fields, key: string, value: unknown): boolean {
  if (value === field(DEFAULTS, holder, key)) return true;
  if (key === 'imagePullPolicy') return value === defaultPullPolicy(stringAt(parent, 'image') ?? '');
  if (holder === 'volumeClaimTemplates') return key === 'status';
  if (holder !== 'spec') return false;
  if (key === 'serviceAccount') return value === parent.serviceAccountName;
  return key === 'securityContext' && isFields(value) && Object.keys(value).length === 0;
}

function defaultPullPolicy(image: string): string {
  const { tag, digest } = parseImage(image);
  const isLatest = tag ? tag === 'latest' : digest === undefined;
  return isLatest ? 'Always' : 'IfNotPresent';
}

const UNITS: Readonly<Record<string, number>> = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  E: 1e18,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  Pi: 2 ** 50,
  Ei: 2 ** 60,
};

/** `1Gi`, `500m` or `2` in thousandths, which is the finest that Kubernetes keeps. */
export function parseQuantity(value: unknown): number | undefined {
  const match = /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)([KMGTPE]i|[numkMGTPE])?$/.exec(String(value));
  return match ? Math.round(Number(match[1]) * (UNITS[match[2]] ?? 1) * 1000) : undefined;
}
