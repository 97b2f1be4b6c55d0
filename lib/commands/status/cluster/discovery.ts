import type { ObjectType, Read, Unread } from '../model';
import { groupOf } from '../../../manifest/object';
import type { Kubectl } from './kubectl';

/** A kind that the cluster serves, in the version that it prefers. */
export interface ApiResource extends ObjectType {
  readonly apiVersion: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

/** NAME, SHORTNAMES (often empty), APIVERSION, NAMESPACED, KIND. Only a recent kubectl prints this as JSON. */
const ROW = /^(\S+) +(?:\S+ +)?(\S+) +(true|false) +(\S+) *\r?$/gm;

/** The kinds of a cluster. */
export class Discovery {
  public static async read(kubectl: Kubectl): Promise<Discovery> {
    const { stdout, errors } = await kubectl.run('api-resources', ['--no-headers']);
    const resources = new Map<string, ApiResource>();
    for (const [, plural, apiVersion, namespaced, kind] of stdout.matchAll(ROW)) {
      const group = groupOf(apiVersion);
      resources.set(`${kind}.${group}`, { group, kind, apiVersion, plural, namespaced: namespaced === 'true' });
    }
    return new Discovery(resources, errors.join('\n'));
  }

  private constructor(
    private readonly resources: ReadonlyMap<string, ApiResource>,
    /** It names the groups whose own API server does not answer. */
    private readonly error: string,
  ) {}

  /** Set if the cluster gave no list at all. */
  public get failure(): Unread | undefined {
    if (this.resources.size > 0) return undefined;
    return { ok: false, reason: 'failed', message: this.error || 'the server lists no kinds' };
  }

  public find({ group, kind }: ObjectType): Read<ApiResource> {
    const resource = this.resources.get(`${kind}.${group}`);
    if (resource) return { ok: true, value: resource };
    if (this.failure) return this.failure;
    if (this.error.includes(` ${group}/`)) return { ok: false, reason: 'failed', message: this.error };
    const type = group ? `${kind}.${group}` : kind;
    return { ok: false, reason: 'no-such-kind', message: `the cluster has no kind ${type}` };
  }
}
