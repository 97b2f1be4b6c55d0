import type { Report } from '../../base/report';
import { HOOKLESS } from '../../manifest/annotations';
import { describe, field, isFields, isKind, type KubeObject, listAt } from '../../manifest/object';
import { ALGORITHMS, ENCODINGS, hasRecipe, type Recipe, recipeOf, withRecipe } from '../../manifest/recipe';
import type { Resource } from '../model';

/** An object, without the annotation that its recipe came in. */
export interface RecipeHolder extends Resource {
  readonly recipe: Recipe;
}

export function readRecipes(resources: readonly Resource[], report: Report): Map<Resource, RecipeHolder> {
  const holders = new Map<Resource, RecipeHolder>();
  for (const resource of resources.filter(({ object }) => hasRecipe(object))) {
    const recipe = parsed(resource);
    const object = withRecipe(resource.object, undefined);
    if (isRecipe(recipe) && (isKind(object, 'Secret') ? !recipe.bundles : !recipe.keys)) {
      holders.set(resource, { ...resource, object, recipe: withEachWebhook(recipe, object) });
      continue;
    }
    report.errors.push({
      place: resource.place,
      message: `${describe(object)}: the annotation ${HOOKLESS.recipe} holds no recipe for such an object`,
      fix: 'remove it, and use GeneratedSecret',
    });
  }
  return holders;
}

function withEachWebhook(recipe: Recipe, object: KubeObject): Recipe {
  const bundles = recipe.bundles?.flatMap((bundle) => {
    if (bundle.path[1] !== '*') return [bundle];
    return listAt(object, 'webhooks').map((_, index) => ({ ...bundle, path: bundle.path.with(1, index) }));
  });
  return { ...recipe, bundles };
}

function parsed({ object }: Resource): unknown {
  try {
    return recipeOf(object);
  } catch {
    return undefined;
  }
}

/** Our own code writes recipes, but an annotation can come from any file. */
function isRecipe(recipe: unknown): recipe is Recipe {
  if (!isFields(recipe)) return false;
  const { values = {}, keys = {}, bundles = [], shared } = recipe;
  if (shared !== undefined && !isFields(field(shared, 'replaces'))) return false;
  if (!isFields(values) || !isFields(keys) || !Array.isArray(bundles)) return false;
  return Object.values(values).every(isValue) && Object.values(keys).every(isTemplate) && bundles.every(isBundle);
}

function isValue(value: unknown): boolean {
  if (!isFields(value)) return false;
  const { type, length, alphabet, algorithm, days, usages } = value;
  if (type === 'text') return Number(length) > 0 && typeof alphabet === 'string' && alphabet !== '';
  if (type === 'bytes') return Number(length) > 0;
  if (type === 'privateKey') return isOneOf(ALGORITHMS, algorithm);
  if (type === 'certificate') return isOneOf(ALGORITHMS, algorithm) && Number(days) > 0 && Array.isArray(usages);
  return type === 'uuid';
}

function isTemplate(template: unknown): boolean {
  return Array.isArray(template) && template.every(isPart);
}

function isPart(part: unknown): boolean {
  if (!isFields(part)) return typeof part === 'string';
  if ('of' in part) return isTemplate(part.of) && (isOneOf(ENCODINGS, part.encode) || Number(part.indent) >= 0);
  if ('secret' in part) return typeof part.secret === 'string' && typeof part.key === 'string';
  return typeof (part.value ?? part.base64) === 'string';
}

function isBundle(bundle: unknown): boolean {
  const value = field(bundle, 'value');
  const isSource = isFields(value) && 'secret' in value && isPart(value);
  return listAt(bundle, 'path').length > 0 && (typeof value === 'string' || isSource);
}

function isOneOf(known: readonly unknown[], value: unknown): boolean {
  return known.includes(value);
}
