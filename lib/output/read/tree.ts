import { posix } from 'node:path';
import { getOrAdd } from '../../base/collections';
import { clusterOfPath, ENTRY_FILE, KUSTOMIZATION } from '../layout';
import { LazyTree, type Source, sourcesOf, textOf } from './lazy-tree';

/** Whether a file of an output folder can matter to a cluster. */
export function isManifestFile(path: string): boolean {
  return /\.(ya?ml|json)$/.test(path);
}

export function clustersOf(tree: Tree): string[] {
  const marks = [...tree.keys()].filter((path) => path.endsWith(KUSTOMIZATION) || path.endsWith(ENTRY_FILE));
  return [...new Set(marks.flatMap((path) => clusterOfPath(path) ?? []))];
}

/** Each cluster's own tree. What lies outside every cluster's folder has the name ''. */
export function splitByCluster(tree: Tree, clusters: ReadonlySet<string>): Map<string, Tree> {
  if (clusters.size === 0 && tree.size > 0) return new Map([['', tree]]);
  const trees = new Map<string, Map<string, Source>>();
  for (const [path, source] of sourcesOf(tree)) {
    const cluster = nearestCluster(path, clusters);
    const sources = getOrAdd(trees, cluster, () => new Map());
    sources.set(cluster ? path.slice(cluster.length + 1) : path, source);
  }
  return new Map([...trees].map(([cluster, sources]) => [cluster, new LazyTree(sources)]));
}

function nearestCluster(path: string, clusters: ReadonlySet<string>): string {
  for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
    if (clusters.has(folder)) return folder;
  }
  return '';
}

export function isSameTree(a: Tree, b: Tree): boolean {
  return a === b || (a.size === b.size && differingPaths(a, b).size === 0);
}

const knownDifferences = new WeakMap<Tree, { other: Tree; paths: ReadonlySet<string> }>();

/** The paths that only one tree has, or where the texts differ. A source that both share is not read. */
export function differingPaths(a: Tree, b: Tree): ReadonlySet<string> {
  const known = knownDifferences.get(a);
  if (known?.other === b) return known.paths;

  const paths = new Set<string>();
  const others = sourcesOf(b);
  let inBoth = 0;
  sourcesOf(a).forEach((source, path) => {
    const other = others.get(path);
    if (other !== undefined) inBoth++;
    if (other === undefined || (other !== source && textOf(other) !== textOf(source))) paths.add(path);
  });
  if (inBoth < b.size) {
    for (const path of b.keys()) if (!a.has(path)) paths.add(path);
  }
  knownDifferences.set(a, { other: b, paths }).set(b, { other: a, paths });
  return paths;
}

/** The files of one output folder, by relative path with forward slashes. */
export type Tree = ReadonlyMap<string, string>;

/** Where an object is applied from. A plain chart and the engines' wiring have neither release nor wave. */
export interface Position {
  readonly release?: string;
  readonly wave?: number;
  readonly wiring?: boolean;
}

/** An output folder at one moment. */
export interface Version {
  /** For the report's heading. */
  readonly label: string;
  /** Goes before a file's path in messages. */
  readonly prefix: string;
  readonly tree: Tree;
}
