import type { IConstruct } from 'constructs';
import type { IPolicyRule } from 'kubernetes-models/rbac.authorization.k8s.io/v1/PolicyRule';
import type { IResourceRequirements } from 'kubernetes-models/v1/ResourceRequirements';
import type { IToleration } from 'kubernetes-models/v1/Toleration';
import type { SecretRef } from '../../../constructs/secret-ref';
import type { LitmusAgent } from '../litmus-agent';
import type { LitmusImage } from '../props';

export interface LitmusExperimentProps {
  /** The agent whose operator runs the experiment, or `'existing'` for one that is installed by other means. */
  readonly agent: LitmusAgent | 'existing';
  /** A construct that holds one workload, or a workload by its name or label. */
  readonly target: IConstruct | LitmusTarget;
  /** What to do to the target. */
  readonly fault: LitmusFault;
  /**
   * The name of all the experiment's objects, at most 48 characters.
   * @default - the release's name and the construct's id
   */
  readonly name?: string;
  /**
   * What must hold for the verdict to be `Pass`.
   * @default - none
   */
  readonly probes?: readonly LitmusProbe[];
  /**
   * The target's pods must be ready before the fault, and again after it.
   * @default true
   */
  readonly healthCheck?: boolean;
  /**
   * When to run, as a CronJob's schedule.
   * @default - once for each change of `target`, `fault`, `probes`, `healthCheck` or `rerunToken`
   */
  readonly schedule?: string;
  /**
   * The schedule's time zone, such as `Europe/Berlin`.
   * @default - the control plane's
   */
  readonly timeZone?: string;
  /**
   * Any text, such as the target's version. Change it to run an experiment without a schedule again.
   * @default - none
   */
  readonly rerunToken?: string;
  /**
   * Start no run. One that is under way goes on.
   * @default false
   */
  readonly suspend?: boolean;
  /**
   * The pods that a run starts.
   * @default - see its fields
   */
  readonly pods?: LitmusRunPods;
  /**
   * More rights in the target's namespace, such as those that a command probe needs.
   * @default - none
   */
  readonly extraRules?: readonly IPolicyRule[];
}

export interface LitmusTarget {
  /** The workload's kind. */
  readonly kind: 'Deployment' | 'StatefulSet' | 'DaemonSet' | 'Rollout' | 'DeploymentConfig';
  /**
   * The workload's name.
   * @default - give `labels`
   */
  readonly name?: string;
  /**
   * One label of its pods. Litmus takes several as alternatives, so a second is refused.
   * @default - give `name`
   */
  readonly labels?: Readonly<Record<string, string>>;
  /**
   * The workload's namespace, where the experiment runs too.
   * @default - the release's
   */
  readonly namespace?: string;
}

/** Exactly one of these. */
export interface LitmusFault {
  /**
   * Deletes pods.
   * @default - another fault
   */
  readonly podDelete?: LitmusPodDelete;
  /**
   * Uses up a container's CPU. It starts a privileged pod.
   * @default - another fault
   */
  readonly cpuHog?: LitmusCpuHog;
  /**
   * Uses up a container's memory. It starts a privileged pod.
   * @default - another fault
   */
  readonly memoryHog?: LitmusMemoryHog;
  /**
   * Delays the packets that pods send. It starts a privileged pod.
   * @default - another fault
   */
  readonly networkLatency?: LitmusNetworkLatency;
  /**
   * Any other fault, from its ChaosExperiment.
   * @default - another fault
   */
  readonly file?: LitmusFaultFile;
}

export interface LitmusFaultOptions {
  /**
   * How long the fault lasts.
   * @default - 30 for `podDelete`, otherwise 60
   */
  readonly durationSeconds?: number;
  /**
   * The share of the target's pods that are hit at once.
   * @default - one pod
   */
  readonly podsPercent?: number;
}

export interface LitmusPodDelete extends LitmusFaultOptions {
  /**
   * The wait after each deletion. Deletions repeat until the duration is over.
   * @default 10
   */
  readonly intervalSeconds?: number;
  /**
   * Give the pods no time to shut down.
   * @default false
   */
  readonly force?: boolean;
}

export interface LitmusPrivilegedFaultOptions extends LitmusFaultOptions {
  /**
   * The container to hit.
   * @default - the pod's first
   */
  readonly container?: string;
  /**
   * The nodes' container runtime.
   * @default 'containerd'
   */
  readonly runtime?: 'containerd' | 'crio' | 'docker';
  /**
   * The runtime's socket on the node. On k3s and RKE2 it is `/run/k3s/containerd/containerd.sock`.
   * @default - the runtime's usual one
   */
  readonly socketPath?: string;
}

export interface LitmusCpuHog extends LitmusPrivilegedFaultOptions {
  /**
   * How many cores to keep busy.
   * @default 1
   */
  readonly cores?: number;
  /**
   * How busy to keep each core.
   * @default 100
   */
  readonly loadPercent?: number;
}

export interface LitmusMemoryHog extends LitmusPrivilegedFaultOptions {
  /**
   * How much memory to take. It counts against the container's limit.
   * @default 500
   */
  readonly mebibytes?: number;
}

export interface LitmusNetworkLatency extends LitmusPrivilegedFaultOptions {
  /**
   * The delay.
   * @default 2000
   */
  readonly latencyMs?: number;
  /**
   * How much the delay varies.
   * @default 0
   */
  readonly jitterMs?: number;
  /**
   * Delay only packets to these hosts, and to `destinationIps`.
   * @default - all packets, unless `destinationIps` is given
   */
  readonly destinationHosts?: readonly string[];
  /**
   * The same for addresses and CIDR ranges.
   * @default - all packets, unless `destinationHosts` is given
   */
  readonly destinationIps?: readonly string[];
  /**
   * The pod's network interface.
   * @default 'eth0'
   */
  readonly networkInterface?: string;
}

export interface LitmusFaultFile {
  /** A YAML or JSON file with a ChaosExperiment. A relative path starts at the folder that synth runs in. */
  readonly path: string;
  /**
   * The ChaosExperiment's name in the file.
   * @default - the file's only one
   */
  readonly name?: string;
  /**
   * The fault's settings, which replace the file's variables of the same name.
   * @default - the file's
   */
  readonly env?: Readonly<Record<string, string>>;
  /**
   * Grant the file's permissions in every namespace, as a fault with `scope: Cluster` asks.
   * @default - false, and such a fault is refused
   */
  readonly clusterWide?: boolean;
}

/** It has exactly one of `http`, `command`, `prometheus` and `resource`. */
export interface LitmusProbe {
  /** Its name in the result. */
  readonly name: string;
  /**
   * When it runs: before the fault (`SOT`), after it (`EOT`), both (`Edge`), again and again from before it to after
   * it (`Continuous`), or while it lasts (`OnChaos`).
   * @default 'Edge'
   */
  readonly mode?: 'SOT' | 'EOT' | 'Edge' | 'Continuous' | 'OnChaos';
  /**
   * Asks for a URL.
   * @default - another kind of probe
   */
  readonly http?: LitmusHttpProbe;
  /**
   * Runs a script in the experiment's pod.
   * @default - another kind of probe
   */
  readonly command?: LitmusCommandProbe;
  /**
   * Queries Prometheus.
   * @default - another kind of probe
   */
  readonly prometheus?: LitmusPrometheusProbe;
  /**
   * Looks for objects in the target's namespace. The experiment's Role gets the right to.
   * @default - another kind of probe
   */
  readonly resource?: LitmusResourceProbe;
  /**
   * The time limit of an attempt.
   * @default 10
   */
  readonly timeoutSeconds?: number;
  /**
   * The wait between attempts, and between the rounds of a repeated probe.
   * @default 2
   */
  readonly intervalSeconds?: number;
  /**
   * How often to try before the probe fails.
   * @default 1
   */
  readonly attempts?: number;
  /**
   * End the experiment as soon as the probe fails.
   * @default false
   */
  readonly stopOnFailure?: boolean;
}

export interface LitmusHttpProbe {
  /** An `http` or `https` address. */
  readonly url: string;
  /**
   * The status that passes.
   * @default 200
   */
  readonly status?: number;
  /**
   * Send a POST with this text.
   * @default - send a GET
   */
  readonly body?: string;
  /**
   * The body's type.
   * @default 'application/json'
   */
  readonly contentType?: string;
  /**
   * Do not verify the server's certificate.
   * @default false
   */
  readonly skipTlsVerify?: boolean;
}

export interface LitmusCommandProbe {
  /** A script for `sh`. It must exit with 0. */
  readonly script: string;
  /** What it must print. */
  readonly expect: LitmusComparison;
}

export interface LitmusPrometheusProbe {
  /** Prometheus' address. */
  readonly url: string;
  /** PromQL that gives one number. */
  readonly query: string;
  /** What that number must be. */
  readonly expect: LitmusComparison;
}

export interface LitmusComparison {
  /** A sign compares numbers, and a word compares text. */
  readonly criteria:
    '==' | '!=' | '<' | '<=' | '>' | '>=' | 'equal' | 'notEqual' | 'contains' | 'matches' | 'notMatches';
  /** What the result is compared with. */
  readonly value: number | string;
}

export interface LitmusResourceProbe {
  /** The API group and version of the objects, such as `v1` or `apps/v1`. */
  readonly apiVersion: string;
  /** The plural in lower case, such as `configmaps`. */
  readonly resource: string;
  /**
   * The objects' names.
   * @default - whatever the selectors match
   */
  readonly names?: readonly string[];
  /**
   * Chooses the objects by label, such as `app=web`.
   * @default - none
   */
  readonly labelSelector?: string;
  /**
   * Chooses the objects by field, such as `status.phase=Running`.
   * @default - none
   */
  readonly fieldSelector?: string;
  /**
   * Whether the objects must exist or must not.
   * @default 'present'
   */
  readonly expect?: 'present' | 'absent';
}

export interface LitmusRunPods {
  /**
   * Litmus's `go-runner`, which holds the faults and `kubectl`. A fault from a file keeps the file's image.
   * @default - that of the agent's `version`, from its `registryMirror`
   */
  readonly image?: LitmusImage;
  /**
   * When the kubelet pulls the image, for every pod of a run.
   * @default 'IfNotPresent'
   */
  readonly imagePullPolicy?: 'Always' | 'IfNotPresent' | 'Never';
  /**
   * Secrets with registry logins, in the target's namespace.
   * @default - those of the agent's `litmus-admin`, if the target is in the agent's namespace
   */
  readonly imagePullSecrets?: readonly SecretRef[];
  /**
   * Labels that a node must have to run the pods. The privileged pods ignore it, and run on their target's node.
   * @default - the agent's `experimentPods`, or else its `defaults`
   */
  readonly nodeSelector?: Readonly<Record<string, string>>;
  /**
   * The taints that the pods tolerate.
   * @default - the agent's `experimentPods`, or else its `defaults`
   */
  readonly tolerations?: readonly IToleration[];
  /**
   * Annotations on the pods, such as one that keeps out a mesh's sidecar, with which a pod may never complete.
   * @default - none
   */
  readonly annotations?: Readonly<Record<string, string>>;
  /**
   * The requests and limits of each container.
   * @default - requests 50m CPU and 64Mi; limit 256Mi
   */
  readonly resources?: IResourceRequirements;
  /**
   * `'platform'` leaves the uid to OpenShift.
   * @default - the agent's `defaults`; `'platform'` with its `openShift`; or else 2000
   */
  readonly runAsUser?: number | 'platform';
  /**
   * Whether a run's pods, and so their logs, stay until the next run.
   * @default - the agent's `experimentPods`, or `'retain'`
   */
  readonly cleanUp?: 'retain' | 'delete';
}
