import { field, stringAt } from './object';

/** Lists that an apply merges item by item, with the field that names an item. Any other list is replaced whole. */
export const MERGE_KEYS: Readonly<Record<string, readonly string[]>> = {
  containers: ['name'],
  initContainers: ['name'],
  env: ['name'],
  volumes: ['name'],
  imagePullSecrets: ['name'],
  webhooks: ['name'],
  ports: ['containerPort', 'port'],
  volumeMounts: ['mountPath'],
  volumeDevices: ['devicePath'],
  hostAliases: ['ip'],
  topologySpreadConstraints: ['topologyKey'],
};

/** What names an item of one of those lists. */
export function itemKey(item: unknown, list: string): string {
  const values = MERGE_KEYS[list].map((key) => field(item, key));
  const key = String(values.find(Boolean));
  if (list !== 'ports') return key;
  const protocol = stringAt(item, 'protocol') ?? 'TCP';
  return protocol === 'TCP' ? key : `${key}/${protocol}`;
}
