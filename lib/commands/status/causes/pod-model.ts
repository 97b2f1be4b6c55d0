import type { IContainer, IContainerStatus, IPodSpec, IPodStatus } from 'kubernetes-models/v1';
import type { KubeObject } from '../../../manifest/object';

/** The API server has checked its shape. */
export interface Pod extends KubeObject {
  readonly spec: IPodSpec;
  readonly status?: IPodStatus;
}

export interface Container {
  readonly pod: Pod;
  readonly spec: IContainer;
  readonly status: IContainerStatus;
  /** `init` runs to its end before the next starts. `sidecar` is an init container that keeps running. */
  readonly role: 'init' | 'sidecar' | 'main';
  /** `container web` or `init container migrate` */
  readonly label: string;
}

/** The containers that the kubelet has reported on, in the order in which they start. */
export function reportedContainers(pod: Pod): Container[] {
  const { initContainers = [], containers } = pod.spec;
  const statuses = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  return [...initContainers, ...containers].flatMap((spec): Container[] => {
    const status = statuses.find(({ name }) => name === spec.name);
    if (!status) return [];
    if (containers.includes(spec)) return [{ pod, spec, status, role: 'main', label: `container ${spec.name}` }];
    const role = spec.restartPolicy === 'Always' ? 'sidecar' : 'init';
    return [{ pod, spec, status, role, label: `init container ${spec.name}` }];
  });
}

export function hasStarted({ status }: Container): boolean {
  return Boolean(status.state?.running ?? status.state?.terminated ?? status.lastState?.terminated);
}

export function newestFirst<T extends KubeObject>(objects: readonly T[]): T[] {
  return objects.toSorted((a, b) => createdAt(b) - createdAt(a));
}

export function createdAt({ metadata }: KubeObject): number {
  return Date.parse(metadata.creationTimestamp ?? '');
}

export function isOwnedBy({ metadata }: KubeObject, owner: KubeObject): boolean {
  return metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) ?? false;
}
