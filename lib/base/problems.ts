import { closest, distance } from 'fastest-levenshtein';
import { printable } from './text';

/** Something wrong with a user's input. Text is in lower case, without a final period. */
export interface Problem {
  /** Where: a construct path, `file:line`, or a values key. */
  readonly place: string;
  /** The cause, with the value received. */
  readonly message: string;
  /** What to do about it. */
  readonly fix: string;
  /**
   * The id of the rule that found it, if a rule did.
   * @default - none
   */
  readonly rule?: string;
}

const ERROR_MARK = Symbol.for('cdk8s-hookless.HooklessError');

/** A refused input. It carries every problem found, and is shown without a stack trace. */
export class HooklessError extends Error {
  /**
   * Whether an error is one of these. It works across duplicate installs of this package, where `instanceof` does not.
   */
  public static is(error: unknown): error is HooklessError {
    return typeof error === 'object' && error !== null && ERROR_MARK in error;
  }

  /** Every problem, in the order found. */
  public readonly problems: readonly Problem[];

  public constructor(problems: Problem | readonly Problem[]) {
    const all = [problems].flat();
    const text = all.map(formatProblem).join('\n');
    super(all.length > 1 ? `${all.length} problems\n${text}` : text);
    this.name = 'HooklessError';
    // Not enumerable, or Node would print each problem twice when an app dies of this error.
    this.problems = all;
    Object.defineProperty(this, 'problems', { enumerable: false });
    Object.defineProperty(this, ERROR_MARK, { value: true });
  }
}

/** In a message or a fix, only a line break with this indent is one. Any other is shown as `\n`. */
const QUOTED_LINE = '\n    ';
/** A quoted line may hold users' text. Behind this mark it cannot pass for a message, or for a CI runner's command. */
const QUOTE_MARK = '\n  | ';

/** Several lines to end a message or a fix with, such as another program's error. */
export function quoteLines(text: string): string {
  return QUOTED_LINE + text.split(/\r?\n/).join(QUOTED_LINE);
}

/** Safe to print whatever the problem holds, so no caller needs to escape. */
export function formatProblem({ place, message, fix, rule }: Problem): string {
  const ruleId = rule ? ` [${printable(rule)}]` : '';
  return `${printable(place)}: ${withQuotedLines(message)}${ruleId}\n  fix: ${withQuotedLines(fix)}`;
}

function withQuotedLines(text: string): string {
  return text.split(QUOTED_LINE).map(printable).join(QUOTE_MARK);
}

/** Throws one `HooklessError` with all the problems, unless the list is empty. */
export function throwIfAny(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new HooklessError(problems);
}

/** The candidate that `word` is most likely a misspelling of. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const best = closest(word, candidates);
  return distance(word, best) <= Math.max(2, Math.floor(Math.max(word.length, best.length) / 2)) ? best : undefined;
}

/** `did you mean "x"? ` or nothing, to put before a fix. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const best = nearest(word, candidates);
  return best === undefined ? '' : `did you mean "${best}"? `;
}
