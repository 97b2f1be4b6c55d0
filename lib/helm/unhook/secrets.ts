import { HOOKLESS, withAnnotations, withIgnoredRule } from '../../manifest/annotations';
import { Catalog, dataKeys, type Existing, isFilledInCluster } from '../../manifest/catalog';
import { DNS_SUBDOMAIN, nameFault } from '../../manifest/names';
import { identityOf, isKind, type KubeObject, objectKey } from '../../manifest/object';
import { blankKeys } from '../../manifest/placeholders';
import { withLiteralKeys } from '../../manifest/shared-secret';
import { runRules } from '../../rules/run';
import { secretValues } from '../../rules/secret-values';
import type { ExistingConfig } from '../../synth/model';
import { referenceRewriter, type Renamed } from '../../synth/rename';
import { type ChartSecret, type ReplacedSecret, Twins } from '../secrets/chart-secrets';
import { externalSecretFor } from '../secrets/external';
import { generateSecrets, type Origin } from '../secrets/generate';
import { differs, fromBytes } from '../secrets/pair';
import { type ConfigSamples, isConfigFile, isPlainConfig } from '../secrets/plain-config';
import { isText } from '../secrets/texts';
import { looksHarmless } from '../secrets/user-values';
import { isKeyListed } from '../secrets/vetting';
import { Chooser } from './chooser';
import type { Context, Item, SecretChoice } from './model';
import { reportTraces } from './secret-traces';

/** Each render's objects. */
export interface ItemsOfRenders {
  readonly first: readonly Item[];
  readonly second?: readonly Item[];
}

export interface MappedSecrets extends ItemsOfRenders {
  /** The Secrets that the user creates, with the keys that the chart gave them. */
  readonly existing: Existing[];
  readonly existingConfig: ExistingConfig[];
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
  if (!hasWork && !context.options.valuesFromSecrets)
    return { ...renders, existing: [], existingConfig: [], chosen: [] };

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
  const { notSecret } = context.options;
  const configSamples = { items: renders.first, secrets: [...replaced, ...generated], facts: origin.facts, notSecret };
  const existingConfig = notKept.flatMap((entry) => configIn(entry, configSamples, context) ?? []);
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
  return { first, second: renders.second && apply(renders.second), existing, existingConfig, chosen: chosenSecrets };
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
    return withAnnotations(withIgnoredRule(object, secretValues.id), { [HOOKLESS.protect]: 'true' });
  }
  const inGit = keysInGit(secret, context);
  if (isExternal(choice)) return externalSecretFor(object, choice, inGit);
  if (inGit.length === 0) return undefined;
  return withLiteralKeys(bareSecret(entry), textsOf(secret, inGit));
}

function bareSecret(entry: Chosen): KubeObject {
  const { metadata, type } = entry.secret.item.object;
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: nameInCluster(entry), namespace: metadata.namespace },
    type,
  };
}

function textsOf({ keys }: ChartSecret, wanted: readonly string[]): Record<string, string> {
  return Object.fromEntries(wanted.map((key) => [key, fromBytes(keys.get(key)?.first ?? '')]));
}

/** A star takes in Secrets that the user never looked at, and some are the chart's config. */
function configIn(entry: Chosen, samples: ConfigSamples, context: Context): ExistingConfig | undefined {
  const { secret, choice, byName } = entry;
  const inGit = keysInGit(secret, context);
  const files = [...secret.keys].filter(([key, { first }]) => !inGit.includes(key) && isConfigFile(key, first));
  if (byName || files.length === 0) return undefined;

  const { name } = secret.item.object.metadata;
  const harmless = files.filter(([key, texts]) => !differs(texts) && looksHarmless(key, texts.first));
  const advice = ['choose this Secret by its name to keep that config yourself'];
  if (harmless.length > 0) {
    const listed = context.spelling.notSecret(harmless.map(([key]) => `${name}/${key}`));
    advice.push(`if it holds no secret, always deploy it from git with ${listed}`);
  }

  const keys = files.map(([key]) => key);
  // The operator would undo what the generator wrote to its Secret.
  const plain = isExternal(choice) ? [] : keys.filter((key) => isPlainConfig(secret, key, samples));
  return {
    secret: bareSecret(entry),
    place: secret.item.place,
    plain: textsOf(secret, plain),
    others: keys.filter((key) => !plain.includes(key)),
    fix: advice.join('; '),
  };
}
