import { parseAllDocuments } from 'yaml';
import type { KubeObject } from '../../../lib/manifest/object';
import { run } from './processes';
import { tool } from './tools';

/** A CRD that takes any content: it lets objects of the kind exist, and validates nothing. */
export function standInCrd(apiVersion: string, kind: string, scope: 'Namespaced' | 'Cluster' = 'Namespaced'): KubeObject {
  const [group, version] = apiVersion.split('/');
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [{
        name: version,
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      }],
    },
  };
}

export const STAND_IN_CRDS = [
  standInCrd('external-secrets.io/v1', 'ExternalSecret'),
  standInCrd('external-secrets.io/v1', 'SecretStore'),
  standInCrd('external-secrets.io/v1', 'ClusterSecretStore', 'Cluster'),
  standInCrd('monitoring.coreos.com/v1', 'ServiceMonitor'),
  standInCrd('monitoring.coreos.com/v1', 'PodMonitor'),
  standInCrd('argoproj.io/v1alpha1', 'Application'),
];

/** Flux's real CRDs, as its CLI carries them. */
export async function fluxCrds(components = ['source-controller', 'kustomize-controller']): Promise<KubeObject[]> {
  const text = await run(tool('flux'), ['install', '--export', `--components=${components.join(',')}`]);
  return parseAllDocuments(text).map((document) => document.toJS()).filter((object) => object?.kind === 'CustomResourceDefinition');
}
