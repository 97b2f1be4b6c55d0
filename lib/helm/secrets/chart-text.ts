// A chart may ship a key or a password of its own. Synth would refuse it too, with a fix for objects that users write.
import { Catalog } from '../../manifest/catalog';
import type { Recipe } from '../../manifest/recipe';
import { runRules, toProblem } from '../../rules/run';
import { secretText, withTemplateText } from '../../rules/secret-text';
import type { Context, Item } from '../unhook/model';

/** Reports the secrets in a recipe's literal text, outside the `accepted` keys, and gives the keys that it reported. */
export function vetChartText(item: Item, recipe: Recipe, accepted: readonly string[], context: Context): string[] {
  const { options, report } = context;
  const subjects = [{ ...item, object: withTemplateText(item.object, recipe) }];
  const checked = { subjects, catalog: new Catalog<Item>([]), closed: true };
  return runRules([secretText], checked, options.ignoreRules).flatMap((finding) => {
    const [parent, key] = (finding.path ?? []).map(String);
    if (parent !== 'keys' || accepted.includes(key)) return [];
    const fix = fixFor(item.object.metadata.name, key, context);
    report[finding.severity === 'error' ? 'errors' : 'warnings'].push(toProblem({ ...finding, fix }));
    return [key];
  });
}

function fixFor(secret: string, key: string, { spelling }: Context): string {
  return [
    `if a value of the chart sets it, take that from a Secret of yours: ${spelling.valuesFromSecrets([['PATH']])}`,
    `if it is no secret: ${spelling.notSecret([`${secret}/${key}`])}`,
    `or, for the whole Secret, ${spelling.secret(secret)}`,
  ].join('; ');
}
