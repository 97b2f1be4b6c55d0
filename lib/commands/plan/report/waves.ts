// The changes of each object, by release and wave.
import { groupBy } from '../../../base/collections';
import { fieldLines, type Line, line } from '../../shared/lines';
import { type Change, type ClusterPlan, describePosition } from '../model';
import { type Detail, moreLine, section } from './detail';
import { isRemoval } from './highlights';
import { effectsOf, type Item, itemsOf, noticedRoles } from './items';
import { nameOf, namesOf, SIGNS } from './names';

/** From this many objects on, the same change to each is shown once. */
const FEWEST_MERGED = 3;

export function waveLines(plan: ClusterPlan, detail: Detail): Line[] {
  const noticed = noticedRoles(plan);
  return [...groupBy(plan.changes, describePosition)].flatMap(([heading, changes]) => {
    const lines = detail.folds ? briefLines(changes, noticed, detail) : changes.flatMap((it) => fullLines(it, detail));
    return section(heading, lines);
  });
}

function fullLines(change: Change, detail: Detail): Line[] {
  const effects = effectsOf(change);
  if (change.restarts) effects.push(`restarts: ${change.restarts.join('; ')}`);
  if (change.runs) effects.push(change.runs === 'again' ? 'runs again' : 'runs');
  if (change.action === 'leave') effects.push('left behind in the cluster');
  return [
    line(change.action, 1, `${SIGNS[change.action]} ${nameOf(change)}`),
    ...effects.map((text) => line('effect', 3, text, detail.width)),
    ...change.notes.map((text) => line('detail', 3, text, detail.width)),
    ...change.fields.flatMap((field) => fieldLines({ ...field, ...field.whole }, Infinity, 3, detail.width)),
  ];
}

/** Leaves out an object of which the other sections tell everything, and says once what several have in common. */
function briefLines(changes: readonly Change[], noticed: ReadonlySet<string>, detail: Detail): Line[] {
  const items = changes.filter((change) => !isRemoval(change)).flatMap((change) => itemsOf(change, noticed, detail));
  const positions = new Map(changes.map((change, index) => [change, index]));
  const shared = [...groupBy(items, ({ key }) => key).values()].filter((same) => same.length >= FEWEST_MERGED);
  const sharedItems = new Set(shared.flat());
  const own = groupBy(
    items.filter((item) => !sharedItems.has(item)),
    ({ change }) => change,
  );

  const lines: Line[] = [];
  for (const change of changes) {
    if (change.action === 'create' || own.has(change)) lines.push(...block([change], own.get(change) ?? [], detail));
  }
  for (const groups of groupBy(shared, (same) => same.map(({ change }) => positions.get(change)).join()).values()) {
    const objects = groups[0].map(({ change }) => change);
    const common = groups.map(([item]) => item);
    lines.push(...block(objects, common, detail));
  }
  return lines;
}

function block(changes: readonly Change[], items: readonly Item[], detail: Detail): Line[] {
  const [{ action }] = changes;
  const fields = items.filter(({ path }) => path !== undefined);
  const shown = [...items.filter(({ path }) => path === undefined), ...fields.slice(0, detail.fields)];
  const lines = [line(action, 1, `${SIGNS[action]} ${namesOf(changes, 2)}`), ...shown.flatMap((item) => item.lines)];
  if (fields.length > detail.fields) lines.push(moreLine(fields.length - detail.fields, 'field'));
  return lines;
}
