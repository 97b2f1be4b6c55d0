// What the short report says of one object, beyond what its first sections tell.
import { listSome } from '../../../base/text';
import { describe } from '../../../manifest/object';
import { fieldLines, type Line, line } from '../../shared/lines';
import type { Change, ClusterPlan, PlanField } from '../model';
import { type Detail, itemLines } from './detail';

const SHORT_VALUE = 80;
/** How many characters of a long line are shown before the first that differs. */
const LEAD = 30;
/** One thing that is said of an object. */
export interface Item {
  readonly change: Change;
  /** Equal for two objects only if they change alike, even where the lines are cut. */
  readonly key: string;
  readonly lines: readonly Line[];
  /** Only for a field. */
  readonly path?: string;
}

/** The roles whose new rights a notice tells. */
export function noticedRoles({ notices = [] }: ClusterPlan): Set<string> {
  return new Set(notices.flatMap(({ roles = [] }) => roles));
}

export function effectsOf(change: Change): string[] {
  const effects: string[] = [];
  if (change.rejected) effects.push('rejected by the API server');
  if (change.previous?.fate === 'recreated') effects.push('deleted and created again');
  return effects;
}

export function itemsOf(change: Change, noticed: ReadonlySet<string>, detail: Detail): Item[] {
  // The first note of a Job that runs again only gives the two hashes.
  const isRoutineRerun = change.runs === 'again' && change.previous?.fate === 'pruned';
  const texts = [...change.notes.slice(isRoutineRerun ? 1 : 0), ...schemaTexts(change, detail)];
  const rights = rightsTexts(change, noticed);
  const remarks = [
    ...effectsOf(change).map((text) => line('effect', 3, text)),
    ...texts.map((text) => line('detail', 3, text, detail.width)),
    ...itemLines(rights, detail),
  ];

  const items: Item[] = [];
  if (remarks.length > 0) {
    const key = JSON.stringify([change.action, effectsOf(change), texts, rights]);
    items.push({ change, key, lines: remarks });
  }
  for (const field of change.fields.filter(({ topic }) => topic === undefined)) {
    const path = field.path.replace(/^spec\.template\.spec\./, '');
    items.push({ change, key: JSON.stringify(field), lines: briefFieldLines({ ...field, path }, detail), path });
  }
  return items;
}

function rightsTexts(change: Change, noticed: ReadonlySet<string>): string[] {
  const { added = [], removed = [] } = change.rights ?? {};
  const untold = noticed.has(describe(change)) ? [] : added;
  return [...untold.map((text) => `now allows ${text}`), ...removed.map((text) => `no longer allows ${text}`)];
}

function schemaTexts({ schema }: Change, detail: Detail): string[] {
  const { removed = [], changed = [] } = schema ?? {};
  const texts: string[] = [];
  if (removed.length > 0) texts.push(`schema loses ${listSome(removed, detail.items)}`);
  if (changed.length > 0 && detail.schemas) {
    const places = changed.map(({ field, keywords }) => `${field} (${keywords.join(', ')})`);
    texts.push(`schema changes at ${listSome(places, 2)}`);
  }
  return texts;
}

function briefFieldLines(field: PlanField, detail: Detail): Line[] {
  const rows = detail.context ? field.diff : field.diff?.filter((row) => /^[-+\\]|^@@ empty/.test(row));
  const shown = asValues(field) ?? { ...field, diff: rows && fromFirstDifference(rows, detail.width) };
  return fieldLines({ ...shown, path: field.path }, detail.diffLines, 3, detail.width);
}

/** Where one long line takes the place of another, as in JSON, a cut at the end would leave both the same. */
function fromFirstDifference(rows: readonly string[], width: number): string[] {
  const result = [...rows];
  for (const [index, removed] of rows.entries()) {
    const added = rows[index + 1];
    if (removed[0] !== '-' || added?.[0] !== '+' || Math.max(removed.length, added.length) <= width) continue;
    let start = 1;
    while (start < removed.length && removed[start] === added[start]) start++;
    if (start <= 2 * LEAD) continue;
    result[index] = `-...${removed.slice(start - LEAD)}`;
    result[index + 1] = `+...${added.slice(start - LEAD)}`;
  }
  return result;
}

/** The diff of a text of one short line, such as most values of a ConfigMap. */
function asValues({ diff = [] }: PlanField): Pick<PlanField, 'before' | 'after'> | undefined {
  const [range = '', ...rows] = diff;
  const isOneLine = /^@@ -[01],[01] \+[01],[01] @@$/.test(range);
  if (!isOneLine || rows.some((row) => row.length > SHORT_VALUE || row.startsWith('\\'))) return undefined;
  const side = (sign: string): string | undefined => JSON.stringify(rows.find((row) => row[0] === sign)?.slice(1));
  return { before: side('-'), after: side('+') };
}
