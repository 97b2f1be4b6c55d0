/** Where Flux finds the repository. */
export interface FluxSourceRef {
  /**
   * The source's kind.
   * @default 'GitRepository'
   */
  readonly kind?: 'GitRepository' | 'OCIRepository' | 'Bucket' | 'ExternalArtifact';
  /** The source's name. */
  readonly name: string;
  /**
   * The source's namespace.
   * @default - that of the wiring
   */
  readonly namespace?: string;
}

export interface FluxOptions {
  /**
   * The path of `outdir` from the repository's root. A cluster's name is added to it.
   * @default - its path from the folder that synth runs in, such as './dist'
   */
  readonly path?: string;
  /**
   * The source that holds the output.
   * @default { kind: 'GitRepository', name: 'flux-system' }
   */
  readonly sourceRef?: FluxSourceRef;
  /**
   * The namespace of the Kustomizations.
   * @default 'flux-system'
   */
  readonly namespace?: string;
  /**
   * The entry Kustomization's name. Two apps on one cluster need different ones.
   * @default 'hookless'
   */
  readonly name?: string;
  /**
   * The account that Flux applies as.
   * @default - the controller's own
   */
  readonly serviceAccountName?: string;
  /**
   * How often Flux corrects drift. A new commit is applied at once.
   * @default '1h'
   */
  readonly interval?: string;
  /**
   * How soon Flux tries a failed wave again.
   * @default '2m'
   */
  readonly retryInterval?: string;
  /**
   * How long a wave may take to turn healthy.
   * @default '5m'
   */
  readonly timeout?: string;
  /**
   * The Secret, in the namespace of the Kustomizations, with the keys for waves that hold a SOPS file.
   * Give `{}` if the controller reaches a KMS under its own identity.
   * @default { secretName: 'sops-age' }
   */
  readonly decryption?: { readonly secretName?: string };
}

export interface ArgoCdOptions {
  /** The repository that holds the output. */
  readonly repoURL: string;
  /**
   * The branch, tag or commit.
   * @default 'HEAD'
   */
  readonly targetRevision?: string;
  /**
   * The path of `outdir` from the repository's root. A cluster's name is added to it.
   * @default - as for Flux
   */
  readonly path?: string;
  /**
   * The namespace of the Applications.
   * @default 'argocd'
   */
  readonly namespace?: string;
  /**
   * The Argo CD project.
   * @default 'default'
   */
  readonly project?: string;
  /**
   * The cluster to deploy to.
   * @default - the one that Argo CD runs in
   */
  readonly destination?: { readonly server: string } | { readonly name: string };
}

/** Where the output goes, and what applies it. */
export interface OutputProps {
  /**
   * The output folder. Under the cdk8s CLI it must be at or below the CLI's own.
   * @default 'dist'
   */
  readonly outdir?: string;
  /**
   * The lock's folder. Commit it, and keep it outside `outdir`, which `cdk8s synth` wipes.
   * @default 'hookless-lock'
   */
  readonly lockDir?: string;
  /**
   * For a program with an app for each cluster: a sub-folder of both `outdir` and `lockDir`.
   * @default - no sub-folder
   */
  readonly cluster?: string;
  /**
   * The Flux wiring; `false` turns it off.
   * @default - on, with the defaults of `flux bootstrap`
   */
  readonly flux?: FluxOptions | boolean;
  /**
   * One Argo CD Application for each release.
   * @default - off
   */
  readonly argoCd?: ArgoCdOptions;
}
