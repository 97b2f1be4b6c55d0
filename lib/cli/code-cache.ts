import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import { cachePath, quietly, writeCached } from '../workspace/cache-folder';

const CHECKSUM_BYTES = 32;

/**
 * Runs a CommonJS file with the code that V8 compiled for it last time. Node has this built in from version 22 only.
 */
export function runCached(file: string, command: string): void {
  const { ino, size, ctimeMs } = statSync(file);
  const identity = `${file} ${ino} ${size} ${ctimeMs}\n`;
  const cache = quietly(() => cacheFor(command));
  const cachedData = cache === undefined ? undefined : load(cache, identity);

  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(file, 'utf8')}\n})`;
  const script = new Script(source, { filename: file, cachedData });
  if (cache !== undefined && script.cachedDataRejected !== false) {
    // At the end, when it holds every function that the command called.
    process.on('exit', (code) => {
      if (code === 0) store(cache, identity, script.createCachedData());
    });
  }
  const module = { exports: {} };
  script.runInThisContext()(module.exports, createRequire(file), module, file, dirname(file));
}

/** One file for each command, in the user's own cache folder: nobody else may supply code. */
function cacheFor(command: string): string | undefined {
  if (process.env.NODE_DISABLE_COMPILE_CACHE || !/^[a-z]+$/.test(command)) return undefined;
  return cachePath(process.env, `${command}.v8`);
}

/** V8 checks neither the code's bytes nor, but for its length, the source that it came from. */
function checksum(identity: string, code: Buffer): Buffer {
  return createHash('sha256').update(identity).update(code).digest();
}

function load(cache: string, identity: string): Buffer | undefined {
  const stored = quietly(() => readFileSync(cache));
  if (stored === undefined) return undefined;
  const code = stored.subarray(CHECKSUM_BYTES);
  return checksum(identity, code).equals(stored.subarray(0, CHECKSUM_BYTES)) ? code : undefined;
}

function store(cache: string, identity: string, code: Buffer): void {
  writeCached(cache, Buffer.concat([checksum(identity, code), code]));
}
