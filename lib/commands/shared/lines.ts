import { createColors } from 'picocolors';
import { plural, printable, shorten } from '../../base/text';
import type { FieldChange } from '../../manifest/field-changes';

/** A line of a report. Text and Markdown differ only in how they dress these. */
export interface Line {
  readonly tone: 'create' | 'change' | 'prune' | 'leave' | 'heading' | 'effect' | 'added' | 'removed' | 'detail';
  readonly indent: number;
  readonly text: string;
}

const MAX_LINE = 400;
const DIFF_TONES: Readonly<Record<string, Line['tone']>> = { '+': 'added', '-': 'removed' };

export function line(tone: Line['tone'], indent: number, text: string, width = MAX_LINE): Line {
  return { tone, indent, text: printable(shorten(text, width)) };
}

export function fieldLines(
  { path, before, after, diff }: FieldChange,
  limit: number,
  indent = 3,
  width?: number,
): Line[] {
  if (!diff) return [line('detail', indent, `${path}: ${before ?? '(unset)'} -> ${after ?? '(unset)'}`, width)];
  const shown = diff.slice(0, limit).map((text) => line(DIFF_TONES[text[0]] ?? 'detail', indent + 1, text, width));
  const lines = [line('detail', indent, `${path}:`, width), ...shown];
  if (diff.length > limit) lines.push(line('detail', indent + 1, `... ${plural(diff.length - limit, 'more line')}`));
  return lines;
}

export function paintLines(lines: readonly Line[], color: boolean): string[] {
  const { bold, cyan, green, red, yellow } = createColors(color);
  const paints = {
    heading: bold,
    create: green,
    change: yellow,
    prune: red,
    leave: cyan,
    effect: bold,
    added: green,
    removed: red,
    detail: String,
  };
  return lines.map(
    ({ tone, indent, text }) => `${tone === 'heading' ? '\n' : ''}${'  '.repeat(indent)}${paints[tone](text)}`,
  );
}
