import type { Report } from '../../base/report';
import { HOOKLESS, withAnnotations } from '../../manifest/annotations';
import {
  describe,
  type FieldPath,
  formatPath,
  type KubeObject,
  listAt,
  stringAt,
  withField,
  withoutField,
} from '../../manifest/object';
import { type BundleField, type BundleTarget, type ObjectRef, RESOURCES } from './contract';
import type { RecipeHolder } from './read-recipes';

const WEBHOOK_FIELD = /^webhooks\/\d+\/clientConfig\/caBundle$/;
const BUNDLE_FIELDS = new Map([
  ['MutatingWebhookConfiguration', WEBHOOK_FIELD],
  ['ValidatingWebhookConfiguration', WEBHOOK_FIELD],
  ['APIService', /^spec\/caBundle$/],
  ['CustomResourceDefinition', /^spec\/conversion\/webhook\/clientConfig\/caBundle$/],
  ['ConfigMap', /^data\/[^/]+$/],
]);
/** What the generator's pods need admitted, or write. No webhook sees a write to a webhook configuration. */
const WRITTEN: readonly (readonly string[])[] = [
  ['v1', 'pods'],
  ['v1', 'serviceaccounts'],
  ...Object.values(RESOURCES),
];

export function bundleTargetOf(holder: RecipeHolder, defaultNamespace: string, report: Report): BundleTarget {
  const { object, place, recipe, revisioned } = holder;
  const fields: BundleField[] = [];
  for (const { path, value } of recipe.bundles ?? []) {
    if (!BUNDLE_FIELDS.get(object.kind)?.test(path.join('/')) || revisioned) {
      report.errors.push({
        place,
        message: `${describe(object)}: the generator cannot fill ${formatPath(path)} with a CA bundle`,
        fix: 'it fills webhook configurations, APIServices, CRDs with a conversion webhook, and ConfigMaps that have no revisions',
      });
      continue;
    }
    const source = typeof value === 'string' ? value : { ...value, namespace: value.namespace ?? defaultNamespace };
    fields.push({ entry: entryOf(object, path), value: source });
  }
  const { name, namespace } = object.metadata;
  return { kind: object.kind as ObjectRef['kind'], namespace, name, fields };
}

function entryOf(object: KubeObject, path: FieldPath): string | undefined {
  return path[0] === 'data' ? String(path[1]) : stringAt(object, 'webhooks', path[1], 'name');
}

/** The object as git has it. An engine leaves alone a field that it has never applied. */
export function withoutBundles({ object, recipe }: RecipeHolder, namespace: string, stem: string): KubeObject {
  let result = object;
  for (const { path } of recipe.bundles ?? []) {
    result = withoutField(result, path);
    const webhook = path[0] === 'webhooks' ? listAt(result, 'webhooks')[Number(path[1])] : undefined;
    if (!couldBlockGenerator(webhook)) continue;
    const conditions = [...listAt(webhook, 'matchConditions'), notTheGenerator(namespace, stem)];
    result = withField(result, [...path.slice(0, 2), 'matchConditions'], conditions);
  }
  return object.kind === 'ConfigMap' ? withAnnotations(result, { [HOOKLESS.filledInCluster]: 'true' }) : result;
}

function couldBlockGenerator(webhook: unknown): boolean {
  if (stringAt(webhook, 'failurePolicy') === 'Ignore') return false;
  return listAt(webhook, 'rules').some((rule) => {
    const groups = listAt(rule, 'apiGroups');
    const resources = listAt(rule, 'resources').map((resource) => String(resource).split('/')[0]);
    return WRITTEN.some(([apiVersion, plural]) => {
      const group = apiVersion === 'v1' ? '' : apiVersion.split('/')[0];
      return (
        (groups.includes('*') || groups.includes(group)) && (resources.includes('*') || resources.includes(plural))
      );
    });
  });
}

/**
 * A webhook cannot answer before it has its certificate and its bundle, so it must not be asked about what brings them.
 * A label would let anyone past it. This lets past only those who may start pods beside the generator, and so could
 * act as it anyway.
 */
function notTheGenerator(namespace: string, stem: string): object {
  const isOurs = (name: string): string => `(has(${name}) && ${name}.startsWith('${stem}-secrets-'))`;
  const isOurPod = [
    "request.resource.resource in ['pods', 'jobs'] && request.operation != 'CONNECT'",
    `(${isOurs('request.name')} || (object != null && ${isOurs('object.metadata.generateName')}))`,
  ].join(' && ');
  const isOurToken = `has(request.subResource) && request.subResource == 'token' && request.name == '${stem}'`;
  const isInNamespace = `has(request.namespace) && request.namespace == '${namespace}'`;
  const isOurWrite = `request.userInfo.username == 'system:serviceaccount:${namespace}:${stem}'`;
  const expression = `!(${isOurWrite} || (${isInNamespace} && ((${isOurPod}) || (${isOurToken}))))`;
  return { name: 'hookless.dev/not-the-generator', expression };
}
