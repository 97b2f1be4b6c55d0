import { plural } from '../../../base/text';
import { type Line, line } from '../../shared/lines';

/** How much a report says. */
export interface Detail {
  /** Whether routine changes are summed up, and what the first sections tell is not repeated. */
  readonly folds: boolean;
  /** Whether a diff has the unchanged lines around a change. */
  readonly context: boolean;
  /** Whether a CRD lists the fields whose validation changes. If not, one line sums up all CRDs. */
  readonly schemas: boolean;
  /** The most fields of one object. */
  readonly fields: number;
  /** The most lines of one diff. */
  readonly diffLines: number;
  /** The most items of one list, such as the rights in a notice. */
  readonly items: number;
  /** The most characters of one line. */
  readonly width: number;
  /** The lines that one cluster should fit in. Only its waves give way to that. */
  readonly height: number;
}

/** A screen of 40 lines, less the first line of a report and its sum. */
export const SCREEN_LINES = 37;

export const VERBOSE: Detail = {
  folds: false,
  context: true,
  schemas: true,
  fields: Infinity,
  diffLines: Infinity,
  items: Infinity,
  width: Infinity,
  height: Infinity,
};
export const ROOMY: Detail = {
  folds: true,
  context: true,
  schemas: true,
  fields: 40,
  diffLines: 50,
  items: 8,
  width: 400,
  height: Infinity,
};
export const TIGHT: Detail = {
  folds: true,
  context: false,
  schemas: false,
  fields: 10,
  diffLines: 12,
  items: 4,
  width: 200,
  height: SCREEN_LINES,
};

/** Nothing, for a section without lines. */
export function section(heading: string, lines: readonly Line[]): Line[] {
  return lines.length > 0 ? [line('heading', 0, heading), ...lines] : [];
}

/** The lines below an object or a notice, and how many are left out. */
export function itemLines(texts: readonly string[], { items, width }: Detail): Line[] {
  const shown = texts.length > items + 1 ? texts.slice(0, items) : texts;
  const lines = shown.map((text) => line('detail', 3, text, width));
  if (shown.length < texts.length) lines.push(moreLine(texts.length - shown.length, 'line'));
  return lines;
}

export function moreLine(amount: number, noun: string): Line {
  return line('detail', 3, `... ${plural(amount, `more ${noun}`)} (--verbose)`);
}
