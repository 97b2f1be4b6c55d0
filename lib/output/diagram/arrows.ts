import { getOrAdd } from '../../base/collections';
import type { Reason } from '../../synth/model';
import type { Card, Cards } from './cards';
import type { Placement } from './explain';

const MAX_ARROWS_PER_REASON = 12;

/** It leads from what must be ready to what waits for it. */
export interface Arrow {
  readonly awaited: Card;
  readonly waiting: Card;
  readonly reason: Reason;
}

/** The arrows that decide a wave. A box that gets none of those has one from the latest thing that it waits for. */
export function arrowsOf(reasons: readonly Reason[], placements: Iterable<Placement>, cards: Cards): Arrow[] {
  const arrows = new Map<string, Arrow>();
  const add = (arrow: Arrow): void => {
    const id = `${arrow.awaited.id} ${arrow.waiting.id}`;
    const known = arrows.get(id);
    if (!known || (known.reason.guess && !arrow.reason.guess)) arrows.set(id, arrow);
  };
  for (const { key, cause } of placements) {
    if (cause.type !== 'ready') continue;
    add({ awaited: cards.get(key) as Card, waiting: cards.get(cause.dependent) as Card, reason: cause.reason });
  }

  const latestByGroup = new Map<readonly string[], Card[]>();
  const nearest = new Map<Card, Arrow>();
  for (const reason of reasons.filter(({ needs }) => needs === 'ready')) {
    const latest = getOrAdd(latestByGroup, reason.to, () => latestCards(reason.to, cards));
    const [first] = latest;
    const waitingCards = cardsWith(reason.from, cards);
    const areFew = latest.length * waitingCards.length <= MAX_ARROWS_PER_REASON;
    for (const waiting of waitingCards) {
      const isNearer = first.wave > (nearest.get(waiting)?.awaited.wave ?? -Infinity);
      if (isNearer && first.wave < waiting.wave) nearest.set(waiting, { awaited: first, waiting, reason });
      if (!areFew || first.wave !== waiting.wave - 1) continue;
      for (const awaited of latest) add({ awaited, waiting, reason });
    }
  }

  const reached = new Set([...arrows.values()].map(({ waiting }) => waiting));
  for (const [card, arrow] of nearest) if (!reached.has(card)) add(arrow);
  return [...arrows.values()];
}

export function cardsWith(keys: readonly string[], cards: Cards): Card[] {
  return [...new Set(keys.map((key) => cards.get(key) as Card))];
}

/** The cards of these objects that are in the latest of their waves. */
export function latestCards(keys: readonly string[], cards: Cards): Card[] {
  const latestFirst = cardsWith(keys, cards).sort((a, b) => b.wave - a.wave);
  return latestFirst.filter(({ wave }) => wave === latestFirst[0].wave);
}
