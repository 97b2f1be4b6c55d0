import { sortedUnique } from '../base/collections';
import { type Catalog, FEW_MAKERS, isBuiltIn } from '../manifest/catalog';
import { compareText, isClusterScoped, isCustomResource } from '../manifest/kinds';
import { isOutputField } from '../manifest/likely-makers';
import { logicalName } from '../manifest/logical-name';
import { type Identity, keyOf, type KubeObject, typeOf } from '../manifest/object';
import { ANY_NAMESPACE, madeBy } from '../manifest/projects/made';
import { type Reference, referencesOf } from '../manifest/references';
import type { Expectation, Resource } from './model';

/** What one release's objects need that no release is known to provide. */
export function expectationsOf(resources: readonly Resource[], catalog: Catalog<Resource>): Expectation[] {
  const found = new Map<string, Expectation>();
  const add = (target: Identity, keys: readonly string[], optional: boolean, likelyMaker?: string): void => {
    const before = found.get(keyOf(target));
    const { kind, name, namespace } = target;
    const expectation: Expectation = {
      kind,
      name,
      namespace,
      keys: sortedUnique([...(before?.keys ?? []), ...keys]),
      optional: optional && before?.optional !== false,
    };
    found.set(keyOf(target), likelyMaker ? { ...expectation, likelyMaker } : expectation);
  };
  const expect: typeof add = (target, ...details) => {
    if (!catalog.resolve(target) && !isBuiltIn(target)) add(target, ...details);
  };
  const expectClusterWide = (kind: string, name: string): void =>
    expect({ group: '', kind, namespace: '', name }, [], false);

  for (const { object } of resources) {
    const { namespace } = object.metadata;
    if (namespace) expectClusterWide('Namespace', namespace);
    if (isCustomResource(object) && !catalog.crdOf(object))
      expectClusterWide('CustomResourceDefinition', typeOf(object));
    for (const reference of referencesOf(object)) {
      if (reference.need === 'named' || isOwnOutput(reference, object)) continue;
      // A class need not be declared, but the release does not work without it.
      const isOptional = reference.need === 'optional' && !isClusterScoped(reference.group, reference.kind);
      // A merge brings keys of its own.
      const keys = catalog.mergersOf(reference).length > 0 ? [] : reference.keys;
      expect(reference, keys, isOptional, likelyMakerOf(reference, object, catalog));
    }
  }
  const namespaces = new Set(resources.map(({ object }) => object.metadata.namespace));
  for (const { kind, name, namespace, keys } of catalog.declared) {
    if (!keys || namespace === undefined) continue;
    const target = { group: '', kind, namespace, name };
    // The user has said that these keys are theirs to make, though the generator may add others.
    if (namespaces.has(namespace) || found.has(keyOf(target))) add(target, keys, false);
  }
  return [...found].sort(([a], [b]) => compareText(a, b)).map(([, expectation]) => expectation);
}

/** Whether the field says where the object's own controller writes. */
function isOwnOutput(reference: Reference, object: KubeObject): boolean {
  if (isOutputField(reference)) return true;
  if (reference.namespace !== '') return false;
  return madeBy(object).some((made) => keyOf(made) === keyOf({ ...reference, namespace: ANY_NAMESPACE }));
}

function likelyMakerOf(reference: Reference, reader: KubeObject, catalog: Catalog<Resource>): string | undefined {
  if (catalog.resolve(reference)) return undefined;
  const providers = catalog.guessProviders(reference, reader);
  if (providers.length > FEW_MAKERS) return `one of ${providers.length} objects`;
  const makers = providers.map(({ subject }) => subject.object);
  return sortedUnique(makers.map((maker) => `${maker.kind} ${logicalName(maker)}`)).join(' or ') || undefined;
}
