import type { IAffinity } from 'kubernetes-models/v1/Affinity';
import type { IPodSecurityContext } from 'kubernetes-models/v1/PodSecurityContext';
import type { IResourceRequirements } from 'kubernetes-models/v1/ResourceRequirements';
import type { ISecurityContext } from 'kubernetes-models/v1/SecurityContext';
import type { IToleration } from 'kubernetes-models/v1/Toleration';
import type { Fields } from '../../manifest/object';
import { listOf, mapOf, object, objects } from './keys';
import { checkedBy } from './model-check';
import { Key } from './schema';
import { keepsUnknownField, warnOfDroppedField } from './unknown-fields';
import { setField } from './values';

// Keys that hold a part of a pod's spec.

const CONTAINER_ONLY = [
  'allowPrivilegeEscalation',
  'capabilities',
  'privileged',
  'procMount',
  'readOnlyRootFilesystem',
];
const POD_ONLY = [
  'fsGroup',
  'fsGroupChangePolicy',
  'seLinuxChangePolicy',
  'supplementalGroups',
  'supplementalGroupsPolicy',
  'sysctls',
];

const QUANTITY = /^\+?(?:\d+\.?\d*|\.\d+)(?:[KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$/;

/** A container's requests and limits. */
export function resources(chartDefault: IResourceRequirements, description = ''): Key<IResourceRequirements> {
  const base = withoutMisplaced(chartDefault, description, 'requests or limits', [
    'cpu',
    'memory',
    'ephemeral-storage',
  ]);
  const amounts = mapOf(
    new Key<string | number>('', '', '', (value, path, context) => {
      if (typeof value === 'object' || !QUANTITY.test(String(value)))
        context.fail(path, 'is not a quantity', 'write it as 500m, 2 or 512Mi');
      return value as string | number;
    }),
    {},
  );
  const claims = checkedBy('v1/ResourceClaim', objects<{ name: string }>([]));
  const parts: Readonly<Record<string, Key<unknown>>> = { limits: amounts, requests: amounts, claims };
  return new Key(base.type, chartDefault, description, (value, path, context) => {
    const kept: Fields = {};
    for (const [name, part] of Object.entries(base.read(value, path, context))) {
      const partPath = [...path, name];
      if (Object.hasOwn(parts, name)) kept[name] = parts[name].read(part, partPath, context);
      else if (keepsUnknownField(partPath, Object.keys(parts), context)) setField(kept, name, part);
    }
    return kept;
  });
}

/** A container's `securityContext`, checked against Kubernetes' schema. */
export function securityContext(chartDefault: ISecurityContext, description = ''): Key<ISecurityContext> {
  return checkedBy('v1/SecurityContext', withoutMisplaced(chartDefault, description, 'podSecurityContext', POD_ONLY));
}

/** A pod's `securityContext`, checked against Kubernetes' schema. */
export function podSecurityContext(chartDefault: IPodSecurityContext, description = ''): Key<IPodSecurityContext> {
  const base = withoutMisplaced(chartDefault, description, 'securityContext', CONTAINER_ONLY);
  return checkedBy('v1/PodSecurityContext', base);
}

/** A pod's `affinity`, checked against Kubernetes' schema. The chart's default is empty. */
export function affinity(description = ''): Key<IAffinity> {
  return checkedBy('v1/Affinity', object<IAffinity>({}, description));
}

/** A pod's `tolerations`, checked against Kubernetes' schema. The chart's default is empty. */
export function tolerations(description = ''): Key<IToleration[]> {
  return listOf(checkedBy('v1/Toleration', object<IToleration>({})), [], description);
}

/** A map without the fields that are often put here by mistake, and belong below `home`. */
function withoutMisplaced<T extends object>(
  chartDefault: T,
  description: string,
  home: string,
  misplaced: readonly string[],
): Key<T> {
  const free = object<T>(chartDefault);
  return new Key(free.type, chartDefault, description, (value, path, context) => {
    const entries = Object.entries(free.read(value, path, context));
    for (const [name] of entries) {
      if (misplaced.includes(name)) warnOfDroppedField([...path, name], `move it below ${home}`, context);
    }
    return Object.fromEntries(entries.filter(([name]) => !misplaced.includes(name))) as T;
  });
}
