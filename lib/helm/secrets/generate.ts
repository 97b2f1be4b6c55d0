import { didYouMean } from '../../base/problems';
import { listSome } from '../../base/text';
import { HOOKLESS, LAST_APPLIED, mergedList, withAnnotations } from '../../manifest/annotations';
import {
  describe,
  type FieldPath,
  formatPath,
  isKind,
  type KubeObject,
  objectKey,
  withoutField,
} from '../../manifest/object';
import { type Bundle, type Recipe, type Value, withRecipe } from '../../manifest/recipe';
import { differingPaths, UNSTABLE_RENDER } from '../unhook/differences';
import { type Context, type Item, warn } from '../unhook/model';
import { isRenderTime, type RenderClock } from '../unhook/timestamps';
import { type BundleField, findBundles } from './bundles';
import { certificatesIn, type PemRole, pemMadeByHelm, rolesOf } from './certificates';
import { type ChartSecret, isDistinctSecret, partOf, type ReplacedSecret, type Twins } from './chart-secrets';
import { findChecksums, replaceChecksums } from './checksums';
import { CopyRewriter, type MadeSecret, type ReadCopy } from './copies';
import { Edits } from './edits';
import type { ChartFacts } from './facts';
import { namesSecretValue } from './markers';
import { differs, type Pair } from './pair';
import { type Known, knownsIn, type Piece, referenceOf } from './pieces';
import { Reader } from './reader';
import { RecipeWriter } from './recipes';
import { secretPartOf } from './references';
import { acceptedFields, acceptedKeys, type ReadSecret, vetStream, vetUserValues } from './vetting';
import { isListed } from './user-values';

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
  /** Where each value that is not random came from, for messages. */
  private readonly origins = new Map<Known, string>();
  private readonly used = new Set<Known>();
  private readonly refused = new Set<Item>();

  public constructor(
    private readonly secrets: SortedSecrets,
    private readonly samples: Samples,
    private readonly context: Context,
  ) {
    const { facts, isCompared } = samples;
    const texts = secrets.generated.flatMap(({ keys }) => [...keys.values()].map(({ first }) => first));
    const listed = facts?.userValues.filter(({ path }) => isListed(path, context.options.notSecret)) ?? [];
    this.reader = new Reader({
      calls: facts?.calls,
      madePem: isCompared ? undefined : pemMadeByHelm(texts),
      publicTexts: [...(facts?.keptDefaults ?? []), ...listed].map(({ text }) => text),
    });
  }

  public run(): Edits {
    const { items, twins, isCompared, facts } = this.samples;
    const { generated, replaced } = this.secrets;
    const { reader, context, edits } = this;
    const markers = this.addMarkers();
    const givenKeys = facts ? new Map<Pair, Piece>() : this.addStreamReferences();
    const replacedKeys = this.addReplacedKeys();
    reader.learn(generated.flatMap(({ keys }) => [...keys.values()]));

    const read = generated.flatMap((secret) => this.readSecret(secret, givenKeys) ?? []);
    const bundles = findBundles(items, { twins, reader, replaced, isCompared }, context);
    const made: MadeSecret[] = [...read];
    const followed: Place[] = [...bundles, ...this.rewriteCopies(made, replacedKeys)];
    const isFollowed = ({ item, path }: Place): boolean =>
      followed.some((other) => other.item === item && formatPath(other.path) === formatPath(path));
    const unproven = [...replaced, ...read.filter(hasUnprovenValue).map(({ rendered }) => rendered)];
    const checksums = findChecksums(items, twins, unproven).filter((checksum) => !isFollowed(checksum));
    followed.push(...checksums);
    this.refuseOtherCopies(isFollowed);
    this.refuseUnusedReferences(markers);

    const others = [...replaced, ...this.secrets.kept].flatMap(({ keys }) => [...keys.values()]);
    const roles = rolesOf(
      [...reader.pemBlocks.values()],
      others.flatMap(({ first }) => certificatesIn(first)),
    );
    for (const secret of made) this.checkValues(secret, roles);
    if (facts) vetUserValues(read, items, facts, context);
    else vetStream(read, items, isCompared, context);

    const sound = made.filter(({ item }) => !this.refused.has(item));
    const writer = new RecipeWriter(
      sound.map(({ item, keys }) => ({ name: item.object.metadata.name, keys })),
      roles,
    );
    const recipes = new Map(sound.map(({ item, keys }) => [objectKey(item.object), writer.recipeFor(keys)]));
    for (const secret of read) this.accept(secret.item, acceptedKeys(secret, facts, context));
    for (const item of items) this.accept(item, facts ? acceptedFields(item, facts, context) : []);
    for (const { item } of sound)
      edits.change(item.object, (object) => asRecipe(object, recipes.get(objectKey(object))));
    this.writeBundles(bundles, writer, roles);
    replaceChecksums(checksums, items, recipes, edits);
    return edits;
  }

  private addKnown(samples: Pair, source: Known['source'], origin: string): Known {
    const known = { samples, source };
    this.origins.set(known, origin);
    return known;
  }

  /** Markers with the same samples stand for one value. */
  private addMarkers(): Known[] {
    const bySample = new Map<string, Known>();
    for (const { path, samples, source } of this.samples.facts?.markers ?? []) {
      if (bySample.has(samples.second)) continue;
      const known = this.addKnown(samples, source, `the value ${formatPath(path)}`);
      bySample.set(samples.second, known);
      this.reader.add(samples, { known });
    }
    return [...bySample.values()];
  }

  /** A stream has no values, so there a reference names a key of one of the chart's Secrets. */
  private addStreamReferences(): Map<Pair, Piece> {
    const { options, spelling, report } = this.context;
    const places = this.secrets.generated.flatMap(({ item: { object }, keys }) =>
      [...keys].map(([key, texts]) => ({ name: `${object.metadata.name}/${key}`, object, key, texts })),
    );
    const pieces = new Map<Pair, Piece>();
    for (const [name, choice] of Object.entries(options.valuesFromSecrets ?? {})) {
      const found = places.filter((place) => place.name === name);
      for (const { object, key, texts } of found) {
        const part = secretPartOf(choice, object.metadata.namespace ?? '', spelling);
        const known = this.addKnown(texts, part, `the key ${key} of ${describe(object)}`);
        pieces.set(texts, { known });
        if (this.isTraceable(key, texts)) this.reader.add(texts, { known });
      }
      if (found.length > 0) continue;
      const names = places.map((place) => place.name);
      report.errors.push({
        place: spelling.options.valuesFromSecrets,
        message: `a stream has no values, and no Secret of it that is to be made has the key "${name}"`,
        fix: `${didYouMean(name, names)}name a key as SECRET/KEY${names.length > 0 ? `, such as ${listSome(names, 3)}` : ''}`,
      });
    }
    return pieces;
  }

  private addReplacedKeys(): Known[] {
    return this.secrets.replaced.flatMap((secret) =>
      [...secret.keys].flatMap(([key, texts]) => {
        if (texts.first === '' || texts.second === '') return [];
        const known = this.addKnown(texts, partOf(secret, key), `the key ${key} of ${describe(secret.item.object)}`);
        if (this.isTraceable(key, texts)) this.reader.add(texts, { known });
        return [known];
      }),
    );
  }

  private isTraceable(key: string, texts: Pair): boolean {
    if (differs(texts)) return texts.first !== '' && texts.second !== '';
    const objectNames = new Set(this.samples.items.map(({ object }) => object.metadata.name));
    return isDistinctSecret(key, texts.first, objectNames);
  }

  private readSecret(rendered: ChartSecret, givenKeys: ReadonlyMap<Pair, Piece>): ReadSecret | undefined {
    const { item } = rendered;
    const keys = new Map<string, readonly Piece[]>();
    for (const [key, texts] of rendered.keys) {
      const given = givenKeys.get(texts);
      const { pieces, fault } = given ? { pieces: [given], fault: undefined } : this.reader.read(texts);
      for (const known of knownsIn(pieces)) this.used.add(known);
      if (this.holdsRenderTime(texts)) this.refuseKey(item, key, 'holds the time of the render');
      else if (fault) this.refuseKey(item, key, fault);
      keys.set(key, pieces);
    }
    return this.refused.has(item) ? undefined : { item, keys, rendered };
  }

  /** Two renders in one second agree on it. */
  private holdsRenderTime({ first }: Pair): boolean {
    const { clock } = this.samples;
    return clock !== undefined && first.split('\n').some((line) => isRenderTime(line, clock));
  }

  private rewriteCopies(made: MadeSecret[], replacedKeys: readonly Known[]): CopyRewriter['rewritten'] {
    const readCopy: ReadCopy = (texts, name) => {
      // Under such a name, even a short text or a plain word is the password.
      const isSame = ({ samples }: Known): boolean => samples.first === texts.first && samples.second === texts.second;
      const whole = namesSecretValue(name) ? replacedKeys.filter(isSame) : [];
      const known = whole.find((one) => namesSecretValue(referenceOf(one)?.key ?? '')) ?? whole.at(0);
      if (known) return [{ known }];
      const { pieces, fault } = this.reader.read(texts);
      return !fault && knownsIn(pieces).length > 0 ? pieces : undefined;
    };
    const rewriter = new CopyRewriter(made, this.samples.twins, readCopy, this.edits);
    for (const item of this.samples.items) rewriter.rewrite(item);

    for (const { item, path, pieces } of rewriter.rewritten) {
      for (const known of knownsIn(pieces)) {
        this.used.add(known);
        if (differs(known.samples) || !replacedKeys.includes(known)) continue;
        const message = `${describe(item.object)} repeats ${this.origins.get(known)} at ${formatPath(path)}, and now reads it from there`;
        warn(this.context, item, message, "set the chart's value that reads it from a Secret, which silences this");
      }
    }
    return rewriter.rewritten;
  }

  private refuseOtherCopies(isFollowed: (place: Place) => boolean): void {
    const { items, twins } = this.samples;
    for (const item of items) {
      const { object } = item;
      const isData = (path: FieldPath): boolean => isKind(object, 'Secret') && path[0] !== 'metadata';
      for (const path of differingPaths(object, twins.of(object))) {
        const texts = isData(path) || isFollowed({ item, path }) ? undefined : twins.textAt(object, path);
        const known = texts && knownsIn(this.reader.read(texts).pieces).at(0);
        if (!known) continue;
        this.used.add(known);
        const origin = this.origins.get(known) ?? 'a value that is made in the cluster';
        const message = `${describe(object)} holds ${origin} at ${formatPath(path)}, where Kubernetes allows no reference to a Secret`;
        this.refuse(item, message, "set the chart's value that reads it from a Secret or a variable");
      }
    }
  }

  private refuseUnusedReferences(markers: readonly Known[]): void {
    if (this.refused.size > 0) return;
    for (const known of markers.filter((marker) => referenceOf(marker) && !this.used.has(marker))) {
      this.context.report.errors.push({
        place: this.context.spelling.options.valuesFromSecrets,
        message: `${this.origins.get(known)} reaches no container, and no Secret that is made in the cluster`,
        fix: 'check its path, and that the chart uses it with your other values',
      });
    }
  }

  private checkValues({ item, keys }: MadeSecret, roles: ReadonlyMap<Known, PemRole>): void {
    const kept = this.secrets.kept.flatMap((secret) => [...secret.keys.values()]);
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

  /** Lets these keys or variables pass synth's search for secrets. */
  private accept(item: Item, names: readonly string[]): void {
    if (names.length === 0) return;
    this.edits.change(item.object, (object) =>
      withAnnotations(object, { [HOOKLESS.notSecret]: mergedList(object, HOOKLESS.notSecret, names) }),
    );
  }

  private writeBundles(fields: readonly BundleField[], writer: RecipeWriter, roles: ReadonlyMap<Known, PemRole>): void {
    for (const item of new Set(fields.map((field) => field.item))) {
      const values: Record<string, Value> = {};
      const bundles = fields.flatMap(({ item: owner, path, trusts }): Bundle[] => {
        if (owner !== item) return [];
        if ('secret' in trusts) return [{ path, value: trusts }];
        const role = roles.get(trusts);
        // The field then stays, and is refused for differing.
        if (!role || 'fault' in role || role.field !== 'certificate') return [];
        return [{ path, value: writer.define(trusts, values, `${item.object.metadata.name}/caBundle`) }];
      });
      this.edits.change(item.object, (object) => {
        const without = bundles.reduce((result, { path }) => withoutField(result, path), object);
        return withRecipe(without, { values, bundles });
      });
    }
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
    this.edits.change(item.object, (object) =>
      withAnnotations(object, { [HOOKLESS.ignore]: mergedList(object, HOOKLESS.ignore, [UNSTABLE_RENDER]) }),
    );
  }
}

/** No second render changes such a value, so none shows which checksums are of it. */
function hasUnprovenValue({ keys }: MadeSecret): boolean {
  return [...keys.values()].flatMap(knownsIn).some(({ samples }) => !differs(samples));
}

function asRecipe(secret: KubeObject, recipe: Recipe | undefined): KubeObject {
  const withoutData = [['data'], ['stringData'], ['immutable']].reduce(withoutField, secret);
  return withRecipe(withAnnotations(withoutData, { [LAST_APPLIED]: undefined }), recipe);
}
