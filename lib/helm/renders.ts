import { HooklessError } from '../base/problems';
import { isCrd } from '../manifest/kinds';
import { field, type FieldPath, type Fields, type KubeObject, objectKey } from '../manifest/object';
import { recipeOf } from '../manifest/recipe';
import type { ChartFiles } from './chart/files';
import { defaultsOf, templatesOf } from './secrets/chart-defaults';
import { hasParts, isMarkerIn, isProse, isSpeltOut, keysWith } from './secrets/default-passwords';
import type { ChartFacts, GivenValue, KeptDefault, Marker, Probe, Probes } from './secrets/facts';
import { FixedHashes } from './secrets/fixed-hashes';
import {
  defaultMarkers,
  hasValue,
  mayHavePasswords,
  passwordsIn,
  referenceMarker,
  textsIn,
  withMarkers,
  withValue,
} from './secrets/markers';
import { toBytes } from './secrets/pair';
import { hasHashOf } from './secrets/password-hashes';
import { secretTexts, shifted, type SortedRender, valuesToProbe } from './secrets/probes';
import { type RandomCalls, randomCallsIn } from './secrets/random-calls';
import { secretPartOf } from './secrets/references';
import { ShortValues } from './secrets/short-values';
import { withDecoded } from './secrets/texts';
import { withoutPasswords } from './secrets/user-passwords';
import { isListed, showsIn } from './secrets/user-values';
import { Chooser } from './unhook/chooser';
import { differingPaths } from './unhook/differences';
import type { Source, Spelling, UnhookOptions } from './unhook/model';
import { rehearse, type Renders } from './unhook/unhook';
import { parseSet } from './values/set-syntax';
import type { Values } from './values/values';

/** A chart that can be rendered as often as need be. */
export interface RenderableChart {
  readonly namespace: string;
  /** All that the user gave, merged, without the chart's defaults. */
  readonly values: Values;
  /** Its templates and its `values.yaml`, with its subcharts' under `charts/NAME/`. */
  readonly files: ChartFiles;
  /** One render for each set of values, side by side. It throws if Helm refuses one. */
  render(valueSets: readonly Fields[]): Source[][];
}

/** The second render, and what became of the published passwords that the chart uses. */
interface Settled {
  readonly second: readonly Source[];
  readonly followed: readonly Marker[];
  readonly takenBack: readonly Marker[];
}

const DIGEST_LENGTHS = [40, 64, 128];
const HAS_PARTS = 'it has parts or is a hash, and a random word would be neither';

/**
 * The renders that show what each part of a chart's Secrets is. The first has the user's values, and the second also
 * a marker for each published password. A third follows where a marker must be taken back, or a value shows nowhere.
 */
export function rendersOf(chart: RenderableChart, options: UnhookOptions, spelling: Spelling): Renders {
  try {
    return new Renderer(chart, options, spelling).run();
  } catch (error) {
    throw HooklessError.is(error) ? withoutPasswords(error, passwordsIn(chart.values.data)) : error;
  }
}

class Renderer {
  private readonly files: ChartFiles;
  private readonly templates: readonly string[];
  private readonly calls: RandomCalls;
  private readonly references: readonly Marker[];
  private readonly passwordDefaults: Fields;
  /** The user's values, with markers for their references. */
  private readonly firstValues: Fields;
  private readonly published: readonly Marker[];
  /** What the renders showed of each published password, for the warning if it stays. */
  private readonly findings = new Map<Marker, Pick<KeptDefault, 'keys' | 'cause'>>();

  public constructor(
    private readonly chart: RenderableChart,
    private readonly options: UnhookOptions,
    private readonly spelling: Spelling,
  ) {
    this.files = chart.files;
    this.templates = templatesOf(this.files);
    this.calls = randomCallsIn(this.templates);
    this.references = Object.entries(options.valuesFromSecrets ?? {}).map(([path, choice]) =>
      referenceMarker(parsePath(path, spelling), secretPartOf(choice, chart.namespace, spelling)),
    );
    const hasListPath = this.references.some(({ path }) => path.some((step) => typeof step === 'number'));
    this.passwordDefaults = defaultsOf(this.files, (text) => hasListPath || mayHavePasswords(text));
    this.firstValues = withMarkers(chart.values.data, this.passwordDefaults, this.references, 'first');
    this.published = defaultMarkers(this.passwordDefaults, this.firstValues, options.notSecret);
  }

  public run(): Renders {
    const { published } = this;
    const wanted = published.filter(({ path }) => !isListed(path, this.options.notSecret));
    const { first, second, marked } = this.firstTwo(wanted);
    const settled = this.settle(first, second, marked);
    const kept = [...published.filter((marker) => !marked.includes(marker)), ...settled.takenBack];
    const sorted = this.sorted(first);
    const userValues = this.userValues(sorted);
    const facts: ChartFacts = {
      calls: this.calls,
      markers: [...this.references, ...settled.followed],
      userValues,
      keptDefaults: kept
        .filter((marker) => !isProse(marker, secretTexts(first)))
        .flatMap((marker) => this.keptValuesOf(marker)),
      passwords: passwordsIn(this.chart.values.data).filter((value) => !hasValue(this.passwordDefaults, value)),
      probes: this.probes(sorted, userValues),
    };
    return { first, second: this.leastAlike(sorted.made, settled), namespace: this.chart.namespace, facts };
  }

  /** A chart may check the form of a value, and refuse a marker. */
  private firstTwo(markers: readonly Marker[]): { first: Source[]; second: Source[]; marked: readonly Marker[] } {
    const valueSets = [this.firstValues, this.secondValues(markers)];
    const renders = markers.length > 0 ? this.tryRender(valueSets) : this.chart.render(valueSets);
    return renders ? { first: renders[0], second: renders[1], marked: markers } : this.firstTwo([]);
  }

  private secondValues(markers: readonly Marker[]): Fields {
    return withMarkers(this.chart.values.data, this.passwordDefaults, [...this.references, ...markers], 'second');
  }

  private tryRender(valueSets: readonly Fields[]): Source[][] | undefined {
    try {
      return this.chart.render(valueSets);
    } catch (error) {
      if (HooklessError.is(error)) return undefined;
      throw error;
    }
  }

  /** Takes back the markers of the published passwords that cannot be replaced. `second` has those of `marked`. */
  private settle(first: readonly Source[], second: readonly Source[], marked: readonly Marker[]): Settled {
    const changed = marked.length + this.references.length > 0 ? changedTexts(first, second) : [];
    if (changed.length === 0) return { second, followed: [], takenBack: [] };

    const visible = marked.filter((marker) => isMarkerIn(changed, marker));
    const keptDefaults = this.published
      .filter((marker) => !marked.includes(marker))
      .flatMap((marker) => this.keptValuesOf(marker));
    const facts = { calls: this.calls, markers: [...this.references, ...visible], userValues: [], keptDefaults };
    const result = rehearse({ first, second, namespace: this.chart.namespace, facts }, this.options, this.spelling);
    const left = changedTexts(result.first, result.second ?? []);
    const inChosen = result.chosen.flatMap(({ keys }) => [...keys.values()].map((texts) => texts.second));
    const inSecrets = secretTexts(second);
    const objects = objectsButCrds(second);
    if (visible.length > 0) this.examine(visible, objectsButCrds(first), objects);
    const canFollow = (marker: Marker): boolean =>
      isMarkerIn(inSecrets, marker) &&
      !isProse(marker, inSecrets) &&
      !isMarkerIn([...left, ...inChosen], marker) &&
      !inChosen.some((text) => hasHashOf(text, marker.samples.second)) &&
      !isSpeltOut(objects, marker) &&
      this.findings.get(marker)?.cause === undefined;
    const followed = visible.filter(canFollow);
    const keepOnly = (kept: readonly Marker[]): Settled => {
      const [again] = this.chart.render([this.secondValues(kept)]);
      const settled = this.settle(first, again, kept);
      return { ...settled, takenBack: [...marked.filter((marker) => !kept.includes(marker)), ...settled.takenBack] };
    };
    const invisible = marked.filter((marker) => !visible.includes(marker));
    if (followed.length < visible.length) return keepOnly([...followed, ...invisible]);

    const hasDigest = left.length === 0 && result.first.some(makesDigestLike) && this.hasDerivedDigest(first, second);
    if (left.length === 0 && !hasDigest) return { second, followed, takenBack: [] };
    // No marker shows there, but one may be behind it. Those that show nowhere are the likeliest.
    if (marked.length > 0) return keepOnly(invisible.length > 0 ? visible : []);
    if (!hasDigest) return { second, followed, takenBack: [] };
    throw new HooklessError({
      place: this.spelling.options.valuesFromSecrets,
      message: 'the chart puts a digest of one of these values in a Secret, in a way that the cluster cannot repeat',
      fix: `for that Secret, ${this.spelling.secret('NAME')}`,
    });
  }

  /** Finds where each marker stands, and whether its form or a hash keeps its password from being replaced. */
  private examine(markers: readonly Marker[], first: readonly KubeObject[], second: readonly KubeObject[]): void {
    // Users often start from a copy of the chart's values.
    const isUsers = (hash: string): boolean =>
      textsIn(this.chart.values.data).some(({ text }) => text.includes(hash)) &&
      ![...this.files.values()].some((bytes) => bytes.includes(hash));
    const hashes = new FixedHashes(first, second, { defaults: textsIn(this.passwordDefaults), isUsers });
    for (const marker of markers) {
      const cause = hasParts(marker) ? HAS_PARTS : hashes.causeFor(marker.samples.first);
      this.findings.set(marker, { keys: keysWith(second, marker), cause });
    }
  }

  private keptValuesOf(marker: Marker): KeptDefault[] {
    return [{ ...firstValueOf(marker), ...this.findings.get(marker) }, ...(marker.hashes ?? [])];
  }

  /** A salted digest of a marker looks random in two renders. Unlike a random value, it comes again in a third. */
  private hasDerivedDigest(first: readonly Source[], second: readonly Source[]): boolean {
    const digestsIn = (sources: readonly Source[]): string[] =>
      secretTexts(sources).flatMap((text) => withDecoded(text).flatMap((part) => part.match(/[\da-f]{40,}/g) ?? []));
    const inSecond = digestsIn(second);
    const inThird = digestsIn(this.chart.render([this.firstValues])[0]);
    const known = [...this.references, ...this.published].map(firstValueOf);
    const isExplained = (digest: string): boolean => known.some((value) => showsIn([digest], value));
    return digestsIn(first).some(
      (digest) => inThird.includes(digest) && !inSecond.includes(digest) && !isExplained(digest),
    );
  }

  /** A render in which a short random value differs from the first's, where the second has it alike by chance. */
  private leastAlike(made: readonly Source[], { second, followed }: Settled): readonly Source[] {
    if (made.length === 0) return second;
    const short = new ShortValues(this.templates);
    const sharedWith = (render: readonly Source[]): string[] =>
      short.sharedBy(secretTexts(made), secretTexts(this.sorted(render).made));
    const count = short.rendersToProve(sharedWith(second));
    if (count === 0) return second;
    const more = this.chart.render(Array.from({ length: count }, () => this.secondValues(followed)));
    return [second, ...more].sort((a, b) => sharedWith(a).length - sharedWith(b).length)[0];
  }

  private userValues({ made, replaced }: SortedRender): GivenValue[] {
    // A reference takes the place of whatever else was given there.
    const given = textsIn(this.chart.values.data).filter((value) => hasValue(this.firstValues, value));
    if (given.length === 0 || made.length + replaced.length === 0) return [];
    const lines = given.map(({ text }) => text.split('\n', 1)[0]);
    const defaults = defaultsOf(this.files, (text) => lines.some((line) => text.includes(line)));
    return given.filter((value) => !hasValue(defaults, value));
  }

  private sorted(all: readonly Source[]): SortedRender {
    const choices = new Chooser(Object.entries(this.options.secrets ?? {}));
    const secrets = all.filter((source) => secretTexts([source]).some(Boolean));
    const made = secrets.filter(({ object }) => !choices.choose(object));
    const kept = secrets.filter(({ object }) => choices.choose(object)?.value === 'keep');
    const replaced = secrets.filter((source) => !made.includes(source) && !kept.includes(source));
    return { all, made, replaced, kept };
  }

  private probes(first: SortedRender, userValues: readonly GivenValue[]): Probes {
    const unlisted = userValues.filter(({ path }) => !isListed(path, this.options.notSecret));
    const { secret, unseen } = valuesToProbe(unlisted, first, this.templates);
    return { secret: this.probe(secret), unseen: this.probe(unseen) };
  }

  private probe(values: readonly GivenValue[]): Probe | undefined {
    if (values.length === 0) return undefined;
    const changed = values.reduce((all, { path, text }) => withValue(all, {}, path, shifted(text)), this.firstValues);
    return { values, render: this.tryRender([changed])?.[0] };
  }
}

function parsePath(path: string, { options }: Spelling): FieldPath {
  const assignments = parseSet('--set-string', `${path}=x`, String);
  if (assignments.length === 1 && assignments[0].value === 'x') return assignments[0].path;
  throw new HooklessError({
    place: options.valuesFromSecrets,
    message: `"${path}" is not the path of one value`,
    fix: 'write it as for --set, such as auth.password or users[0].token',
  });
}

function firstValueOf({ path, samples }: Marker): GivenValue {
  return { path, text: samples.first };
}

function objectsButCrds(sources: readonly Source[]): KubeObject[] {
  return sources.map(({ object }) => object).filter((object) => !isCrd(object));
}

/** What the second render has wherever the two differ. */
function changedTexts(first: readonly Source[], second: readonly Source[]): string[] {
  const before = new Map(first.map(({ object }) => [objectKey(object), object]));
  return second.flatMap(({ object }) => {
    const twin = before.get(objectKey(object));
    const paths = twin ? differingPaths(twin, object) : [[]];
    return paths.map((path) => {
      const value = field(object, ...path);
      return toBytes(`${path.join(' ')} ${typeof value === 'string' ? value : JSON.stringify(value)}`);
    });
  });
}

function makesDigestLike({ object }: Source): boolean {
  return Object.values(recipeOf(object)?.values ?? {}).some(
    (value) => value.type === 'text' && DIGEST_LENGTHS.includes(value.length) && /^[\da-f]+$/.test(value.alphabet),
  );
}
