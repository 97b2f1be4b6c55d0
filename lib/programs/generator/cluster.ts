import { type ObjectRef, RESOURCES } from '../../synth/generator/contract';
import { type ApiServer, checked, Conflict } from '../kit/api-server';

type Text = Readonly<Record<string, string>>;

export interface LiveObject {
  readonly metadata: {
    readonly resourceVersion: string;
    readonly creationTimestamp: string;
    readonly labels?: Text;
    readonly annotations?: Text;
  };
  readonly data?: Text;
  readonly webhooks?: readonly { readonly name: string; readonly clientConfig: ClientConfig }[];
  readonly spec?: ClientConfig & {
    readonly conversion?: { readonly webhook?: { readonly clientConfig?: ClientConfig } };
    readonly template?: { readonly metadata?: { readonly annotations?: Text } };
  };
  readonly status?: { readonly conditions?: readonly { readonly type: string; readonly status: string }[] };
}

interface ClientConfig {
  readonly caBundle?: string;
}

export interface Fields {
  readonly metadata?: object;
  readonly [field: string]: unknown;
}

// Flux removes the fields of some managers, such as kubectl's, but leaves those of one that it does not know.
const MANAGER = '?fieldManager=hookless-secrets';

export function describe({ kind, namespace, name }: ObjectRef): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** The keys of a Secret. */
export function dataOf(secret: LiveObject | undefined): Map<string, Buffer> {
  const entries = Object.entries(secret?.data ?? {});
  return new Map(entries.map(([key, base64]) => [key, Buffer.from(base64, 'base64')]));
}

/** Each create and patch is conditional, so a run that has fallen behind changes nothing. */
export class Cluster {
  public constructor(private readonly api: Pick<ApiServer, 'call'>) {}

  public async get(ref: ObjectRef): Promise<LiveObject | undefined> {
    const reply = await this.api.call('GET', pathOf(ref));
    return reply.status === 404 ? undefined : checked<LiveObject>(reply, `read ${describe(ref)}`);
  }

  /** Unlike a POST, a Role can limit an apply by name. With the version 1, an object that exists is a conflict. */
  public async create(ref: ObjectRef, fields: Fields): Promise<LiveObject> {
    const [apiVersion] = RESOURCES[ref.kind];
    const metadata = { ...fields.metadata, name: ref.name, resourceVersion: '1' };
    const body = { ...fields, apiVersion, kind: ref.kind, metadata };
    const reply = await this.api.call('PATCH', pathOf(ref) + MANAGER, body, 'application/apply-patch+yaml');
    return checked<LiveObject>(reply, `create ${describe(ref)}`);
  }

  /** Merges fields into the version that was read. `null` removes one. */
  public async patch(ref: ObjectRef, read: LiveObject, fields: Fields): Promise<LiveObject> {
    const body = { ...fields, metadata: { ...fields.metadata, resourceVersion: read.metadata.resourceVersion } };
    const reply = await this.api.call('PATCH', pathOf(ref) + MANAGER, body, 'application/merge-patch+json');
    if (reply.status === 404) throw new Conflict(`${describe(ref)} was deleted meanwhile`);
    return checked<LiveObject>(reply, `write ${describe(ref)}`);
  }

  public async delete(ref: ObjectRef): Promise<void> {
    const reply = await this.api.call('DELETE', `${pathOf(ref)}?propagationPolicy=Background`);
    if (reply.status !== 404) checked(reply, `delete ${describe(ref)}`);
  }
}

function pathOf({ kind, namespace, name }: ObjectRef): string {
  const [apiVersion, plural] = RESOURCES[kind];
  const root = apiVersion === 'v1' ? '/api' : '/apis';
  const scope = namespace ? `/namespaces/${namespace}` : '';
  return `${root}/${apiVersion}${scope}/${plural}/${encodeURIComponent(name)}`;
}
