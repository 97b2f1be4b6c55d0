import type { PuppetImageContainerOptions, PuppetWorkloadOptions } from './common';
import type { PuppetStorage } from './storage';
import type { SecretRef } from '../../../constructs/secret-ref';

/**
 * Which requests are signed without a person: none, all, those whose name is listed, or those that a program accepts.
 */
export type PuppetAutosign =
  | 'off'
  | 'all'
  | {
      /** The certnames that are signed, or patterns such as `*.example.com`. */
      readonly names: readonly string[];
    }
  | {
      /**
       * The text of a program, with its `#!` line. It gets the certname as its argument and the request on stdin. If it
       * exits with 0, the request is signed.
       */
      readonly policy: string;
    };

/** A CronJob that takes snapshots with restic. */
export interface PuppetBackupProps extends PuppetWorkloadOptions, PuppetImageContainerOptions {
  /** A restic repository, such as `s3:https://s3.example.com/puppet`. */
  readonly repository: string;
  /**
   * A Secret with the key `restic_password`, and for S3 `access_key_id` and `secret_access_key`. Other stores'
   * variables go in `envFrom`.
   * @default - `RESTIC_PASSWORD` and the rest come from `envFrom`
   */
  readonly credentials?: SecretRef;
  /**
   * When to take a snapshot, as a CronJob's schedule.
   * @default - `'@every 12h'` for the CA, `'30 2 * * *'` for the database
   */
  readonly schedule?: string;
  /**
   * How many snapshots to keep.
   * @default - `90` for the CA, `14` for the database
   */
  readonly keepLast?: number;
  /**
   * A run that takes longer, with its retries, is ended and counts as failed.
   * @default 3600
   */
  readonly timeoutSeconds?: number;
  /**
   * An existing ConfigMap whose key `ca-certificates.crt` is trusted for the repository.
   * @default - the image's trust store
   */
  readonly caConfigMap?: string;
  /**
   * How many successful Jobs Kubernetes keeps, with their logs.
   * @default 2
   */
  readonly successfulJobsHistoryLimit?: number;
  /**
   * How many failed Jobs Kubernetes keeps, with their logs.
   * @default 5
   */
  readonly failedJobsHistoryLimit?: number;
}

/** Where an empty CA volume is filled from. A volume that holds a CA is never written over. */
export type PuppetCaSource =
  | {
      /** The CA's files as keys, or one `.tar.gz` of a CA folder in either layout (`puppetserver/ca` or `ssl/ca`). */
      readonly secret: SecretRef;
    }
  | {
      /** The name of an existing PersistentVolumeClaim that holds a CA folder in either layout. */
      readonly claim: string;
    }
  | {
      /** A snapshot in the repository of `backup`: its id, or `latest`. */
      readonly snapshot: string;
    };

export interface PuppetCaProps {
  /**
   * Which agents' certificate requests are signed without a person. It never applies to the stack's own certificates.
   * @default 'off'
   */
  readonly autosign?: PuppetAutosign;
  /**
   * Lets the CA sign requests that carry alternative names. The stack does not need it.
   * @default false
   */
  readonly allowSubjectAltNames?: boolean;
  /**
   * The SHA-256 fingerprint of the CA certificate. With it no CA is ever made, and a master starts with no other.
   * @default - a CA is made if there has never been one
   */
  readonly expectedFingerprint?: string;
  /**
   * Where to copy an existing CA from when the volume is empty. A volume that holds a CA is never written over.
   * @default - a new CA
   */
  readonly importFrom?: PuppetCaSource;
  /**
   * The PersistentVolumeClaim that holds the CA's key and every signed certificate.
   * @default - `<full name>-ca-claim`, with the stack's `storage`
   */
  readonly storage?: PuppetStorage;
  /**
   * Adds a CronJob that copies the CA to a restic repository. Its pod has the masters' user, nodes and tolerations.
   * @default - none
   */
  readonly backup?: PuppetBackupProps;
  /**
   * How long the stack's own certificates last. They are reissued when a fifth of that is left.
   * @default 1825
   */
  readonly certificateDays?: number;
}

export interface PuppetExternalCertificate {
  /** The Secret that holds the certificate, its private key, the CA's certificate and the revocation list. */
  readonly secret: SecretRef;
  /**
   * The key of the Secret that holds the certificate, as PEM.
   * @default - `'puppet.pem'` for servers, `'puppetdb.pem'` for PuppetDB
   */
  readonly certificateKey?: string;
  /**
   * The key of the Secret that holds the private key, as PEM.
   * @default - `'puppet.key'` for servers, `'puppetdb.key'` for PuppetDB
   */
  readonly privateKeyKey?: string;
  /**
   * The key of the Secret that holds the CA's certificate, as PEM.
   * @default 'ca.pem'
   */
  readonly caKey?: string;
  /**
   * The key of the Secret that holds the revocation list. It is read when there is no `crlUrl`, and until that first
   * answers.
   * @default 'crl.pem'
   */
  readonly crlKey?: string;
}

/** Certificates come from a CA elsewhere, and the built-in one is off. */
export interface PuppetExternalCaProps {
  /** The certificate of the masters and compilers. */
  readonly server: PuppetExternalCertificate;
  /**
   * The certificate of PuppetDB.
   * @default - none, which is allowed only when PuppetDB is off
   */
  readonly puppetDb?: PuppetExternalCertificate;
  /**
   * The name in PuppetDB's certificate, if its Service's name is not there. Servers resolve it to that Service.
   * @default - the Service's name
   */
  readonly puppetDbHostname?: string;
  /**
   * Where the CRL is published, as PEM or DER.
   * @default - the CRL in each Secret
   */
  readonly crlUrl?: string;
  /**
   * In place of `crlUrl`: shell text that writes the CRL to `$SSL_PATH/crl.pem`.
   * The result is verified before it is used.
   * @default - none
   */
  readonly crlScript?: string;
  /**
   * How often the revocation list is fetched from `crlUrl` or `crlScript`.
   * @default 3600
   */
  readonly crlRefreshSeconds?: number;
}
