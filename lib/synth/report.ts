import type { Problem } from '../problems';

/** Where steps put what they find. They carry on after an error, so that one run shows every problem. */
export interface Report {
  readonly errors: Problem[];
  readonly warnings: Problem[];
}

/** A list for a message, cut short. */
export function listSome(items: readonly string[], most = 8): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}
