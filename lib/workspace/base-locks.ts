import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { isLockFile, MAIN_FILE } from '../lock/format';
import { Repository } from './git';
import type { Request } from './handoff';

/** A lock of format 1 lacks the hashes of Jobs, and the names of these files have them. */
const JOB_FILE = /(?:^|\/)releases\/[^/]+\/wave-\d+\/job-[^/]+\.yaml$/;

/** Copies every lock of a git ref to a folder, since only the app knows which are its own. */
export function copyLocks(cwd: string, ref: string, copy: string): Request['base'] {
  const repository = Repository.required(cwd, '--base');
  const commit = repository.resolve(ref);
  if (commit === undefined) return undefined;
  const allFiles = repository.list(commit);
  const files = [...allFiles].filter(([path]) => path.endsWith('.json'));
  const mainFiles = files.filter(([path]) => posix.basename(path) === MAIN_FILE);
  const lockFolders = new Set(mainFiles.map(([path]) => posix.dirname(path)));
  const lockFiles = files.filter(([path]) => isInLock(path, lockFolders));
  const texts = repository.read(lockFiles, `${ref}:`);
  for (const path of allFiles.keys()) {
    if (JOB_FILE.test(path)) texts.set(path, '');
  }
  for (const [path, text] of texts) {
    mkdirSync(dirname(join(copy, path)), { recursive: true });
    writeFileSync(join(copy, path), text);
  }
  return { ref, root: repository.root, copy };
}

function isInLock(path: string, lockFolders: ReadonlySet<string>): boolean {
  const steps = path.split('/');
  return steps.some((_, depth) => {
    const folder = steps.slice(0, depth).join('/') || '.';
    return lockFolders.has(folder) && isLockFile(steps.slice(depth).join('/'));
  });
}
