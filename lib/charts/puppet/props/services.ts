import type { IIngressTLS } from 'kubernetes-models/networking.k8s.io/v1/IngressTLS';
import type { IServicePort } from 'kubernetes-models/v1/ServicePort';
import type { PuppetTextMap } from './common';

export interface PuppetServiceMetadata {
  /**
   * Annotations on this object, such as settings for a load balancer or an ingress controller.
   * @default - none
   */
  readonly annotations?: PuppetTextMap;
  /**
   * Labels on this object, merged over the component's.
   * @default - none
   */
  readonly labels?: PuppetTextMap;
}

export interface PuppetService extends PuppetServiceMetadata {
  /**
   * Whether the Service is reachable only in the cluster, on a port of each node, or through a load balancer.
   * @default 'ClusterIP'
   */
  readonly type?: 'ClusterIP' | 'NodePort' | 'LoadBalancer';
  /**
   * The Service's port. The container's never changes.
   * @default - `8140` for servers, `8081` for PuppetDB
   */
  readonly port?: number;
  /**
   * The port on each node, for a NodePort or LoadBalancer Service.
   * @default - chosen by the cluster
   */
  readonly nodePort?: number;
  /**
   * More ports on the Service, such as those of your own sidecars.
   * @default - none
   */
  readonly extraPorts?: readonly IServicePort[];
  /**
   * A fixed address inside the cluster, or `None` for a headless Service.
   * @default - chosen by the cluster
   */
  readonly clusterIP?: string;
  /**
   * The address to ask the load balancer for, where the provider supports that.
   * @default - chosen by the cluster
   */
  readonly loadBalancerIP?: string;
  /**
   * The CIDR ranges of the clients that the load balancer lets in.
   * @default - anyone
   */
  readonly loadBalancerSourceRanges?: readonly string[];
}

export interface PuppetIngress extends PuppetServiceMetadata {
  /** The addresses to route, each as `host` or `host/path`. A server's hosts are added to its certificate. */
  readonly hosts: readonly string[];
  /**
   * The IngressClass, which chooses the controller that serves this Ingress.
   * @default - the cluster's default class
   */
  readonly className?: string;
  /**
   * How the paths in `hosts` are matched.
   * @default 'Prefix'
   */
  readonly pathType?: 'Prefix' | 'Exact' | 'ImplementationSpecific';
  /**
   * The hosts that the controller serves over TLS, and the existing Secrets with their certificates.
   * @default - none
   */
  readonly tls?: readonly IIngressTLS[];
}

/** A Gateway, or one of its listeners. */
export interface PuppetGatewayReference {
  /** The name of the Gateway that the route attaches to. */
  readonly name: string;
  /**
   * The Gateway's namespace. If it is another one, the listener must allow routes from the stack's.
   * @default - the stack's
   */
  readonly namespace?: string;
  /**
   * The listener's name.
   * @default - every listener that allows the route
   */
  readonly sectionName?: string;
  /**
   * Attaches the route only to listeners on this port.
   * @default - any
   */
  readonly port?: number;
  /**
   * The API group of the parent, for one that is not a Gateway.
   * @default 'gateway.networking.k8s.io'
   */
  readonly group?: string;
  /**
   * The kind of the parent, for one that is not a Gateway.
   * @default 'Gateway'
   */
  readonly kind?: string;
}

/** A TLSRoute of the Gateway API. The listener's `tls.mode` must be `Passthrough`. */
export interface PuppetTlsRoute extends PuppetServiceMetadata {
  /** The names that agents connect to. They are added to the server's certificate. */
  readonly hosts: readonly string[];
  /** The Gateways or listeners that take agents' connections for this route. */
  readonly parentRefs: readonly PuppetGatewayReference[];
  /**
   * The API version of the TLSRoute. Before Gateway API 1.5 it is in the experimental channel, as `v1alpha2`.
   * @default 'v1'
   */
  readonly version?: 'v1' | 'v1alpha3' | 'v1alpha2';
}
