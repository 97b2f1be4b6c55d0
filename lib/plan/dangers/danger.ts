import type { Identity } from '../../manifest/object';
import type { Step } from '../compare';
import type { Sides } from '../fate';
import type { DangerKind } from '../model';

export interface DangerContext extends Sides {
  readonly steps: readonly Step[];
  /** Whether the deployed branch has held the Job in this file before. */
  hasRun(file: string): boolean;
}

export interface FoundDanger {
  readonly kind: DangerKind;
  /** With its logical name. */
  readonly subject?: Identity;
  readonly message: string;
  readonly fix: string;
}

export type DangerFinder = (context: DangerContext) => Iterable<FoundDanger>;

/** Cures whatever comes of a lock that is older than the deployed branch's. */
export const RESYNTH = 'run "hookless synth --base <deployed branch>" and commit the result';

export function listed(items: readonly string[]): string {
  const all = [...new Set(items)];
  return all.length > 4 ? `${all.slice(0, 3).join(', ')} and ${all.length - 3} more` : all.join(', ');
}
