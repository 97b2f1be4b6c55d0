import type { Report } from '../../base/report';
import { Catalog } from '../../manifest/catalog';
import { describe, identityOf } from '../../manifest/object';
import type { Part, SecretPart, Template } from '../../manifest/recipe';
import { isNested, isSecretPart } from '../../manifest/recipe-parts';
import { runRules, toProblem } from '../../rules/run';
import { secretText, withTemplateText } from '../../rules/secret-text';
import type { RecipeHolder } from './read-recipes';

/** Resolves the references of one release's templates. */
export class Templates {
  private readonly holders: ReadonlyMap<string, RecipeHolder>;

  public constructor(
    secrets: readonly RecipeHolder[],
    /** The user makes these too, so they may have more keys than their recipes. */
    private readonly existing: Catalog<RecipeHolder>,
    private readonly report: Report,
  ) {
    this.holders = new Map(
      secrets.map((holder) => [`${holder.object.metadata.namespace}/${holder.object.metadata.name}`, holder]),
    );
  }

  /**
   * A key's template as the program takes it. A key of another generated Secret is replaced by its own template, so
   * both show one value. Literal text has a part for each line, so that a diff shows the line that changed.
   */
  public resolve(holder: RecipeHolder, template: Template, via: readonly string[] = []): Template {
    const parts = template.flatMap((part): Template => {
      if (isNested(part)) return [{ ...part, of: this.resolve(holder, part.of, via) }];
      return isSecretPart(part) ? this.follow(holder, part, via) : [part];
    });
    return splitLines(parts);
  }

  private follow(holder: RecipeHolder, part: SecretPart, via: readonly string[]): Template {
    const { secret, key, namespace = holder.object.metadata.namespace } = part;
    const other = this.holders.get(`${namespace}/${secret}`);
    const keys = other?.recipe.keys ?? {};
    if (!other) return [{ secret, key, namespace }];
    if (!Object.hasOwn(keys, key)) {
      if (!this.existing.exists(identityOf(other.object))) {
        const message = `${describe(holder.object)} reads the key "${key}" of ${describe(other.object)}, which has no such key`;
        this.report.errors.push({ place: holder.place, message, fix: `use one of: ${Object.keys(keys).join(', ')}` });
      }
      return [{ secret, key, namespace }];
    }

    const id = `${namespace}/${secret}/${key}`;
    if (!via.includes(id)) return this.resolve(other, keys[key], [...via, id]);
    const message = `${describe(other.object)}: the key ${key} is made from itself`;
    this.report.errors.push({ place: other.place, message, fix: 'take the reference out of one of the templates' });
    return [];
  }
}

function splitLines(template: Template): Template {
  const joined: Part[] = [];
  for (const part of template) {
    const last = joined.at(-1);
    if (typeof part === 'string' && typeof last === 'string') joined[joined.length - 1] = last + part;
    else joined.push(part);
  }
  return joined.flatMap((part): Template =>
    typeof part === 'string' ? part.split(/(?<=\n)/).filter(Boolean) : [part],
  );
}

export function searchTemplates(
  secrets: readonly RecipeHolder[],
  ignored: readonly string[] | undefined,
  closed: boolean,
  report: Report,
): void {
  const subjects = secrets.map(({ object, place, recipe }) => ({ place, object: withTemplateText(object, recipe) }));
  for (const finding of runRules(
    [secretText],
    { subjects, catalog: new Catalog<(typeof subjects)[number]>([]), closed },
    ignored,
  )) {
    report[finding.severity === 'error' ? 'errors' : 'warnings'].push(toProblem(finding));
  }
}
