// Node's own modules load from a cache that holds only for V8's flags as they were, so this one loads first.
import 'node:child_process';
import { setFlagsFromString } from 'node:v8';

/**
 * Has V8 optimize only the code that is really hot. Most commands end before an optimized function pays for itself.
 * The flag is that of Node 20, and later versions have a cheaper tier in between.
 */
export function optimizeLater(): void {
  if (process.versions.v8.startsWith('11.3.')) setFlagsFromString('--interrupt-budget=2000000');
}
