import type { Problem } from '../base/problems';

/** The remote chart that a release was rendered from. */
export interface ChartLock {
  /** Its address, or its repository's with its name. */
  readonly source: string;
  readonly version: string;
  /** Of its archive. */
  readonly digest: string;
}

/** The same, as the source has it now. */
export interface ChartPin extends ChartLock {
  /** The user gave this digest, and so has accepted it. */
  readonly stated: boolean;
  /** How the user would give it. */
  readonly toAccept: string;
}

export function chartLockOf(pin: ChartPin | undefined): ChartLock | undefined {
  return pin && { source: pin.source, version: pin.version, digest: pin.digest };
}

/** A version that was published anew would change the cluster with no change in the source. */
export function changedChart(pin: ChartPin | undefined, locked: ChartLock | undefined, place: string): Problem[] {
  if (!pin || !locked || pin.stated) return [];
  if (pin.source !== locked.source || pin.version !== locked.version || pin.digest === locked.digest) return [];
  return [
    {
      place,
      message: `${pin.source} ${pin.version} has changed under its version: its digest was ${locked.digest}`,
      fix: `ask its publisher why, or choose another version; to accept it, give ${pin.toAccept}`,
    },
  ];
}
