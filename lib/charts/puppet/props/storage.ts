import type { PuppetTextMap } from './common';

/** An access mode of a PersistentVolumeClaim. */
export type PuppetAccessMode = 'ReadWriteOnce' | 'ReadWriteMany' | 'ReadWriteOncePod' | 'ReadOnlyMany';

export interface PuppetStorageDefaults {
  /**
   * How much storage the PersistentVolumeClaim requests.
   * @default - `'400Mi'`, or `'10Gi'` for PostgreSQL
   */
  readonly size?: string;
  /**
   * The StorageClass that provides the volume. The empty string turns dynamic provisioning off.
   * @default - the cluster's default class
   */
  readonly storageClass?: string;
  /**
   * How the volume may be mounted. State them for an existing PersistentVolumeClaim too: they decide whether its pods
   * are kept on one node.
   * @default ['ReadWriteOnce']
   */
  readonly accessModes?: readonly PuppetAccessMode[];
  /**
   * Annotations on the PersistentVolumeClaim, merged over those in the stack's `storage`.
   * @default - none
   */
  readonly annotations?: PuppetTextMap;
  /**
   * Labels on the PersistentVolumeClaim, merged over those in the stack's `storage`.
   * @default - none
   */
  readonly labels?: PuppetTextMap;
}

export interface PuppetStorage extends PuppetStorageDefaults {
  /**
   * The name of a PersistentVolumeClaim to use in place of making one.
   * @default - one is made
   */
  readonly existingClaim?: string;
  /**
   * The name of the PersistentVolumeClaim that is made.
   * @default - the name that the Helm chart gives it
   */
  readonly claimName?: string;
}
