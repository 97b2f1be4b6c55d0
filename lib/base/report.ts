import type { Problem } from './problems';

/** Where steps put what they find. They carry on after an error, so that one run shows every problem. */
export interface Report {
  /** The problems that must stop synth. */
  readonly errors: Problem[];
  /** The problems that are only printed. */
  readonly warnings: Problem[];
}
