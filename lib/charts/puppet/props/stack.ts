import type { PuppetCaProps, PuppetExternalCaProps } from './ca';
import type { PuppetCodeProps, PuppetHieraProps } from './code';
import type { PuppetEnvironment, PuppetPodOptions } from './common';
import type { PuppetStorageDefaults } from './storage';
import type {
  PuppetboardProps,
  PuppetBundledPostgresProps,
  PuppetDashboardProps,
  PuppetDbProps,
  PuppetExternalPostgresProps,
} from './data';
import type { PuppetMetricsProps } from './metrics';
import type { PuppetCompilersProps, PuppetMastersProps, PuppetServersProps } from './servers';
import type { ReleaseProps } from '../../../constructs/release-props';
import type { SecretRef } from '../../../constructs/secret-ref';

/** `voxpupuli` is the Puppet 7 and 8 images that the puppetserver chart runs. */
export type PuppetImageFamily = 'openvox' | 'voxpupuli';

/** An optional component is switched on by giving its props, if only `{}`. */
export interface PuppetStackProps extends ReleaseProps {
  /**
   * The value of `app.kubernetes.io/name`, and part of every name.
   * @default 'puppetserver'
   */
  readonly nameOverride?: string;
  /**
   * What the objects' names start with. As in the chart, it is cut to 29 characters.
   * @default - the release's name if it contains `nameOverride`; otherwise both, joined by a dash
   */
  readonly fullnameOverride?: string;
  /**
   * Decides the default images, their user, and how variables are spelt.
   * A server or PuppetDB image from either family's
   * own repository is recognised whatever this says.
   * @default 'openvox'
   */
  readonly imageFamily?: PuppetImageFamily;
  /**
   * Replaces the registry of every image of ours, such as `mirror.example.com/cache`.
   * @default - none
   */
  readonly registryMirror?: string;
  /**
   * Secrets with registry logins, for every pod of the stack.
   * @default - none
   */
  readonly imagePullSecrets?: readonly SecretRef[];
  /**
   * Placement, user and variables for every pod. The variables reach every container but PostgreSQL's.
   * @default - none
   */
  readonly defaults?: PuppetPodOptions & PuppetEnvironment;
  /**
   * Defaults for every PersistentVolumeClaim. PostgreSQL's takes only the class from here.
   * @default - 400Mi, ReadWriteOnce, in the cluster's default class
   */
  readonly storage?: PuppetStorageDefaults;
  /**
   * Gives every component a NetworkPolicy that allows what the stack needs and nothing else.
   * @default false
   */
  readonly networkPolicies?: boolean;
  /**
   * The ports on which pods reach the API server, before and after its Service's translation. For network policies.
   * @default [443, 6443]
   */
  readonly apiServerPorts?: readonly number[];
  /**
   * The cluster's DNS suffix, for the Services' full names in certificates.
   * @default 'cluster.local'
   */
  readonly clusterDomain?: string;
  /**
   * What masters and compilers share: the image, config files, gems, node classifier and reports.
   * @default - the image as it is
   */
  readonly servers?: PuppetServersProps;
  /**
   * The servers that hold the CA.
   * @default - one
   */
  readonly masters?: PuppetMastersProps;
  /**
   * Adds servers that compile catalogs and hold no CA key, so that they can be scaled freely.
   * @default - none: the masters compile
   */
  readonly compilers?: PuppetCompilersProps;
  /**
   * The built-in certificate authority: signing, storage, import and backup.
   * @default - a CA made once, with autosign off
   */
  readonly ca?: PuppetCaProps;
  /**
   * Takes certificates from a CA elsewhere, in place of `ca`.
   * @default - the built-in CA
   */
  readonly externalCa?: PuppetExternalCaProps;
  /**
   * Where Puppet code comes from, and where it is kept.
   * @default - an empty `production` environment on a PersistentVolumeClaim
   */
  readonly code?: PuppetCodeProps;
  /**
   * The global Hiera config, a repository of Hiera data, and eyaml keys.
   * @default - the image's config
   */
  readonly hiera?: PuppetHieraProps;
  /**
   * PuppetDB, which stores facts, catalogs and reports. `false` leaves out both it and PostgreSQL.
   * @default - one PuppetDB
   */
  readonly puppetDb?: PuppetDbProps | false;
  /**
   * PuppetDB's database. With a `host` it is one of yours, and otherwise the stack runs it.
   * @default - bundled
   */
  readonly postgres?: PuppetBundledPostgresProps | PuppetExternalPostgresProps;
  /**
   * Adds the Puppetboard dashboard to PuppetDB's pod.
   * @default - none
   */
  readonly puppetboard?: PuppetboardProps;
  /**
   * Adds the OpenVox View dashboard to PuppetDB's pod.
   * @default - none
   */
  readonly openvoxView?: PuppetDashboardProps;
  /**
   * Adds Prometheus exporters, their ServiceMonitors, and alerts.
   * @default - none
   */
  readonly metrics?: PuppetMetricsProps;
  /**
   * Names of variables, files or keys whose text looks like a secret and is none.
   * @default []
   */
  readonly notSecret?: readonly string[];
}

/** The names of a stack's Services, in its namespace. */
export interface PuppetServiceNames {
  /** For agents' `server` setting: the compilers if there are any, and otherwise the masters. */
  readonly server: string;
  /** For agents' `ca_server` setting: the masters, with the Service's type and ports as given. */
  readonly caServer: string;
  /** The masters, inside the cluster. */
  readonly masters: string;
  /**
   * The compilers' headless Service.
   * @default - absent without compilers
   */
  readonly compilersHeadless?: string;
  /**
   * PuppetDB and its dashboards.
   * @default - absent when PuppetDB is off
   */
  readonly puppetDb?: string;
  /**
   * The bundled database.
   * @default - absent when the stack runs none
   */
  readonly postgres?: string;
}
