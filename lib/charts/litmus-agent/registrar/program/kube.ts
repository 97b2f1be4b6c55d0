import { ApiServer, checked, Conflict } from '../../../../programs/kit/api-server';
import type { Labels } from '../contract';

export interface Ref {
  readonly kind: 'Secret' | 'ConfigMap' | 'Lease';
  readonly name: string;
}

export interface Stored {
  readonly metadata: { readonly resourceVersion: string; readonly annotations?: Labels };
  readonly data?: Labels;
  readonly spec?: { readonly holderIdentity?: string; readonly leaseDurationSeconds?: number };
}

export interface Pod {
  readonly metadata: { readonly name: string; readonly deletionTimestamp?: string };
  readonly status?: { readonly phase?: string };
}

export function selectorOf(labels: Labels): string {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`).sort().join(',');
}

// Flux removes the fields of some managers, such as kubectl's, but leaves those of one that it does not know.
const MANAGER = '?fieldManager=hookless-registrar';

/** The API server, within one namespace. */
export class Kube extends ApiServer {
  public constructor(public readonly namespace: string, server: URL, accountDir: string, timeoutSeconds: number) {
    super(server, accountDir, timeoutSeconds);
  }

  public async get(ref: Ref): Promise<Stored | undefined> {
    const reply = await this.call('GET', this.pathOf(ref));
    return reply.status === 404 ? undefined : checked<Stored>(reply, `read ${ref.kind} ${ref.name}`);
  }

  /** Makes an empty object, or leaves the one that is there. Unlike a POST, a Role can limit an apply by name. */
  public async ensure(ref: Ref): Promise<Stored> {
    const body = { apiVersion: ref.kind === 'Lease' ? 'coordination.k8s.io/v1' : 'v1', kind: ref.kind, metadata: { name: ref.name } };
    const reply = await this.call('PATCH', this.pathOf(ref) + MANAGER, body, 'application/apply-patch+yaml');
    return checked<Stored>(reply, `create ${ref.kind} ${ref.name}`);
  }

  /** Merges fields in, but only into the version that was read. `null` removes one. */
  public async patch(ref: Ref, read: Stored, fields: { annotations?: object; data?: object; spec?: object }): Promise<Stored> {
    const { annotations, ...rest } = fields;
    const body = { metadata: { resourceVersion: read.metadata.resourceVersion, annotations }, ...rest };
    const reply = await this.call('PATCH', this.pathOf(ref) + MANAGER, body, 'application/merge-patch+json');
    if (reply.status === 404) throw new Conflict(`${ref.kind} ${ref.name} was deleted meanwhile`);
    return checked<Stored>(reply, `write ${ref.kind} ${ref.name}`);
  }

  /** The pods with these labels that are not already on their way out. */
  public async pods(labels: Labels): Promise<Pod[]> {
    const reply = await this.call('GET', `/api/v1/namespaces/${this.namespace}/pods?labelSelector=${encodeURIComponent(selectorOf(labels))}`);
    return checked<{ items: Pod[] }>(reply, 'list pods').items.filter((pod) => !pod.metadata.deletionTimestamp);
  }

  public async deletePod(name: string): Promise<void> {
    const reply = await this.call('DELETE', `/api/v1/namespaces/${this.namespace}/pods/${name}`);
    if (reply.status !== 404) checked(reply, `delete pod ${name}`);
  }

  private pathOf({ kind, name }: Ref): string {
    return `${kind === 'Lease' ? '/apis/coordination.k8s.io/v1' : '/api/v1'}/namespaces/${this.namespace}/${kind.toLowerCase()}s/${name}`;
  }
}
