import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Labels } from '../contract';
import { Failure, quote } from './failure';
import { type Reply, send, trusting } from './http';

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

/** Someone else wrote the object after we read it. */
export class Conflict extends Failure {}

export function selectorOf(labels: Labels): string {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`).sort().join(',');
}

// Flux removes the fields of some managers, such as kubectl's, but leaves those of one that it does not know.
const MANAGER = '?fieldManager=hookless-registrar';

/** The API server, within one namespace. */
export class Kube {
  public constructor(
    public readonly namespace: string,
    public readonly server: URL,
    private readonly accountDir: string,
    private readonly timeoutSeconds: number,
  ) {}

  public clusterCa(): string {
    return readFileSync(join(this.accountDir, 'ca.crt'), 'utf8');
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

  private call(method: string, path: string, body?: object, type?: string): Promise<Reply> {
    // The kubelet replaces the token every hour.
    const token = readFileSync(join(this.accountDir, 'token'), 'utf8').trim();
    const headers = { authorization: `Bearer ${token}`, ...(type ? { 'content-type': type } : {}) };
    const trust = trusting([this.clusterCa()]);
    return send({ method, url: new URL(path, this.server), headers, body, trust, timeoutSeconds: this.timeoutSeconds });
  }
}

function checked<T>({ status, json }: Reply, action: string): T {
  if (status >= 200 && status < 300 && json) return json as T;
  const message = (json as { message?: unknown } | null | undefined)?.message;
  const line = `the API server refused to ${action}: ${typeof message === 'string' ? quote(message) : `HTTP ${status}`}`;
  throw status === 409 ? new Conflict(line) : new Failure(line);
}
