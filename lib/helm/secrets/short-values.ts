// Two renders agree on `randNumeric 4` once in ten thousand runs, and it would then pass for the chart's own text.
import { withDecoded } from './texts';

/** A random call with few possible results. */
interface ShortCall {
  readonly form: RegExp;
  readonly possibilities: number;
}

/** Chance may mislead once in this many runs. */
const ODDS = 1e7;
const CHARACTERS: Readonly<Record<string, { readonly form: string; readonly count: number }>> = {
  Numeric: { form: '\\d', count: 10 },
  // As few as are left after `lower`.
  Alpha: { form: '[A-Za-z]', count: 26 },
  AlphaNum: { form: '[A-Za-z\\d]', count: 36 },
};
/** The parts of Bitnami's `strong` passwords, which never stand alone. */
const OF_A_STRONG_PASSWORD = '(randNumeric 1) (upper (randAlpha 1))';

export class ShortValues {
  private readonly calls: readonly ShortCall[];

  public constructor(templates: readonly string[]) {
    const lines = templates.flatMap((template) => template.match(/\brand[AIN].*/g) ?? []);
    const text = lines.filter((line) => !line.includes(OF_A_STRONG_PASSWORD)).join('\n');
    const words = [...text.matchAll(/\brand(Numeric|AlphaNum|Alpha) (\d)\b/g)].map(([, kind, length]) => ({
      form: new RegExp(`^${CHARACTERS[kind].form}{${length}}$`),
      possibilities: CHARACTERS[kind].count ** Number(length),
    }));
    const numbers = [...text.matchAll(/\brandInt (\d+) (\d+)/g)].map(([, min, max]) => ({
      form: new RegExp(`^\\d{${min.length},${Math.max(min.length, max.length)}}$`),
      possibilities: Number(max) - Number(min),
    }));
    this.calls = [...words, ...numbers].filter(({ possibilities }) => possibilities > 1 && possibilities < ODDS);
  }

  /** The words that the texts of two renders share in place, and that such a call may have made. */
  public sharedBy(first: readonly string[], second: readonly string[]): string[] {
    if (this.calls.length === 0) return [];
    return first.flatMap((text, at) => {
      const others = this.wordsIn(second[at] ?? '');
      return this.wordsIn(text).filter((word, index) => word === others[index]);
    });
  }

  /** How many more renders must agree on these words before they count as the chart's own. */
  public rendersToProve(words: readonly string[]): number {
    const suspects = this.calls.filter(({ form }) => words.some((word) => form.test(word)));
    return Math.max(0, ...suspects.map(({ possibilities }) => Math.ceil(Math.log(ODDS) / Math.log(possibilities)) - 1));
  }

  private wordsIn(text: string): string[] {
    const plain = withDecoded(text).map((part) => part.replace(/-----BEGIN.*?-----END/gs, ''));
    const words = plain.flatMap((part) => part.match(/[A-Za-z\d]+/g) ?? []);
    return words.filter((word) => this.calls.some(({ form }) => form.test(word)));
  }
}
