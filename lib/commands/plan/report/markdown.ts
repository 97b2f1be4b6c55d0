import { plural, printable, shorten } from '../../../base/text';
import type { Line } from '../../shared/lines';
import type { Danger, Plan } from '../model';
import { type Detail, TIGHT } from './detail';
import { clusterLines, clusterNoun, dangerSummary, detailFor, groupClusters, hasOpenDangers, summary } from './lines';

/** GitHub takes 65,536 characters in a comment; the rest is room for what a workflow adds. */
export const MAX_MARKDOWN_BYTES = 60_000;
const ROOM_FOR_NOTICE = 300;
const BLANK_LINE = '\n\n';

/** A pull request comment. All text from users is inside code, where no markup, link or mention takes effect. */
export function toMarkdown(plan: Plan, verbose = false): string {
  const head = headOf(plan);
  let blocks: string[] = [];
  const wanted = detailFor(plan, verbose);
  // Each is tried in turn, until the comment fits.
  for (const detail of new Set([wanted, TIGHT])) {
    blocks = [...plan.dangers.map(dangerBlock), ...clusterBlocks(plan, detail)];
    const comment = [head, ...blocks];
    if (detail !== wanted)
      comment.push('Details are cut to fit a comment; run `hookless plan --verbose` for all of them.');
    const text = paragraphs(comment);
    if (Buffer.byteLength(text) <= MAX_MARKDOWN_BYTES) return text;
  }

  const kept = firstThatFit(blocks, MAX_MARKDOWN_BYTES - ROOM_FOR_NOTICE - Buffer.byteLength(head));
  // The dangers are the first blocks.
  const omittedDangers = plan.dangers.length - kept.length;
  const omits = omittedDangers > 0 ? `, and omits ${plural(omittedDangers, 'danger')}` : '';
  const notice = `**This plan is cut to fit a comment${omits}.** Run \`hookless plan\` for all of it.`;
  return paragraphs([head, ...kept, notice]);
}

function paragraphs(blocks: readonly string[]): string {
  return `${blocks.join(BLANK_LINE)}\n`;
}

function firstThatFit(blocks: readonly string[], bytes: number): string[] {
  const kept: string[] = [];
  let used = 0;
  for (const block of blocks) {
    used += Buffer.byteLength(block + BLANK_LINE);
    if (used > bytes) break;
    kept.push(block);
  }
  return kept;
}

function headOf(plan: Plan): string {
  const parts = [
    `<!-- hookless-plan -->\n### hookless plan: ${dangerSummary(plan)}`,
    `From ${code(plan.from)} to ${code(plan.to)}. ${summary(plan, code)}`,
  ];
  if (hasOpenDangers(plan))
    parts.push('To go ahead with a danger, add a line `hookless-accept: ID` to the description.');
  return parts.join(BLANK_LINE);
}

function clusterBlocks(plan: Plan, detail: Detail): string[] {
  const blocks: string[] = [];
  for (const { names, plan: cluster } of groupClusters(plan.clusters)) {
    if (names.length > 0) blocks.push(`**${clusterNoun(names)}** ${code(shorten(names.join(', '), 2000))}`);
    blocks.push(...diffBlocks(clusterLines(cluster, detail)));
  }
  return blocks;
}

function dangerBlock({ id, message, fix, accepted }: Danger): string {
  const text = accepted ? [message] : [message, `fix: ${fix}`];
  // One span for each line: unlike a code block, spans wrap.
  return [
    `> **${accepted ? 'Accepted' : 'Danger'}** ${code(id)}`,
    ...text.map((part) => `> ${code(shorten(part, 1000))}`),
  ].join('\n>\n');
}

const SIGNS: Partial<Record<Line['tone'], string>> = {
  create: '+',
  added: '+',
  prune: '-',
  removed: '-',
  change: '!',
  leave: '=',
};
const BLOCK_BYTES = 8000;

/** Blocks are kept short, so that a cut loses little. */
function diffBlocks(lines: readonly Line[]): string[] {
  const blocks: string[][] = [];
  let size = Infinity;
  for (const row of lines.map(diffRow)) {
    if (size > BLOCK_BYTES) {
      blocks.push([]);
      size = 0;
    }
    blocks.at(-1)!.push(row);
    size += Buffer.byteLength(row);
  }
  return blocks.map((rows) => {
    const body = rows.join('\n');
    const fence = ticksAround(body, 3);
    return `${fence}diff\n${body}\n${fence}`;
  });
}

/** GitHub colours a line of a diff by its first character, so the sign moves there. */
function diffRow({ tone, indent, text }: Line): string {
  if (tone === 'heading') return `@@ ${text} @@`;
  const margin = '  '.repeat(indent - 1);
  const sign = SIGNS[tone];
  if (sign) return sign + margin + text.slice(1);
  // An unchanged line of a file has a blank for its sign.
  if (text.startsWith(' ')) return ` ${margin}${text.slice(1)}`;
  return ` ${margin} ${text}`;
}

/** More backticks than the text has in a row, so that it cannot end the code early. */
function ticksAround(text: string, least: number): string {
  let count = least;
  for (const [run] of text.matchAll(/`+/g)) count = Math.max(count, run.length + 1);
  return '`'.repeat(count);
}

function code(text: string): string {
  const ticks = ticksAround(text, 1);
  const pad = text.includes('`') ? ' ' : '';
  return `${ticks}${pad}${printable(text)}${pad}${ticks}`;
}
