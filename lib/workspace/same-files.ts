import { closeSync, openSync, readSync } from 'node:fs';
import { Worker } from 'node:worker_threads';

const MOST_BYTES = 64 * 1024;
/** With fewer files the work is done before a thread has started. */
const LEAST_FOR_THREAD = 2000;
const SAME = 1;
const TAKEN = 2;

// As text, since a bundle and a test runner have no file to give to a Worker.
const THREAD = `
const { closeSync, constants, openSync, readSync } = require('node:fs');
const { folders, joined, states } = require('node:worker_threads').workerData;
const paths = joined.split('\\0');
const buffers = folders.map(() => Buffer.allocUnsafe(${MOST_BYTES}));
const read = (side, path) => {
  let descriptor;
  try {
    descriptor = openSync(folders[side] + '/' + path, constants.O_RDONLY | constants.O_NONBLOCK);
    return readSync(descriptor, buffers[side], 0, ${MOST_BYTES}, 0);
  } catch {
    return ${MOST_BYTES};
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
};
for (let index = paths.length - 1; index >= 0 && Atomics.load(states, index) !== ${TAKEN}; index--) {
  const size = read(0, paths[index]);
  if (size === ${MOST_BYTES} || size !== read(1, paths[index])) continue;
  if (buffers[0].compare(buffers[1], 0, size, 0, size) === 0) Atomics.store(states, index, ${SAME});
}`;

const first = Buffer.allocUnsafe(MOST_BYTES);
const second = Buffer.allocUnsafe(MOST_BYTES);

/**
 * Starts to compare two folders. The result tells whether both have a small file with the same bytes at the path of
 * this index. Ask in order, and only of regular files.
 * A thread works back from the last path. Nothing waits for it: what it has not found alike is compared when asked for.
 */
export function compareFiles(a: string, b: string, paths: readonly string[]): (index: number) => boolean {
  const states = new Int8Array(new SharedArrayBuffer(paths.length));
  if (paths.length >= LEAST_FOR_THREAD) {
    const workerData = { folders: [a, b], joined: paths.join('\0'), states };
    new Worker(THREAD, { eval: true, workerData, execArgv: [], env: {} }).on('error', () => {}).unref();
  }
  return (index) =>
    Atomics.exchange(states, index, TAKEN) === SAME || areSame(`${a}/${paths[index]}`, `${b}/${paths[index]}`);
}

/** It allocates nothing, since it runs for every file. */
function areSame(a: string, b: string): boolean {
  try {
    const size = readStart(a, first);
    return size < MOST_BYTES && size === readStart(b, second) && first.compare(second, 0, size, 0, size) === 0;
  } catch {
    // Whoever reads the file next names the cause.
    return false;
  }
}

function readStart(path: string, buffer: Buffer): number {
  const descriptor = openSync(path, 'r');
  try {
    return readSync(descriptor, buffer, 0, buffer.length, 0);
  } finally {
    closeSync(descriptor);
  }
}
