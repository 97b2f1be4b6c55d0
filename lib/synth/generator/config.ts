import type { Report } from '../../base/report';
import { ARGO, LAST_APPLIED } from '../../manifest/annotations';
import { Catalog, dataKeys, type Existing } from '../../manifest/catalog';
import { canonicalJson } from '../../manifest/hash';
import { compareText } from '../../manifest/kinds';
import { DATA_KEY, nameFault } from '../../manifest/names';
import { describe, isKind, objectKey, stringAt } from '../../manifest/object';
import type { SecretPart, Template, Value, ValuePart } from '../../manifest/recipe';
import { secretPartsOf, valuePartsOf } from '../../manifest/recipe-parts';
import { bundleTargetOf } from './bundle-targets';
import type { BundleTarget, GeneratorConfig, TargetSecret } from './contract';
import type { RecipeHolder } from './read-recipes';
import { Templates } from './templates';

/** What the recipes of one release say, apart from who reads the results. */
export type JoinedRecipes = Pick<GeneratorConfig, 'values' | 'secrets' | 'sources' | 'bundles'>;

const FIELDS: Readonly<Record<Value['type'], readonly ValuePart['field'][]>> = {
  text: [undefined],
  bytes: [undefined],
  uuid: [undefined],
  privateKey: [undefined, 'key', 'publicKey'],
  certificate: ['certificate', 'key', 'bundle', 'publicKey'],
};

/** Everything is sorted, so that the order of the source makes no new revision. */
export function joinRecipes(
  given: readonly RecipeHolder[],
  namespace: string,
  existing: readonly Existing[],
  report: Report,
): JoinedRecipes {
  const holders = given.toSorted((a, b) => compareText(objectKey(a.object), objectKey(b.object)));
  const definitions = definitionsOf(holders, report);
  const templates = new Templates(
    holders.filter(({ object }) => isKind(object, 'Secret')),
    new Catalog([], existing),
    report,
  );
  const values = new Map<string, Value>();
  const secrets: TargetSecret[] = [];
  const bundles: BundleTarget[] = [];

  for (const holder of holders) {
    let used: Template;
    if (isKind(holder.object, 'Secret')) {
      const secret = targetSecretOf(holder, templates, report);
      secrets.push(secret);
      used = Object.values(secret.keys).flat();
    } else {
      const target = bundleTargetOf(holder, namespace, report);
      bundles.push(target);
      used = bundleParts(target);
    }
    for (const part of valuePartsOf(used)) {
      const fault = addValue(part, definitions, values);
      if (!fault) continue;
      const message = `${describe(holder.object)}: ${fault}`;
      report.errors.push({ place: holder.place, message, fix: 'take values and issuers from the same release' });
    }
  }

  const sourcesById = new Map(
    sourceParts({ secrets, bundles }).map((part) => [`${part.namespace}/${part.secret}`, part]),
  );
  const sources = sorted(sourcesById).map(([, part]) => ({ namespace: part.namespace as string, name: part.secret }));
  return { values: Object.fromEntries(sorted(values)), secrets, sources, bundles };
}

export function bundleParts({ fields }: Pick<BundleTarget, 'fields'>): Template {
  return fields.map(({ value }) => (typeof value === 'string' ? { value, field: 'bundle' } : value));
}

/** Every use of a key of the user's Secrets. */
export function sourceParts({ secrets, bundles }: Pick<GeneratorConfig, 'secrets' | 'bundles'>): SecretPart[] {
  return secretPartsOf([...secrets.flatMap(({ keys }) => Object.values(keys).flat()), ...bundles.flatMap(bundleParts)]);
}

function sorted<T>(entries: Iterable<[string, T]>): [string, T][] {
  return [...entries].sort(([a], [b]) => compareText(a, b));
}

function definitionsOf(holders: readonly RecipeHolder[], report: Report): Map<string, Value> {
  const definitions = new Map<string, Value>();
  const places = new Map<string, string>();
  for (const { recipe, place } of holders) {
    for (const [name, definition] of Object.entries(recipe.values ?? {})) {
      const other = definitions.get(name);
      if (other && canonicalJson(other) !== canonicalJson(definition)) {
        const message = `the generated value "${name}" is defined otherwise at ${places.get(name)}`;
        report.errors.push({ place, message, fix: 'rename one of the Secrets, or give it a release of its own' });
      }
      definitions.set(name, definition);
      places.set(name, place);
    }
  }
  return definitions;
}

/** Adds a part's value and its issuers to `values`. It gives what is wrong, if anything. */
function addValue(
  part: ValuePart,
  definitions: ReadonlyMap<string, Value>,
  values: Map<string, Value>,
): string | undefined {
  const chain: string[] = [];
  let name: string | undefined = part.value;
  while (name !== undefined) {
    const definition = definitions.get(name);
    if (!definition) return `the release does not generate the value "${name}"`;
    if (chain.includes(name)) return `the certificate "${name}" is among its own issuers`;
    const isIssuer = chain.length > 0;
    if (isIssuer && !(definition.type === 'certificate' && definition.isCa)) return `the issuer "${name}" is no CA`;
    if (!isIssuer && !FIELDS[definition.type].includes(part.field))
      return `the value "${name}" has no field ${part.field}`;
    chain.push(name);
    values.set(name, definition);
    name = definition.type === 'certificate' ? definition.issuer : undefined;
  }
  return undefined;
}

function targetSecretOf(holder: RecipeHolder, templates: Templates, report: Report): TargetSecret {
  const { object, place, recipe } = holder;
  const { name, namespace = '', labels = {}, annotations = {} } = object.metadata;
  if (dataKeys(object).length > 0) {
    const message = `${describe(object)} is generated in the cluster, and also has data`;
    report.errors.push({ place, message, fix: 'remove the data, or the patch that adds it' });
  }
  const keys = sorted(Object.entries(recipe.keys ?? {}));
  for (const fault of keys.flatMap(([key]) => nameFault(key, DATA_KEY) ?? [])) {
    report.errors.push({ place, message: `${describe(object)}: the key ${fault.message}`, fix: fault.fix });
  }
  // These speak to synth and the engines, which never see this Secret.
  const isForTools = (key: string): boolean =>
    key.startsWith('hookless.dev/') || key === ARGO.wave || key === LAST_APPLIED;
  return {
    namespace,
    name,
    type: stringAt(object, 'type') || 'Opaque',
    labels: asText(Object.entries(labels)),
    annotations: asText(Object.entries(annotations).filter(([key]) => !isForTools(key))),
    keys: Object.fromEntries(keys.map(([key, template]) => [key, templates.resolve(holder, template)])),
    shared: recipe.shared,
  };
}

/** A template that prints nothing leaves null, which Helm installs as empty text. */
function asText(entries: [string, unknown][]): Record<string, string> {
  return Object.fromEntries(sorted(entries).map(([key, value]) => [key, String(value ?? '')]));
}
