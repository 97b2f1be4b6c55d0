// Two samples of a random value share a first or last character in one run of thirty. So a value never starts or ends
// inside a word, and punctuation counts as the chart's only where chance cannot have put it in both samples.
import { bothMatch, differs, type Pair, slicePair } from './pair';
import type { RandomCalls } from './random-calls';

/** Offsets in both texts of a pair. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Letters, digits, and what the two forms of base64 add to them. */
const RUN = /[\w+/-]+/g;
const WORD = /[A-Za-z\d]+/g;
/** Chance repeats this many characters in place less than once in ten million runs. */
const TELLING_LENGTH = 4;
const STABLE_HEAD = /^.*[A-Za-z\d]{3}[+/_-]/;
const STABLE_TAIL = /[+/_-][A-Za-z\d]{3}.*$/;
/** Below this length, two samples of `randAscii` may have one mark, in the same place. */
const SHORT_ASCII = 16;

/** The random parts of two texts of one length, or nothing if they differ in more than their words. */
export function randomSpans(pair: Pair, calls: RandomCalls | undefined): Span[] | undefined {
  if (!haveSameLayout(pair, RUN)) return undefined;
  return changedSpans(pair, RUN).flatMap((run) => spansOfRun(pair, run, calls));
}

/** Whether the whole text is one random value that has punctuation or is binary, so that its words mean nothing. */
export function isOneValue(pair: Pair, calls: RandomCalls | undefined): boolean {
  const { length } = pair.first;
  if (length !== pair.second.length) return false;
  // A third of a `strong` password is `_` and `@`, so these often agree by chance.
  const isTelling = (common: string): boolean => common.replace(/[_@]/g, '').length >= TELLING_LENGTH;
  if (isTelling(commonPrefix(pair)) || isTelling(commonSuffix(pair))) return false;
  if (bothMatch(pair, /^[ -~]*\n$/)) return false;
  if (!haveSameLayout(pair, RUN)) return true;
  if (calls?.ascii === false) return false;
  const hasOneMark = bothMatch(pair, /^[A-Za-z\d]*[^A-Za-z\d=][A-Za-z\d]*$/);
  return isStrongPassword(pair) || (hasOneMark && length < SHORT_ASCII);
}

/** Bitnami's `strong` passwords are shuffled, and have two underscores or more. */
export function isStrongPassword(pair: Pair): boolean {
  return bothMatch(pair, /^[\w@]+$/) && bothMatch(pair, /_.*_/);
}

function haveSameLayout({ first, second }: Pair, token: RegExp): boolean {
  const layout = (text: string): string => text.replace(token, (found) => 'x'.repeat(found.length));
  return layout(first) === layout(second);
}

function changedSpans(pair: Pair, token: RegExp, offset = 0): Span[] {
  return [...pair.first.matchAll(token)]
    .filter((match) => !pair.second.startsWith(match[0], match.index))
    .map((match) => ({ start: offset + match.index, end: offset + match.index + match[0].length }));
}

/** A run may be words with `-` or `/` between them, or base64 that has those characters by chance. */
function spansOfRun(pair: Pair, run: Span, calls: RandomCalls | undefined): Span[] {
  const texts = slicePair(pair, run.start, run.end);
  const start = run.start + (STABLE_HEAD.exec(commonPrefix(texts))?.[0].length ?? 0);
  const padding = /^={1,2}(?![\w=])/.exec(pair.first.slice(run.end, run.end + 3))?.[0].length ?? 0;
  if (padding > 0 && (run.end + padding - start) % 4 === 0) return [{ start, end: run.end + padding }];

  const end = run.end - (STABLE_TAIL.exec(commonSuffix(texts))?.[0].length ?? 0);
  const rest = slicePair(pair, start, end);
  const lineStart = pair.first.lastIndexOf('\n', start) + 1;
  const isInUrl = /:\/\/\S*$/.test(pair.first.slice(Math.max(lineStart, start - 500), start));
  const mayBeBase64 = !isInUrl && (calls?.bytes ?? (end - start) % 4 === 0);
  if (mayBeBase64 || !haveSameLayout(rest, WORD)) return [{ start, end }];
  return changedSpans(rest, WORD, start);
}

function commonPrefix(pair: Pair): string {
  if (!differs(pair)) return pair.first;
  let length = 0;
  while (pair.first[length] === pair.second[length]) length++;
  return pair.first.slice(0, length);
}

function commonSuffix(pair: Pair): string {
  if (!differs(pair)) return pair.first;
  let length = 0;
  while (pair.first.at(-1 - length) === pair.second.at(-1 - length)) length++;
  return pair.first.slice(pair.first.length - length);
}
