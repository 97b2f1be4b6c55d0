import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** A path in the user's own cache folder. */
export function cachePath(env: NodeJS.ProcessEnv, ...steps: string[]): string {
  return join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'cdk8s-hookless', ...steps);
}

/** Writes a whole file or none. */
export function writeCached(path: string, bytes: Buffer): void {
  const partial = `${path}.${process.pid}`;
  quietly(() => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(partial, bytes);
    renameSync(partial, path);
  });
  quietly(() => rmSync(partial, { force: true }));
}

/** A cache is never needed: any failure just means doing the work again. */
export function quietly<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
