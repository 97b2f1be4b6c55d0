import { posix } from 'node:path';
import type { FieldShapes, Shape } from '../base/props/shape';
import * as is from '../base/props/shapes';
import { withoutLogins } from '../base/secrets';
import { LOCK_FOLDERS } from '../lock/format';
import { durationFault } from '../manifest/duration';
import { named } from '../manifest/name-shape';
import { DNS_LABEL, DNS_SUBDOMAIN, nameFault, type NameFormat } from '../manifest/names';
import { fluxVersionFault } from './flux/version';
import { OWN_FOLDERS } from './layout';

/** Where Flux finds the repository. */
export interface FluxSourceRef {
  /**
   * The source's kind.
   * @default 'GitRepository'
   */
  readonly kind?: 'GitRepository' | 'OCIRepository' | 'Bucket' | 'ExternalArtifact';
  /** The source's name. */
  readonly name: string;
  /**
   * The source's namespace.
   * @default - that of the wiring
   */
  readonly namespace?: string;
}

/** A ConfigMap or a Secret whose keys are variables. */
export interface FluxVariableSource {
  /** Its kind. */
  readonly kind: 'ConfigMap' | 'Secret';
  /** Its name. */
  readonly name: string;
  /**
   * Carry on if it is missing.
   * @default false
   */
  readonly optional?: boolean;
}

/** Variables for Flux to put in place of `${NAME}`. */
export interface FluxPostBuild {
  /**
   * Values, by name. They are committed.
   * @default {}
   */
  readonly substitute?: Readonly<Record<string, string>>;
  /**
   * ConfigMaps and Secrets with values, in the namespace of the Kustomizations. Later ones win.
   * @default []
   */
  readonly substituteFrom?: readonly FluxVariableSource[];
}

export interface FluxOptions {
  /**
   * The cluster's Flux, such as '2.7'. From 2.7, a change waits only for the earlier waves that changed.
   * @default - wiring that works from 2.5, in which every commit goes through every wave
   */
  readonly version?: string;
  /**
   * The path of `outdir` from the repository's root. A cluster's name is added to it.
   * @default - its path from the folder that synth runs in, such as './dist'
   */
  readonly path?: string;
  /**
   * The source that holds the output.
   * @default { kind: 'GitRepository', name: 'flux-system' }
   */
  readonly sourceRef?: FluxSourceRef;
  /**
   * The namespace of the Kustomizations.
   * @default 'flux-system'
   */
  readonly namespace?: string;
  /**
   * The entry Kustomization's name. Two apps on one cluster need different ones, or a `wiringPrefix`.
   * @default 'hookless'
   */
  readonly name?: string;
  /**
   * The ServiceAccount that Flux applies as.
   * @default - the controller's own
   */
  readonly serviceAccountName?: string;
  /**
   * How often Flux corrects drift. A new commit is applied at once.
   * @default '1h'
   */
  readonly interval?: string;
  /**
   * How soon Flux tries a failed wave again.
   * @default '2m'
   */
  readonly retryInterval?: string;
  /**
   * How long a wave may take to turn healthy.
   * @default '5m'
   */
  readonly timeout?: string;
  /**
   * Check the health of waves that no other wave waits for. With `false` they are Ready once applied, so a stuck one
   * holds none of Flux's workers and raises no alert, and a Kustomization of your own cannot wait for its health.
   * @default true
   */
  readonly waitForLastWaves?: boolean;
  /**
   * The Secret, in the namespace of the Kustomizations, with the keys for waves that hold a SOPS file.
   * Give `{}` if the controller reaches a KMS under its own identity.
   * @default { secretName: 'sops-age' }
   */
  readonly decryption?: {
    /**
     * The Secret with the SOPS keys, in the namespace of the Kustomizations.
     * @default - the controller's own identity, as for a cloud KMS
     */
    readonly secretName?: string;
  };
  /**
   * Variables for every wave.
   * They reach only the objects that ask for them, with `configure(it, { substitute: true })`.
   * @default - nothing is substituted
   */
  readonly postBuild?: FluxPostBuild;
}

export interface ArgoCdOptions {
  /** The repository that holds the output. */
  readonly repoURL: string;
  /**
   * The branch, tag or commit.
   * @default 'HEAD'
   */
  readonly targetRevision?: string;
  /**
   * The path of `outdir` from the repository's root. A cluster's name is added to it.
   * @default - as for Flux
   */
  readonly path?: string;
  /**
   * The namespace of the Applications.
   * @default 'argocd'
   */
  readonly namespace?: string;
  /**
   * The Argo CD project.
   * @default 'default'
   */
  readonly project?: string;
  /**
   * The cluster to deploy to.
   * @default - the one that Argo CD runs in
   */
  readonly destination?:
    | {
        /** The URL of the cluster's API server, as Argo CD knows it. */
        readonly server: string;
      }
    | {
        /** The name under which the cluster is registered in Argo CD. */
        readonly name: string;
      };
  /**
   * Applications that hold several releases, with their waves in one order: the releases of each, by its name.
   * @default - an Application for each release
   */
  readonly sharedApplications?: Readonly<Record<string, readonly string[]>>;
  /**
   * Do not warn of releases that need one in another Application, which Argo CD does not wait for.
   * @default false
   */
  readonly allowUnordered?: boolean;
  /**
   * Your Argo CD has `controller.sync.timeout.seconds` set, so a Job needs no deadline.
   * @default false
   */
  readonly hasSyncTimeout?: boolean;
}

/** Where the output goes, and what applies it. */
export interface OutputProps {
  /**
   * The output folder. Under the cdk8s CLI it must be at or below the CLI's own.
   * @default 'dist'
   */
  readonly outdir?: string;
  /**
   * The lock's folder. Commit it, and keep it outside `outdir`, which `cdk8s synth` wipes.
   * @default 'hookless-lock'
   */
  readonly lockDir?: string;
  /**
   * For a program with an app for each cluster: a sub-folder of both `outdir` and `lockDir`.
   * @default - no sub-folder
   */
  readonly cluster?: string;
  /**
   * Goes before the name of every Kustomization and Application, to tell them from those of another output on the same
   * cluster. `''` is none. To change it once deployed, hand the objects over first.
   * @default - the one in the lock, or none
   */
  readonly wiringPrefix?: string;
  /**
   * The Flux wiring; `false` turns it off.
   * @default - on, with the defaults of `flux bootstrap`
   */
  readonly flux?: FluxOptions | boolean;
  /**
   * The Argo CD wiring: an Application for each release, or for several.
   * @default - off
   */
  readonly argoCd?: ArgoCdOptions;
}

/** An app without a cluster name has folders of these names. */
const RESERVED_FOLDERS: readonly string[] = [...OWN_FOLDERS, ...LOCK_FOLDERS];
const CLUSTER_NAME: NameFormat = { ...DNS_SUBDOMAIN, max: 63 };
/** `<name>-shared-wave-99` becomes a label value. */
const ENTRY_NAME: NameFormat = { ...DNS_LABEL, max: 63 - '-shared-wave-99'.length };
const VARIABLE_NAME: NameFormat = {
  pattern: /^[A-Za-z_]\w*$/,
  max: 253,
  advice: 'letters, digits and "_", with no digit first',
};
const OUTSIDE_REPOSITORY = /^(?:\/|\.\.(?:\/|$)|\w:)/;

/** With forward slashes, and none at the end. */
export function normalizeRepositoryPath(path: string): string {
  return posix.normalize(path.replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
}

/** A duration for Flux or another Go controller. */
export const duration: Shape<string> = is.where(is.text, (text) => durationFault('it', text));

const repositoryPath = is.where(is.text, (path) => {
  if (!OUTSIDE_REPOSITORY.test(normalizeRepositoryPath(path))) return undefined;
  return { message: `"${path}" leaves the repository`, fix: 'give the path from its root, such as ./infra/dist' };
});

const repositoryUrl = is.where(is.text, (url) => {
  if (withoutLogins(url) === url) return undefined;
  return {
    message: 'it holds a password or a token, and the output is committed',
    fix: 'give Argo CD the credentials in a repository Secret',
  };
});

const clusterName = is.where(named(CLUSTER_NAME), (name) => {
  if (!RESERVED_FOLDERS.includes(name)) return undefined;
  return { message: `"${name}" is the name of one of our own folders`, fix: 'choose another' };
});

const fluxVersion = is.where(is.text, fluxVersionFault);

const wiringPrefix = is.where(is.text, (prefix) => (prefix === '' ? undefined : nameFault(prefix, DNS_LABEL)));

const fluxOptions = is.object<FluxOptions>({
  version: fluxVersion,
  path: repositoryPath,
  sourceRef: is.object<FluxSourceRef>({
    kind: is.oneOf(['GitRepository', 'OCIRepository', 'Bucket', 'ExternalArtifact']),
    name: is.required(named(DNS_SUBDOMAIN), "give the source's name"),
    namespace: named(DNS_LABEL),
  }),
  namespace: named(DNS_LABEL),
  name: named(ENTRY_NAME),
  serviceAccountName: named(DNS_SUBDOMAIN),
  interval: duration,
  retryInterval: duration,
  timeout: duration,
  waitForLastWaves: is.flag,
  decryption: is.object<NonNullable<FluxOptions['decryption']>>({ secretName: named(DNS_SUBDOMAIN) }),
  postBuild: is.object<FluxPostBuild>({
    substitute: is.mapOf(is.text, named(VARIABLE_NAME)),
    substituteFrom: is.listOf(
      is.object<FluxVariableSource>({
        kind: is.required(is.oneOf(['ConfigMap', 'Secret'])),
        name: is.required(named(DNS_SUBDOMAIN)),
        optional: is.flag,
      }),
    ),
  }),
});

const argoCdOptions = is.object<ArgoCdOptions>({
  repoURL: is.required(repositoryUrl, 'give the URL of the repository that holds the output'),
  targetRevision: is.text,
  path: repositoryPath,
  namespace: named(DNS_LABEL),
  project: named(DNS_SUBDOMAIN),
  destination: is.ifHas(
    'name',
    is.object<{ readonly name: string }>({ name: is.required(is.text) }),
    is.object<{ readonly server: string }>({ server: is.required(is.text, 'give "server" or "name"') }),
  ),
  sharedApplications: is.mapOf(is.listOf(is.text), named(DNS_LABEL)),
  allowUnordered: is.flag,
  hasSyncTimeout: is.flag,
});

export const OUTPUT_FIELDS: FieldShapes<OutputProps> = {
  outdir: is.text,
  lockDir: is.text,
  cluster: clusterName,
  wiringPrefix,
  flux: is.either(fluxOptions, is.flag),
  argoCd: argoCdOptions,
};
