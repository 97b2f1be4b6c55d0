import { field, fieldsAt, isKind, type KubeObject, listAt, stringAt } from '../object';

/** The keys of the Secret that an ExternalSecret makes, where its spec lists them all. */
export function externalSecretKeys(object: KubeObject): string[] | undefined {
  if (!isKind(object, 'ExternalSecret', 'external-secrets.io')) return undefined;
  const hasUnlistedKeys =
    listAt(object, 'spec', 'dataFrom').length > 0 ||
    ['Merge', 'CreateOrMerge'].includes(stringAt(object, 'spec', 'target', 'creationPolicy') ?? '') ||
    listAt(object, 'spec', 'target', 'template', 'templateFrom').length > 0;
  if (hasUnlistedKeys) return undefined;
  const fetched = listAt(object, 'spec', 'data').flatMap((item) => stringAt(item, 'secretKey') ?? []);
  const templated = Object.keys(fieldsAt(object, 'spec', 'target', 'template', 'data'));
  const keepsFetchedKeys =
    templated.length === 0 || field(object, 'spec', 'target', 'template', 'mergePolicy') === 'Merge';
  return keepsFetchedKeys ? [...fetched, ...templated] : templated;
}
