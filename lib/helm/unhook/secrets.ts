import { listSome } from '../../base/text';
import { HOOKLESS, mergedList, withAnnotations } from '../../manifest/annotations';
import { Catalog, dataKeys, type Existing, isFilledInCluster } from '../../manifest/catalog';
import { DNS_SUBDOMAIN, nameFault } from '../../manifest/names';
import { describe, identityOf, isKind, type KubeObject, objectKey } from '../../manifest/object';
import { blankKeys } from '../../manifest/placeholders';
import { withRecipe } from '../../manifest/recipe';
import { runRules } from '../../rules/run';
import { secretValues } from '../../rules/secret-values';
import { referenceRewriter, type Renamed } from '../../synth/rename';
import { type ChartSecret, type ReplacedSecret, Twins } from '../secrets/chart-secrets';
import { externalSecretFor } from '../secrets/external';
import { generateSecrets, type Origin } from '../secrets/generate';
import { differs, fromBytes } from '../secrets/pair';
import { isText } from '../secrets/texts';
import { looksHarmless } from '../secrets/user-values';
import { isKeyListed } from '../secrets/vetting';
import { Chooser } from './chooser';
import { type Context, type Item, type SecretChoice, warn } from './model';
import { reportTraces } from './secret-traces';

const CONFIG_FILE = /\.(?:ya?ml|json|conf|cfg|config|ini|toml|properties|xml|sh)$/;

/** Each render's objects. */
export interface ItemsOfRenders {
  readonly first: readonly Item[];
  readonly second?: readonly Item[];
}

export interface MappedSecrets extends ItemsOfRenders {
  /** The Secrets that the user creates, with the keys that the chart gave them. */
  readonly existing: Existing[];
  /** The Secrets that are kept or replaced, as they were rendered. */
  readonly chosen: readonly ChartSecret[];
}

interface Chosen {
  readonly secret: ChartSecret;
  readonly choice: SecretChoice;
  readonly byName: boolean;
}

/** Replaces each Secret that has values as the user chose, and has the cluster make the rest. */
export function mapSecrets(renders: ItemsOfRenders, origin: Origin, context: Context): MappedSecrets {
  const twins = new Twins(renders.second);
  const { chosen, generated } = sortSecrets(renders.first, twins, context);
  const kept = chosen.filter(({ choice }) => choice === 'keep').map(({ secret }) => secret);
  const notKept = chosen.filter(({ choice }) => choice !== 'keep');
  const replaced = notKept.map((entry) => replacedSecret(entry, context));
  const chosenSecrets = chosen.map(({ secret }) => secret);
  const hasWork = generated.length + chosen.length + (origin.facts?.keptDefaults.length ?? 0) > 0;
  if (!hasWork && !context.options.valuesFromSecrets) return { ...renders, existing: [], chosen: [] };

  const samples = { items: renders.first, twins, isCompared: renders.second !== undefined, ...origin };
  const edits = generateSecrets({ generated, replaced, kept }, samples, context);
  const choices = new Map(chosen.map((entry) => [objectKey(entry.secret.item.object), entry]));
  const renames = replaced.flatMap(({ item: { object }, name }): Renamed[] =>
    name === object.metadata.name ? [] : [{ identity: identityOf(object), current: name, all: [name] }],
  );
  const rewrite = referenceRewriter(renames);
  const apply = (items: readonly Item[]): Item[] =>
    edits.applyTo(items).flatMap((item) => {
      const entry = choices.get(objectKey(item.object));
      const object = entry ? asChosen(item.object, entry, context) : rewrite(item.object);
      return object ? [{ ...item, object }] : [];
    });

  const first = apply(renders.first);
  for (const entry of notKept) warnOfConfig(entry, context);
  const referenced = origin.facts ? [] : generated.map((secret) => referencedKeys(secret, context));
  reportTraces(first, [...replaced, ...referenced], renames, context);
  const existing = replaced
    .filter((_, index) => !isExternal(notKept[index].choice))
    .map(({ item, name, keys }) => ({
      kind: 'Secret',
      name,
      namespace: item.object.metadata.namespace,
      keys: [...keys.keys()],
    }));
  return { first, second: renders.second && apply(renders.second), existing, chosen: chosenSecrets };
}

function sortSecrets(
  items: readonly Item[],
  twins: Twins,
  { options, report, spelling }: Context,
): { chosen: Chosen[]; generated: ChartSecret[] } {
  const choices = new Chooser(Object.entries(options.secrets ?? {}));
  const checked = { subjects: items, catalog: new Catalog<Item>([]), closed: true };
  const withValues = new Set([...secretValues.check(checked)].map(({ subject }) => subject));
  const refused = new Set(runRules([secretValues], checked, options.ignoreRules).map(({ subject }) => subject));
  const chosen: Chosen[] = [];
  const generated: ChartSecret[] = [];
  for (const item of items.filter(({ object }) => isKind(object, 'Secret'))) {
    const secret = twins.secret(item);
    const found = choices.choose(item.object);
    // A star means the Secrets that have values, and leaves alone one that the cluster fills.
    if (found && (found.byName || withValues.has(item)))
      chosen.push({ secret, choice: found.value, byName: found.byName });
    else if (refused.has(item) && hasOnlyPlaceholders(item.object))
      chosen.push({ secret, choice: 'keep', byName: true });
    else if (refused.has(item)) generated.push(secret);
  }
  report.errors.push(...choices.unmatched(spelling.options.secrets, 'Secret'));
  return { chosen, generated };
}

/** The keys of a stream's Secret that now come from the user's own. */
function referencedKeys({ item, keys }: ChartSecret, { options }: Context): ChartSecret {
  const isReferenced = (key: string): boolean =>
    Object.hasOwn(options.valuesFromSecrets ?? {}, `${item.object.metadata.name}/${key}`);
  return { item, keys: new Map([...keys].filter(([key]) => isReferenced(key))) };
}

function hasOnlyPlaceholders(secret: KubeObject): boolean {
  return isFilledInCluster(secret) && blankKeys(secret).length === dataKeys(secret).length;
}

function isExternal(choice: SecretChoice): choice is Extract<SecretChoice, { store: unknown }> {
  return typeof choice === 'object' && !('secretName' in choice);
}

function nameInCluster({ secret, choice }: Chosen): string {
  return typeof choice === 'object' && 'secretName' in choice ? choice.secretName : secret.item.object.metadata.name;
}

function replacedSecret(entry: Chosen, context: Context): ReplacedSecret {
  const { secret, choice } = entry;
  const name = nameInCluster(entry);
  const fault = nameFault(isExternal(choice) ? choice.store.name : name, DNS_SUBDOMAIN);
  if (fault && typeof choice === 'object') {
    const place = context.spelling.options.secrets;
    context.report.errors.push({ place, message: `the name ${fault.message}`, fix: fault.fix });
  }
  const inGit = keysInGit(secret, context);
  return { item: secret.item, name, keys: new Map([...secret.keys].filter(([key]) => !inGit.includes(key))) };
}

/** The keys of a replaced Secret that the user has called no secret. A random one cannot be in git. */
function keysInGit({ item, keys }: ChartSecret, { options }: Context): string[] {
  return [...keys]
    .filter(
      ([key, texts]) => isKeyListed(item.object, key, options.notSecret) && !differs(texts) && isText(texts.first),
    )
    .map(([key]) => key);
}

function asChosen(object: KubeObject, entry: Chosen, context: Context): KubeObject | undefined {
  const { secret, choice } = entry;
  if (choice === 'keep') {
    // Protected, or a later choice that leaves it out would prune it from under its pods.
    const ignored = mergedList(object, HOOKLESS.ignore, [secretValues.id]);
    return withAnnotations(object, { [HOOKLESS.ignore]: ignored, [HOOKLESS.protect]: 'true' });
  }
  const inGit = keysInGit(secret, context);
  if (isExternal(choice)) return externalSecretFor(object, choice, inGit);
  if (inGit.length === 0) return undefined;
  const keys = Object.fromEntries(inGit.map((key) => [key, [fromBytes(secret.keys.get(key)?.first ?? '')]]));
  const metadata = { name: nameInCluster(entry), namespace: object.metadata.namespace };
  const shared = { apiVersion: 'v1', kind: 'Secret', metadata, type: object.type };
  return withRecipe(withAnnotations(shared, { [HOOKLESS.notSecret]: inGit.join(',') }), { keys });
}

/** A star takes in Secrets that the user never looked at, and some are the chart's config. */
function warnOfConfig({ secret, byName }: Chosen, context: Context): void {
  const { item } = secret;
  const inGit = keysInGit(secret, context);
  const isConfig = (key: string, text: string): boolean =>
    CONFIG_FILE.test(key) || (isText(text) && text.trim().includes('\n') && !text.includes('-----BEGIN'));
  const configs = [...secret.keys].filter(
    ([key, { first }]) => first !== '' && !inGit.includes(key) && isConfig(key, first),
  );
  if (byName || configs.length === 0) return;

  const { name } = item.object.metadata;
  const harmless = configs.filter(([key, texts]) => !differs(texts) && looksHarmless(key, texts.first));
  const advice = ['choose this Secret by its name to keep that config yourself'];
  if (harmless.length > 0) {
    const listed = context.spelling.notSecret(harmless.map(([key]) => `${name}/${key}`));
    advice.push(`if it holds no secret, deploy it from git with ${listed}`);
  }
  const message = `${describe(item.object)} holds config in ${listSome(configs.map(([key]) => key))}, and is left out, so no edit of that reaches the cluster`;
  warn(context, item, message, advice.join('; '));
}
