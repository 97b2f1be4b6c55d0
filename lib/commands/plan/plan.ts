import type { KubeObject } from '../../manifest/object';
import { selectClusters } from '../../output/clusters';
import { Snapshot } from '../../output/read/snapshot';
import { clustersOf, isSameTree, splitByCluster, type Tree, type Version } from '../../output/read/tree';
import { compare } from './compare';
import { findDangers } from './dangers/find';
import type { Difference, Sides } from './difference';
import type { ClusterPlan, Danger, Plan } from './model';
import { findNotices } from './notices/find';
import { newRequirements } from './requirements';

export interface PlanOptions {
  /** Look at this cluster only. */
  readonly cluster?: string;
  /** Which of these Job files the deployed branch has ever held. Called once, with the Jobs that are about to run. */
  pastJobs?(files: readonly string[]): ReadonlySet<string>;
}

interface ChangedCluster {
  /** Empty for what lies in no cluster's folder. */
  readonly name: string;
  /** Empty, or with a final slash. */
  readonly folder: string;
  readonly sides: Sides;
  readonly differences: readonly Difference[];
}

const NO_FILES: Tree = new Map();

/** What applying `to` does to clusters that hold `from`. */
export function makePlan(from: Version, to: Version, options: PlanOptions = {}): Plan {
  const changed = changedClusters(from, to, options.cluster);
  const jobFiles = changed.flatMap(filesOfJobsThatRun);
  const pastJobs = jobFiles.length > 0 ? options.pastJobs?.(jobFiles) : undefined;

  const clusters: ClusterPlan[] = [];
  const dangers: Danger[] = [];
  for (const { name, folder, sides, differences } of changed) {
    const hasRun = (file: string): boolean => pastJobs?.has(folder + file) ?? false;
    dangers.push(...findDangers({ ...sides, differences, hasRun }, name || undefined));
    const plan = {
      changes: differences.map(({ change }) => change),
      requires: newRequirements(differences, sides),
      notices: findNotices(differences, sides),
    };
    clusters.push(name ? { cluster: name, ...plan } : plan);
  }
  return { from: from.label, to: to.label, dangers, clusters };
}

function changedClusters(from: Version, to: Version, wanted: string | undefined): ChangedCluster[] {
  const names = new Set([...clustersOf(from.tree), ...clustersOf(to.tree)]);
  const oldTrees = splitByCluster(from.tree, names);
  const newTrees = splitByCluster(to.tree, names);
  const clusters = ['', ...names].sort().map((cluster) => ({ cluster }));
  const parsed = new Map<string, KubeObject[]>();

  const changed: ChangedCluster[] = [];
  for (const { cluster: name } of selectClusters(clusters, wanted, 'output')) {
    const oldTree = oldTrees.get(name) ?? NO_FILES;
    const newTree = newTrees.get(name) ?? NO_FILES;
    if (isSameTree(oldTree, newTree)) continue;
    const folder = name ? `${name}/` : '';
    const sides = {
      before: new Snapshot(oldTree, from.prefix + folder, parsed),
      after: new Snapshot(newTree, to.prefix + folder, parsed),
    };
    const differences = compare(sides);
    if (differences.length > 0) changed.push({ name, folder, sides, differences });
  }
  return changed;
}

function filesOfJobsThatRun({ folder, differences }: ChangedCluster): string[] {
  return differences.flatMap(({ change, after }) => (change.runs && after ? folder + after.file : []));
}
