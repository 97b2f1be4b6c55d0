import { closeSync, openSync, readSync } from 'node:fs';

const MOST_BYTES = 64 * 1024;
const first = Buffer.allocUnsafe(MOST_BYTES);
const second = Buffer.allocUnsafe(MOST_BYTES);

/** Whether two regular files are small and have the same bytes. It allocates nothing, since it runs for every file. */
export function areSameSmallFiles(a: string, b: string): boolean {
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
