import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

/**
 * Runs a CommonJS file with the code that V8 compiled for it last time, which halves a short command.
 * Node has this built in from version 22 only. The cache is never needed: any failure just means compiling again.
 */
export function runCached(file: string, command: string): void {
  const { ino, size, ctimeMs } = statSync(file);
  // V8 compares only the source's length, so the file's identity comes first in the cache.
  const stamp = Buffer.from(`${file} ${ino} ${size} ${ctimeMs}\n`);
  const cache = quietly(() => cacheFor(command));
  const stored = cache === undefined ? undefined : quietly(() => readFileSync(cache));
  const cachedData = stored?.subarray(0, stamp.length).equals(stamp) ? stored.subarray(stamp.length) : undefined;

  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(file, 'utf8')}\n})`;
  const script = new Script(source, { filename: file, cachedData });
  if (cache !== undefined && script.cachedDataRejected !== false) {
    // At the end, when it holds every function that the command called.
    process.on('exit', (code) => code === 0 && store(cache, Buffer.concat([stamp, script.createCachedData()])));
  }
  const module = { exports: {} };
  script.runInThisContext()(module.exports, createRequire(file), module, file, dirname(file));
}

/** One file for each command, in the user's own cache folder: nobody else may supply code. */
function cacheFor(command: string): string | undefined {
  if (process.env.NODE_DISABLE_COMPILE_CACHE || !/^[a-z]+$/.test(command)) return undefined;
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'cdk8s-hookless', `${command}.v8`);
}

function store(cache: string, bytes: Buffer): void {
  const partial = `${cache}.${process.pid}`;
  quietly(() => {
    mkdirSync(dirname(cache), { recursive: true, mode: 0o700 });
    // V8 does not check the bytes, so they must be on the disk before the name is.
    writeFileSync(partial, bytes, { flush: true });
    renameSync(partial, cache);
  });
  quietly(() => rmSync(partial, { force: true }));
}

function quietly<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
