import type { KubeObject } from '../../../lib/manifest/object';
import { readFiles } from '../../support/files';
import { parseObjects } from './build';
import { run } from './processes';
import { tool } from './tools';

/** A CRD that takes any content: it lets objects of the kind exist, and validates nothing. */
export function standInCrd(
  apiVersion: string,
  kind: string,
  scope: 'Namespaced' | 'Cluster' = 'Namespaced',
): KubeObject {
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
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources: { status: {} },
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
        },
      ],
    },
  };
}

/** Argo CD writes status together with the rest of an object. */
function argoCdCrd(kind: string): KubeObject {
  const crd = standInCrd('argoproj.io/v1alpha1', kind);
  delete (crd.spec as any).versions[0].subresources;
  return crd;
}

const STAND_IN_CRDS = [
  standInCrd('external-secrets.io/v1', 'ExternalSecret'),
  standInCrd('external-secrets.io/v1', 'SecretStore'),
  standInCrd('external-secrets.io/v1', 'ClusterSecretStore', 'Cluster'),
  standInCrd('monitoring.coreos.com/v1', 'ServiceMonitor'),
  standInCrd('monitoring.coreos.com/v1', 'PodMonitor'),
  standInCrd('monitoring.coreos.com/v1', 'PrometheusRule'),
  argoCdCrd('Application'),
  argoCdCrd('AppProject'),
];

/** The CRDs of the operators that our output uses: stand-ins, but for those in the folder that HOOKLESS_CRDS names. */
export function operatorCrds(): KubeObject[] {
  const folder = process.env.HOOKLESS_CRDS;
  const real = folder ? Object.values(readFiles(folder)).flatMap(parseObjects) : [];
  if (folder && real.length === 0) throw new Error(`HOOKLESS_CRDS names ${folder}, which holds no CRD`);
  return [...real, ...STAND_IN_CRDS.filter(({ metadata }) => !real.some((crd) => crd.metadata.name === metadata.name))];
}

/** Flux's real CRDs, as its CLI carries them. */
export async function fluxCrds(components = ['source-controller', 'kustomize-controller']): Promise<KubeObject[]> {
  const text = await run(tool('flux'), ['install', '--export', `--components=${components.join(',')}`]);
  return parseObjects(text).filter(({ kind }) => kind === 'CustomResourceDefinition');
}
