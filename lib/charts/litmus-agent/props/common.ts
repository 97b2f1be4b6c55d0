import type { IAffinity } from 'kubernetes-models/v1/Affinity';
import type { IEnvVar } from 'kubernetes-models/v1/EnvVar';
import type { IPodSecurityContext } from 'kubernetes-models/v1/PodSecurityContext';
import type { IResourceRequirements } from 'kubernetes-models/v1/ResourceRequirements';
import type { ISecurityContext } from 'kubernetes-models/v1/SecurityContext';
import type { IToleration } from 'kubernetes-models/v1/Toleration';
import type { SecretRef } from '../../../constructs/secret-ref';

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
