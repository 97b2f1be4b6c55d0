import { getOrAdd, groupBy } from '../../base/collections';
import type { Report } from '../../base/report';
import { Catalog } from '../../manifest/catalog';
import { isSecret } from '../../manifest/kinds';
import { objectKey } from '../../manifest/object';
import { duplicate } from '../../rules/duplicate';
import { invalidName } from '../../rules/invalid-name';
import { runRules, toProblem } from '../../rules/run';
import type { Dependency, ReleaseInput, Resource, SynthInput } from '../model';
import { withoutBundles } from './bundle-targets';
import { joinRecipes } from './config';
import { generatorOf, type ReleaseRecipes } from './generator';
import { stemOf } from './names';
import { type RecipeHolder, readRecipes } from './read-recipes';
import { Readers } from './readers';
import { searchTemplates } from './templates';

export interface WithGenerators {
  readonly resources: readonly Resource[];
  readonly dependencies: readonly Dependency[];
}

/**
 * Takes each Secret that has a recipe out of the app, and each CA bundle out of its object, and adds for each release
 * the generator that makes them in the cluster. The resources must have their namespaces.
 */
export function applyRecipes(resources: readonly Resource[], input: SynthInput, report: Report): WithGenerators {
  const { dependencies = [], existing = [] } = input;
  const holders = readRecipes(resources, report);
  if (holders.size === 0) return { resources, dependencies };
  checkSecrets(resources, holders, input, report);

  const holdersByRelease = groupBy(holders.values(), ({ release }) => release);
  const recipes = new Map<string, ReleaseRecipes>();
  for (const release of input.releases) {
    const own = holdersByRelease.get(release.name);
    if (!own) continue;
    const namespace = homeOf(release, own, resources);
    recipes.set(release.name, {
      release,
      namespace,
      holders: own,
      joined: joinRecipes(own, namespace, existing, report),
    });
  }

  const readers = new Readers([...recipes.values()].map(({ joined }) => joined));
  const app = resources.flatMap((resource): Resource[] => {
    const holder = holders.get(resource);
    if (!holder) return [{ ...resource, object: readers.withTemplatesHash(resource.object) }];
    if (isSecret(holder.object)) return [];
    const { namespace } = recipes.get(holder.release) as ReleaseRecipes;
    return [{ ...resource, object: withoutBundles(holder, namespace, stemOf(holder.release)) }];
  });

  const objects = app.map(({ object }) => object);
  const jobsBySecret = new Map<string, string>();
  const generators = [...recipes.values()].map((own) => {
    const generator = generatorOf(own, objects);
    const secrets = own.holders.filter(({ object }) => isSecret(object));
    for (const { object } of secrets) jobsBySecret.set(objectKey(object), generator.jobKey);
    return generator;
  });
  return {
    resources: [...app, ...generators.flatMap((generator) => generator.resources)],
    dependencies: [
      ...redirected(dependencies, jobsBySecret),
      ...generators.flatMap((generator) => generator.dependencies),
    ],
  };
}

/** These Secrets are gone by the time that the rules run. */
function checkSecrets(
  resources: readonly Resource[],
  holders: ReadonlyMap<Resource, RecipeHolder>,
  input: SynthInput,
  report: Report,
): void {
  const generated = [...holders.values()].filter(({ object }) => isSecret(object));
  const keys = new Set(generated.map(({ object }) => objectKey(object)));
  const subjects = resources.filter(({ object }) => keys.has(objectKey(object)));
  const context = { subjects, catalog: new Catalog(subjects), closed: true };
  report.errors.push(...runRules([duplicate, invalidName], context, input.ignoreRules).map(toProblem));
  searchTemplates(generated, input.ignoreRules, input.unknownReferences !== 'expect', report);
}

/** Where a release's generator runs and keeps its values. A chart may put nothing in the release's own namespace. */
function homeOf(release: ReleaseInput, holders: readonly Resource[], resources: readonly Resource[]): string {
  const namespacesOf = (members: readonly Resource[]): string[] =>
    members.flatMap(({ object }) => object.metadata.namespace ?? []).sort();
  const inUse = namespacesOf(resources.filter((resource) => resource.release === release.name));
  if (release.namespace && inUse.includes(release.namespace)) return release.namespace;
  return namespacesOf(holders).at(0) ?? inUse.at(0) ?? release.namespace ?? 'default';
}

/**
 * What depends on a generated Secret waits for its Job. What such a Secret depends on holds nothing up, since the Job
 * makes the release's other Secrets too.
 */
function redirected(dependencies: readonly Dependency[], jobsBySecret: ReadonlyMap<string, string>): Dependency[] {
  // Dependencies on one construct go on sharing one array.
  const targets = new Map<readonly string[], readonly string[]>();
  return dependencies.map((dependency) => {
    const to = getOrAdd(targets, dependency.to, () => [
      ...new Set(dependency.to.map((key) => jobsBySecret.get(key) ?? key)),
    ]);
    return { ...dependency, from: dependency.from.filter((key) => !jobsBySecret.has(key)), to };
  });
}
