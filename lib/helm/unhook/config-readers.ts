import { append, sortedUnique } from '../../base/collections';
import { HOOKLESS, mergedList, withAnnotations } from '../../manifest/annotations';
import { Catalog } from '../../manifest/catalog';
import { isJob, RBAC_GROUP } from '../../manifest/kinds';
import { keyOf, type KubeObject, listAt, objectKey, stringAt } from '../../manifest/object';
import { podSpecsOf, startsPods } from '../../manifest/pods';
import { referencesOf } from '../../manifest/references';
import type { Item } from './model';

const READ_VERBS: readonly unknown[] = ['get', 'list', 'watch', '*'];

/**
 * A program that reads its ConfigMap from the API has no reference to a revision that could roll it. So each workload
 * of the namespace whose ServiceAccount may read one of `configs` is marked to roll with it.
 */
export function rollReaders(items: readonly Item[], configs: readonly KubeObject[]): readonly Item[] {
  if (configs.length === 0) return items;
  const rules = rulesByServiceAccount(items);
  return items.map((item) => {
    const { object } = item;
    if (isJob(object) || !startsPods(object)) return item;
    const granted = serviceAccountsOf(object).flatMap((key) => rules.get(key) ?? []);
    const mounted = new Set(referencesOf(object).map(keyOf));
    const names = configs
      .filter((config) => config.metadata.namespace === object.metadata.namespace && !mounted.has(objectKey(config)))
      .map(({ metadata }) => metadata.name)
      .filter((name) => granted.some((rule) => allowsReading(rule, name)));
    if (names.length === 0) return item;
    const list = mergedList(object, HOOKLESS.rollsWith, sortedUnique(names));
    return { ...item, object: withAnnotations(object, { [HOOKLESS.rollsWith]: list }) };
  });
}

function rulesByServiceAccount(items: readonly Item[]): Map<string, unknown[]> {
  const catalog = new Catalog(items);
  const rules = new Map<string, unknown[]>();
  for (const { object } of items.filter((item) => item.object.kind.endsWith('RoleBinding'))) {
    const references = referencesOf(object);
    const roleRef = references.find(({ group }) => group === RBAC_GROUP);
    const role = roleRef && catalog.resolve(roleRef)?.subject.object;
    for (const subject of references.filter(({ need }) => need === 'subject')) {
      for (const rule of listAt(role, 'rules')) append(rules, keyOf(subject), rule);
    }
  }
  return rules;
}

function serviceAccountsOf(workload: KubeObject): string[] {
  const namespace = workload.metadata.namespace ?? '';
  return podSpecsOf(workload).map(({ spec }) => {
    const name = stringAt(spec, 'serviceAccountName') ?? stringAt(spec, 'serviceAccount') ?? 'default';
    return keyOf({ group: '', kind: 'ServiceAccount', namespace, name });
  });
}

function allowsReading(rule: unknown, name: string): boolean {
  const coversConfigMaps = listAt(rule, 'resources').some((resource) => resource === 'configmaps' || resource === '*');
  const names = listAt(rule, 'resourceNames');
  const coversName = names.length === 0 || names.includes(name);
  return coversConfigMaps && coversName && listAt(rule, 'verbs').some((verb) => READ_VERBS.includes(verb));
}
