import { readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { Failure, quote } from './failure';
import { type Reply, send, trusting } from './http';

/** Someone else wrote the object after we read it. */
export class Conflict extends Failure {}

/** The address that the kubelet gives every pod. */
export function inClusterServer(env: NodeJS.ProcessEnv): URL {
  const host = env.KUBERNETES_SERVICE_HOST ?? '';
  return new URL(`https://${isIPv6(host) ? `[${host}]` : host}:${env.KUBERNETES_SERVICE_PORT}`);
}

/** Calls the API server as the pod's ServiceAccount. */
export class ApiServer {
  public constructor(
    public readonly server: URL,
    private readonly accountDir: string,
    private readonly timeoutSeconds: number,
  ) {}

  public clusterCa(): string {
    return readFileSync(join(this.accountDir, 'ca.crt'), 'utf8');
  }

  public call(method: string, path: string, body?: object, type?: string): Promise<Reply> {
    // The kubelet replaces the token every hour.
    const token = readFileSync(join(this.accountDir, 'token'), 'utf8').trim();
    const headers: Record<string, string> = { authorization: `Bearer ${token}` };
    if (type) headers['content-type'] = type;
    const trust = trusting([this.clusterCa()]);
    return send({ method, url: new URL(path, this.server), headers, body, trust, timeoutSeconds: this.timeoutSeconds });
  }
}

/** The object in a reply. `action` completes "the API server refused to". */
export function checked<T>({ status, json }: Reply, action: string): T {
  if (status >= 200 && status < 300 && json) return json as T;
  const message = (json as { message?: unknown } | null | undefined)?.message;
  const cause = typeof message === 'string' ? quote(message) : `HTTP ${status}`;
  const line = `the API server refused to ${action}: ${cause}`;
  throw status === 409 ? new Conflict(line) : new Failure(line);
}
