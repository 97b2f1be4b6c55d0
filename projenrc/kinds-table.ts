import { groupBy, sortedUnique } from '../lib/base/collections';
import { markdownTable } from '../lib/helm/values/values-table';
import type { KindFacts, MadeObject } from '../lib/manifest/projects/model';
import { PROJECTS } from '../lib/manifest/projects/table';

const HEAD = ['Project', 'Kinds', 'Refers to', 'Makes', 'Notes'];

/** The table of other projects' kinds. Kinds of which the same is known share a row. */
export function kindsTable(): string {
  const rows: string[][] = [];
  for (const { name, kinds } of PROJECTS) {
    for (const alike of groupBy(kinds, (facts) => JSON.stringify(cellsOf(facts))).values()) {
      rows.push([name, alike.map(({ kind }) => kind).join(', '), ...cellsOf(alike[0])]);
    }
  }
  return markdownTable(HEAD, rows);
}

function cellsOf({ references = [], makes = [], ...facts }: KindFacts): string[] {
  const notes: string[] = [];
  if (facts.clusterScoped !== undefined) notes.push(facts.clusterScoped ? 'cluster-wide' : 'namespaced');
  if (facts.ready) notes.push(`Flux waits for \`${facts.ready.condition}\``);
  if (facts.order) notes.push(facts.order);
  if (facts.holdsData !== undefined) notes.push(describeData(facts.holdsData));
  const targets = sortedUnique(references.map(({ kind }) => kind));
  return [targets.join(', '), [...new Set(makes.map(describeMade))].join(', '), notes.join('; ')];
}

function describeData(holdsData: KindFacts['holdsData']): string {
  if (typeof holdsData === 'object') return 'may hold data';
  return holdsData ? 'holds data' : 'holds no data';
}

function describeMade({ kind, nameAt, prefix = '', suffix = '', how = 'ready' }: MadeObject): string {
  const name = nameAt ? nameAt[0] : `${prefix}NAME${suffix}`;
  return `${kind} \`${name}\`${how === 'ready' ? '' : ` (${how})`}`;
}
