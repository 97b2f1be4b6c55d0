import type { IPolicyRule } from 'kubernetes-models/rbac.authorization.k8s.io/v1/PolicyRule';
import type { IAffinity } from 'kubernetes-models/v1/Affinity';
import type { IEnvVar } from 'kubernetes-models/v1/EnvVar';
import type { IPodSecurityContext } from 'kubernetes-models/v1/PodSecurityContext';
import type { IResourceRequirements } from 'kubernetes-models/v1/ResourceRequirements';
import type { ISecurityContext } from 'kubernetes-models/v1/SecurityContext';
import type { IToleration } from 'kubernetes-models/v1/Toleration';
import type { ReleaseProps } from '../../constructs/release-props';
import type { SecretRef } from '../../constructs/secret-ref';
import type { RegistrarSettings } from './registrar/contract';
import type { CaSource, RegistrarOptions } from './registrar/props';

export interface LitmusAgentProps extends ReleaseProps {
  /** The agent's namespace. One namespace holds one agent. */
  readonly namespace: string;
  /**
   * The ChaosCenter to register with.
   * `'none'` is standalone mode: no registrar, subscriber, event-tracker or credentials.
   * `'preregistered'` runs the agent with no registrar, on a Secret and two ConfigMaps that you fill.
   */
  readonly chaosCenter: LitmusChaosCenter | 'none' | 'preregistered';
  /**
   * Whether experiments may reach the whole cluster, or only the agent's namespace.
   * @default 'cluster'
   */
  readonly scope?: 'cluster' | 'namespace';
  /**
   * The tag of the Litmus images.
   * @default '3.29.0'
   */
  readonly version?: string;
  /**
   * Replaces `docker.io` in every default image, such as `mirror.example.com/hub`.
   * @default - none
   */
  readonly registryMirror?: string;
  /**
   * Which of the two groups of CRDs to emit. Leave one out where something else installs it.
   * @default - both
   */
  readonly crds?: LitmusCrds;
  /**
   * For each of the agent's own pods. A component's maps are merged over these; its other fields replace them.
   * @default - none
   */
  readonly defaults?: LitmusPodOptions;
  /**
   * Defaults for the pods that experiments start.
   * @default - see its fields
   */
  readonly experimentPods?: LitmusExperimentPods;
  /**
   * The cluster is OpenShift, which gives each pod its uid. It makes `runAsUser: 'platform'` the default.
   * @default false
   */
  readonly openShift?: boolean;
  /**
   * Takes ChaosCenter's orders and reports results. `false` leaves a component out.
   * @default - on, except in standalone mode
   */
  readonly subscriber?: LitmusComponent | false;
  /**
   * Starts experiments when workloads change.
   * @default - on, except in standalone mode
   */
  readonly eventTracker?: LitmusComponent | false;
  /**
   * Runs ChaosEngines.
   * @default - on
   */
  readonly chaosOperator?: LitmusChaosOperator | false;
  /**
   * Serves results as Prometheus metrics.
   * @default - on
   */
  readonly chaosExporter?: LitmusChaosExporter | false;
  /**
   * Argo Workflows' controller.
   * @default - on
   */
  readonly workflowController?: LitmusWorkflowController | false;
  /**
   * The registrar's pod.
   * @default - see its fields
   */
  readonly registrar?: LitmusRegistrar;
  /**
   * The ServiceAccount `litmus-admin`, which faults run as. `false` leaves it out.
   * @default - made with the operator
   */
  readonly litmusAdmin?: LitmusExperimentAccount | false;
  /**
   * The ServiceAccount `argo-chaos`, which workflows run as. `false` leaves it out.
   * @default - made with the workflow-controller
   */
  readonly argoChaos?: LitmusExperimentAccount | false;
  /**
   * The names of those objects that the registrar fills and you declare yourself: `subscriber-secret`,
   * `subscriber-config` or the workflow-controller's ConfigMap.
   * @default - none
   */
  readonly existing?: readonly string[];
  /**
   * Names of variables, files or keys whose text looks like a secret and is none.
   * @default []
   */
  readonly notSecret?: readonly string[];
}

/** A key of `secret` wins over the setting here. */
export interface LitmusChaosCenter extends RegistrarSettings {
  /** Holds `LITMUS_PASSWORD` or `LITMUS_API_TOKEN`, and any setting that should stay out of Git. */
  readonly secret: SecretRef;
  /** The infrastructure's name in ChaosCenter. Each cluster needs its own. */
  readonly name: string;
  /**
   * Where a private CA's certificates are, in place of `caCertificate`.
   * @default - none
   */
  readonly caFrom?: CaSource;
}

export interface LitmusCrds {
  /**
   * ChaosEngine, ChaosExperiment, ChaosResult and EventTrackerPolicy.
   * @default true
   */
  readonly litmus?: boolean;
  /**
   * The six of Argo Workflows.
   * @default - true, unless the workflow-controller is left out
   */
  readonly argo?: boolean;
}

export interface LitmusPodOptions {
  /**
   * Labels that a node must have to run the pod.
   * @default - none
   */
  readonly nodeSelector?: Readonly<Record<string, string>>;
  /**
   * The node taints that the pod tolerates.
   * @default - none
   */
  readonly tolerations?: readonly IToleration[];
  /**
   * Rules for which nodes the pod runs on, and beside which other pods.
   * @default - none
   */
  readonly affinity?: IAffinity;
  /**
   * The PriorityClass that decides how early the pod is scheduled and how late it is evicted.
   * @default - none
   */
  readonly priorityClassName?: string;
  /**
   * Secrets with registry logins, in the agent's namespace.
   * @default - none
   */
  readonly imagePullSecrets?: readonly SecretRef[];
  /**
   * Annotations on the pod template. A change restarts the pod.
   * @default - none
   */
  readonly podAnnotations?: Readonly<Record<string, string>>;
  /**
   * More labels on the component's objects and pods.
   * @default - none
   */
  readonly labels?: Readonly<Record<string, string>>;
  /**
   * The uid that the pod runs as. `'platform'` leaves it to OpenShift, or else to the image. The registrar's image has
   * only root.
   * @default - 2000; 1000 for the registrar
   */
  readonly runAsUser?: number | 'platform';
  /**
   * Fields of the pod's security context, merged over the default.
   * @default - what Pod Security `restricted` asks for
   */
  readonly podSecurityContext?: IPodSecurityContext;
  /**
   * Fields of the container's security context, merged over the default.
   * @default - what Pod Security `restricted` asks for
   */
  readonly securityContext?: ISecurityContext;
}

/** A workflow's or an experiment's own setting wins over each. */
export interface LitmusExperimentPods {
  /**
   * Put on `litmus-admin` and `argo-chaos`, so that every pod that runs as one of them has them. `[]` gives none.
   * @default - those of the operator for `litmus-admin`, and of the workflow-controller for `argo-chaos`
   */
  readonly imagePullSecrets?: readonly SecretRef[];
  /**
   * Tolerations for the pods of a workflow's steps. A ChaosEngine that a step creates must give its own.
   * @default - none
   */
  readonly tolerations?: readonly IToleration[];
  /**
   * Labels that a node must have to run the pods of a workflow's steps.
   * @default - none
   */
  readonly nodeSelector?: Readonly<Record<string, string>>;
  /**
   * `'delete'` removes a workflow's pods when it ends, and with them the logs that ChaosCenter shows.
   * @default - the pods stay as long as their workflow
   */
  readonly cleanUp?: 'delete' | 'retain';
  /**
   * Delete a workflow, with its pods, this long after it ends. ChaosCenter keeps the result.
   * @default - never
   */
  readonly workflowTtlSeconds?: number;
}

/** Each part that is left out keeps its default. */
export interface LitmusImage {
  /**
   * The image's name with its registry, such as `docker.io/litmuschaos/chaos-operator`.
   * @default - the component's own on Docker Hub, or in `registryMirror`
   */
  readonly repository?: string;
  /**
   * The tag, for an image that should not follow the agent's `version`.
   * @default - the agent's `version`; `v3.3.1` for Argo's images
   */
  readonly tag?: string;
  /**
   * Pins the image's content, as `sha256:...`.
   * @default - the tag alone
   */
  readonly digest?: string;
}

export interface LitmusComponent extends LitmusPodOptions {
  /**
   * Replaces the repository, tag or digest of the component's image.
   * @default - the component's image on Docker Hub
   */
  readonly image?: LitmusImage;
  /**
   * When the kubelet pulls the image.
   * @default - Kubernetes' own: `Always` for the tag `latest`, otherwise `IfNotPresent`
   */
  readonly imagePullPolicy?: 'Always' | 'IfNotPresent' | 'Never';
  /**
   * The container's requests and limits.
   * @default - requests 125m CPU, 300Mi memory and 500Mi of disk; limits 225m, 500Mi and 1Gi
   */
  readonly resources?: IResourceRequirements;
  /**
   * How many pods run. Only the exporter may have more than 1.
   * @default 1
   */
  readonly replicas?: number;
  /**
   * Variables, which replace ours of the same name.
   * @default - none
   */
  readonly env?: readonly IEnvVar[];
  /**
   * The ServiceAccount that the pod runs as.
   * @default - one named like the Deployment, with the rights that the program needs
   */
  readonly serviceAccount?: LitmusServiceAccount;
  /**
   * As in the chart: the label `app.kubernetes.io/name`, and the end of the objects' name.
   * @default - the component's name
   */
  readonly nameOverride?: string;
  /**
   * As in the chart: the objects' whole name.
   * @default - the release's name, then the component's
   */
  readonly fullnameOverride?: string;
}

export interface LitmusServiceAccount {
  /**
   * Whether to make the ServiceAccount. `false` uses one that exists, and grants it nothing.
   * @default true
   */
  readonly create?: boolean;
  /**
   * The name of the ServiceAccount to make or to use.
   * @default - the Deployment's name, or `default` with `create: false`
   */
  readonly name?: string;
  /**
   * Annotations on the ServiceAccount that is made, such as a cloud role.
   * @default - none
   */
  readonly annotations?: Readonly<Record<string, string>>;
}

export interface LitmusExperimentAccount {
  /**
   * Annotations on the ServiceAccount, such as the cloud role for faults that act on a provider's API.
   * @default - none
   */
  readonly annotations?: Readonly<Record<string, string>>;
  /**
   * More rights, throughout the agent's scope.
   * @default - none
   */
  readonly extraRules?: readonly IPolicyRule[];
  /**
   * Extends its rights on Secrets and ConfigMaps from the agent's namespace to every namespace, as the chart does.
   * @default false
   */
  readonly targetSecrets?: boolean;
}

export interface LitmusService {
  /**
   * Whether the metrics port is reachable only in the cluster, on each node, or through a load balancer.
   * @default 'ClusterIP'
   */
  readonly type?: 'ClusterIP' | 'NodePort' | 'LoadBalancer';
  /**
   * The Service's port. The container's never changes.
   * @default - 8080 for the exporter, 9090 for the workflow-controller
   */
  readonly port?: number;
}

export interface LitmusChaosOperator extends LitmusComponent {
  /**
   * The image of the runner pod that the operator starts for each ChaosEngine.
   * @default - `chaos-runner` on Docker Hub
   */
  readonly runnerImage?: LitmusImage;
}

export interface LitmusChaosExporter extends LitmusComponent {
  /**
   * How often your Prometheus scrapes; the exporter keeps a verdict's metric for that long.
   * @default 10
   */
  readonly scrapeIntervalSeconds?: number;
  /**
   * The Service in front of the exporter's metrics.
   * @default - a ClusterIP Service on port 8080
   */
  readonly service?: LitmusService;
  /**
   * A ServiceMonitor for the Prometheus Operator.
   * @default false
   */
  readonly serviceMonitor?: boolean | LitmusServiceMonitor;
  /**
   * A HorizontalPodAutoscaler, in place of `replicas`.
   * @default - none
   */
  readonly autoscaling?: LitmusAutoscaling;
}

export interface LitmusServiceMonitor {
  /**
   * How often Prometheus scrapes the exporter.
   * @default '120s'
   */
  readonly interval?: string;
  /**
   * How long Prometheus waits for one scrape.
   * @default - `30s` with the default interval, otherwise Prometheus' own
   */
  readonly scrapeTimeout?: string;
  /**
   * Labels on the ServiceMonitor, by which your Prometheus selects it.
   * @default - none
   */
  readonly labels?: Readonly<Record<string, string>>;
}

export interface LitmusAutoscaling {
  /**
   * The fewest pods that the autoscaler keeps.
   * @default 1
   */
  readonly minReplicas?: number;
  /** The most pods that the autoscaler starts. */
  readonly maxReplicas: number;
  /**
   * The average CPU use to aim for, in percent of the request.
   * @default - 80, unless `memoryUtilization` is given
   */
  readonly cpuUtilization?: number;
  /**
   * The average memory use to aim for, in percent of the request.
   * @default - none
   */
  readonly memoryUtilization?: number;
}

export interface LitmusWorkflowController extends LitmusComponent {
  /**
   * The name of the ConfigMap that the controller reads its settings from.
   * @default 'workflow-controller-configmap'
   */
  readonly configMapName?: string;
  /**
   * The image of the containers that Argo adds to the pod of each step.
   * @default - `argoexec` on Docker Hub
   */
  readonly executorImage?: LitmusImage;
  /**
   * How Argo watches a step's containers and collects their output.
   * @default 'k8sapi'
   */
  readonly containerRuntimeExecutor?: 'k8sapi' | 'emissary' | 'pns' | 'kubelet' | 'docker';
  /**
   * The least severe messages that the controller logs.
   * @default 'debug'
   */
  readonly logLevel?: 'debug' | 'info' | 'warn' | 'error';
  /**
   * The verbosity of its Kubernetes client.
   * @default 1
   */
  readonly clientLogLevel?: number;
  /**
   * The Service in front of the controller's metrics.
   * @default - a ClusterIP Service on port 9090
   */
  readonly service?: LitmusService;
}

export interface LitmusRegistrar
  extends
    LitmusPodOptions,
    Pick<RegistrarOptions, 'image' | 'imagePullPolicy' | 'resources' | 'intervalSeconds' | 'timeoutSeconds'> {
  /**
   * The name of its objects.
   * @default - the release's name plus `-registrar`
   */
  readonly name?: string;
  /**
   * A PodMonitor for the Prometheus Operator, which collects whether the agent is connected.
   * @default false
   */
  readonly podMonitor?: boolean | LitmusPodMonitor;
}

export interface LitmusPodMonitor {
  /**
   * Labels on the PodMonitor, by which your Prometheus selects it.
   * @default - none
   */
  readonly labels?: Readonly<Record<string, string>>;
}
