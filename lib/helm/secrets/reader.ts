import { BCRYPT, isHashOf } from './bcrypt';
import { differs, fromBytes, mapPair, type Pair, slicePair } from './pair';
import { PEM_BLOCK, plainPem, writtenLike } from './pem';
import { ENCODERS, ESCAPES, type Known, knownsIn, type Piece, referenceOf, soleKnown } from './pieces';
import { escapesFor, type Surroundings } from './quotes';
import type { RandomCalls } from './random-calls';
import { isOneValue, randomSpans } from './random-spans';
import { randomValueLike, UUID } from './random-value';
import { BASE64_RUN, decodedText } from './texts';

/** What a pair of texts is made of. With a fault, the pieces are incomplete. */
export interface Reading {
  readonly pieces: Piece[];
  /** Random parts that are no known value. */
  readonly unknown: Pair[];
  /** It completes "the key ...". */
  fault?: string;
}

export interface ReaderOptions {
  readonly calls?: RandomCalls;
  /** Blocks of PEM to make in the cluster though no second render shows them to be random. */
  readonly madePem?: ReadonlySet<string>;
  /** Texts that may be in git, and that a bcrypt hash may be of. */
  readonly publicTexts?: readonly string[];
}

/** One way in which a known value may be written. */
interface Spelling extends Pair {
  readonly piece: Piece;
}

/** Something that starts at an offset of the second text. `take` looks for it in the rest of the first. */
interface Anchor {
  readonly start: number;
  readonly length: number;
  take(rest: string, reading: Reading): Spelling | undefined;
}

type TakeForm = (pair: Pair, reading: Reading, next: string) => Spelling | undefined;

/** A published password may be much shorter than its marker. */
const ANY_BASE64 = /^[A-Za-z\d+/]+={0,2}/;
const NO_FORM = 'differs between two renders in a way that is no random value, key or certificate';
const DERIVED = 'holds a secret value in a form that the cluster cannot repeat';

/** Splits pairs of texts into literal text and values. A value is the same wherever both its samples stand together. */
export class Reader {
  /** By the second sample. */
  public readonly pemBlocks = new Map<string, Known>();
  private readonly values: Spelling[] = [];
  private readonly spellings: Spelling[] = [];
  private readonly lowerCaseSpellings: Pair[] = [];
  private readonly faults = new Map<string, string>();
  private isLearning = false;

  public constructor(private readonly options: ReaderOptions) {}

  /** Says that this pair of texts, wherever it stands, is this piece. */
  public add(samples: Pair, piece: Piece): void {
    const value = { ...samples, piece };
    this.values.push(value);
    const spellings = [value];
    for (const [encode, encoder] of Object.entries(ENCODERS) as [keyof typeof ENCODERS, typeof ESCAPES.json][]) {
      const encoded = mapPair(samples, encoder);
      if (encoded.first === samples.first && encoded.second === samples.second) continue;
      // Whether a sample needs escaping is chance, and what the cluster makes needs none.
      const isPlain = encode in ESCAPES && needsNoEscape(piece);
      spellings.push({ ...encoded, piece: isPlain ? piece : { encode, of: [piece] } });
    }
    // A sample that ends in a backslash is the start of its own escaped form.
    this.spellings.push(...spellings.sort((a, b) => b.first.length - a.first.length));
    this.lowerCaseSpellings.push(...spellings.map(inLowerCase));
  }

  /** Finds the random values. The shortest come first, since longer ones may be made of them. */
  public learn(pairs: readonly Pair[]): void {
    this.isLearning = true;
    for (let count = -1; count < this.values.length;) {
      count = this.values.length;
      const unknown = pairs.flatMap((pair) => this.read(pair).unknown);
      for (const samples of unknown.sort((a, b) => rankOf(a) - rankOf(b))) this.learnValue(samples);
    }
    this.isLearning = false;
  }

  /** `name` is that of the key that has the texts, which may tell their language. */
  public read(pair: Pair, name = ''): Reading {
    const reading: Reading = { pieces: [], unknown: [] };
    let firstAt = 0;
    let secondAt = 0;
    for (const anchor of this.anchorsIn(pair.second)) {
      if (anchor.start < secondAt) continue;
      // Only what is anchored may differ in length, so the text up to here is as long in both.
      const firstStart = firstAt + anchor.start - secondAt;
      const found = anchor.take(pair.first.slice(firstStart), reading);
      if (!found) continue;
      const before = {
        first: pair.first.slice(firstAt, firstStart),
        second: pair.second.slice(secondAt, anchor.start),
      };
      this.readWords(before, reading);
      firstAt = firstStart + found.first.length;
      secondAt = anchor.start + found.second.length;
      const around = { before: pair.second.slice(0, anchor.start), after: pair.second.slice(secondAt), name };
      reading.pieces.push(escapedForQuotes(found.piece, around));
    }
    const rest = { first: pair.first.slice(firstAt), second: pair.second.slice(secondAt) };
    if (secondAt === 0 && differs(rest) && isOneValue(rest, this.options.calls)) this.noteUnknown(rest, reading);
    else this.readWords(rest, reading);
    return reading;
  }

  private readWords(pair: Pair, reading: Reading): void {
    const spans = differs(pair) ? randomSpans(pair, this.options.calls) : [];
    if (!spans) reading.fault ??= NO_FORM;
    else if (spans.length === 0 && pair.first !== '') reading.pieces.push(pair.first);
    for (const { start, end } of spans ?? []) this.noteUnknown(slicePair(pair, start, end), reading);
  }

  private noteUnknown(samples: Pair, reading: Reading): void {
    reading.unknown.push(samples);
    reading.fault ??= this.faults.get(samples.second) ?? DERIVED;
  }

  private learnValue(samples: Pair): void {
    const lowerCase = inLowerCase(samples);
    // What holds a known value or is a part of one, in any case, is no value of its own.
    if (this.lowerCaseSpellings.some((known) => holds(known, lowerCase) || holds(lowerCase, known))) return;
    const piece = randomValueLike(samples, this.options.calls);
    if (typeof piece === 'object' && 'fault' in piece) this.faults.set(samples.second, piece.fault);
    else this.add(samples, piece);
  }

  /** Earliest first, and of those the longest. */
  private anchorsIn(text: string): Anchor[] {
    const present = this.spellings.filter(({ second }) => second.length <= text.length && text.includes(second));
    const anchors = present.flatMap((spelling) =>
      offsetsOf(spelling.second, text).map((start): Anchor => ({
        start,
        length: spelling.second.length,
        take: (rest) => (rest.startsWith(spelling.first) ? spelling : undefined),
      })),
    );
    const addForm = (form: RegExp, take: TakeForm, atStart = atStartOf(form)): void => {
      for (const { 0: second, index: start } of text.matchAll(form)) {
        const takeForm: Anchor['take'] = (rest, reading) => {
          const first = atStart.exec(rest)?.[0];
          return first === undefined ? undefined : take({ first, second }, reading, text[start + second.length]);
        };
        anchors.push({ start, length: second.length, take: takeForm });
      }
    };
    addForm(PEM_BLOCK, (pair, _reading, next) => this.takePem(pair, next));
    addForm(BCRYPT, (pair, reading) => this.takeHash(pair, reading));
    addForm(BASE64_RUN, (pair, reading) => this.takeBase64(pair, reading), ANY_BASE64);
    addForm(UUID, (pair, reading) => {
      if (!differs(pair)) return undefined;
      this.noteUnknown(pair, reading);
      return { ...pair, piece: '' };
    });
    return anchors.sort((a, b) => a.start - b.start || b.length - a.length);
  }

  private takePem(pair: Pair, next: string): Spelling | undefined {
    const samples = mapPair(pair, plainPem);
    if (!differs(samples) && !this.options.madePem?.has(samples.first)) return undefined;
    const known = this.pemBlocks.get(samples.second) ?? { samples, source: 'pem' };
    this.pemBlocks.set(samples.second, known);
    if (next === '\n' && samples.second === `${pair.second}\n`) return { ...samples, piece: { known } };
    return { ...pair, piece: writtenLike(pair.second, { known }) };
  }

  private takeBase64(pair: Pair, reading: Reading): Spelling | undefined {
    const first = decodedText(pair.first);
    const second = first === undefined ? undefined : decodedText(pair.second);
    if (first === undefined || second === undefined) return undefined;
    const inner = this.read({ first, second });
    if (!differs(pair) && knownsIn(inner.pieces).length === 0) return undefined;
    reading.unknown.push(...inner.unknown);
    reading.fault ??= inner.fault;
    return { ...pair, piece: { encode: 'base64', of: inner.pieces } };
  }

  /** Each render salts a hash anew, so only trying each value tells what it is of. */
  private takeHash(pair: Pair, reading: Reading): Spelling | undefined {
    if (!differs(pair)) return undefined;
    if (this.isLearning) return { ...pair, piece: '' };
    const publicTexts = (this.options.publicTexts ?? []).map((text) => ({ second: text, piece: text }));
    const hashed = [...this.values, ...publicTexts].find(({ second }) => isHashOf(pair.second, fromBytes(second)));
    if (!hashed) reading.fault ??= 'holds the bcrypt hash of a password that is in no Secret';
    return { ...pair, piece: { encode: 'bcrypt', of: [hashed?.piece ?? ''] } };
  }
}

/** A digest comes after what it may be of. */
function rankOf({ first }: Pair): number {
  return /^(?:[\da-f]{40}|[\da-f]{64}|[\da-f]{128})$/.test(first) ? Number.MAX_SAFE_INTEGER : first.length;
}

function inLowerCase(pair: Pair): Pair {
  return mapPair(pair, (text) => text.toLowerCase());
}

function holds(outer: Pair, inner: Pair): boolean {
  return (
    inner.first.length <= outer.first.length && outer.first.includes(inner.first) && outer.second.includes(inner.second)
  );
}

function needsNoEscape(piece: Piece): boolean {
  const source = soleKnown([piece])?.source;
  return typeof source === 'object' && 'alphabet' in source && /^\w+$/.test(source.alphabet);
}

function escapedForQuotes(piece: Piece, around: Surroundings): Piece {
  const known = soleKnown([piece]);
  if (!known || !referenceOf(known)) return piece;
  return escapesFor(around).reduce<Piece>((inner, encode) => ({ encode, of: [inner] }), piece);
}

function atStartOf(form: RegExp): RegExp {
  return new RegExp(`^(?:${form.source})`);
}

function offsetsOf(part: string, text: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) offsets.push(at);
  return offsets;
}
