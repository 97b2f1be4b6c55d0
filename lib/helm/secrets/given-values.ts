import { didYouMean } from '../../base/problems';
import { findSecrets } from '../../base/secrets';
import { listSome } from '../../base/text';
import { describe, formatPath } from '../../manifest/object';
import type { Context, Item } from '../unhook/model';
import { type ChartSecret, isDistinctSecret, partOf, type ReplacedSecret } from './chart-secrets';
import type { Marker } from './facts';
import { namesSecretValue } from './names';
import { differs, type Pair } from './pair';
import { type Known, referenceOf } from './pieces';
import type { Reader } from './reader';
import { secretPartOf } from './references';

/** The values that are known before the renders are read: markers, and keys of the user's Secrets. */
export class GivenValues {
  public readonly markers: Known[] = [];
  public readonly replacedKeys: Known[] = [];
  private readonly streamKeys = new Map<Pair, Known>();
  private readonly origins = new Map<Known, string>();
  private readonly objectNames: ReadonlySet<string>;

  public constructor(
    private readonly reader: Reader,
    items: readonly Item[],
  ) {
    this.objectNames = new Set(items.map(({ object }) => object.metadata.name));
  }

  /** Markers with the same samples stand for one value. */
  public addMarkers(markers: readonly Marker[]): void {
    for (const { path, samples, source } of markers) {
      if (this.markers.some((other) => other.samples.second === samples.second)) continue;
      const known = { samples, source };
      this.origins.set(known, `the value ${formatPath(path)}`);
      this.markers.push(known);
      this.reader.add(samples, { known });
    }
  }

  /** A stream has no values, so there a reference names a key of one of the chart's Secrets. */
  public addStreamReferences(secrets: readonly ChartSecret[], { options, spelling, report }: Context): void {
    const places = secrets.flatMap((secret) =>
      [...secret.keys].map(([key, texts]) => ({
        name: `${secret.item.object.metadata.name}/${key}`,
        secret,
        key,
        texts,
      })),
    );
    for (const [name, choice] of Object.entries(options.valuesFromSecrets ?? {})) {
      const found = places.filter((place) => place.name === name);
      for (const { secret, key, texts } of found) {
        const source = secretPartOf(choice, secret.item.object.metadata.namespace ?? '', spelling);
        this.streamKeys.set(texts, this.addKey(secret, key, { samples: texts, source }));
      }
      if (found.length > 0) continue;
      const names = places.map((place) => place.name);
      const examples = names.length > 0 ? `, such as ${listSome(names, 3)}` : '';
      report.errors.push({
        place: spelling.options.valuesFromSecrets,
        message: `a stream has no values, and no Secret of it that is to be made has the key "${name}"`,
        fix: `${didYouMean(name, names)}name a key as SECRET/KEY${examples}`,
      });
    }
  }

  public addReplacedKeys(secrets: readonly ReplacedSecret[]): void {
    for (const secret of secrets) {
      for (const [key, texts] of [...secret.keys].filter(([, pair]) => isFilled(pair))) {
        this.replacedKeys.push(this.addKey(secret, key, { samples: texts, source: partOf(secret, key) }));
      }
    }
  }

  /** The reference that the user gave for the key which has these very texts. */
  public ofStreamKey(texts: Pair): Known | undefined {
    return this.streamKeys.get(texts);
  }

  /** Under a name such as `DB_PASSWORD`, even a short text or a plain word is a copy of the key that has it. */
  public passwordIn(name: string, { first, second }: Pair): Known | undefined {
    if (!namesSecretValue(name)) return undefined;
    const keys = [...this.replacedKeys, ...this.streamKeys.values()];
    const same = keys.filter(
      ({ samples }) => isFilled(samples) && samples.first === first && samples.second === second,
    );
    return same.find((known) => namesSecretValue(referenceOf(known)?.key ?? '')) ?? same.at(0);
  }

  /** Where a value came from, for messages. */
  public originOf(known: Known): string | undefined {
    return this.origins.get(known);
  }

  private addKey({ item }: ChartSecret, key: string, known: Known): Known {
    const { samples } = known;
    this.origins.set(known, `the key ${key} of ${describe(item.object)}`);
    // A copy becomes a reference, which restarts pods, so a key such as `auth-url` is not enough.
    const isSecret = namesSecretValue(key) || findSecrets(samples.first, key).length > 0;
    const isTraceable = differs(samples) || (isSecret && isDistinctSecret(key, samples.first, this.objectNames));
    if (isTraceable && isFilled(samples)) this.reader.add(samples, { known });
    return known;
  }
}

function isFilled({ first, second }: Pair): boolean {
  return first !== '' && second !== '';
}
