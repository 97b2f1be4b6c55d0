import { groupBy } from '../../../base/collections';
import { listSome, plural } from '../../../base/text';
import type { Line } from '../../shared/lines';
import type { Change, ClusterPlan, Plan } from '../model';
import { type Detail, ROOMY, SCREEN_LINES, TIGHT, VERBOSE } from './detail';
import { foldedLines } from './folded';
import { highlightLines } from './highlights';
import { outlineLines } from './outline';
import { waveLines } from './waves';

/** The room that the waves get, however long the sections before them are. */
const LEAST_ROOM = 9;
/** A heading has a blank line before it. */
const HEADING_HEIGHT = 2;

/** `quote` makes users' text safe in the format at hand. */
export function summary({ clusters, changedSource }: Plan, quote: (text: string) => string): string {
  if (changedSource) {
    const why = `it is the same as before, but ${quote(listSome(changedSource, 3))} changed, and the app was not run`;
    return `The output may be stale: ${why}. To find out, run ${quote('hookless synth --check')}.`;
  }
  const changes = clusters.flatMap((cluster) => cluster.changes);
  if (changes.length === 0) return 'No changes.';
  const count = (action: Change['action']): number => changes.filter((change) => change.action === action).length;
  const totals = [`${count('create')} to create`, `${count('change')} to change`, `${count('prune')} to prune`];
  if (count('leave') > 0) totals.push(`${count('leave')} left behind`);

  const sentences = [`${totals.join(', ')}.`];
  const restarts = changes.filter((change) => change.restarts).length;
  if (restarts > 0) sentences.push(restarts === 1 ? '1 workload restarts.' : `${restarts} workloads restart.`);
  const runs = changes.filter((change) => change.runs).length;
  if (runs > 0) sentences.push(runs === 1 ? '1 Job runs.' : `${runs} Jobs run.`);
  const notices = clusters.flatMap((cluster) => cluster.notices ?? []).length;
  if (notices > 0) sentences.push(`${plural(notices, 'notice')}.`);
  return sentences.join(' ');
}

export function dangerSummary({ dangers }: Plan): string {
  if (dangers.length === 0) return 'no dangers';
  const total = plural(dangers.length, 'danger');
  const accepted = dangers.filter((danger) => danger.accepted).length;
  if (accepted === 0) return total;
  return accepted === dangers.length ? `${total}, all accepted` : `${total}, ${accepted} accepted`;
}

export function hasOpenDangers({ dangers }: Plan): boolean {
  return dangers.some(({ accepted }) => !accepted);
}

export function clusterNoun(names: readonly string[]): string {
  return names.length > 1 ? 'Clusters' : 'Cluster';
}

/** Clusters that get the very same changes are shown once. */
export function groupClusters(clusters: readonly ClusterPlan[]): { names: string[]; plan: ClusterPlan }[] {
  const groups = groupBy(clusters, ({ cluster, changes, requires, notices }) =>
    JSON.stringify([cluster === undefined, changes, requires, notices]),
  );
  return [...groups.values()].map((plans) => ({
    names: plans.flatMap(({ cluster }) => cluster ?? []),
    plan: plans[0],
  }));
}

/** What matters most comes first, and what is routine last. */
export function clusterLines(plan: ClusterPlan, detail: Detail): Line[] {
  const highlights = highlightLines(plan, detail);
  const folded = detail.folds ? foldedLines(plan, detail) : [];
  const room = Math.max(LEAST_ROOM, detail.height - heightOf(highlights) - heightOf(folded));
  const waves = waveLines(plan, detail);
  const others = heightOf(waves) > room ? outlineLines(plan, detail, room - HEADING_HEIGHT) : waves;
  return [...highlights, ...others, ...folded];
}

function heightOf(lines: readonly Line[]): number {
  return lines.reduce((sum, { tone }) => sum + (tone === 'heading' ? HEADING_HEIGHT : 1), 0);
}

/** The detail to start from. A report that does not fit a screen gets less of it. */
export function detailFor({ clusters }: Plan, verbose: boolean): Detail {
  if (verbose) return VERBOSE;
  let length = 0;
  for (const { plan } of groupClusters(clusters)) {
    length += heightOf(clusterLines(plan, ROOMY));
    if (length > SCREEN_LINES) return TIGHT;
  }
  return ROOMY;
}
