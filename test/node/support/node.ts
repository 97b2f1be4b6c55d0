import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type LiveObject, ref } from '../../real/support/api';
import { Cluster } from '../../real/support/cluster';
import { conditionOf } from '../../real/support/flux-health';
import { waitFor } from '../../real/support/processes';
import { KUBECONFIG } from './addresses';

export const PATIENCE_MS = Number(process.env.HOOKLESS_NODE_PATIENCE_MS ?? 600_000);
export const POLL_MS = 500;

/** A client of the node that with-node.ts has booted. Call `cluster.stop()` at the end; the node stays up. */
export class RealNode {
  public readonly cluster: Cluster;

  public constructor() {
    if (!existsSync(KUBECONFIG)) throw new Error('there is no node; run "npm run test:node -- FILE", which boots one');
    this.cluster = Cluster.attach(KUBECONFIG);
  }

  /** `waitFor`, at the pace of an emulated machine. */
  public until<T>(what: string | (() => string), check: () => T | Promise<T>) {
    return waitFor(what, async () => (await check()) || sleep(POLL_MS, undefined), PATIENCE_MS) as Promise<
      Exclude<NonNullable<T>, false>
    >;
  }

  /** The pods that are not being deleted. */
  public async pods(namespace: string, selector = '') {
    const pods = await this.cluster.api.list(ref('Pod', namespace), selector);
    return pods.filter(({ metadata }) => !metadata.deletionTimestamp);
  }

  /** Waits for a ready pod that passes the check. */
  public readyPod(namespace: string, selector: string, check: (pod: LiveObject) => boolean = () => true) {
    return this.until(`a ready pod ${selector} in ${namespace}`, async () =>
      (await this.pods(namespace, selector)).find((pod) => isReady(pod) && check(pod)),
    );
  }

  /** A pod's events, as `Reason: message`. */
  public async events({ metadata }: LiveObject): Promise<string[]> {
    const query = new URLSearchParams({ fieldSelector: `involvedObject.uid=${metadata.uid}` });
    const { items } = await this.cluster.api.request('GET', `/api/v1/namespaces/${metadata.namespace}/events?${query}`);
    return items.map(({ reason, message }) => `${reason}: ${message}`);
  }

  /**
   * The events in which the kubelet did not find what a pod needs.
   * The scheduler's do not count: a PersistentVolumeClaim is in the wave of its first pod, and may arrive just after it.
   */
  public async missedBy(pod: LiveObject): Promise<string[]> {
    const events = await this.events(pod);
    return events.filter((event) => event.includes('not found') && !event.startsWith('FailedScheduling: '));
  }

  /** What a container, by default the first, has printed since it last started. */
  public async logs(pod: LiveObject, container: string = pod.spec.containers[0].name): Promise<string> {
    return this.cluster.api.request('GET', `${await this.cluster.api.pathOf(pod)}/log?container=${container}`);
  }

  /** Runs a shell script in a container, by default the first, and gives its output. Throws if it fails. */
  public exec({ metadata, spec }: LiveObject, script: string, container: string = spec.containers[0].name) {
    const target = [`--namespace=${metadata.namespace}`, metadata.name!, `--container=${container}`];
    return this.cluster.kubectl(['exec', ...target, '--', 'sh', '-ec', script]);
  }
}

export function isReady(pod: LiveObject) {
  return conditionOf(pod, 'Ready')?.status === 'True';
}
