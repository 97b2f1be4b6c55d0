import type { IPodSpec, IResourceRequirements } from 'kubernetes-models/v1';

/** The pods that make a release's generated Secrets. */
export interface GeneratorOptions {
  /**
   * Any image with Node 20.19 or later on its path.
   * @default - a pinned `node` image from Docker Hub
   */
  readonly image?: string;
  /**
   * The names of Secrets to pull it with.
   * @default []
   */
  readonly imagePullSecrets?: readonly string[];
  /**
   * When to renew certificates, follow your own Secrets and restore deleted ones.
   * @default - every 15 minutes
   */
  readonly schedule?: string;
  /**
   * The user id, or `'platform'` where the cluster assigns one, as OpenShift does.
   * @default 1000
   */
  readonly runAsUser?: number | 'platform';
  /**
   * The container's requests and limits.
   * @default - requests 20m CPU and 64Mi; limits 1 CPU and 192Mi
   */
  readonly resources?: IResourceRequirements;
  /**
   * Labels for the generator's objects.
   * @default - the release's
   */
  readonly labels?: Readonly<Record<string, string>>;
  /**
   * Labels for the pods, such as those that your NetworkPolicies select.
   * @default {}
   */
  readonly podLabels?: Readonly<Record<string, string>>;
  /**
   * Where the pods may run.
   * @default - any Linux node
   */
  readonly nodeSelector?: Readonly<Record<string, string>>;
  /**
   * The pods' tolerations.
   * @default []
   */
  readonly tolerations?: Readonly<IPodSpec['tolerations']>;
}

export function isImageReference(text: string): boolean {
  return /^\w[\w.:/@-]*$/.test(text) && !text.includes('://');
}
