import { Construct } from 'constructs';
import type { IConfigMap } from 'kubernetes-models/v1/ConfigMap';
import { checkProps, placeOf, withoutNullProps } from '../../chart-kit';
import { configure } from '../../constructs/configure';
import { Manifest } from '../../constructs/manifest';
import { Release } from '../../constructs/release';
import { Account } from './account';
import { AGENT_PROPS } from './checks';
import { Component } from './component';
import { ARGO_KINDS } from './crds/argo';
import { LITMUS_KINDS } from './crds/litmus';
import { definitionOf, type Kind } from './crds/schema';
import { experimentPodsOf } from './experiment-pods';
import { addAutoscaler, addServiceMonitor } from './exporter';
import { ARGO_CHAOS, type ComponentKey, enabledComponents, LITMUS_ADMIN, namesOf } from './names';
import { PROGRAMS, workflowConfigOf } from './programs';
import type { LitmusAgentProps } from './props';
import { SUBSCRIBER_CONFIG, SUBSCRIBER_SECRET } from './registrar/contract';
import { addRegistrar } from './registration';
import { AGENT_RISKS, operatorsOverlap } from './risks';
import { ARGO_CHAOS_RIGHTS, extendedRights, LITMUS_ADMIN_RIGHTS } from './rights';

/**
 * The LitmusChaos execution plane, in place of the `litmus-agent` chart.
 * A registrar connects it to ChaosCenter and keeps it so.
 */
export class LitmusAgent extends Release {
  /** @internal */
  public readonly _props: LitmusAgentProps;

  public constructor(scope: Construct, id: string, props: LitmusAgentProps) {
    // Before the base class, so that refused props leave nothing in the app.
    const owner = { place: placeOf(scope, id), class: LitmusAgent, target: new.target };
    const warnings = checkProps(AGENT_PROPS, props, owner);
    super(scope, id, props);
    this._props = withoutNullProps(AGENT_PROPS, props);
    const risks = checkProps(AGENT_RISKS, this._props, owner);
    for (const warning of [...warnings, ...risks]) this.addWarning(warning);
    this.warnOfSecondOperator();
    if (props.notSecret) configure(this, { notSecret: props.notSecret });
    this.addComponents(this._props);
  }

  private addComponents(props: LitmusAgentProps): void {
    const components = new Map(
      enabledComponents(props).map((key) => [key, new Component(this, key, props, PROGRAMS[key](props))]),
    );
    const waitFor = (gate: Construct, ...keys: ComponentKey[]): void => {
      for (const key of keys) components.get(key)?.deployment.node.addDependency(gate);
    };

    // Each program exits, or never syncs, if a kind that it watches is not served yet.
    const { litmus = true, argo = props.workflowController !== false } = props.crds ?? {};
    if (litmus)
      waitFor(
        this.addCrds('litmus-crds', LITMUS_KINDS),
        'subscriber',
        'eventTracker',
        'chaosOperator',
        'chaosExporter',
      );
    if (argo) waitFor(this.addCrds('argo-crds', ARGO_KINDS), 'subscriber', 'workflowController');

    if (typeof props.chaosCenter === 'object') {
      waitFor(addRegistrar(this, props, props.chaosCenter), 'subscriber', 'eventTracker', 'workflowController');
    } else {
      const config = this.addUnregisteredConfig(props);
      if (config) waitFor(config, 'workflowController');
    }

    this.addExperimentAccounts(props);

    const exporter = components.get('chaosExporter');
    const { serviceMonitor, autoscaling } = props.chaosExporter || {};
    if (exporter && serviceMonitor) addServiceMonitor(exporter, serviceMonitor === true ? {} : serviceMonitor);
    if (exporter && autoscaling) addAutoscaler(exporter, autoscaling);
  }

  private warnOfSecondOperator(): void {
    const agents = this.node.root.node.findAll().filter(isLitmusAgent);
    const rival = agents.find((agent) => agent !== this && operatorsOverlap(agent._props, this._props));
    if (!rival) return;
    this.addWarning({
      message: `its chaos-operator and that of ${placeOf(rival)} would both act on the same ChaosEngines`,
      fix: "give both agents scope: 'namespace', or give one chaosOperator: false and litmusAdmin: {}, so that it uses the other's",
    });
  }

  private addCrds(id: string, kinds: readonly Kind[]): Construct {
    const group = new Construct(this, id);
    for (const kind of kinds) new Manifest(group, kind.plural, definitionOf(kind));
    return group;
  }

  /** What the registrar would otherwise fill. */
  private addUnregisteredConfig(props: LitmusAgentProps): Construct | undefined {
    const { name, containerRuntimeExecutor, workflowDefaults } = workflowConfigOf(props);
    if (props.chaosCenter === 'preregistered') {
      this.addExisting('Secret', SUBSCRIBER_SECRET);
      this.addExisting('ConfigMap', SUBSCRIBER_CONFIG);
    }
    if (props.workflowController === false) return undefined;
    if (props.chaosCenter === 'preregistered' || props.existing?.includes(name)) {
      this.addExisting('ConfigMap', name);
      return undefined;
    }
    const data: Record<string, string> = {
      containerRuntimeExecutor,
      executor: 'imagePullPolicy: IfNotPresent\n',
      // The empty ID replaces that of an earlier registration, under which the controller would ignore the user's
      // workflows.
      instanceID: '',
    };
    if (workflowDefaults) data.workflowDefaults = workflowDefaults;
    return new Manifest<IConfigMap>(this, 'workflow-config', {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name },
      data,
    });
  }

  private addExperimentAccounts(props: LitmusAgentProps): void {
    const accounts = [
      { name: LITMUS_ADMIN, owner: 'chaosOperator', rights: LITMUS_ADMIN_RIGHTS, given: props.litmusAdmin },
      { name: ARGO_CHAOS, owner: 'workflowController', rights: ARGO_CHAOS_RIGHTS, given: props.argoChaos },
    ] as const;
    for (const { name, owner, rights, given } of accounts) {
      if (given === false || (given === undefined && props[owner] === false)) continue;
      const { imagePullSecrets } = experimentPodsOf(props, owner);
      const names = namesOf(this.releaseName, owner, props[owner] || {});
      const { 'app.kubernetes.io/name': app, 'app.kubernetes.io/instance': instance } = names.selector;
      new Account(this, name, {
        name,
        // `default-litmus-admin` would collide between releases.
        roleName: `${names.account === 'default' ? names.name : names.account}-${name}`,
        namespace: props.namespace,
        scope: props.scope ?? 'cluster',
        rights: extendedRights(rights, given ?? {}),
        labels: {
          ...props.defaults?.labels,
          ...(props[owner] || {}).labels,
          'app.kubernetes.io/name': app,
          'app.kubernetes.io/instance': instance,
        },
        annotations: given?.annotations,
        imagePullSecrets: imagePullSecrets?.map((secret) => this.useSecret(secret)),
      });
    }
  }
}

/** `instanceof` would not do: cdk8s makes it true for every Chart. */
export function isLitmusAgent(value: unknown): value is LitmusAgent {
  return Object.prototype.isPrototypeOf.call(LitmusAgent.prototype, value as object);
}
