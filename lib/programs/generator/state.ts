import {
  GENERATED_LABEL,
  GENERATOR_ANNOTATION,
  KEEP_ANNOTATIONS,
  type ObjectRef,
} from '../../synth/generator/contract';
import { Failure } from '../kit/failure';
import { parseJson } from '../kit/http';
import { type Cluster, dataOf, describe, type LiveObject } from './cluster';

const STATE_KEY = 'state.json';
const FORMAT = 1;

/** One value. Times are in milliseconds. */
export interface Kept {
  /** Text, bytes or a UUID, in base64. */
  content?: string;
  /** Missing for a CA that was adopted without its key. */
  key?: string;
  certificate?: string;
  /** The certificate's successor. Bundles trust it before anything presents it. */
  next?: { key: string; certificate: string; publishedAt?: number };
  /** Certificates that bundles still trust. */
  former?: { certificate: string; until: number }[];
  /** When the certificate was last replaced, and when its bundle last grew. */
  replacedAt?: number;
  bundleGrewAt?: number;
}

/** What a key of a Secret was last written from. */
export interface Written {
  /** Of the template and its inputs. It is empty while the key is yet to be written. */
  readonly digest: string;
  readonly values: readonly string[];
}

interface Stored {
  readonly format: number;
  readonly values: Record<string, Kept>;
  readonly written: Record<string, Written>;
}

/**
 * The Secret that holds every value. A value is saved here before any other object shows it, and only into the
 * version that was read, so two runs cannot make two passwords.
 */
export class State {
  /** A value stays when it leaves the recipe, since a revert would need it. */
  public readonly values: Map<string, Kept>;
  /** By `namespace/name/key`. */
  public readonly written: Map<string, Written>;
  private saved: string;

  public constructor(
    public readonly ref: ObjectRef,
    private live: LiveObject | undefined,
  ) {
    const text = dataOf(live).get(STATE_KEY)?.toString();
    const stored = text === undefined ? { format: FORMAT, values: {}, written: {} } : (parseJson(text) as Stored);
    if (stored?.format !== FORMAT) {
      throw new Failure(`${describe(ref)} is damaged, or from a newer generator; restore it from a backup`);
    }
    this.values = new Map(Object.entries(stored.values));
    this.written = new Map(Object.entries(stored.written));
    this.saved = this.serialize();
  }

  /** What the user asked to rotate. */
  public get rotations(): string[] {
    const list = this.live?.metadata.annotations?.[GENERATOR_ANNOTATION.rotate] ?? '';
    return list.split(',').flatMap((item) => item.trim() || []);
  }

  public isVersion(other: LiveObject | undefined): boolean {
    return other?.metadata.resourceVersion === this.live?.metadata.resourceVersion;
  }

  /** The request to rotate goes in the same write as the new values, so it is carried out once. */
  public async save(cluster: Cluster): Promise<void> {
    const text = this.serialize();
    // Even an empty state is saved, since a request to rotate has to go on it.
    if (this.live && text === this.saved && this.rotations.length === 0) return;
    const data = { [STATE_KEY]: Buffer.from(text).toString('base64') };
    if (this.live) {
      const annotations = { ...KEEP_ANNOTATIONS, [GENERATOR_ANNOTATION.rotate]: null };
      this.live = await cluster.patch(this.ref, this.live, {
        metadata: { labels: GENERATED_LABEL, annotations },
        data,
      });
    } else {
      const metadata = { labels: GENERATED_LABEL, annotations: KEEP_ANNOTATIONS };
      this.live = await cluster.create(this.ref, { metadata, data });
    }
    this.saved = text;
  }

  private serialize(): string {
    const values = Object.fromEntries(this.values);
    const written = Object.fromEntries(this.written);
    return JSON.stringify({ format: FORMAT, values, written } satisfies Stored);
  }
}
