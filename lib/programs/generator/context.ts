import type { SecretPart, Template } from '../../manifest/recipe';
import type { BundleTarget, GeneratorConfig, TargetSecret } from '../../synth/generator/contract';
import type { Log } from '../kit/log';
import type { LiveObject } from './cluster';
import type { CertificateRequest } from './libraries/x509';
import type { State } from './state';

/** What Node lacks. Each is a file of its own, which a release ships only if its recipe needs it. */
export interface Libraries {
  signCertificate(request: CertificateRequest): string;
  bcrypt(text: string): string;
}

/** A key of a Secret that the generator makes. */
export interface TargetKey {
  /** `namespace/name/key` */
  readonly id: string;
  readonly secret: TargetSecret;
  readonly key: string;
  readonly template: Template;
  /** What the cluster has, unless that is empty. */
  readonly live?: Buffer;
}

/** One pass's view of the cluster, and what it has found. */
export interface Context {
  readonly config: GeneratorConfig;
  readonly libraries: Libraries;
  readonly log: Log;
  readonly now: number;
  readonly state: State;
  readonly keys: readonly TargetKey[];
  readonly liveSecrets: ReadonlyMap<TargetSecret, LiveObject | undefined>;
  readonly liveBundles: ReadonlyMap<BundleTarget, LiveObject | undefined>;
  /** The keys of the user's Secrets, by `sourceId`. */
  readonly sources: ReadonlyMap<string, Buffer>;
  /** Lines for the log once the state is saved, since until then another run may win. */
  readonly decisions: string[];
  /** What keeps the pass from being the last. */
  readonly waits: string[];
}

export function sourceId({ namespace, secret, key }: SecretPart): string {
  return `${namespace}/${secret}/${key}`;
}

export function describeKey({ secret, key }: TargetKey): string {
  return `the key ${key} of Secret ${secret.namespace}/${secret.name}`;
}
