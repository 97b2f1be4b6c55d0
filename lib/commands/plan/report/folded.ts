// A line for each kind of routine change, so that none is left out unsaid.
import { sortedUnique } from '../../../base/collections';
import { listSome, plural } from '../../../base/text';
import { describe } from '../../../manifest/object';
import { type Line, line } from '../../shared/lines';
import { metadataKeyOf } from '../fields/topics';
import type { Change, ClusterPlan, PlanField, Topic } from '../model';
import { type Detail, section } from './detail';
import { noticedRoles } from './items';
import { namesOf } from './names';

export function foldedLines(plan: ClusterPlan, detail: Detail): Line[] {
  const { changes } = plan;
  const texts = [
    summarize(changes, 'version', 'version labels', showVersions),
    summarize(changes, 'checksum', 'checksums', ({ path }) => metadataKeyOf(path) ?? path),
    descriptions(changes),
    addedFields(changes),
    detail.schemas ? undefined : changedValidation(changes),
    ...rules(plan),
  ];
  const lines = texts.flatMap((text) => (text === undefined ? [] : line('detail', 1, text, detail.width)));
  return section('Folded (--verbose shows all)', lines);
}

function summarize(
  changes: readonly Change[],
  topic: Topic,
  noun: string,
  show: (field: PlanField) => string,
): string | undefined {
  const byObject = changes.map(({ fields }) => fields.filter((field) => field.topic === topic));
  const objects = byObject.filter((fields) => fields.length > 0).length;
  if (objects === 0) return undefined;
  return `${noun} of ${plural(objects, 'object')}: ${listSome(byObject.flat().map(show), 3)}`;
}

function showVersions({ before = '(unset)', after }: PlanField): string {
  return `${before} -> ${after}`.replaceAll('"', '');
}

function descriptions(changes: readonly Change[]): string | undefined {
  const counts = changes.map(({ schema }) => schema?.descriptions ?? 0).filter((count) => count > 0);
  if (counts.length === 0) return undefined;
  const total = counts.reduce((sum, count) => sum + count);
  return `${plural(total, 'description')} in ${plural(counts.length, 'CRD')}`;
}

function addedFields(changes: readonly Change[]): string | undefined {
  const byCrd = changes.map(({ schema }) => schema?.added ?? []).filter((added) => added.length > 0);
  if (byCrd.length === 0) return undefined;
  return `${plural(byCrd.flat().length, 'new field')} in ${plural(byCrd.length, 'CRD')}`;
}

function changedValidation(changes: readonly Change[]): string | undefined {
  const byCrd = changes.map(({ schema }) => schema?.changed ?? []).filter((changed) => changed.length > 0);
  if (byCrd.length === 0) return undefined;
  const keywords = sortedUnique(byCrd.flat().flatMap((changed) => changed.keywords));
  return `the schema of ${plural(byCrd.flat().length, 'field')} in ${plural(byCrd.length, 'CRD')}: ${keywords.join(', ')}`;
}

function rules(plan: ClusterPlan): string[] {
  const noticed = noticedRoles(plan);
  const rewritten = plan.changes.filter(({ rights }) => rights?.added.length === 0 && rights.removed.length === 0);
  const widened = plan.changes.filter((change) => change.rights?.added.length && noticed.has(describe(change)));
  const texts: string[] = [];
  if (widened.length > 0) texts.push(`the rules of ${plural(widened.length, 'role')}, which the notices sum up`);
  if (rewritten.length > 0) texts.push(`the same rights in other words: ${namesOf(rewritten, 2)}`);
  return texts;
}
