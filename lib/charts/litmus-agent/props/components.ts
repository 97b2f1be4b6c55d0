import type { RegistrarOptions } from '../registrar/props';
import type { LitmusComponent, LitmusImage, LitmusPodOptions, LitmusService } from './common';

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
