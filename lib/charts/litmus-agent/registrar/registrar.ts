import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { IPodMonitor } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/PodMonitor';
import { Construct } from 'constructs';
import type { IDeployment } from 'kubernetes-models/apps/v1';
import type { IRole, IRoleBinding } from 'kubernetes-models/rbac.authorization.k8s.io/v1';
import type { IConfigMap, ISecret, IServiceAccount } from 'kubernetes-models/v1';
import { shipped } from '../../../chart-kit';
import { configure } from '../../../constructs/configure';
import { Manifest } from '../../../constructs/manifest';
import type { Release } from '../../../constructs/release';
import { RevisionedConfigMap } from '../../../constructs/revisioned-config-map';
import { METRICS_PATH, type RegistrarConfig, SUBSCRIBER_CONFIG, SUBSCRIBER_SECRET } from './contract';
import { CA_KEY, CONFIG_KEY, PROGRAM_KEY, registrarPod, type RegistrarVolumes } from './pod';
import type { CaSource, RegistrarProps } from './props';
import { registrarRules } from './rules';

let bundle: string | undefined;

/**
 * Registers an agent with ChaosCenter and keeps its Secret and ConfigMaps right.
 * It is ready once they are, so make the agent's workloads depend on it. LitmusAgent has checked the props.
 */
export class Registrar extends Construct {
  public constructor(release: Release, id: string, props: RegistrarProps) {
    super(release, id);
    const { agent, name = `${release.releaseName}-registrar` } = props;
    const selector = { 'app.kubernetes.io/name': 'registrar', 'app.kubernetes.io/instance': release.releaseName };
    const labels = { ...props.labels, ...selector };
    const metadata = { name, labels };
    const config: RegistrarConfig = {
      // Sorted, so that the order of a user's props makes no new revision.
      settings: sorted(props.settings),
      agent: { ...agent, pods: sorted(agent.pods) },
      secretName: release.useSecret(props.secret),
      leaseName: name,
      intervalSeconds: props.intervalSeconds ?? 60,
      timeoutSeconds: props.timeoutSeconds ?? 15,
    };

    // Two ConfigMaps, so that a new setting does not put another copy of the program in Git.
    bundle ??= shipped(readFileSync(join(__dirname, 'registrar.bundle.js'), 'utf8'));
    const revision = (part: string, data: Record<string, string>): RegistrarVolumes['program'] => ({
      configMap: { name: new RevisionedConfigMap(this, part, { name: `${name}-${part}`, labels, data }).name },
    });
    const ca = props.caFrom && { ca: caVolume(release, props.caFrom) };
    const volumes: RegistrarVolumes = {
      program: revision('program', { [PROGRAM_KEY]: bundle }),
      config: revision('config', { [CONFIG_KEY]: `${JSON.stringify(config, undefined, 2)}\n` }),
      secret: { secret: { secretName: config.secretName } },
      ...ca,
    };

    this.declareFilled(release, props);
    const apiVersion = 'rbac.authorization.k8s.io/v1';
    new Manifest<IServiceAccount>(this, 'account', { apiVersion: 'v1', kind: 'ServiceAccount', metadata });
    new Manifest<IRole>(this, 'role', { apiVersion, kind: 'Role', metadata, rules: registrarRules(agent, name) });
    new Manifest<IRoleBinding>(this, 'binding', {
      apiVersion,
      kind: 'RoleBinding',
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
      subjects: [{ kind: 'ServiceAccount', name, namespace: release.namespace }],
    });
    new Manifest<IDeployment>(this, 'deployment', {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: {
        replicas: 1,
        // An old and a new pod with different settings would undo each other's writes.
        strategy: { type: 'Recreate' },
        selector: { matchLabels: selector },
        template: {
          metadata: { labels: { ...props.labels, ...props.podLabels, ...selector }, annotations: props.podAnnotations },
          spec: registrarPod(name, volumes, config, props),
        },
      },
    });
    if (props.podMonitor) {
      new Manifest<IPodMonitor>(this, 'monitor', {
        apiVersion: 'monitoring.coreos.com/v1',
        kind: 'PodMonitor',
        metadata: { name, labels: { ...labels, ...props.podMonitor.labels } },
        spec: { selector: { matchLabels: selector }, podMetricsEndpoints: [{ port: 'health', path: METRICS_PATH }] },
      });
    }
  }

  /** Git declares these without data, so a sync has nothing to put back and a removal does not prune them. */
  private declareFilled(release: Release, { agent, labels, existing = [] }: RegistrarProps): void {
    const objects = [
      ['Secret', SUBSCRIBER_SECRET],
      ['ConfigMap', SUBSCRIBER_CONFIG],
      ['ConfigMap', agent.workflowConfig?.name],
    ] as const;
    for (const [kind, name] of objects) {
      if (name === undefined) continue;
      if (existing.includes(name)) release.addExisting(kind, name);
      else
        configure(
          new Manifest<ISecret | IConfigMap>(this, name, { apiVersion: 'v1', kind, metadata: { name, labels } }),
          { filledInCluster: true },
        );
    }
  }
}

function sorted<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) as T;
}

function caVolume(release: Release, source: CaSource): RegistrarVolumes['program'] {
  // One key only: a CA's Secret often holds its private key too.
  const items = [{ key: source.key ?? CA_KEY, path: CA_KEY }];
  if ('secret' in source) return { secret: { secretName: release.useSecret(source.secret), items } };
  release.addExisting('ConfigMap', source.configMap);
  return { configMap: { name: source.configMap, items } };
}
