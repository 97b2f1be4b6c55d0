import type { IContainer, IPodSpec } from 'kubernetes-models/v1';
import type { SecretRef } from '../../../constructs/secret-ref';
import type { AgentLayout, Labels, RegistrarSettings } from './contract';

/** A key of a Secret or ConfigMap, in the agent's namespace, that holds PEM certificates. */
export type CaSource = (
  | {
      /** The Secret that holds the certificates. */
      readonly secret: SecretRef;
    }
  | {
      /** The name of an existing ConfigMap that holds the certificates. */
      readonly configMap: string;
    }
) & {
  /**
   * The key that holds them.
   * @default 'ca.crt'
   */
  readonly key?: string;
};

/** The registrar's own pod. */
export interface RegistrarOptions extends Readonly<
  Pick<IPodSpec, 'nodeSelector' | 'tolerations' | 'affinity' | 'priorityClassName' | 'imagePullSecrets'>
> {
  /**
   * Any image with Node 20 or later on its path.
   * @default - a pinned `node` image from Docker Hub
   */
  readonly image?: string;
  /**
   * When the kubelet pulls the image.
   * @default 'IfNotPresent'
   */
  readonly imagePullPolicy?: IContainer['imagePullPolicy'];
  /**
   * The container's requests and limits.
   * @default - requests 10m CPU and 64Mi; limit 192Mi
   */
  readonly resources?: IContainer['resources'];
  /**
   * More labels on the registrar's pod.
   * @default - none
   */
  readonly podLabels?: Labels;
  /**
   * Annotations on the registrar's pod.
   * @default - none
   */
  readonly podAnnotations?: Labels;
  /**
   * Merged over the default.
   * @default - user 1000, and what Pod Security `restricted` asks for
   */
  readonly podSecurityContext?: IPodSpec['securityContext'];
  /**
   * Merged over the default.
   * @default - a read-only root, and what Pod Security `restricted` asks for
   */
  readonly securityContext?: IContainer['securityContext'];
  /**
   * The time between two passes, in each of which the registrar checks and repairs the connection.
   * @default 60
   */
  readonly intervalSeconds?: number;
  /**
   * The time limit of each call to ChaosCenter or the API server.
   * @default 15
   */
  readonly timeoutSeconds?: number;
}

export interface RegistrarProps extends RegistrarOptions {
  /** Holds `LITMUS_PASSWORD` or `LITMUS_API_TOKEN`, and any setting. */
  readonly secret: SecretRef;
  readonly settings: RegistrarSettings;
  readonly agent: AgentLayout;
  /**
   * Wins over `settings.caCertificate`.
   * @default - none
   */
  readonly caFrom?: CaSource;
  /**
   * The name of its Deployment, ServiceAccount, Role, binding and Lease.
   * @default - the release's name plus `-registrar`
   */
  readonly name?: string;
  /**
   * Labels for all its objects.
   * @default - none
   */
  readonly labels?: Labels;
  /**
   * Those of the objects that it fills which the user declares, by name.
   * @default - the registrar declares all three, without data
   */
  readonly existing?: readonly string[];
  /** @default - none */
  readonly podMonitor?: { readonly labels?: Labels };
}
