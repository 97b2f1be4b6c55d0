import type { Identity } from '../../../manifest/object';
import type { EngineName } from '../engines/engine';

/** `waiting` has no cause of its own. */
export type State = 'live' | 'waiting' | 'progressing' | 'unknown' | 'stuck';

/** What `--format json` prints. It holds no secret. */
export interface Report {
  readonly live: boolean;
  readonly context: string;
  readonly cluster?: string;
  readonly engine: EngineName;
  readonly releases: readonly ReleaseReport[];
  /** The roots, each once. */
  readonly causes: readonly CauseReport[];
  readonly notes: readonly string[];
}

export interface ReleaseReport {
  readonly name: string;
  readonly state: State;
  readonly waves: readonly WaveReport[];
}

export interface WaveReport {
  /** Absent for what lies outside the waves. */
  readonly wave?: number;
  readonly state: State;
  readonly objects: number;
  /** How many are what the output says, and ready. */
  readonly ready: number;
  readonly revision?: string;
}

export interface WaveName {
  readonly release: string;
  readonly wave?: number;
}

export interface CauseReport extends WaveName {
  readonly id: string;
  readonly state: State;
  readonly object: Identity;
  readonly message: string;
  readonly evidence: readonly string[];
  readonly fix: string;
  /** The object of the output that it is about, where that is written, and what made it. */
  readonly subject?: Identity;
  readonly file?: string;
  readonly construct?: string;
  /** The first wave of each release that it holds up. */
  readonly holdsUp: readonly WaitReport[];
}

export interface WaitReport extends WaveName {
  readonly waitsFor: WaveName;
  readonly why: string;
}
