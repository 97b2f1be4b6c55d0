import { existsSync } from 'node:fs';
import { HooklessError, type Problem, throwIfAny } from '../base/problems';
import { buildOutput, type Output, type OutputInput } from '../output/output';
import type { Settings } from '../output/settings';
import { changesFor } from './changes';
import { readDeployedLock } from './deployed-lock';
import { draftOf } from './draft';
import { displayPath, realPath } from './files';
import type { Handoff } from './handoff';
import { exclusively } from './mutex';
import { lockDigest } from './read-lock';
import { checkWiringClashes } from './wiring-clashes';
import { applyChanges, type Change } from './write';

/** The lock that each output folder was written with in this process. */
const lockOfOutdir = new Map<string, string>();

/**
 * Reads the lock, builds the output, and writes both. Nothing is written unless every check passes.
 * `review` sees the warnings before that, and may throw.
 */
export function publish(
  input: OutputInput,
  settings: Settings,
  review?: (warnings: readonly Problem[]) => void,
  cwd = process.cwd(),
): Output & { readonly changes: readonly Change[] } {
  const { outdir, lockDir } = settings;
  return exclusively([outdir, lockDir], () => {
    refuseSecondLock(settings);
    const lock = readDeployedLock(settings);
    const output = buildOutput(input, settings, lock);
    const draft = draftOf(output, settings, lock);
    const comparison = changesFor(draft);
    const clashes = checkWiringClashes([draft], [draft], cwd);
    throwIfAny([...comparison.errors, ...clashes.errors]);
    const warnings = [...output.synthesis.warnings, ...comparison.warnings, ...clashes.warnings];
    review?.(warnings);
    applyChanges(comparison.changes);
    lockOfOutdir.set(realPath(outdir), realPath(lockDir));
    return { ...output, synthesis: { ...output.synthesis, warnings }, changes: comparison.changes };
  });
}

/** The same under the CLI, which does the writing once every app has passed. */
export function sendDraft(input: OutputInput, settings: Settings, handoff: Handoff): void {
  const { lockDir } = settings;
  const { lock, digest } = exclusively([lockDir], () => ({
    digest: lockDigest(lockDir),
    lock: readDeployedLock(settings, handoff.baseLock(settings)),
  }));
  const output = buildOutput(input, settings, lock);
  handoff.send({
    ...draftOf(output, settings, lock),
    repositoryPath: (settings.flux ?? settings.argoCd)?.path,
    synthesis: output.synthesis,
    lockDigest: digest,
  });
}

function refuseSecondLock({ outdir, lockDir }: Settings): void {
  const other = lockOfOutdir.get(realPath(outdir));
  if (other === undefined || other === realPath(lockDir) || !existsSync(other) || !existsSync(outdir)) return;
  throw sharedByTwoApps(outdir);
}

export function sharedByTwoApps(folder: string): HooklessError {
  return new HooklessError({
    place: displayPath(folder),
    message: 'two apps write to this folder',
    fix: 'give each GitOpsApp a cluster name of its own, or both an outdir and a lockDir',
  });
}
