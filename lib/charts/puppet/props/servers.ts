import type { IServicePort } from 'kubernetes-models/v1/ServicePort';
import type { PuppetGems, PuppetNodeClassifier, PuppetReports } from './additions';
import type {
  PuppetContainerOptions,
  PuppetProbes,
  PuppetProgramImage,
  PuppetRollout,
  PuppetTextMap,
  PuppetWorkloadOptions,
} from './common';
import type { PuppetIngress, PuppetService, PuppetServiceMetadata, PuppetTlsRoute } from './services';
import type { PuppetStorage, PuppetStorageDefaults } from './storage';
import type { SecretRef } from '../../../constructs/secret-ref';

export interface PuppetServerFiles {
  /**
   * Files for `conf.d`, by name. Each replaces the image's file of that name, and stays writable for the entrypoint.
   * @default - none
   */
  readonly configs?: PuppetTextMap;
  /**
   * Scripts that the image's entrypoint runs at every start, after its own steps. It runs only those whose name ends
   * in `.sh`. A name may start with one of the image's stages, such as `pre-default/`.
   * @default - none
   */
  readonly entrypoints?: PuppetTextMap;
  /**
   * Settings for the `[main]` section of puppet.conf.
   * @default - none
   */
  readonly settings?: PuppetTextMap;
}

/** What masters and compilers have in common. */
export interface PuppetServersProps extends PuppetServerFiles {
  /**
   * Replaces parts of the Puppet Server image, for masters and compilers alike.
   * @default - the image family's server
   */
  readonly image?: PuppetProgramImage;
  /**
   * Ruby gems to install in the servers that compile catalogs.
   * @default - the image's
   */
  readonly gems?: PuppetGems;
  /**
   * A program that tells the servers that compile which classes each node gets.
   * @default - none
   */
  readonly nodeClassifier?: PuppetNodeClassifier;
  /**
   * Where the servers send the reports of agents' runs.
   * @default - to PuppetDB, or to the log if that is off
   */
  readonly reports?: PuppetReports;
  /**
   * Shell text that runs before the server, unprivileged, with the server's mounts.
   * @default - none
   */
  readonly initScript?: string;
  /**
   * Secrets that your Puppet code or scripts read. Each is mounted at `/etc/puppetlabs/secrets/<name>`.
   * @default - none
   */
  readonly secrets?: readonly SecretRef[];
}

export interface PuppetAutoscaling {
  /**
   * The fewest pods that the autoscaler keeps.
   * @default 1
   */
  readonly minReplicas?: number;
  /**
   * The most pods that the autoscaler starts.
   * @default 3
   */
  readonly maxReplicas?: number;
  /**
   * The average CPU use to aim for, in percent of the request. With `false`, CPU is not considered.
   * @default 75
   */
  readonly cpuUtilization?: number | false;
  /**
   * The average memory use to aim for, in percent of the request. A JVM seldom gives memory back, so this rarely scales
   * down.
   * @default - not used
   */
  readonly memoryUtilization?: number;
}

/** One of the two. */
export interface PuppetDisruptionBudget {
  /**
   * How many pods, or what percentage, must stay ready during a drain.
   * @default - `maxUnavailable` applies
   */
  readonly minAvailable?: number | string;
  /**
   * How many pods, or what percentage, a drain may take down at once.
   * @default - 1, unless `minAvailable` is given
   */
  readonly maxUnavailable?: number | string;
}

/** Files given here are merged over those in the stack's `servers`. */
export interface PuppetServerPoolProps
  extends PuppetWorkloadOptions, PuppetContainerOptions, PuppetRollout, PuppetServerFiles {
  /**
   * How many server pods run. Scale with compilers, since several masters share one CA volume.
   * @default 1
   */
  readonly replicas?: number;
  /**
   * The JVM's largest heap, such as `2Gi`. A `JAVA_ARGS` variable of your own replaces it.
   * @default - up to two thirds of the memory limit; with no limit, 512Mi and as much for each JRuby
   */
  readonly heap?: string;
  /**
   * How many JRuby instances a pod has, and so how many catalogs it compiles at once.
   * @default - one for each CPU of the limit, or else of the request, as far as the heap holds them
   */
  readonly jrubies?: number;
  /**
   * Adds a HorizontalPodAutoscaler, in place of `replicas`.
   * @default - none
   */
  readonly autoscaling?: PuppetAutoscaling;
  /**
   * Adds a PodDisruptionBudget, if there can be more than one pod.
   * @default - none
   */
  readonly disruptionBudget?: PuppetDisruptionBudget;
  /**
   * Keeps the pods on different nodes.
   * @default - the scheduler's choice
   */
  readonly spread?: 'preferred' | 'required';
  /**
   * More names for the servers' certificates. The Services' names are always there.
   * @default - none
   */
  readonly dnsNames?: readonly string[];
  /**
   * The common name in the certificate that these servers share.
   * @default - `'puppet'` for masters, `'puppet-compiler'` for compilers
   */
  readonly certname?: string;
  /**
   * The Service that agents connect to.
   * @default - a ClusterIP Service on port 8140
   */
  readonly service?: PuppetService;
  /**
   * Routes agents to these servers through an Ingress. Its controller must pass TLS through.
   * @default - none
   */
  readonly ingress?: PuppetIngress;
  /**
   * Routes agents to these servers through a Gateway. Its listener must pass TLS through.
   * @default - none
   */
  readonly tlsRoute?: PuppetTlsRoute;
  /**
   * The timing of the checks on the server's container.
   * @default - see each probe
   */
  readonly probes?: PuppetProbes;
}

export interface PuppetMastersProps extends PuppetServerPoolProps {
  /**
   * Whether masters get code, Hiera's config and the eyaml keys.
   * @default - only when there are no compilers
   */
  readonly compile?: boolean;
  /**
   * A PersistentVolumeClaim for the filebucket and for stored reports.
   * @default - they last as long as the container
   */
  readonly dataStorage?: PuppetStorage;
}

export interface PuppetCompilersProps extends PuppetServerPoolProps {
  /**
   * The kind of workload. In a StatefulSet each compiler has PersistentVolumeClaims of its own, so its code outlasts a
   * restart.
   * @default 'Deployment'
   */
  readonly kind?: 'Deployment' | 'StatefulSet';
  /**
   * For a StatefulSet: whether compilers start one after another or all at once.
   * @default 'OrderedReady'
   */
  readonly podManagementPolicy?: 'OrderedReady' | 'Parallel';
  /**
   * For a StatefulSet: each compiler's two PersistentVolumeClaims, one for code and one for its filebucket and stored
   * reports.
   * @default - the stack's `storage`
   */
  readonly storage?: PuppetStorageDefaults;
  /**
   * The headless Service, whose DNS name resolves to the compilers' own addresses.
   * @default - port 443, leading to 8140
   */
  readonly headlessService?: PuppetServiceMetadata & {
    /**
     * Replaces the Service's ports.
     * @default - port 443, leading to 8140
     */
    readonly ports?: readonly IServicePort[];
  };
}
