import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { HooklessError } from '../../base/problems';
import { RESYNTH } from '../../lock/conflicts';
import { isOfCluster, type OfCluster } from '../../output/clusters';
import { isSameTree, type Version } from '../../output/read/tree';
import { changesFor } from '../../workspace/changes';
import { hasApp } from '../../workspace/config';
import { displayPath, isWithin } from '../../workspace/files';
import { clusterOfLock, findLocks } from '../../workspace/find-locks';
import type { Comparison } from '../../workspace/folder';
import { plainAppChanges } from '../../workspace/plain-changes';
import { outdirOf, withChanges } from '../../workspace/read-output';
import { type AppRun, runApp, warningsOf } from '../../workspace/run-app';
import { type Io, printWarnings } from '../shared/io';
import { Base } from './base';
import { toDanger } from './dangers/find';
import { lateProtections } from './dangers/late-protection';
import type { Danger, Plan } from './model';
import { makePlan, type PlanOptions } from './plan';

export interface BaseFlags {
  readonly base?: string;
  readonly cluster?: string;
  readonly synth: boolean;
  readonly outdir?: string;
}

/**
 * What merging the working copy into a ref does.
 * The app runs on the working copy's own lock. The ref's lock would hide a revert from the plan, but not from Flux.
 */
export function planAgainstBase(flags: BaseFlags, io: Io): Plan {
  const { cluster } = flags;
  const isWanted = (item: OfCluster): boolean => isOfCluster(item, cluster);
  const cwd = realpathSync(io.cwd);
  const base = new Base(cwd, flags.base);
  const runsApp = flags.synth && flags.outdir === undefined && hasApp(cwd);
  const run = runsApp ? runApp({ cwd, cluster }, io) : undefined;
  const outdir = flags.outdir === undefined ? (run?.outdir ?? outdirOf(cwd)) : resolve(cwd, flags.outdir);
  const { from, onDisk } = base.versions(outdir, cwd);
  if (!run && onDisk.tree.size === 0) {
    throw new HooklessError({
      place: onDisk.label,
      message: 'there is no output here',
      fix: 'run this in your app\'s folder after "hookless synth", or name the folder with --outdir',
    });
  }

  const pending = run ? pendingWrites(run) : [];
  const pendingFiles = pending.flatMap(({ changes }) => changes);
  const to = run ? withChanges(onDisk, outdir, pendingFiles) : onDisk;
  const pastJobs: PlanOptions['pastJobs'] = (files) => base.pastJobs(outdir, files);
  const plan = makePlan(from, to, { cluster, pastJobs });
  const knownIds = new Set(plan.dangers.map(({ id }) => id));
  const interim = interimDangers({ from, onDisk, to }, pastJobs).filter(
    (danger) => isWanted(danger) && !knownIds.has(danger.id),
  );

  const drafts = run?.drafts ?? [];
  const lost = lostLocks(base, [cwd, ...drafts.map(({ lockDir }) => lockDir)]).filter(isWanted);
  // What synth would refuse is only a warning here, or it would hide the dangers.
  const refusals = pending.filter(isWanted).flatMap(({ errors }) => errors);
  printWarnings(io, [...warningsOf(drafts.filter(isWanted)), ...refusals, ...base.warnings]);
  const result = { ...plan, dangers: [...lost, ...lateProtections(plan, drafts, cwd), ...plan.dangers, ...interim] };
  if (run || plan.clusters.length > 0 || !hasApp(cwd) || !isSameTree(from.tree, onDisk.tree)) return result;
  const changedSource = sourceFilesAmong(base.changedFiles(cwd), outdir, cwd);
  return changedSource.length > 0 ? { ...result, changedSource } : result;
}

/** An app may read any file. Prose and hidden files, such as workflows, are unlikely enough to leave out. */
function sourceFilesAmong(files: readonly string[], outdir: string, cwd: string): string[] {
  const generated = [outdir, ...findLocks(cwd)];
  return files
    .filter((file) => !generated.some((folder) => isWithin(file, folder)))
    .map((file) => displayPath(file, cwd))
    .filter((path) => !path.startsWith('.') && !path.endsWith('.md'));
}

/** What synth would write, for each cluster and for a plain App. */
function pendingWrites(run: AppRun): (Comparison & OfCluster)[] {
  const ofClusters = run.drafts.map((draft) => ({ ...changesFor(draft), cluster: draft.cluster }));
  return [...ofClusters, plainAppChanges(run)];
}

/** Flux applies the files of the merge itself, before any CI job has synthesized them again. */
function interimDangers(
  { from, onDisk, to }: Record<'from' | 'onDisk' | 'to', Version>,
  pastJobs: PlanOptions['pastJobs'],
): Danger[] {
  if (onDisk.tree.size === 0 || isSameTree(onDisk.tree, to.tree) || isSameTree(onDisk.tree, from.tree)) return [];
  return makePlan(from, onDisk, { pastJobs }).dangers.map((danger) => ({
    ...danger,
    message: `with ${onDisk.label} as it is now, before the next synth: ${danger.message}`,
  }));
}

function lostLocks(base: Base, folders: readonly string[]): Danger[] {
  const oldLocks = base.locks(folders);
  // The search for locks walks the whole output.
  if ([...oldLocks.keys()].every((path) => base.hasLockOnDisk(path))) return [];
  const newLocks = new Map(folders.flatMap(findLocks).map((folder) => [base.pathOf(folder), clusterOfLock(folder)]));
  // A lock that has only moved to another folder is not lost.
  const addedLocks = [...newLocks].filter(([path]) => !oldLocks.has(path));
  const movedClusters = new Set(addedLocks.map(([, cluster]) => cluster));

  const dangers: Danger[] = [];
  for (const [path, cluster] of oldLocks) {
    if (newLocks.has(path) || movedClusters.has(cluster)) continue;
    const consequence = 'the next synth forgets every wave and revision, and Flux may delete what is in use';
    const message = `the lock ${path} is gone, so ${consequence}`;
    const fix = `${RESYNTH}; accept this only if the app or its cluster is gone too`;
    dangers.push(toDanger({ kind: 'lock-lost', message, fix }, cluster));
  }
  return dangers;
}
