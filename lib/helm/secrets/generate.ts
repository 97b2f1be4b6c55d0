import { HOOKLESS, LAST_APPLIED, mergedList, withAnnotations, withIgnoredRule } from '../../manifest/annotations';
import {
  describe,
  type FieldPath,
  formatPath,
  isKind,
  type KubeObject,
  objectKey,
  withoutField,
} from '../../manifest/object';
import { type Recipe, withRecipe } from '../../manifest/recipe';
import { differingPaths, UNSTABLE_RENDER } from '../unhook/differences';
import { type Context, type Item, warn } from '../unhook/model';
import { isRenderTime, type RenderClock } from '../unhook/timestamps';
import { findBundles, writeBundles } from './bundles';
import { certificatesIn, type PemRole, pemMadeByHelm, rolesOf } from './certificates';
import { type ChartSecret, type ReplacedSecret, type Twins } from './chart-secrets';
import { vetChartText } from './chart-text';
import { findChecksums, replaceChecksums } from './checksums';
import { CopyRewriter, type MadeSecret, type ReadCopy } from './copies';
import { Edits } from './edits';
import type { ChartFacts } from './facts';
import { GivenValues } from './given-values';
import { differs, type Pair } from './pair';
import { type Known, knownsIn, type Piece, referenceOf } from './pieces';
import { Reader } from './reader';
import { RecipeWriter } from './recipes';
import { isListed } from './user-values';
import { acceptedFields, acceptedKeys, type ReadSecret, vetStream, vetUserValues } from './vetting';

/** A chart's Secrets that have values, by what becomes of them. */
export interface SortedSecrets {
  readonly generated: readonly ChartSecret[];
  readonly replaced: readonly ReplacedSecret[];
  readonly kept: readonly ChartSecret[];
}

/** What whoever ran Helm knows. A stream has neither. */
export interface Origin {
  readonly facts?: ChartFacts;
  readonly clock?: RenderClock;
}

export interface Samples extends Origin {
  /** The first render. */
  readonly items: readonly Item[];
  readonly twins: Twins;
  readonly isCompared: boolean;
}

interface Place {
  readonly item: Item;
  readonly path: FieldPath;
}

/** The edits that turn Secrets into recipes, and make all that depends on their values follow them. */
export function generateSecrets(secrets: SortedSecrets, samples: Samples, context: Context): Edits {
  return new Generation(secrets, samples, context).run();
}

class Generation {
  private readonly edits = new Edits();
  private readonly reader: Reader;
  private readonly given: GivenValues;
  private readonly used = new Set<Known>();
  private readonly refused = new Set<Item>();
  private readonly accepted = new Map<Item, readonly string[]>();

  public constructor(
    private readonly secrets: SortedSecrets,
    private readonly samples: Samples,
    private readonly context: Context,
  ) {
    const { facts, isCompared } = samples;
    const texts = textsOf(secrets.generated).map(({ first }) => first);
    const listed = facts?.userValues.filter(({ path }) => isListed(path, context.options.notSecret)) ?? [];
    this.reader = new Reader({
      calls: facts?.calls,
      madePem: isCompared ? undefined : pemMadeByHelm(texts),
      publicTexts: [...(facts?.keptDefaults ?? []), ...listed].map(({ text }) => text),
    });
    this.given = new GivenValues(this.reader, samples.items);
    if (facts) this.given.addMarkers(facts.markers);
    else this.given.addStreamReferences(secrets.generated, context);
    this.given.addReplacedKeys(secrets.replaced);
  }

  public run(): Edits {
    const { items, twins, isCompared } = this.samples;
    const { generated, replaced } = this.secrets;
    const { reader, context, edits } = this;
    reader.learn(textsOf(generated));
    const read = generated.flatMap((secret) => this.readSecret(secret) ?? []);

    const made: MadeSecret[] = [...read];
    const bundles = findBundles(items, { twins, reader, replaced, isCompared }, context);
    const references = [...bundles, ...this.rewriteCopies(made)];
    const unproven = [...replaced, ...read.filter(hasUnprovenValue).map(({ rendered }) => rendered)];
    const found = findChecksums(items, twins, unproven, this.samples.facts?.probes);
    const checksums = found.filter((checksum) => !isAmong(references, checksum));
    this.refuseOtherCopies([...references, ...checksums]);
    this.refuseUnusedReferences();

    const otherCertificates = textsOf([...replaced, ...this.secrets.kept]).flatMap(({ first }) =>
      certificatesIn(first),
    );
    const roles = rolesOf([...reader.pemBlocks.values()], otherCertificates);
    for (const secret of made) this.checkValues(secret, roles);
    this.vetText(read);

    const sound = made.filter(({ item }) => !this.refused.has(item));
    const writer = new RecipeWriter(sound, roles);
    const recipes = new Map(sound.map(({ item, keys }) => [objectKey(item.object), writer.recipeFor(keys)]));
    for (const { item } of sound) {
      edits.change(item.object, (object) => asRecipe(object, recipes.get(objectKey(object))));
    }
    this.vetRecipes(sound, recipes);
    writeBundles(bundles, writer, edits);
    replaceChecksums(checksums, items, recipes, edits);
    return edits;
  }

  private readSecret(rendered: ChartSecret): ReadSecret | undefined {
    const { item } = rendered;
    // With nothing to compare it with, its random values would pass for the chart's text.
    if (this.samples.isCompared && !this.samples.twins.has(item.object)) {
      const fix = "set the chart's value that fixes its name, or that names an existing Secret";
      this.refuse(item, `${describe(item.object)} is in only one of two renders: its metadata.name is not stable`, fix);
      return undefined;
    }
    const keys = new Map<string, readonly Piece[]>();
    for (const [key, texts] of rendered.keys) {
      const known = this.given.ofStreamKey(texts);
      const { pieces, fault } = known ? { pieces: [{ known }], fault: undefined } : this.reader.read(texts, key);
      for (const value of knownsIn(pieces)) this.used.add(value);
      if (this.holdsRenderTime(texts)) this.refuseKey(item, key, 'holds the time of the render');
      else if (fault) this.refuseKey(item, key, fault);
      else keys.set(key, pieces);
    }
    if (!this.refused.has(item)) return { item, keys, rendered };
    // Only the keys at fault go on differing, which tells whose marker is to blame.
    const soundKeys = [...keys.keys()].flatMap((key) => ['data', 'stringData'].map((section) => [section, key]));
    this.edits.change(item.object, (object) => soundKeys.reduce(withoutField, object));
    return undefined;
  }

  /** Two renders in one second agree on it. */
  private holdsRenderTime({ first }: Pair): boolean {
    const { clock } = this.samples;
    return clock !== undefined && first.split('\n').some((line) => isRenderTime(line, clock));
  }

  private rewriteCopies(made: MadeSecret[]): CopyRewriter['rewritten'] {
    const readCopy: ReadCopy = (texts, name) => {
      const known = this.given.passwordIn(name, texts);
      if (known) return [{ known }];
      const { pieces, fault } = this.reader.read(texts, name);
      return !fault && knownsIn(pieces).length > 0 ? pieces : undefined;
    };
    const rewriter = new CopyRewriter(made, this.samples.twins, readCopy, this.edits);
    for (const item of this.samples.items) rewriter.rewrite(item);

    for (const { item, path, pieces } of rewriter.rewritten) {
      for (const known of knownsIn(pieces)) {
        this.used.add(known);
        if (differs(known.samples) || !this.given.replacedKeys.includes(known)) continue;
        const message = `${describe(item.object)} repeats ${this.given.originOf(known)} at ${formatPath(path)}, and now reads it from there`;
        warn(this.context, item, message, "set the chart's value that reads it from a Secret, which silences this");
      }
    }
    return rewriter.rewritten;
  }

  private refuseOtherCopies(followed: readonly Place[]): void {
    const { items, twins } = this.samples;
    for (const item of items) {
      const { object } = item;
      const isData = (path: FieldPath): boolean => isKind(object, 'Secret') && path[0] !== 'metadata';
      for (const path of differingPaths(object, twins.of(object))) {
        const texts = isData(path) || isAmong(followed, { item, path }) ? undefined : twins.textAt(object, path);
        const known = texts && knownsIn(this.reader.read(texts).pieces).at(0);
        if (!known) continue;
        this.used.add(known);
        const origin = this.given.originOf(known) ?? 'a value that is made in the cluster';
        const message = `${describe(object)} holds ${origin} at ${formatPath(path)}, where Kubernetes allows no reference to a Secret`;
        this.refuse(item, message, "set the chart's value that reads it from a Secret or a variable");
      }
    }
  }

  private refuseUnusedReferences(): void {
    if (this.refused.size > 0) return;
    for (const known of this.given.markers.filter((marker) => referenceOf(marker) && !this.used.has(marker))) {
      this.context.report.errors.push({
        place: this.context.spelling.options.valuesFromSecrets,
        message: `${this.given.originOf(known)} reaches no container, and no Secret that is made in the cluster`,
        fix: 'check its path, and that the chart uses it with your other values',
      });
    }
  }

  private checkValues({ item, keys }: MadeSecret, roles: ReadonlyMap<Known, PemRole>): void {
    const kept = textsOf(this.secrets.kept);
    const faultOf = (known: Known): string | undefined => {
      const { first, second } = known.samples;
      const isKept =
        differs(known.samples) && kept.some((texts) => texts.first.includes(first) && texts.second.includes(second));
      if (isKept) return 'shares a value with a Secret that is kept';
      if (known.source !== 'pem') return undefined;
      const role = roles.get(known) ?? { fault: 'holds a block of PEM that the cluster cannot make' };
      return 'fault' in role ? role.fault : undefined;
    };
    for (const [key, pieces] of keys) {
      const fault = knownsIn(pieces).map(faultOf).find(Boolean);
      if (fault) this.refuseKey(item, key, fault);
    }
  }

  private vetText(secrets: readonly ReadSecret[]): void {
    const { items, isCompared, facts } = this.samples;
    const { context } = this;
    for (const secret of secrets) this.accept(secret.item, acceptedKeys(secret, facts, context));
    if (!facts) return vetStream(secrets, items, isCompared, context);
    vetUserValues(secrets, items, facts, context);
    for (const item of items) this.accept(item, acceptedFields(item, facts, context));
  }

  private vetRecipes(secrets: readonly MadeSecret[], recipes: ReadonlyMap<string, Recipe>): void {
    // Until the user's own values are out, a secret in a template may be one of those.
    if (!this.samples.facts || this.context.report.errors.length > 0) return;
    for (const { item } of secrets) {
      const recipe = recipes.get(objectKey(item.object)) ?? {};
      this.accept(item, vetChartText(item, recipe, this.accepted.get(item) ?? [], this.context));
    }
  }

  /** Lets these keys or variables pass synth's search for secrets. */
  private accept(item: Item, names: readonly string[]): void {
    if (names.length === 0) return;
    this.accepted.set(item, [...(this.accepted.get(item) ?? []), ...names]);
    this.edits.change(item.object, (object) =>
      withAnnotations(object, { [HOOKLESS.notSecret]: mergedList(object, HOOKLESS.notSecret, names) }),
    );
  }

  private refuseKey(item: Item, key: string, fault: string): void {
    const choice = this.context.spelling.secret(item.object.metadata.name);
    const fix = `give the chart that value from a Secret of yours; or, for this Secret and each that shares the value, ${choice}`;
    this.refuse(item, `the key ${key} of ${describe(item.object)} ${fault}`, fix);
  }

  /** The object still differs between the renders, and that needs no second error. */
  private refuse(item: Item, message: string, fix: string): void {
    this.context.report.errors.push({ place: item.place, message, fix });
    this.refused.add(item);
    this.edits.change(item.object, (object) => withIgnoredRule(object, UNSTABLE_RENDER));
  }
}

function textsOf(secrets: readonly ChartSecret[]): Pair[] {
  return secrets.flatMap(({ keys }) => [...keys.values()]);
}

function isAmong(places: readonly Place[], { item, path }: Place): boolean {
  return places.some((other) => other.item === item && formatPath(other.path) === formatPath(path));
}

/** No second render changes such a value, so none shows which checksums are of it. */
function hasUnprovenValue({ keys }: MadeSecret): boolean {
  return [...keys.values()].flatMap(knownsIn).some(({ samples }) => !differs(samples));
}

function asRecipe(secret: KubeObject, recipe: Recipe | undefined): KubeObject {
  const withoutData = [['data'], ['stringData'], ['immutable']].reduce(withoutField, secret);
  return withRecipe(withAnnotations(withoutData, { [LAST_APPLIED]: undefined }), recipe);
}
