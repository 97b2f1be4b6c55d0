import type { IAffinity } from 'kubernetes-models/v1/Affinity';
import type { IPodSecurityContext } from 'kubernetes-models/v1/PodSecurityContext';
import type { IResourceRequirements } from 'kubernetes-models/v1/ResourceRequirements';
import type { ISecurityContext } from 'kubernetes-models/v1/SecurityContext';
import type { IToleration } from 'kubernetes-models/v1/Toleration';
import { didYouMean } from '../problems';
import { listOf, object } from './keys';
import { checkedBy, type Model } from './model-check';
import { Key } from './schema';

// Keys that hold a part of a pod's spec. The API server would refuse a field that it does not know, so here that is a warning.

const SHARED_CONTEXT = ['appArmorProfile', 'runAsGroup', 'runAsNonRoot', 'runAsUser', 'seLinuxOptions', 'seccompProfile', 'windowsOptions'];
const CONTAINER_ONLY = ['allowPrivilegeEscalation', 'capabilities', 'privileged', 'procMount', 'readOnlyRootFilesystem'];
const POD_ONLY = ['fsGroup', 'fsGroupChangePolicy', 'seLinuxChangePolicy', 'supplementalGroups', 'supplementalGroupsPolicy', 'sysctls'];

export function resources(chartDefault: IResourceRequirements, description = ''): Key<IResourceRequirements> {
  return withFields('v1/ResourceRequirements', chartDefault, description, ['limits', 'requests', 'claims'], {
    'requests or limits': ['cpu', 'memory', 'ephemeral-storage'],
  });
}

export function securityContext(chartDefault: ISecurityContext, description = ''): Key<ISecurityContext> {
  return withFields('v1/SecurityContext', chartDefault, description, [...SHARED_CONTEXT, ...CONTAINER_ONLY], { podSecurityContext: POD_ONLY });
}

export function podSecurityContext(chartDefault: IPodSecurityContext, description = ''): Key<IPodSecurityContext> {
  return withFields('v1/PodSecurityContext', chartDefault, description, [...SHARED_CONTEXT, ...POD_ONLY], { securityContext: CONTAINER_ONLY });
}

export function affinity(description = ''): Key<IAffinity> {
  return withFields<IAffinity>('v1/Affinity', {}, description, ['nodeAffinity', 'podAffinity', 'podAntiAffinity']);
}

export function tolerations(description = ''): Key<IToleration[]> {
  return listOf(withFields<IToleration>('v1/Toleration', {}, '', ['key', 'operator', 'value', 'effect', 'tolerationSeconds']), [], description);
}

/** `elsewhere` holds fields that are often put here by mistake, by the key that they belong below. */
function withFields<T extends object>(
  model: Model, chartDefault: T, description: string, known: string[], elsewhere: Record<string, string[]> = {},
): Key<T> {
  const free = object<T>(chartDefault);
  return checkedBy(model, new Key(free.type, chartDefault, description, (value, path, context) => {
    const entries = Object.entries(free.read(value, path, context));
    for (const [name] of entries.filter(([given]) => !known.includes(given))) {
      const home = Object.keys(elsewhere).find((key) => elsewhere[key].includes(name));
      const fix = home ? `move it below ${home}` : `${didYouMean(name, known)}use one of: ${known.join(', ')}`;
      context.warn([...path, name], 'is not a field that Kubernetes has here, and is ignored', fix);
    }
    return Object.fromEntries(entries.filter(([name]) => known.includes(name))) as T;
  }));
}
