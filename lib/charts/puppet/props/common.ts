import type { IDeploymentStrategy } from 'kubernetes-models/apps/v1/DeploymentStrategy';
import type { INetworkPolicyEgressRule } from 'kubernetes-models/networking.k8s.io/v1/NetworkPolicyEgressRule';
import type { INetworkPolicyIngressRule } from 'kubernetes-models/networking.k8s.io/v1/NetworkPolicyIngressRule';
import type { INetworkPolicyPeer } from 'kubernetes-models/networking.k8s.io/v1/NetworkPolicyPeer';
import type { IAffinity } from 'kubernetes-models/v1/Affinity';
import type { IContainer } from 'kubernetes-models/v1/Container';
import type { IResourceRequirements } from 'kubernetes-models/v1/ResourceRequirements';
import type { IToleration } from 'kubernetes-models/v1/Toleration';
import type { ITopologySpreadConstraint } from 'kubernetes-models/v1/TopologySpreadConstraint';
import type { IVolume } from 'kubernetes-models/v1/Volume';
import type { IVolumeMount } from 'kubernetes-models/v1/VolumeMount';
import type { SecretRef } from '../../../constructs/secret-ref';

/** Labels, annotations, or files by name. */
export type PuppetTextMap = Readonly<Record<string, string>>;

/** Each part that is left out keeps the component's default. */
export interface PuppetImage {
  /**
   * The image's name with its registry, such as `ghcr.io/openvoxproject/openvoxserver`.
   * @default - the component's own
   */
  readonly repository?: string;
  /**
   * The image's tag. Give it beside a digest too: the uid that an OpenVox image needs is read from its version.
   * @default - the component's own, or none if you give a `digest`
   */
  readonly tag?: string;
  /**
   * Pins the image's content, as `sha256:...`.
   * @default - the tag alone
   */
  readonly digest?: string;
  /**
   * When the kubelet pulls the image.
   * @default 'IfNotPresent'
   */
  readonly pullPolicy?: 'Always' | 'IfNotPresent' | 'Never';
}

/**
 * How a server's or PuppetDB's image starts: as root with `PUPPET*` variables (`voxpupuli`), as root with `OPENVOX*`
 * variables, or as the user that is named.
 */
export type PuppetImageGeneration = 'voxpupuli' | 'openvox-root' | 'openvox-1001' | 'openvox-64604';

/** The image of a server or of PuppetDB. */
export interface PuppetProgramImage extends PuppetImage {
  /**
   * How the image starts, and as which user. State it for an image or a tag that the library does not know. An image
   * that you build has the generation of its base.
   * @default - read from the repository and the tag, with a warning where that is a guess
   */
  readonly generation?: PuppetImageGeneration;
}

/** One key of a Secret. */
export interface PuppetSecretKey {
  /** The Secret that holds the value, in the stack's namespace. */
  readonly secret: SecretRef;
  /** The key of the Secret whose value is used. */
  readonly key: string;
}

export interface PuppetEnvironment {
  /**
   * Variables. Either image family's spelling of a name works (`PUPPETSERVER_JAVA_ARGS`, `OPENVOXSERVER_JAVA_ARGS`).
   * @default - none
   */
  readonly env?: Readonly<Record<string, string | PuppetSecretKey>>;
  /**
   * Secrets whose keys become variables, as they are spelt.
   * @default - none
   */
  readonly envFrom?: readonly SecretRef[];
}

export interface PuppetContainerOptions extends PuppetEnvironment {
  /**
   * The container's requests and limits. For a server or PuppetDB, the JVM's heap follows the memory limit.
   * @default - requests that fit the program, and limits only where the pod's main container has them
   */
  readonly resources?: IResourceRequirements;
}

/** A container that has an image of its own. */
export interface PuppetImageContainerOptions extends PuppetContainerOptions {
  /**
   * Replaces the repository, tag, digest or pull policy of the container's image.
   * @default - see [Images](puppet.md#images)
   */
  readonly image?: PuppetImage;
}

/** Numeric ids, or `'platform'` to leave them to OpenShift. */
export type PuppetRunAs =
  | 'platform'
  | {
      /**
       * The uid of the pod's processes.
       * @default - the image's own user
       */
      readonly user?: number;
      /**
       * The primary gid of the pod's processes.
       * @default - 0 on OpenVox images, which grant access through it; otherwise the user's id
       */
      readonly group?: number;
      /**
       * The group that Kubernetes gives write access to the pod's volumes.
       * @default - the user's id
       */
      readonly fsGroup?: number;
    };

/**
 * Where and as whom a pod runs.
 * A component's maps are merged over the stack's `defaults`; its other fields replace them.
 */
export interface PuppetPodOptions {
  /**
   * Labels that a node must have to run the pod.
   * @default - none
   */
  readonly nodeSelector?: PuppetTextMap;
  /**
   * Rules for which nodes the pod runs on, and beside which other pods.
   * @default - none, except that pods which share a ReadWriteOnce PersistentVolumeClaim are kept on one node
   */
  readonly affinity?: IAffinity;
  /**
   * The node taints that the pod tolerates.
   * @default - none
   */
  readonly tolerations?: readonly IToleration[];
  /**
   * Spreads the pods over zones or nodes. A constraint without a `labelSelector` selects the component's own pods.
   * @default - none
   */
  readonly topologySpreadConstraints?: readonly ITopologySpreadConstraint[];
  /**
   * The PriorityClass that decides how early the pod is scheduled and how late it is evicted.
   * @default - none
   */
  readonly priorityClassName?: string;
  /**
   * Annotations on the pod template. A change restarts the pods.
   * @default - none
   */
  readonly podAnnotations?: PuppetTextMap;
  /**
   * The user and groups that the pod runs as. `'platform'` leaves them to OpenShift.
   * @default - the image's own user
   */
  readonly runAs?: PuppetRunAs;
  /**
   * Requests and limits for each sidecar and init container that the stack adds, unless it has `resources` of its own.
   * @default - small requests, and limits where the main container has them
   */
  readonly helperResources?: IResourceRequirements;
}

export interface PuppetServiceAccount {
  /**
   * The name of the ServiceAccount to make or to use. Several components may name the same one.
   * @default - named after the component
   */
  readonly name?: string;
  /**
   * Whether to make the ServiceAccount. `false` uses one that exists, and still binds the pod's Role to it.
   * @default true
   */
  readonly create?: boolean;
  /**
   * Annotations on the ServiceAccount that is made, such as a cloud role.
   * @default - none
   */
  readonly annotations?: PuppetTextMap;
  /**
   * Gives the ServiceAccount's token to every container of the pod, not only to those of the stack that need it.
   * @default false
   */
  readonly mountToken?: boolean;
}

export interface PuppetNetworkPolicy {
  /**
   * The directions of traffic that the policy restricts. One that is left out stays open.
   * @default ['Ingress', 'Egress']
   */
  readonly policyTypes?: readonly ('Ingress' | 'Egress')[];
  /**
   * Who may reach the ports meant for clients outside the stack: Puppet's on a server,
   * and the dashboards', the metrics' and an exposed HTTP port.
   * @default - anyone
   */
  readonly clients?: readonly INetworkPolicyPeer[];
  /**
   * Rules for incoming traffic, added to those that the stack needs.
   * @default - none
   */
  readonly extraIngress?: readonly INetworkPolicyIngressRule[];
  /**
   * Rules for outgoing traffic, added to those that the stack needs.
   * @default - none
   */
  readonly extraEgress?: readonly INetworkPolicyEgressRule[];
}

/** What every workload of the stack takes. */
export interface PuppetWorkloadOptions extends PuppetPodOptions {
  /**
   * The value of `app.kubernetes.io/component`, which is part of the selector.
   * @default - the chart's
   */
  readonly componentLabel?: string;
  /**
   * More labels on the component's objects and pods.
   * @default - none
   */
  readonly labels?: PuppetTextMap;
  /**
   * Annotations on the Deployment, StatefulSet or CronJob, and not on its pods.
   * @default - none
   */
  readonly annotations?: PuppetTextMap;
  /**
   * The ServiceAccount that the pod runs as.
   * @default - one of its own, with no token mounted
   */
  readonly serviceAccount?: PuppetServiceAccount;
  /**
   * Turns this component's NetworkPolicy on or off. An object turns it on and adjusts it.
   * @default - the stack's `networkPolicies`
   */
  readonly networkPolicy?: boolean | PuppetNetworkPolicy;
  /**
   * Sidecars of your own. What Pod Security `restricted` requires is filled in where their security context says
   * nothing.
   * @default - none
   */
  readonly extraContainers?: readonly IContainer[];
  /**
   * Init containers of your own. They run after those of the stack.
   * @default - none
   */
  readonly extraInitContainers?: readonly IContainer[];
  /**
   * More volumes for the pod. The Secrets, ConfigMaps and PersistentVolumeClaims that they name are taken to exist.
   * @default - none
   */
  readonly extraVolumes?: readonly IVolume[];
  /**
   * More mounts for the pod's main container.
   * @default - none
   */
  readonly extraVolumeMounts?: readonly IVolumeMount[];
}

export interface PuppetRollout {
  /**
   * How pods are replaced after a change. `Recreate` is written as a rolling update with no surge, since server-side
   * apply cannot switch between the two.
   * @default - no surge for pods that own a PersistentVolumeClaim; otherwise Kubernetes' default
   */
  readonly updateStrategy?:
    | IDeploymentStrategy
    | {
        /** `OnDelete`, for a StatefulSet only, replaces a pod only when you delete it. */
        readonly type: 'OnDelete';
      };
}

export interface PuppetProbeTiming {
  /**
   * The wait between the container's start and the first check.
   * @default 0
   */
  readonly initialDelaySeconds?: number;
  /**
   * The time between two checks.
   * @default - 30 for `liveness`, otherwise 10
   */
  readonly periodSeconds?: number;
  /**
   * A check that takes longer counts as failed.
   * @default 10
   */
  readonly timeoutSeconds?: number;
  /**
   * How many checks in a row must fail before Kubernetes acts.
   * @default - 180 for `startup`, otherwise 3
   */
  readonly failureThreshold?: number;
  /**
   * How many checks in a row must pass after a failure. Kubernetes allows more than 1 only for `readiness`.
   * @default 1
   */
  readonly successThreshold?: number;
}

export interface PuppetProbes {
  /**
   * How long the program may take to start before it is restarted. The other two probes wait for this one.
   * @default - every 10 s for up to 30 minutes
   */
  readonly startup?: PuppetProbeTiming;
  /**
   * The check that takes the pod out of its Service while it fails.
   * @default - every 10 s, with a timeout of 10 s and 3 failures
   */
  readonly readiness?: PuppetProbeTiming;
  /**
   * The check that restarts the container when it fails.
   * @default - every 30 s, with a timeout of 10 s and 3 failures
   */
  readonly liveness?: PuppetProbeTiming;
}
