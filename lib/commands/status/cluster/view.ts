import { getOrAdd, groupBy } from '../../../base/collections';
import { type Identity, keyOf, type KubeObject, objectKey, stringAt } from '../../../manifest/object';
import type { ClusterView, LogRequest, ObjectType, Read } from '../model';
import { type Answer, kubectlGet, unreadOf } from './answer';
import { Batch } from './batch';
import { type ApiResource, Discovery } from './discovery';
import { lastSeen } from './event-time';
import type { Kubectl } from './kubectl';

interface ListRequest {
  readonly resource: ApiResource;
  readonly namespace: string;
}

interface GetRequest extends ListRequest {
  readonly name: string;
}

type Found = Read<KubeObject | undefined>;
type Listed = Read<readonly KubeObject[]>;

/** With more names of a kind than this, one list is quicker than a request for each. */
const MOST_NAMES = 25;
/** A list of Secrets is large, and reads many that are none of our business. */
const MOST_SECRET_NAMES = 500;
/** With more namespaces than this, a kind is listed in all at once. */
const MOST_NAMESPACES = 4;
const NAMES_PER_CALL = 60;
const MOST_LOG_BYTES = 64 * 1024;

/** A cluster as kubectl shows it. Make a new one to see later changes. */
export class KubectlView implements ClusterView {
  private discovered?: Promise<Discovery>;
  private readonly gets = new Batch<GetRequest, Found>((requests) => this.getAll(requests));
  private readonly lists = new Batch<ListRequest, Listed>((requests) => this.listAll(requests));
  private readonly calls = new Map<string, Promise<Answer>>();
  private readonly logsByRequest = new Map<string, Promise<Read<readonly string[]>>>();

  /** `defaultNamespace` is for an object that needs one and names none. */
  public constructor(
    private readonly kubectl: Kubectl,
    private readonly defaultNamespace = 'default',
  ) {}

  public discovery(): Promise<Discovery> {
    this.discovered ??= Discovery.read(this.kubectl);
    return this.discovered;
  }

  public async get(identity: Identity, apiVersion?: string): Promise<Found> {
    const found = (await this.discovery()).find(identity);
    if (!found.ok) return found;
    const resource = { ...found.value, apiVersion: apiVersion ?? found.value.apiVersion };
    const namespace = resource.namespaced ? identity.namespace || this.defaultNamespace : '';
    const request = { resource, namespace, name: identity.name };
    const key = `${resource.apiVersion} ${keyOfRequest(request)}`;
    return this.gets.ask(key, request);
  }

  public async list(type: ObjectType, namespace: string): Promise<Listed> {
    const found = (await this.discovery()).find(type);
    return found.ok ? this.listOf(found.value, found.value.namespaced ? namespace : '') : found;
  }

  public async crdOf(type: ObjectType): Promise<Found> {
    const found = (await this.discovery()).find(type);
    if (!found.ok) return found;
    const name = `${found.value.plural}.${type.group}`;
    return this.get({ group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition', namespace: '', name });
  }

  public async events({ metadata }: KubeObject): Promise<Listed> {
    const all = await this.list({ group: '', kind: 'Event' }, metadata.namespace ?? 'default');
    if (!all.ok) return all;
    const own = all.value.filter((event) => stringAt(event, 'involvedObject', 'uid') === metadata.uid);
    return { ok: true, value: own.sort((a, b) => lastSeen(a) - lastSeen(b)) };
  }

  public logs(request: LogRequest): Promise<Read<readonly string[]>> {
    return getOrAdd(this.logsByRequest, JSON.stringify(request), () => this.readLogs(request));
  }

  private async readLogs(request: LogRequest): Promise<Read<readonly string[]>> {
    const { ok, stdout, errors } = await this.kubectl.run('logs', [
      `--namespace=${request.namespace}`,
      `--container=${request.container}`,
      `--previous=${request.previous === true}`,
      `--tail=${request.lines}`,
      `--limit-bytes=${MOST_LOG_BYTES}`,
      `pod/${request.pod}`,
    ]);
    if (!ok) return unreadOf(errors[0]);
    return { ok: true, value: stdout === '' ? [] : stdout.replace(/\r?\n$/, '').split(/\r?\n/) };
  }

  private listOf(resource: ApiResource, namespace: string): Promise<Listed> {
    return this.lists.ask(`${argumentFor(resource)}/${namespace}`, { resource, namespace });
  }

  private async getAll(requests: readonly GetRequest[]): Promise<Found[]> {
    const results = new Map<GetRequest, Found>();
    const byType = groupBy(requests, ({ resource }) => argumentFor(resource));
    const numerous = [...byType.values()].filter(isWorthListing);
    await Promise.all(numerous.flat().map((request) => this.findInList(request, results)));

    // An account may be allowed to get what it may not list.
    const rest = requests.filter((request) => !results.has(request));
    const chunks = await this.chunksOf(rest);
    await Promise.all(chunks.map((chunk) => this.getByName(chunk, results)));
    return requests.map((request) => results.get(request)!);
  }

  private async findInList(request: GetRequest, results: Map<GetRequest, Found>): Promise<void> {
    const listed = await this.listOf(request.resource, request.namespace);
    if (listed.ok) results.set(request, { ok: true, value: byName(listed.value).get(request.name) });
  }

  /** A version that the cluster may not serve gets calls of its own, so that its error is put down to nothing else. */
  private async chunksOf(requests: readonly GetRequest[]): Promise<GetRequest[][]> {
    const discovery = await this.discovery();
    const groups = groupBy(requests, ({ resource }) => {
      const preferred = discovery.find(resource);
      return preferred.ok && preferred.value.apiVersion === resource.apiVersion ? '' : argumentFor(resource);
    });
    const chunks: GetRequest[][] = [];
    for (const group of groups.values()) {
      for (let start = 0; start < group.length; start += NAMES_PER_CALL) {
        chunks.push(group.slice(start, start + NAMES_PER_CALL));
      }
    }
    return chunks;
  }

  private async getByName(requests: readonly GetRequest[], results: Map<GetRequest, Found>): Promise<void> {
    const items = requests.map(({ resource: { apiVersion, kind }, namespace, name }) => ({
      apiVersion,
      kind,
      metadata: { name, namespace },
    }));
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    const answer = await kubectlGet(this.kubectl, ['--filename=-', '--ignore-not-found'], input);
    const objects = new Map(answer.objects.map((object) => [objectKey(object), object]));
    for (const request of requests) {
      const value = objects.get(keyOfRequest(request));
      const gap = value ? undefined : answer.gap(request.resource, request.namespace);
      results.set(request, gap ?? { ok: true, value });
    }
  }

  private async listAll(requests: readonly ListRequest[]): Promise<Listed[]> {
    const results = new Map<ListRequest, Listed>();
    const byType = groupBy(requests, ({ resource }) => argumentFor(resource));
    const widespread = [...byType.values()].filter((ofType) => ofType.length > MOST_NAMESPACES);
    await Promise.all(widespread.map((ofType) => this.listEverywhere(ofType, results)));

    // An account may be allowed some namespaces only.
    const rest = requests.filter((request) => !results.has(request));
    const byNamespace = groupBy(rest, ({ namespace }) => namespace);
    await Promise.all([...byNamespace].map(([namespace, group]) => this.listIn(namespace, group, results)));
    return requests.map((request) => results.get(request)!);
  }

  /** The requests are all for one kind. */
  private async listEverywhere(requests: readonly ListRequest[], results: Map<ListRequest, Listed>): Promise<void> {
    const { resource } = requests[0];
    const answer = await this.listCall([resource], '');
    if (answer.gap(resource, '')) return;
    const byNamespace = groupBy(answer.objects, ({ metadata }) => metadata.namespace);
    for (const request of requests) {
      const value = request.namespace === '' ? answer.objects : byNamespace.get(request.namespace);
      results.set(request, { ok: true, value: value ?? [] });
    }
  }

  private async listIn(
    namespace: string,
    requests: readonly ListRequest[],
    results: Map<ListRequest, Listed>,
  ): Promise<void> {
    const resources = requests.map(({ resource }) => resource);
    const answer = await this.listCall(resources, namespace);
    const byType = groupBy(answer.objects, (object) => `${object.apiVersion} ${object.kind}`);
    for (const request of requests) {
      const { resource } = request;
      const value = byType.get(`${resource.apiVersion} ${resource.kind}`) ?? [];
      results.set(request, answer.gap(resource, namespace) ?? { ok: true, value });
    }
  }

  private listCall(resources: readonly ApiResource[], namespace: string): Promise<Answer> {
    const args = [resources.map(argumentFor).join(','), namespace ? `--namespace=${namespace}` : '--all-namespaces'];
    return getOrAdd(this.calls, args.join(' '), () => kubectlGet(this.kubectl, args));
  }
}

/** `deployments.v1.apps`, or `pods.v1.` in the core group, so that no other group's kind of that name is taken. */
function argumentFor({ plural, apiVersion, group }: ApiResource): string {
  return `${plural}.${apiVersion.split('/').at(-1)}.${group}`;
}

function keyOfRequest({ resource: { group, kind }, namespace, name }: GetRequest): string {
  return keyOf({ group, kind, namespace, name });
}

/** The requests are all for one kind. */
function isWorthListing(requests: readonly GetRequest[]): boolean {
  return requests.length > (requests[0].resource.kind === 'Secret' ? MOST_SECRET_NAMES : MOST_NAMES);
}

const indexes = new WeakMap<readonly KubeObject[], Map<string, KubeObject>>();

function byName(objects: readonly KubeObject[]): Map<string, KubeObject> {
  if (!indexes.has(objects)) indexes.set(objects, new Map(objects.map((object) => [object.metadata.name, object])));
  return indexes.get(objects)!;
}
