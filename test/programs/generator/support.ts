import type { Sharing, Template, Value } from '../../../lib/manifest/recipe';
import { ALPHABETS } from '../../../lib/manifest/recipe';
import { secretPartsOf } from '../../../lib/manifest/recipe-parts';
import { Cluster } from '../../../lib/programs/generator/cluster';
import type { Libraries } from '../../../lib/programs/generator/context';
import { bcrypt } from '../../../lib/programs/generator/libraries/bcrypt';
import { pass } from '../../../lib/programs/generator/pass';
import { Log } from '../../../lib/programs/kit/log';

export const TEXT: Value = { type: 'text', length: 16, alphabet: ALPHABETS.alphanumeric };

/** The Secrets of one namespace, with the API server's check of versions. test/real/generator has the real one. */
export class Secrets {
  public readonly log: string[] = [];
  /** Refuses each write to this Secret, and echoes what was sent. */
  public refusing?: string;
  /** Makes every Secret one that the user creates. */
  public shared?: Sharing;
  private readonly stored = new Map<string, any>();
  private version = 1;

  public get(name: string): Record<string, string> | undefined {
    const entries = Object.entries<string>(this.stored.get(name)?.data ?? {});
    const data = entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]);
    return this.stored.has(name) ? Object.fromEntries(data) : undefined;
  }

  public set(name: string, keys: Record<string, string>) {
    const data = Object.entries(keys).map(([key, value]) => [key, Buffer.from(value).toString('base64')]);
    this.merge(name, { data: Object.fromEntries(data) });
  }

  public rotate(what: string) {
    this.merge('values', { metadata: { annotations: { 'hookless.dev/rotate': what } } });
  }

  /** One pass. It gives what the generator waits for. */
  public run(values: Record<string, Value>, recipes: Record<string, Record<string, Template>>) {
    const namespace = 'shop';
    const secrets = Object.entries(recipes).map(([name, keys]) => ({
      namespace,
      name,
      type: 'Opaque',
      labels: {},
      annotations: {},
      keys,
      shared: this.shared,
    }));
    const sourceNames = secretPartsOf(secrets.flatMap(({ keys }) => Object.values(keys).flat())).map(
      ({ secret }) => secret,
    );
    const sources = sourceNames.map((name) => ({ namespace, name }));
    const config = {
      namespace,
      stateName: 'values',
      cronJobName: 'cron',
      values,
      secrets,
      sources,
      bundles: [],
      restarts: [],
    };
    const cluster = new Cluster({
      call: async (method, path, body) => ({ ...this.answer(method, path, body), headers: {}, text: '' }),
    });
    const log = new Log((line) => this.log.push(line));
    return pass(
      { config, configHash: '', sourceNames, required: [], cluster, libraries: { bcrypt } as Libraries, log },
      0,
    );
  }

  private answer(method: string, path: string, body: any) {
    const name = /\/([^/?]+)(?:\?|$)/.exec(path)![1];
    const live = this.stored.get(name);
    if (method === 'GET') return { status: live ? 200 : 404, json: live };
    if (name === this.refusing) {
      const sent = Object.values<string>(body.data).map((value) => `${value} ${atob(value)}`);
      return { status: 403, json: { message: `denied: ${sent}` } };
    }
    if (live && live.metadata.resourceVersion !== body.metadata.resourceVersion) return { status: 409, json: {} };
    return { status: 200, json: this.merge(name, body) };
  }

  private merge(name: string, { data, metadata }: any) {
    const live = this.stored.get(name);
    const merged = (before: object, changes: object) =>
      Object.fromEntries(Object.entries({ ...before, ...changes }).filter(([, value]) => value !== null));
    const labels = merged(live?.metadata.labels, metadata?.labels);
    const annotations = merged(live?.metadata.annotations, metadata?.annotations);
    this.stored.set(name, {
      metadata: { labels, annotations, resourceVersion: String(++this.version) },
      data: merged(live?.data, data),
    });
    return this.stored.get(name);
  }
}
