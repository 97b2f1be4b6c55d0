import type { compareSync } from 'bcryptjs';

/** Helm hashes at cost 10. Each step above doubles the time, so a dearer hash is not tried. */
const HIGHEST_COST = 12;

/** One try takes a tenth of a second, and a chart's renders are read more than once. */
const passwordsByHash = new Map<string, Map<string, boolean>>();

export function isHashOf(hash: string, password: string): boolean {
  const cost = Number(hash.slice(4, 6));
  if (cost < 4 || cost > HIGHEST_COST) return false;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- few charts have a hash
  const compare = (require('bcryptjs') as { compareSync: typeof compareSync }).compareSync;
  const tried = passwordsByHash.get(hash) ?? new Map<string, boolean>();
  const matches = tried.get(password) ?? compare(password, hash);
  passwordsByHash.set(hash, tried.set(password, matches));
  return matches;
}
