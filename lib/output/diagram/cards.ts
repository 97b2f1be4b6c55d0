import { append, groupBy } from '../../base/collections';
import { parseKey } from '../../manifest/object';
import type { SynthesizedRelease } from '../../synth/model';
import { type Placement, shortName } from './explain';

/** Beyond these a diagram is unreadable, and soon more than Mermaid will draw. */
const MAX_WORKLOADS_PER_WAVE = 10;
const MAX_NAMES_PER_KIND = 4;

/** One box: objects that are in a wave for one cause, and below them what they need to exist. */
export interface Card {
  readonly id: string;
  readonly wave: number;
  readonly members: readonly Placement[];
}

/** By the key of each object on them. */
export type Cards = ReadonlyMap<string, Card>;

export function cardsOf(placements: ReadonlyMap<string, Placement>, prefix: string): Cards {
  const all = [...placements.values()];
  const roots = all.filter(isRoot).sort((a, b) => a.wave - b.wave || Number(b.workload) - Number(a.workload));

  const membersBySlot = new Map<string, Placement[]>();
  const slotsByRoot = new Map<string, string>();
  const workloadsInWave = new Map<number, number>();
  for (const root of roots) {
    const { key, wave, workload, cause } = root;
    const hasOwnCard = workload && countUp(workloadsInWave, wave) <= MAX_WORKLOADS_PER_WAVE;
    const slot = hasOwnCard ? key : `${wave} ${cause.type} ${workload}`;
    slotsByRoot.set(key, slot);
    append(membersBySlot, slot, root);
  }
  for (const placement of all) {
    if (!isRoot(placement)) append(membersBySlot, slotsByRoot.get(placement.root) as string, placement);
  }

  const cards = new Map<string, Card>();
  const cardsInWave = new Map<number, number>();
  for (const members of membersBySlot.values()) {
    const { wave } = members[0];
    const card = { id: `${prefix}w${wave}n${countUp(cardsInWave, wave)}`, wave, members };
    for (const { key } of members) cards.set(key, card);
  }
  return cards;
}

function isRoot({ key, root }: Placement): boolean {
  return key === root;
}

function countUp(counts: Map<number, number>, wave: number): number {
  const count = (counts.get(wave) ?? 0) + 1;
  counts.set(wave, count);
  return count;
}

export function cardLabel({ members }: Card, release: SynthesizedRelease): string {
  const roots = members.filter(isRoot);
  const title = roots.length === 1 ? [escape(shortName(roots[0].key, release))] : byKind(roots, release);
  const lines = title.map((line) => `<b>${line}</b>`);
  const { cause, workload } = roots[0];
  if (cause.type === 'lock') lines.push('<i>kept here by the lock</i>');
  if (cause.type === 'last' && !workload) lines.push('<i>nothing waits for these</i>');

  const needs = members.filter((member) => !isRoot(member));
  const firm = needs.filter((need) => !isGuessed(need));
  const guessed = needs.filter(isGuessed);
  if (firm.length > 0) lines.push('<i>needs</i>', ...byKind(firm, release));
  if (guessed.length > 0) lines.push('<i>needs, by a guess</i>', ...byKind(guessed, release));
  return lines.join('<br>');
}

function isGuessed({ cause }: Placement): boolean {
  return cause.type === 'exist' && cause.reason.guess === true;
}

function byKind(members: readonly Placement[], release: SynthesizedRelease): string[] {
  const withoutRelease = (name: string): string =>
    name.startsWith(`${release.name}-`) ? `\u2026${name.slice(release.name.length)}` : name;
  return [...groupBy(members, ({ key }) => parseKey(key).kind)].map(([kind, ofKind]) => {
    const names = ofKind.map(({ key }) => shortName(key, release).slice(kind.length + 1));
    const shown = abridged(names.map(withoutRelease));
    return escape(`${kind} ${shown.join(', ')}`);
  });
}

function abridged(names: readonly string[]): readonly string[] {
  if (names.length <= MAX_NAMES_PER_KIND) return names;
  const shown = names.slice(0, MAX_NAMES_PER_KIND - 1);
  return [...shown, `${names.length - shown.length} more`];
}

/** RBAC names may hold any character; Mermaid reads `#n;` as the one with that code. */
export function escape(text: string): string {
  return text.replace(/[^A-Za-z0-9 ,./\u2026-]/gu, (char) => `#${char.codePointAt(0)};`);
}
