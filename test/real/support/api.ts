import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import type { KubeObject } from '../../../lib/manifest/object';

/** An object as the API server returns it. */
export interface LiveObject extends KubeObject {
  metadata: KubeObject['metadata'] & { uid: string; resourceVersion: string };
  spec?: any;
  status?: any;
  data?: any;
}

/** Enough of an object to address it; any manifest will do. */
export interface Ref {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name?: string; readonly namespace?: string };
}

const API_VERSIONS: Record<string, string[]> = {
  'apiextensions.k8s.io/v1': ['CustomResourceDefinition'],
  'apps/v1': ['ControllerRevision', 'DaemonSet', 'Deployment', 'ReplicaSet', 'StatefulSet'],
  'batch/v1': ['CronJob', 'Job'],
  'external-secrets.io/v1': ['ExternalSecret'],
  'kustomize.toolkit.fluxcd.io/v1': ['Kustomization'],
  'rbac.authorization.k8s.io/v1': ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'],
  'source.toolkit.fluxcd.io/v1': ['GitRepository'],
  'storage.k8s.io/v1': ['StorageClass'],
};

/** `ref('Deployment', 'shop', 'web')`. An empty namespace means cluster scope, or every namespace in a list. */
export function ref(kind: string, namespace = '', name?: string): Ref {
  const apiVersion = Object.keys(API_VERSIONS).find((version) => API_VERSIONS[version].includes(kind)) ?? 'v1';
  return { apiVersion, kind, metadata: { name, namespace: namespace || undefined } };
}

export class ApiError extends Error {
  public constructor(
    public readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** For `.catch()`: swallows these HTTP statuses and nothing else. */
export function ignoring(...statuses: number[]) {
  return (error: unknown) => {
    if (error instanceof ApiError && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

export interface ApplyOptions {
  /** @default 'test' */
  readonly manager?: string;
  readonly dryRun?: boolean;
}

/** A small Kubernetes client. Every write is validated strictly, and a warning from the server is an error. */
export class Api {
  private readonly agent: Agent;
  private readonly resources = new Map<string, { name: string; namespaced: boolean }>();

  public constructor(
    private readonly url: string,
    ca: string,
    private readonly token: string,
  ) {
    // The server closes a connection that is idle for 90 s, and a request sent just then is lost. The timeout closes
    // idle ones first, and ends no request or watch.
    this.agent = new Agent({ ca, keepAlive: true, timeout: 60_000 });
  }

  public async get(target: Ref): Promise<LiveObject> {
    return this.request('GET', await this.pathOf(target));
  }

  /** Like `get`, but an object or a kind that does not exist gives `undefined`. */
  public find(target: Ref): Promise<LiveObject | undefined> {
    return this.get(target).catch(ignoring(404));
  }

  public async list(target: Ref, labelSelector = ''): Promise<LiveObject[]> {
    const { items } = await this.request(
      'GET',
      `${await this.collectionOf(target)}?${new URLSearchParams({ labelSelector })}`,
    );
    return items.map((item: object) => ({ apiVersion: target.apiVersion, kind: target.kind, ...item }));
  }

  public async create<T extends Ref>(object: T, { manager = 'test', dryRun }: ApplyOptions = {}): Promise<LiveObject> {
    return this.request('POST', `${await this.collectionOf(object)}?${writeQuery(manager, dryRun)}`, object);
  }

  /** Server-side apply, forced. */
  public async apply<T extends Ref>(object: T, { manager = 'test', dryRun }: ApplyOptions = {}): Promise<LiveObject> {
    const path = `${await this.pathOf(object)}?force=true&${writeQuery(manager, dryRun)}`;
    return this.request('PATCH', path, object, 'application/apply-patch+yaml');
  }

  /** A merge patch, or a JSON patch when given a list. */
  public async patch(target: Ref, patch: object, { manager = 'test', subresource = '' } = {}): Promise<LiveObject> {
    const path = `${await this.pathOf(target)}${subresource && `/${subresource}`}?${writeQuery(manager)}`;
    return this.request('PATCH', path, patch, `application/${Array.isArray(patch) ? 'json' : 'merge'}-patch+json`);
  }

  public setStatus(target: Ref, status: object): Promise<LiveObject> {
    return this.patch(target, { status }, { subresource: 'status' });
  }

  /** Deletes in the background; an object that is gone already is no error. */
  public async delete(target: Ref, options: object = {}): Promise<void> {
    await this.request('DELETE', await this.pathOf(target), { propagationPolicy: 'Background', ...options }).catch(
      ignoring(404),
    );
  }

  /** Reports every object of a kind, then every change, until the returned function is called. */
  public async watch(target: Ref, onEvent: (type: string, object: LiveObject) => void): Promise<() => void> {
    const response = await this.send('GET', `${await this.collectionOf(target)}?watch=true`);
    if (response.statusCode !== 200) throw new ApiError(response.statusCode!, `cannot watch ${target.kind}`);
    let open = true;
    // Stopping cuts the stream, perhaps in the middle of a line.
    createInterface({ input: response })
      .on('error', () => {})
      .on('line', (line) => {
        if (!open) return;
        const { type, object } = JSON.parse(line);
        if (type === 'ERROR') throw new Error(`the watch on ${target.kind} failed: ${object.message}`);
        onEvent(type, object);
      });
    return () => {
      open = false;
      response.destroy();
    };
  }

  public async request(method: string, path: string, body?: unknown, contentType?: string): Promise<any> {
    const response = await this.send(method, path, body, contentType);
    const text = Buffer.concat(await response.toArray()).toString();
    const result = response.headers['content-type']?.startsWith('application/json') ? JSON.parse(text) : text;
    const what = `${method} ${path.split('?')[0]}`;
    if (response.statusCode! >= 300) throw new ApiError(response.statusCode!, `${what}: ${result.message ?? text}`);
    if (response.headers.warning && method !== 'GET')
      throw new ApiError(299, `${what}: warning ${response.headers.warning}`);
    return result;
  }

  public async pathOf(target: Ref): Promise<string> {
    return `${await this.collectionOf(target)}/${encodeURIComponent(target.metadata.name ?? '')}`;
  }

  public close(): void {
    this.agent.destroy();
  }

  private async collectionOf({ apiVersion, kind, metadata: { namespace } }: Ref) {
    const base = `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}`;
    if (!this.resources.has(`${base}/${kind}`)) {
      const served = await this.request('GET', base).catch(ignoring(404));
      for (const resource of served?.resources ?? []) {
        if (!resource.name.includes('/')) this.resources.set(`${base}/${resource.kind}`, resource);
      }
    }
    const resource = this.resources.get(`${base}/${kind}`);
    if (!resource) throw new ApiError(404, `the cluster has no kind ${kind} in ${apiVersion}`);
    return `${base}${resource.namespaced && namespace ? `/namespaces/${namespace}` : ''}/${resource.name}`;
  }

  private send(method: string, path: string, body?: unknown, contentType = 'application/json') {
    const payload = body === undefined ? '' : toJson(body);
    const headers = {
      authorization: `Bearer ${this.token}`,
      'content-type': contentType,
      'content-length': Buffer.byteLength(payload),
    };
    return new Promise<IncomingMessage>((resolve, reject) => {
      request(this.url + path, { method, headers, agent: this.agent }, resolve)
        .on('error', reject)
        .end(payload);
    });
  }
}

function writeQuery(manager: string, dryRun = false) {
  return `fieldValidation=Strict&fieldManager=${manager}${dryRun ? '&dryRun=All' : ''}`;
}

/** The server reads an apply body as YAML, which has no place for these characters unescaped. */
function toJson(value: unknown) {
  return JSON.stringify(value).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
