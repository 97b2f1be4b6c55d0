// The generator's program bundles this file.
import { createHash } from 'node:crypto';

const LENGTH = 10;

/** Of a config file with no secret in it. A copy that is made by hand often gains or loses its last line end. */
export function configDigest(text: string): string {
  return createHash('sha256').update(text.trim()).digest('hex').slice(0, LENGTH);
}
