import { annotation, HOOKLESS } from './annotations';
import { isJob, RBAC_GROUP } from './kinds';
import { namesIn, passagesOf } from './mentions';
import { field, type FieldPath, fieldsAt, groupOf, isKind, type KubeObject, listAt } from './object';

const PLACEHOLDER = /^\s*(?:placeholder|dummy|changeme|todo|tbd)?\s*$/i;
const LONGEST_PLACEHOLDER = 40;
/** Nothing, or one line end in base64. */
const BLANK_BUNDLES = ['', 'Cg=='];
const WRITE_VERBS = ['update', 'patch', '*'];
const RESOURCES = { ConfigMap: 'configmaps', Secret: 'secrets' };

export function holdsData(object: KubeObject): boolean {
  return isKind(object, 'ConfigMap') || isKind(object, 'Secret');
}

/** The keys of a ConfigMap or Secret that are empty, or hold a word such as "placeholder". */
export function blankKeys(object: KubeObject): FieldPath[] {
  const paths: FieldPath[] = [];
  for (const section of ['data', 'stringData']) {
    const isBase64 = object.kind === 'Secret' && section === 'data';
    for (const [key, value] of Object.entries(fieldsAt(object, section))) {
      const stored = String(value ?? '');
      if (stored.length > LONGEST_PLACEHOLDER) continue;
      const text = isBase64 ? Buffer.from(stored, 'base64').toString() : stored;
      if (PLACEHOLDER.test(text)) paths.push([section, key]);
    }
  }
  return paths;
}

/** Where an object may have a `caBundle`. */
export function bundlePaths(object: KubeObject): FieldPath[] {
  const paths: FieldPath[] = [];
  if (object.kind.endsWith('WebhookConfiguration'))
    listAt(object, 'webhooks').forEach((_, index) => paths.push(['webhooks', index, 'clientConfig']));
  if (object.kind === 'APIService') paths.push(['spec']);
  if (object.kind === 'CustomResourceDefinition') paths.push(['spec', 'conversion', 'webhook', 'clientConfig']);
  return paths.map((path) => [...path, 'caBundle']);
}

/** The `caBundle` fields that only hold a place for the certificate that a Job or a controller puts there. */
export function blankBundles(object: KubeObject): FieldPath[] {
  return bundlePaths(object).filter((path) => BLANK_BUNDLES.includes(field(object, ...path) as string));
}

/**
 * A test for the ConfigMaps and Secrets that something among these objects writes. Either a Role allows updates to one
 * by name, or it allows updates to any and a Job's command or variables have the name.
 */
export function writtenInCluster(objects: readonly KubeObject[]): (object: KubeObject) => boolean {
  const grants = new Set(objects.flatMap(writeGrantsOf));
  const jobPassages = objects.filter(isJob).flatMap(passagesOf);
  const namesInJobs = new Set(jobPassages.flatMap(({ text }) => namesIn(text)));

  return (object) => {
    if (annotation(object, HOOKLESS.filledInCluster) === 'true') return true;
    const { name, namespace = '' } = object.metadata;
    const isGranted = (target: string): boolean =>
      [namespace, '*'].some((scope) => grants.has(`${object.kind}/${scope}/${target}`));
    return isGranted(name) || (isGranted('*') && namesInJobs.has(name));
  };
}

/** A test for the ConfigMaps and Secrets that a Role among these objects allows updates to, along with all others. */
export function writableInCluster(objects: readonly KubeObject[]): (object: KubeObject) => boolean {
  const grants = new Set(objects.flatMap(writeGrantsOf));
  return ({ kind, metadata }) => [metadata.namespace ?? '', '*'].some((scope) => grants.has(`${kind}/${scope}/*`));
}

/** What a Role or ClusterRole allows updates to, as `kind/namespace/name` with `*` for any. */
function writeGrantsOf(role: KubeObject): string[] {
  if (groupOf(role.apiVersion) !== RBAC_GROUP) return [];
  const scope = role.kind === 'Role' ? (role.metadata.namespace ?? '') : '*';
  const grants: string[] = [];
  for (const rule of listAt(role, 'rules')) {
    if (!listAt(rule, 'verbs').some((verb) => WRITE_VERBS.includes(verb as string))) continue;
    const resources = listAt(rule, 'resources');
    const resourceNames = listAt(rule, 'resourceNames');
    const names = resourceNames.length > 0 ? resourceNames.filter((name) => typeof name === 'string') : ['*'];
    for (const [kind, resource] of Object.entries(RESOURCES)) {
      if (!resources.includes(resource) && !resources.includes('*')) continue;
      for (const name of names) grants.push(`${kind}/${scope}/${name}`);
    }
  }
  return grants;
}
