import { join, posix, relative } from 'node:path';
import { append } from '../base/collections';
import type { Lock } from '../lock/lock';
import { HASH_LENGTH } from '../manifest/hash';
import { RELEASES_FOLDER, waveOfPath } from '../output/layout';
import type { Settings } from '../output/settings';
import { listFiles } from './files';
import { type BaseLock, readLock } from './read-lock';

const JOB_FILE = new RegExp(`^job-.+-([\\da-f]{${HASH_LENGTH}})\\.yaml$`);

/** The lock to synthesize from. Format 1 lacks the hashes of Jobs, so they are read from its output. */
export function readDeployedLock({ lockDir, outdir, cluster }: Settings, base?: BaseLock): Lock {
  const lock = readLock(lockDir, cluster, base);
  if (![...lock.releases.values()].some(({ fromFormat1 }) => fromFormat1)) return lock;

  const deployedOutdir = base ? join(base.folder, relative(lockDir, outdir)) : outdir;
  const hashes = new Map<string, string[]>();
  for (const path of listFiles(deployedOutdir, [RELEASES_FOLDER])) {
    const release = waveOfPath(path)?.release;
    const hash = JOB_FILE.exec(posix.basename(path))?.[1];
    if (release && hash) append(hashes, release, hash);
  }
  const releases = [...lock.releases].map(
    ([name, release]) => [name, { ...release, jobHashes: hashes.get(name) }] as const,
  );
  return { ...lock, releases: new Map(releases) };
}
