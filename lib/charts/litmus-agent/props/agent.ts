import type { IPolicyRule } from 'kubernetes-models/rbac.authorization.k8s.io/v1/PolicyRule';
import type { IToleration } from 'kubernetes-models/v1/Toleration';
import type { ReleaseProps } from '../../../constructs/release-props';
import type { SecretRef } from '../../../constructs/secret-ref';
import type { RegistrarSettings } from '../registrar/contract';
import type { CaSource } from '../registrar/props';
import type { LitmusComponent, LitmusPodOptions } from './common';
import type { LitmusChaosExporter, LitmusChaosOperator, LitmusRegistrar, LitmusWorkflowController } from './components';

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
