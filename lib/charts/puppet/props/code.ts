import type {
  PuppetContainerOptions,
  PuppetImage,
  PuppetRollout,
  PuppetSecretKey,
  PuppetWorkloadOptions,
} from './common';
import type { PuppetIngress, PuppetService } from './services';
import type { PuppetStorage } from './storage';
import type { SecretRef } from '../../../constructs/secret-ref';

/** Part of r10k.yaml. */
export type R10kSettings = Readonly<Record<string, unknown>>;

/** A git repository whose branches r10k deploys. */
export interface PuppetRepository extends PuppetContainerOptions {
  /** The repository's SSH or HTTPS address, with no password in it. */
  readonly url: string;
  /**
   * The folder in which each branch becomes a subfolder. For code, it is also the servers' `environmentpath`.
   * @default - `'/etc/puppetlabs/code/environments'` for code, `'/etc/puppetlabs/code/hiera-data'` for Hiera
   */
  readonly basedir?: string;
  /**
   * A Secret for cloning over SSH, with the keys `id_rsa` and `known_hosts`.
   * @default - none
   */
  readonly ssh?: SecretRef;
  /**
   * A Secret for cloning over HTTPS, with the login in the key `netrc`.
   * @default - none
   */
  readonly netrc?: SecretRef;
  /**
   * A Secret whose key `cert` holds the CA that signed the git host's certificate.
   * @default - the image's trust store
   */
  readonly caCertificate?: SecretRef;
  /**
   * When to deploy again: five cron fields in the container's time zone, a macro such as `@hourly`, or `@every 90s`.
   * `false` deploys only when the pod starts, and on demand.
   * @default - every 5 minutes for code, every 4 for Hiera
   */
  readonly schedule?: string | false;
  /**
   * The longest random wait before a scheduled deploy.
   * @default 0
   */
  readonly splaySeconds?: number;
  /**
   * A run of r10k that takes longer is stopped, and the environment that it was at counts as failed.
   * @default 3600
   */
  readonly timeoutSeconds?: number;
  /**
   * Added to `r10k deploy environment --puppetfile`, one argument each.
   * @default - none
   */
  readonly extraArgs?: readonly string[];
  /**
   * Top-level settings of r10k.yaml, such as `forge`.
   * @default - none
   */
  readonly settings?: R10kSettings;
  /**
   * Settings of this source, such as `prefix`.
   * @default - none
   */
  readonly sourceSettings?: R10kSettings;
  /**
   * More sources, by name.
   * @default - none
   */
  readonly extraSources?: Readonly<Record<string, R10kSettings>>;
  /**
   * A program and its arguments to run for each deploy, in place of r10k. It must exit. It works on the
   * folders that are in service, so what it leaves half done is served.
   * @default - r10k
   */
  readonly command?: readonly string[];
}

export interface PuppetR10kPodProps extends PuppetWorkloadOptions, PuppetRollout {}

/** Takes a git host's push events. Each authenticated call has every pod that runs r10k deploy its repositories. */
export interface PuppetWebhookProps extends PuppetWorkloadOptions {
  /** What the git host signs its calls with (GitHub's secret) or sends in them (GitLab's secret token). */
  readonly token: PuppetSecretKey;
  /**
   * The Service that the git host's calls arrive at.
   * @default - `<full name>-code-webhook`, a ClusterIP Service on port 8080
   */
  readonly service?: PuppetService;
  /**
   * Publishes the webhook outside the cluster. It speaks plain HTTP, so give the Ingress `tls`.
   * @default - none
   */
  readonly ingress?: PuppetIngress;
  /**
   * The image that runs the webhook. It needs Node.js 20 or later.
   * @default - `docker.io/library/node`
   */
  readonly image?: PuppetImage;
  /**
   * The requests and limits of the webhook's container.
   * @default - requests of 10m and 64Mi, and a limit of 128Mi
   */
  readonly resources?: PuppetContainerOptions['resources'];
}

export interface PuppetCodeProps {
  /**
   * The control repository.
   * @default - none: put code on the volume yourself
   */
  readonly repository?: PuppetRepository;
  /**
   * The servers' default environment. Compilers start only once it is deployed, and `production` leads to it unless
   * a branch has that name.
   * @default - the servers' setting `environment`, or else 'production'
   */
  readonly defaultEnvironment?: string;
  /**
   * Deploys when the git host reports a push.
   * @default - none
   */
  readonly webhook?: PuppetWebhookProps;
  /**
   * The image that runs r10k. It needs `sh`, `r10k`, `git`, `ssh` for SSH, and `curl` for the webhook.
   * @default - the server's image on OpenVox 8.13 and later; otherwise `ghcr.io/voxpupuli/r10k`
   */
  readonly image?: PuppetImage;
  /**
   * Runs r10k, for code and Hiera, in one pod that shares a PersistentVolumeClaim with the servers. It has the servers'
   * user, nodes and tolerations.
   * @default - a sidecar in each server that compiles
   */
  readonly standalone?: PuppetR10kPodProps;
  /**
   * One PersistentVolumeClaim for all servers that compile. With it, a pod that starts while git is down has the last
   * good code.
   * @default - an emptyDir for each pod; a PersistentVolumeClaim with `standalone`, or for a lone master with no
   * repository
   */
  readonly storage?: PuppetStorage;
}

export interface PuppetHieraProps {
  /**
   * The text of the global hiera.yaml.
   * @default - the image's
   */
  readonly config?: string;
  /**
   * A repository of Hiera data, apart from the control repository.
   * @default - none
   */
  readonly repository?: PuppetRepository;
  /**
   * Secrets whose keys become the files in `/etc/puppetlabs/puppet/eyaml/keys`, usually `private_key.pkcs7.pem` and
   * `public_key.pkcs7.pem`.
   * @default - none
   */
  readonly eyamlKeys?: SecretRef | readonly SecretRef[];
  /**
   * An existing ConfigMap with more files for the folder of eyaml keys.
   * @default - none
   */
  readonly eyamlConfigMap?: string;
}
