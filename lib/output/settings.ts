import type { ArgoCdOptions, FluxOptions, FluxSourceRef } from './props';

export interface FluxSettings extends Required<Omit<FluxOptions, 'version' | 'serviceAccountName' | 'sourceRef'>> {
  readonly version?: string;
  readonly sourceRef: FluxSourceRef & Required<Pick<FluxSourceRef, 'kind'>>;
  readonly serviceAccountName?: string;
}

export type ArgoCdSettings = Required<ArgoCdOptions>;

/** Output props with every default filled in. Folders are absolute, and they and the paths include the cluster. */
export interface Settings {
  readonly outdir: string;
  readonly lockDir: string;
  readonly cluster?: string;
  /** Absent if the lock's is to stay. */
  readonly wiringPrefix?: string;
  readonly flux?: FluxSettings;
  readonly argoCd?: ArgoCdSettings;
}
