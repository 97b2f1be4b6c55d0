import { sortedUnique } from '../../base/collections';
import { didYouMean, type Problem, throwIfAny } from '../../base/problems';
import { listSome } from '../../base/text';
import { logicalKey, logicalName } from '../../manifest/logical-name';
import { type KubeObject, typeOf } from '../../manifest/object';
import type { Dependency, SynthInput } from '../../synth/model';
import { applyScope } from '../../synth/scope';
import type { DependencyFlag, ObjectPattern, OrderFlags } from './order-flags';

/** Adds to synth's input what `--add-dependency` and `--drop-dependency` say. */
export function withOrderFlags(input: SynthInput, { addDependency = [], dropDependency = [] }: OrderFlags): SynthInput {
  if (addDependency.length === 0 && dropDependency.length === 0) return input;
  const objects = applyScope(input.resources, input.releases).map(({ object }) => object);
  const problems: Problem[] = [];
  const added = addDependency.map((flag) => dependencyOf(flag, `--add-dependency ${flag.text}`, objects, problems));
  const dropped = dropDependency.map((flag) => dependencyOf(flag, `--drop-dependency ${flag.text}`, objects, problems));
  // With a star, the first side may cover the second, which does not wait for itself.
  const dependencies = added.map((dependency) => withoutTargets(dependency, problems));
  throwIfAny(problems);
  return { ...input, dependencies: [...(input.dependencies ?? []), ...dependencies], droppedDependencies: dropped };
}

function dependencyOf(
  flag: DependencyFlag,
  place: string,
  objects: readonly KubeObject[],
  problems: Problem[],
): Dependency {
  const keysOf = (pattern: ObjectPattern): string[] => {
    const found = objects.filter((object) => isOfKind(object, pattern) && hasName(object, pattern));
    if (found.length === 0) problems.push({ place, ...noMatch(pattern, objects) });
    return sortedUnique(found.map(logicalKey));
  };
  return { from: keysOf(flag.from), to: keysOf(flag.to), place };
}

function withoutTargets(dependency: Dependency, problems: Problem[]): Dependency {
  const targets = new Set(dependency.to);
  const from = dependency.from.filter((key) => !targets.has(key));
  if (from.length === 0 && dependency.from.length > 0) {
    const message = 'each object on the left is also on the right, and nothing can wait for itself';
    problems.push({ place: dependency.place, message, fix: 'name the object that waits, then the one that it needs' });
  }
  return { ...dependency, from };
}

/** In any case, and with or without its group, as in `Cluster.postgresql.cnpg.io`. */
function isOfKind(object: KubeObject, { kind }: ObjectPattern): boolean {
  return [object.kind, typeOf(object)].some((type) => type.toLowerCase() === kind.toLowerCase());
}

function hasName(object: KubeObject, { namespace, name }: ObjectPattern): boolean {
  if (namespace !== undefined && namespace !== object.metadata.namespace) return false;
  return name.endsWith('*') ? logicalName(object).startsWith(name.slice(0, -1)) : logicalName(object) === name;
}

function noMatch(pattern: ObjectPattern, objects: readonly KubeObject[]): Pick<Problem, 'message' | 'fix'> {
  const ofKind = objects.filter((object) => isOfKind(object, pattern));
  if (ofKind.length === 0) {
    const kinds = sortedUnique(objects.map(({ kind }) => kind));
    return {
      message: `the chart has no object of the kind "${pattern.kind}"`,
      fix: `${didYouMean(pattern.kind, kinds)}it has ${listSome(kinds)}`,
    };
  }
  const written = (namespace: string | undefined, name: string): string =>
    pattern.namespace === undefined || namespace === undefined ? name : `${namespace}/${name}`;
  const wanted = written(pattern.namespace, pattern.name);
  const names = sortedUnique(ofKind.map((object) => written(object.metadata.namespace, logicalName(object))));
  return {
    message: `the chart has no ${ofKind[0].kind} called "${wanted}"`,
    fix: `${didYouMean(wanted, names)}it has ${listSome(names)}`,
  };
}
