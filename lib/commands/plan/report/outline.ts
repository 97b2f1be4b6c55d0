// What stands in for the waves where they would run past a screen.
import { groupBy } from '../../../base/collections';
import { listSome, plural } from '../../../base/text';
import { type Line, line } from '../../shared/lines';
import { metadataKeyOf } from '../fields/topics';
import type { Change, ClusterPlan } from '../model';
import { type Detail, section } from './detail';
import { isRemoval } from './highlights';
import { type Item, itemsOf, noticedRoles } from './items';
import { namesOf, SIGNS } from './names';

const CONTAINER = /^\w*[cC]ontainers\[[^\]]+\]\./;

interface Row {
  readonly change: Change;
  readonly items: readonly Item[];
}

/** At most `most` lines below the heading: one for the objects that change alike, the weightiest first. */
export function outlineLines(plan: ClusterPlan, detail: Detail, most: number): Line[] {
  const noticed = noticedRoles(plan);
  const rows = plan.changes
    .filter((change) => !isRemoval(change))
    .map((change) => ({ change, items: itemsOf(change, noticed, detail) }))
    .filter(({ change, items }) => change.action === 'create' || items.length > 0)
    .sort((a, b) => rankOf(a) - rankOf(b));
  const groups = [...groupBy(rows, keyOf).values()];

  const shown = groups.length > most ? groups.slice(0, most - 1) : groups;
  const lines = shown.map((same) => rowLine(same, detail));
  const omitted = groups.slice(shown.length).flat();
  if (omitted.length > 0) {
    const kinds = omitted.map(({ change }) => change.kind);
    lines.push(line('detail', 1, `... ${plural(omitted.length, 'more object')}: ${listSome(kinds, 4)}`));
  }
  return section('Other changes (--verbose shows each object and value)', lines);
}

/** Changes of content, then new objects, then labels and annotations, and last the wiring that follows from them. */
function rankOf({ change, items }: Row): number {
  if (change.wiring) return 3;
  if (change.action === 'create') return 1;
  return items.every(isMetadata) ? 2 : 0;
}

function isMetadata({ path }: Item): boolean {
  return path !== undefined && metadataKeyOf(path) !== undefined;
}

function keyOf({ change, items }: Row): string {
  return change.action === 'create' ? change.kind : items.map(({ key }) => key).join();
}

function rowLine(same: readonly Row[], detail: Detail): Line {
  const [{ change, items }] = same;
  const changes = same.map((row) => row.change);
  const subject = `${SIGNS[change.action]} ${namesOf(changes, 1)}`;
  const text = change.action === 'create' ? subject : `${subject}: ${gist(items)}`;
  return line(change.action, 1, text, detail.width);
}

/** The values of a single change, and of several only the fields. */
function gist(items: readonly Item[]): string {
  const lines = items.flatMap((item) => item.lines);
  if (lines.length === 1) return lines[0].text;
  const contentFirst = [...items.filter((item) => !isMetadata(item)), ...items.filter(isMetadata)];
  const parts = contentFirst.flatMap((item) => item.path?.replace(CONTAINER, '') ?? item.lines.map(({ text }) => text));
  return listSome(parts, 3);
}
