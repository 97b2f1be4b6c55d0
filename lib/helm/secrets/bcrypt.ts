import type * as Bcrypt from 'bcryptjs';
import { getOrAdd } from '../../base/collections';

export const BCRYPT = /\$2[aby]\$\d\d\$[./A-Za-z\d]{53}/g;

/** Helm hashes at cost 10. Each step above doubles the time, so a dearer hash is not tried. */
const HIGHEST_COST = 12;
const LOWEST_COST = 4;

/** One try takes a tenth of a second, and a chart's renders are read more than once. */
const passwordsByHash = new Map<string, Map<string, boolean>>();

export function canTry(hash: string): boolean {
  const cost = Number(hash.slice(4, 6));
  return cost >= LOWEST_COST && cost <= HIGHEST_COST;
}

export function isHashOf(hash: string, password: string): boolean {
  if (!canTry(hash)) return false;
  const tried = getOrAdd(passwordsByHash, hash, () => new Map());
  return getOrAdd(tried, password, () => bcrypt().compareSync(password, hash));
}

/** A hash of a marker, which is the same in every run. It is never deployed. */
export function sampleHashOf(marker: string): string {
  return bcrypt().hashSync(marker, `$2a$0${LOWEST_COST}$${'.'.repeat(22)}`);
}

function bcrypt(): typeof Bcrypt {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- few charts have a hash
  return require('bcryptjs') as typeof Bcrypt;
}
