import { distance } from 'fastest-levenshtein';

/** In a shorter name, another letter is as likely another word: `api` and `app`. */
const SHORTEST_NAME = 4;

/**
 * The candidate of which a name is plainly a misspelling: one letter is off, or two are swapped.
 * Names of a series, such as `db-1` and `db-2` or `zone-a` and `zone-b`, are no misspellings of each other.
 */
export function misspeltFor(name: string, candidates: readonly string[]): string | undefined {
  return candidates.find((candidate) => isOneSlip(name, candidate) && !isSameSeries(name, candidate));
}

function isOneSlip(name: string, candidate: string): boolean {
  if (Math.abs(name.length - candidate.length) > 1) return false;
  const edits = distance(name, candidate);
  if (edits === 1) return Math.max(name.length, candidate.length) >= SHORTEST_NAME;
  if (edits !== 2) return false;
  const at = [...name].findIndex((letter, index) => letter !== candidate[index]);
  return name.slice(0, at) + name[at + 1] + name[at] + name.slice(at + 2) === candidate;
}

function isSameSeries(name: string, candidate: string): boolean {
  // A last word of up to two letters tells siblings apart, as in `db-ro` and `db-rw`.
  const stem = (text: string): string => text.replace(/\d+/g, '').replace(/[.-][a-z]{1,2}$/, '-');
  return stem(name) === stem(candidate);
}
