import { getOrAdd, groupBy } from '../../base/collections';
import type { OutsideReason, Reason, SynthesizedRelease } from '../../synth/model';
import { arrowsOf, cardsWith, latestCards } from './arrows';
import { type Card, cardLabel, type Cards, cardsOf, escape } from './cards';
import { explainWaves, type Placement, shortNames } from './explain';

const MAX_NAMES_PER_ARROW = 1;

/** One release, laid out. */
interface Drawing {
  readonly release: SynthesizedRelease;
  /** Of its frame. Empty for a release that is drawn alone, and has none. */
  readonly id: string;
  readonly placements: ReadonlyMap<string, Placement>;
  readonly cards: Cards;
}

/**
 * The waves of releases as a flowchart. An arrow leads from what must be ready to what waits for it, and its label is
 * the cause. It is dotted for a guess.
 */
export function toMermaid(releases: readonly SynthesizedRelease[]): string {
  const drawings = releases.map((release, index): Drawing => {
    const id = releases.length > 1 ? `r${index}` : '';
    const placements = explainWaves(release);
    return { release, id, placements, cards: cardsOf(placements, id) };
  });
  const body = [...drawings.flatMap(framedLines), ...linesBetween(drawings), 'classDef default text-align:left'];
  // At the default width, most names would break in the middle.
  const lines = ['%%{init: {"flowchart": {"wrappingWidth": 300}}}%%', 'flowchart TB', ...indented(body)];
  return `${lines.join('\n')}\n`;
}

function framedLines(drawing: Drawing): string[] {
  const { id, release } = drawing;
  const lines = releaseLines(drawing);
  if (!id) return lines;
  return [`subgraph ${id}["release ${escape(release.name)}"]`, '  direction TB', ...indented(lines), 'end'];
}

function releaseLines({ release, id, placements, cards }: Drawing): string[] {
  const cardsByWave = groupBy(new Set(cards.values()), ({ wave }) => wave);
  const lines: string[] = [];
  for (const [wave, row] of cardsByWave) {
    const boxes = row.map((card) => `${card.id}["${cardLabel(card, release)}"]`);
    lines.push(`subgraph ${id}w${wave}["wave ${wave}"]`, ...indented(boxes), 'end');
  }

  const reached = new Set<Card>();
  for (const { awaited, waiting, reason } of arrowsOf(release.reasons, placements.values(), cards)) {
    const length = waiting.wave - awaited.wave;
    lines.push(`${awaited.id} ${link(reason, `${reason.why} it`, length)} ${waiting.id}`);
    if (length === 1) reached.add(waiting);
  }

  // An unseen link keeps a box that waits for nothing in its own wave's row.
  let above: Card | undefined;
  for (const row of cardsByWave.values()) {
    for (const card of row) if (above && !reached.has(card)) lines.push(`${above.id} ~~~ ${card.id}`);
    above = row.at(-1);
  }
  return lines;
}

/** The arrows from one release to another. One that is not drawn gets a small box for what is awaited of it. */
function linesBetween(drawings: readonly Drawing[]): string[] {
  const byName = new Map(drawings.map((drawing) => [drawing.release.name, drawing]));
  const lines: string[] = [];
  const stubIds = new Map<string, string>();
  const stub = (text: string): string => {
    const known = stubIds.get(text);
    if (known) return known;
    const id = `x${stubIds.size}`;
    stubIds.set(text, id);
    lines.push(`${id}(["${escape(text)}"])`);
    return id;
  };

  const idsByGroup = new Map<readonly string[], string>();
  const awaitedId = ({ release, wave, to }: OutsideReason): string => {
    const cards = byName.get(release)?.cards;
    if (!cards) return stub(`release ${release}, wave ${wave}`);
    return getOrAdd(idsByGroup, to, () => latestCards(to, cards)[0].id);
  };

  for (const { release, id, cards } of drawings) {
    const [firstCard] = cards.values();
    const start = id || (firstCard && `w${firstCard.wave}`);
    for (const other of start ? release.dependsOn : []) {
      const awaited = byName.get(other)?.id ?? stub(`release ${other}`);
      lines.push(`${awaited} ==>|"depends on all of it"| ${start}`);
    }

    // Of several reasons between two boxes one is shown, and a firm one before a guess.
    const joined = new Set<string>();
    for (const reason of release.outsideReasons.toSorted((a, b) => Number(a.guess ?? 0) - Number(b.guess ?? 0))) {
      const awaited = awaitedId(reason);
      for (const waiting of cardsWith(reason.from, cards)) {
        const pair = `${awaited} ${waiting.id}`;
        if (joined.has(pair)) continue;
        joined.add(pair);
        const label = `${reason.why} ${shortNames(reason.to, release, MAX_NAMES_PER_ARROW)}`;
        lines.push(`${awaited} ${link(reason, label, 1)} ${waiting.id}`);
      }
    }
  }
  return lines;
}

/** `length` is the number of rows that it spans. */
function link({ guess }: Reason, label: string, length: number): string {
  if (guess) return `-${'.'.repeat(length)}->|"${escape(label)}, by a guess"|`;
  return `-${'-'.repeat(length)}>|"${escape(label)}"|`;
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
