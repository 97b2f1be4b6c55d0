import { HOOKLESS, mergedList, withAnnotations } from './annotations';
import type { KubeObject } from './object';
import { recipeOf, type Sharing, withRecipe } from './recipe';

/** Has the generator write these texts into a Secret whose other keys are the user's. */
export function withLiteralKeys(
  secret: KubeObject,
  texts: Readonly<Record<string, string>>,
  replaces: Sharing['replaces'] = {},
): KubeObject {
  const added = Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, [text]]));
  const notSecret = mergedList(secret, HOOKLESS.notSecret, Object.keys(texts));
  const keys = { ...recipeOf(secret)?.keys, ...added };
  return withRecipe(withAnnotations(secret, { [HOOKLESS.notSecret]: notSecret }), { keys, shared: { replaces } });
}
