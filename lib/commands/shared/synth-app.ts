import { join } from 'node:path';
import { HooklessError, throwIfAny } from '../../base/problems';
import { plural, printable } from '../../base/text';
import { changesFor } from '../../workspace/changes';
import { CONFIG_FILE } from '../../workspace/config';
import { displayPath } from '../../workspace/files';
import type { AppDraft } from '../../workspace/handoff';
import { exclusively } from '../../workspace/mutex';
import { PLAIN_RECORD, plainAppChanges } from '../../workspace/plain-changes';
import { lockDigest } from '../../workspace/read-lock';
import { type AppRun, draftsFor, runApp, warningsOf } from '../../workspace/run-app';
import { checkWiringClashes } from '../../workspace/wiring-clashes';
import { applyChanges, type Change } from '../../workspace/write';
import { type PendingOutput, validateOutput } from './validation/validate';
import { abandonedClusters, checkPlainFiles, misplacedWiring, refuseRenamedCluster } from './app-checks';
import { type Io, printWarnings } from './io';

export interface SynthFlags {
  readonly check?: boolean;
  readonly base?: string;
  readonly cluster?: string;
  /** False skips the validation plugins. */
  readonly validate?: boolean;
}

const MOST_LISTED = 50;
const MOST_ATTEMPTS = 5;

export function synth(flags: SynthFlags, io: Io): void {
  const { run, changes } = withAppToItself(io, () => synthUntilCurrent(flags, io));
  if (flags.check) reportStale(run, changes, flags, io);
  else io.stdout(summaryOf(changes));
}

/** Commands that change one app take turns from start to end, so the one that starts last has the last word. */
export function withAppToItself<T>({ cwd }: Io, action: () => T): T {
  return exclusively([join(cwd, CONFIG_FILE)], action);
}

/** A program that is run by itself, or from another folder, may change the lock while the app works from it. */
function synthUntilCurrent(flags: SynthFlags, io: Io): { run: AppRun; changes: Change[] } {
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const run = runApp({ cwd: io.cwd, base: flags.base, cluster: flags.cluster }, io);
    const drafts = draftsFor(run, flags.cluster);
    refuseRenamedCluster(run, io.cwd);
    if (flags.validate !== false) printWarnings(io, validateOutput(outputsOf(run, drafts, flags), run.outdir, io));
    const folders = [run.outdir, ...drafts.flatMap(({ outdir, lockDir }) => [outdir, lockDir])];
    const changes = exclusively(folders, () => (drafts.some(isOutdated) ? undefined : write(run, drafts, flags, io)));
    if (changes) return { run, changes };
  }
  throw new HooklessError({
    place: CONFIG_FILE,
    message: `something else changed the lock during each of ${MOST_ATTEMPTS} runs of the app`,
    fix: 'stop the other program, such as a watcher, and run again; this run has written nothing',
  });
}

function outputsOf(run: AppRun, drafts: readonly AppDraft[], { cluster }: SynthFlags): readonly PendingOutput[] {
  return cluster === undefined ? [...drafts, { outdir: run.outdir, files: run.plainFiles }] : drafts;
}

function isOutdated(draft: AppDraft): boolean {
  return draft.lockDigest !== undefined && draft.lockDigest !== lockDigest(draft.lockDir);
}

/** Returns the changes. Under `--check` it only finds them. */
function write(run: AppRun, drafts: readonly AppDraft[], { check, cluster }: SynthFlags, io: Io): Change[] {
  const comparisons = drafts.map(changesFor);
  comparisons.push({ ...checkWiringClashes(drafts, run.drafts, io.cwd), changes: [] });
  if (cluster === undefined) comparisons.push(plainAppChanges(run), { ...checkPlainFiles(run, io.cwd), changes: [] });
  throwIfAny(comparisons.flatMap(({ errors }) => errors));
  printWarnings(io, [
    ...warningsOf(drafts),
    ...comparisons.flatMap(({ warnings }) => warnings),
    ...misplacedWiring(drafts, io.cwd),
    ...abandonedClusters(run, io.cwd),
  ]);
  const changes = comparisons.flatMap((comparison) => comparison.changes);
  if (!check) applyChanges(changes);
  return changes;
}

function summaryOf(changes: readonly Change[]): string {
  if (changes.length === 0) return 'The output and the lock are up to date.\n';
  const removed = changes.filter(({ text }) => text === undefined).length;
  return `Wrote ${plural(changes.length - removed, 'file')} and removed ${plural(removed, 'file')}.\n`;
}

function reportStale(run: AppRun, changes: readonly Change[], { base, cluster }: SynthFlags, io: Io): void {
  // `cdk8s synth` writes a plain App's output without the record, and that output is not stale.
  const stale = changes.filter(({ path, isNew }) => !(isNew && path === PLAIN_RECORD));
  if (stale.length === 0) return io.stdout(summaryOf([]));
  for (const change of stale.slice(0, MOST_LISTED)) {
    const file = displayPath(join(change.folder, change.path), io.cwd);
    io.stdout(`${stateOf(change).padEnd(10)}${printable(file)}\n`);
  }
  let command = 'hookless synth';
  if (base !== undefined) command += ` --base ${base}`;
  if (cluster !== undefined) command += ` --cluster ${cluster}`;
  throw new HooklessError({
    place: displayPath(run.outdir, io.cwd),
    message: `the output or the lock is stale in ${plural(stale.length, 'file')}`,
    fix: `run \`${command}\` and commit the result`,
  });
}

function stateOf({ text, isNew }: Change): string {
  if (text === undefined) return 'left over';
  return isNew ? 'missing' : 'differs';
}
