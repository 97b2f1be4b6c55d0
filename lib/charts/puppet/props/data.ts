import type { PuppetBackupProps } from './ca';
import type {
  PuppetImageContainerOptions,
  PuppetProbes,
  PuppetProgramImage,
  PuppetRollout,
  PuppetTextMap,
  PuppetWorkloadOptions,
} from './common';
import type { PuppetIngress, PuppetService } from './services';
import type { PuppetStorage } from './storage';
import type { SecretRef } from '../../../constructs/secret-ref';

export interface PuppetDbProps extends PuppetWorkloadOptions, PuppetImageContainerOptions, PuppetRollout {
  /**
   * Replaces parts of PuppetDB's image.
   * @default - the image family's PuppetDB
   */
  readonly image?: PuppetProgramImage;
  /**
   * The JVM's largest heap, such as `1Gi`. A `JAVA_ARGS` variable of your own replaces it.
   * @default - up to two thirds of the memory limit; with no limit, 256Mi
   */
  readonly heap?: string;
  /**
   * How many PuppetDB pods run. 0 holds PuppetDB back while its database is restored.
   * @default 1
   */
  readonly replicas?: number;
  /**
   * The PersistentVolumeClaim for the command queue, which replicas cannot share. With `false` the queue lasts as long
   * as the pod.
   * @default - a PersistentVolumeClaim for one replica, `false` for more
   */
  readonly storage?: PuppetStorage | false;
  /**
   * The Service through which servers reach PuppetDB. It also carries the dashboards' ports.
   * @default - a ClusterIP Service on port 8081
   */
  readonly service?: PuppetService;
  /**
   * Opens port 8080, which is the whole API without authentication, beyond the pod.
   * @default false
   */
  readonly exposeHttp?: boolean;
  /**
   * More names for its certificate.
   * @default - none
   */
  readonly dnsNames?: readonly string[];
  /**
   * The common name in the certificate that the stack issues to PuppetDB.
   * @default 'puppetdb'
   */
  readonly certname?: string;
  /**
   * The certnames that may use PuppetDB. The stack's own servers are added when it issues their certificates.
   * @default - any certificate of the CA
   */
  readonly certificateAllowlist?: readonly string[];
  /**
   * Files for `conf.d`, by name. Each replaces the image's file of that name.
   * @default - none
   */
  readonly configs?: PuppetTextMap;
  /**
   * Scripts that the image's entrypoint runs at every start. It runs only those whose name ends in `.sh`.
   * @default - none
   */
  readonly entrypoints?: PuppetTextMap;
  /**
   * Lets clients with a certificate read `/metrics/v2` from other hosts.
   * @default false
   */
  readonly remoteMetrics?: boolean;
  /**
   * The timing of the checks on PuppetDB's container.
   * @default - see each probe
   */
  readonly probes?: PuppetProbes;
}

export interface PuppetDatabaseCredentials {
  /** The Secret that holds the database user's password. */
  readonly secret: SecretRef;
  /**
   * The key of the Secret that holds the password.
   * @default 'password'
   */
  readonly passwordKey?: string;
  /**
   * The key that holds the user's name, in place of `username`.
   * @default - none
   */
  readonly usernameKey?: string;
}

export interface PuppetDatabaseLogin {
  /**
   * The name of the database that PuppetDB keeps its tables in.
   * @default 'puppetdb'
   */
  readonly database?: string;
  /**
   * The PostgreSQL role that PuppetDB logs in as.
   * @default 'puppetdb'
   */
  readonly username?: string;
}

export interface PuppetDatabaseSource {
  /** A snapshot in the repository of `backup`: its id, or `latest`. */
  readonly snapshot: string;
}

/** PostgreSQL on the official image. */
export interface PuppetBundledPostgresProps
  extends PuppetDatabaseLogin, PuppetWorkloadOptions, PuppetImageContainerOptions {
  /**
   * A Secret of yours with the password that PostgreSQL sets and PuppetDB uses.
   * @default - a password made once in the cluster
   */
  readonly credentials?: PuppetDatabaseCredentials;
  /**
   * The PersistentVolumeClaim for the data. With `false` the data lasts as long as the pod.
   * @default - 10Gi in `data-<release>-postgresql-0`, which is the Helm chart's name, so that its data is noticed
   */
  readonly storage?: PuppetStorage | false;
  /**
   * Starts a new database beside the chart's Bitnami data, which is left as it is.
   * Without this the pod stops when it finds such data.
   * @default false
   */
  readonly startBesideBitnamiData?: boolean;
  /**
   * Dumps PuppetDB's database into a restic repository. Its pod has the database's user, nodes and tolerations.
   * @default - none
   */
  readonly backup?: PuppetBackupProps;
  /**
   * Fills an empty volume from a snapshot. A volume that holds a database is never written over.
   * @default - an empty database
   */
  readonly restoreFrom?: PuppetDatabaseSource;
  /**
   * Server settings, such as `max_connections`.
   * @default - none
   */
  readonly settings?: PuppetTextMap;
  /**
   * The timing of the checks on PostgreSQL's container.
   * @default - see each probe
   */
  readonly probes?: PuppetProbes;
}

/** A database that exists, with the extension `pg_trgm`. */
export interface PuppetExternalPostgresProps extends PuppetDatabaseLogin {
  /** The database server's host name. Giving it leaves the bundled PostgreSQL out. */
  readonly host: string;
  /**
   * The port that PuppetDB connects to. Its NetworkPolicy allows this port.
   * @default 5432
   */
  readonly port?: number;
  /** Where PuppetDB reads its password, and optionally its user name. */
  readonly credentials: PuppetDatabaseCredentials;
  /**
   * Parameters of the JDBC URL, such as `sslmode`.
   * @default - none
   */
  readonly parameters?: PuppetTextMap;
}

/** A container in PuppetDB's pod, reached through PuppetDB's Service. It has no login. */
export interface PuppetDashboardProps extends PuppetImageContainerOptions {
  /**
   * The dashboard's HTTP port, in the pod and on PuppetDB's Service.
   * @default - `9090` for Puppetboard, `5000` for OpenVox View
   */
  readonly port?: number;
  /**
   * Publishes the dashboard outside the cluster. It has no login, so put one in front.
   * @default - none
   */
  readonly ingress?: PuppetIngress;
}

export interface PuppetboardProps extends PuppetDashboardProps {
  /**
   * A Secret whose key `SECRET_KEY` signs Puppetboard's sessions.
   * @default - a key made once in the cluster
   */
  readonly secretKey?: SecretRef;
}
