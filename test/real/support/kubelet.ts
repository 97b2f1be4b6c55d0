import { ignoring, type LiveObject, ref } from './api';
import type { Cluster } from './cluster';
import { ControlLoop } from './control-loop';
import { type Need, needsOf } from './pod-needs';

const NODE = 'stand-in';

export interface KubeletOptions {
  /**
   * Stand in for programs that fill Secrets and ConfigMaps too: a key that a pod lacks gets a placeholder,
   * but only while a pod that could start has an account that may write that object.
   * @default false
   */
  readonly fillKeys?: boolean;
}

/**
 * Stands in for the scheduler, the kubelet and a `WaitForFirstConsumer` provisioner. It runs nothing: a pod turns ready,
 * or succeeds if it is not to be restarted, once all that it mounts or references exists. It ends with the cluster.
 */
export async function startKubelet(cluster: Cluster, options: KubeletOptions = {}): Promise<Kubelet> {
  const kubelet = new Kubelet(cluster, options);
  await kubelet.start();
  return kubelet;
}

export class Kubelet {
  /** Every pod that has started, in order. */
  public readonly started: LiveObject[] = [];
  private readonly holds = new Set<(pod: LiveObject) => boolean>();
  private readonly loop: ControlLoop;
  private retry?: NodeJS.Timeout;

  public constructor(
    private readonly cluster: Cluster,
    private readonly options: KubeletOptions,
  ) {
    this.loop = new ControlLoop(cluster, () => this.pass());
  }

  public async start() {
    const node = { ...ref('Node'), metadata: { name: NODE, labels: { 'kubernetes.io/os': 'linux' } } };
    // Admission taints a new node as not ready.
    await this.cluster.api.patch(await this.cluster.api.create(node), { spec: { taints: null } });
    await this.loop.start(['Pod', 'ConfigMap', 'Secret', 'PersistentVolumeClaim']);
  }

  /** Keeps matching pods from starting until the returned function is called. */
  public hold(matches: (pod: LiveObject) => boolean): () => void {
    this.holds.add(matches);
    return () => {
      this.holds.delete(matches);
      this.loop.wake();
    };
  }

  /** Why pods have not started, such as `shop/web-x: ConfigMap settings is missing`. */
  public waiting(): string[] {
    return this.pending().flatMap((pod) =>
      this.obstacles(pod).map((why) => `${pod.metadata.namespace}/${pod.metadata.name}: ${why}`),
    );
  }

  private pending() {
    const started = new Set(this.started.map(({ metadata }) => metadata.uid));
    return this.loop.all('Pod').filter(({ metadata }) => !metadata.deletionTimestamp && !started.has(metadata.uid));
  }

  private obstacles(pod: LiveObject, containerCount?: number) {
    if ([...this.holds].some((matches) => matches(pod))) return ['held by the test'];
    return needsOf(pod.spec, containerCount).flatMap((need) => {
      const missing = this.missingKeys(pod, need);
      return (
        missing?.map((key) => `${need.kind} ${need.name} has no key ${key}`) ?? [`${need.kind} ${need.name} is missing`]
      );
    });
  }

  /** `undefined` when the object itself is missing. */
  private missingKeys(pod: LiveObject, { kind, name, keys }: Need) {
    const object = this.loop.find(kind, pod.metadata.namespace, name);
    if (!object || object.metadata.deletionTimestamp) return undefined;
    const present = { ...object.data, ...(object.binaryData as object) };
    return keys.filter((key) => !Object.hasOwn(present, key));
  }

  private async pass() {
    const deleted = this.loop
      .all('Pod')
      .filter(({ metadata }) => metadata.deletionTimestamp && metadata.deletionGracePeriodSeconds);
    const steps = [...deleted.map((pod) => this.finish(pod)), ...this.pending().map((pod) => this.advance(pod))];
    await Promise.all(steps.map((step) => step.catch(ignoring(404, 409))));
  }

  private async finish(pod: LiveObject) {
    const { api } = this.cluster;
    const { uid } = pod.metadata;
    // The Job controller keeps its finalizer on a pod until the pod has ended.
    if (pod.status.phase !== 'Succeeded' && pod.metadata.finalizers) await api.setStatus(pod, { phase: 'Failed' });
    await api.delete(pod, { gracePeriodSeconds: 0, preconditions: { uid } });
  }

  private async advance(pod: LiveObject) {
    const { api } = this.cluster;
    const { name, namespace, uid } = pod.metadata;
    if (!pod.spec.nodeName) {
      const claims = needsOf(pod.spec)
        .filter(({ kind }) => kind === 'PersistentVolumeClaim')
        .map((need) => this.loop.find(need.kind, namespace, need.name));
      if (claims.includes(undefined)) return;
      for (const claim of claims) if (claim!.status.phase !== 'Bound') await api.setStatus(claim!, { phase: 'Bound' });
      const binding = {
        apiVersion: 'v1',
        kind: 'Binding',
        metadata: { name, uid },
        target: { kind: 'Node', name: NODE },
      };
      // Admission forbids a binding once the namespace is Terminating.
      await api.request('POST', `${await api.pathOf(pod)}/binding`, binding).catch(ignoring(403));
    } else if (this.obstacles(pod).length === 0) {
      const runsOnce = pod.spec.restartPolicy !== 'Always';
      const now = new Date().toISOString();
      const conditions = ['ContainersReady', 'Ready'].map((type) => ({
        type,
        status: runsOnce ? 'False' : 'True',
        lastTransitionTime: now,
      }));
      await api.setStatus(pod, { phase: runsOnce ? 'Succeeded' : 'Running', startTime: now, conditions });
      this.started.push(pod);
    } else if (this.options.fillKeys) {
      for (const need of needsOf(pod.spec)) await this.fill(pod, need);
    }
  }

  private async fill(pod: LiveObject, need: Need) {
    const keys = this.missingKeys(pod, need) ?? [];
    const target = ref(need.kind, pod.metadata.namespace, need.name);
    if (keys.length === 0) return;
    // A pod whose first container can run may fill what its later containers need.
    const writers = [...this.started, ...this.pending().filter((other) => this.obstacles(other, 1).length === 0)];
    for (const user of new Set(
      writers.map(({ metadata, spec }) => `system:serviceaccount:${metadata.namespace}:${spec.serviceAccountName}`),
    )) {
      for (const verb of ['patch', 'update']) {
        const resourceAttributes = { ...target.metadata, verb, resource: `${need.kind.toLowerCase()}s` };
        const review = {
          apiVersion: 'authorization.k8s.io/v1',
          kind: 'SubjectAccessReview',
          metadata: {},
          spec: { user, resourceAttributes },
        };
        if (!(await this.cluster.api.create(review)).status.allowed) continue;
        const data = Object.fromEntries(
          keys.map((key) => [key, need.kind === 'Secret' ? btoa('placeholder') : 'placeholder']),
        );
        await this.cluster.api.patch(target, { data }, { manager: 'stand-in-program' });
        return;
      }
    }
    // The authorizer's cache may lag behind a new RoleBinding, and no event says when it has caught up.
    clearTimeout(this.retry);
    this.retry = setTimeout(() => this.loop.wake(), 1000).unref();
  }
}
