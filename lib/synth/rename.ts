import { append, groupBy } from '../base/collections';
import { type Identity, keyOf, type KubeObject, listAt, withField } from '../manifest/object';
import { type Reference, referencesOf } from '../manifest/references';

/** An object whose name gains a hash. */
export interface Renamed {
  /** As the user wrote it. */
  readonly identity: Identity;
  readonly current: string;
  /** Every name that it has in the output. Old pods need access to old revisions too. */
  readonly all: readonly string[];
}

/** A function that points an object's references at the new names. */
export function referenceRewriter(renames: readonly Renamed[]): (object: KubeObject) => KubeObject {
  if (renames.length === 0) return (object) => object;
  const renamesByKey = new Map(renames.map((rename) => [keyOf(rename.identity), rename]));
  const namesInAnyNamespace = new Map<string, string[]>();
  for (const { identity, all } of renames) {
    for (const name of all) append(namesInAnyNamespace, keyOf({ ...identity, namespace: '' }), name);
  }

  // A cluster-wide object reads from its controller's namespace, which is unknown, so the name alone must tell.
  const renamesByName = groupBy(renames, ({ identity }) => keyOf({ ...identity, namespace: '' }));
  const renameOf = (reference: Reference): Renamed | undefined => {
    const namesakes = renamesByName.get(keyOf(reference)) ?? [];
    return namesakes.length === 1 ? namesakes[0] : renamesByKey.get(keyOf(reference));
  };

  const namesToGrant = (role: KubeObject, reference: Reference): readonly string[] | undefined => {
    if (role.kind !== 'ClusterRole') return renamesByKey.get(keyOf(reference))?.all;
    // A ClusterRole's names hold in every namespace, so the plain name may also mean an object that is not ours.
    const names = namesInAnyNamespace.get(keyOf(reference));
    return names && [reference.name, ...names];
  };

  return (object) => {
    let result = object;
    for (const reference of referencesOf(object)) {
      if (isResourceName(reference)) {
        const names = namesToGrant(object, reference);
        if (names) result = withGrantedNames(result, reference, names);
      } else {
        const rename = renameOf(reference);
        if (rename) result = withField(result, reference.path, rename.current);
      }
    }
    return withoutRepeatedNames(result, object);
  };
}

/** Whether the reference is at `rules[i].resourceNames[j]`. */
function isResourceName({ path }: Reference): boolean {
  return path[0] === 'rules' && path[2] === 'resourceNames';
}

/** Adds the names to the reference's rule. The first also takes the place of the plain name, where that is safe. */
function withGrantedNames(role: KubeObject, reference: Reference, names: readonly string[]): KubeObject {
  const rulePath = reference.path.slice(0, 2);
  const resources = listAt(role, ...rulePath, 'resources').map((resource) => String(resource).split('/')[0]);
  // In a rule over several resources, the plain name may also mean an object of another kind.
  const isOneResource = new Set(resources).size <= 1;
  const renamed = isOneResource ? withField(role, reference.path, names[0]) : role;

  const listPath = [...rulePath, 'resourceNames'];
  return withField(renamed, listPath, [...listAt(renamed, ...listPath), ...names]);
}

/** Touches only the rules that were rewritten. It comes last, since the references' paths count on each position. */
function withoutRepeatedNames(rewritten: KubeObject, original: KubeObject): KubeObject {
  let result = rewritten;
  for (const index of listAt(rewritten, 'rules').keys()) {
    const path = ['rules', index, 'resourceNames'];
    const names = listAt(rewritten, ...path);
    if (names.length > listAt(original, ...path).length) result = withField(result, path, [...new Set(names)]);
  }
  return result;
}
