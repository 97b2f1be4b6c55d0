import { field, isFields, stringAt } from '../object';
import { manifestsOf, type ReadManifest } from './manifests';
import { type KnownDocuments, readYaml, type YamlDocument } from './yaml';

/** From this length on, the faster parser is worth loading. */
const LARGE_RENDER = 64 * 1024;

/** Helm prints these lines to stdout, ahead of the manifests, when it pulls a chart from an OCI registry. */
function isPullReport({ value }: YamlDocument): boolean {
  return (
    isFields(value) && 'Pulled' in value && Object.keys(value).every((key) => key === 'Pulled' || key === 'Digest')
  );
}

/** Instructions to kustomize, which never reach a cluster. */
export function isKustomizeConfig({ value }: YamlDocument): boolean {
  return (
    /^(?:kustomize\.config\.k8s\.io\/|builtin$)/.test(stringAt(value, 'apiVersion') ?? '') ||
    field(value, 'metadata', 'annotations', 'config.kubernetes.io/local-config') === 'true'
  );
}

/** The objects in what Helm, kustomize or kubectl printed. */
export function readRendered(source: string | Buffer, file: string, known?: KnownDocuments): ReadManifest[] {
  const documents = readYaml(source, file, 'kubectl', known, source.length >= LARGE_RENDER);
  return manifestsOf(documents.filter((document) => !isPullReport(document) && !isKustomizeConfig(document)));
}
