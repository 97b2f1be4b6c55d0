import { lockToFiles } from '../lock/format';
import { isEmptyLock, type Lock } from '../lock/lock';
import type { Files } from '../output/layout';
import type { Output } from '../output/output';
import type { Settings } from '../output/settings';

/** One app's finished output and lock, not yet on disk. */
export interface Draft {
  readonly outdir: string;
  readonly lockDir: string;
  readonly cluster?: string;
  readonly files: Files;
  readonly lockFiles: Files;
  /** The headerless files that the last run wrote. */
  readonly earlierFiles: readonly string[];
  /** The releases that the last run knew. */
  readonly earlierReleases: readonly string[];
  /** Whether the lock was empty. */
  readonly isFirst: boolean;
}

/** `lock` is the one that the output was built from. */
export function draftOf({ files, synthesis }: Output, { outdir, lockDir, cluster }: Settings, lock: Lock): Draft {
  return {
    outdir,
    lockDir,
    cluster,
    files,
    lockFiles: lockToFiles(synthesis.lock),
    earlierFiles: lock.verbatimFiles,
    earlierReleases: [...lock.releases.keys()],
    isFirst: isEmptyLock(lock),
  };
}
