// What the construct, the program in the cluster and the rest of the agent agree on.
// It is bundled, so it imports nothing.

/** The names are compiled into the subscriber and the event-tracker. */
export const SUBSCRIBER_SECRET = 'subscriber-secret';
export const SUBSCRIBER_CONFIG = 'subscriber-config';

/** How to reach ChaosCenter and what to register there. The Secret's value wins over each. */
export interface RegistrarSettings {
  /**
   * The address of ChaosCenter's web interface.
   * @default - the Secret's `LITMUS_URL`, or what `backendUrl` and `authUrl` say
   */
  readonly url?: string;
  /**
   * The GraphQL server, with or without `/query`.
   * @default - `url` plus `/api`
   */
  readonly backendUrl?: string;
  /**
   * The authentication server.
   * @default - `url` plus `/auth`
   */
  readonly authUrl?: string;
  /**
   * Who logs in. An API token needs none.
   * @default 'admin'
   */
  readonly username?: string;
  /**
   * The project to register in.
   * @default - the project that holds this agent, or the only one that the user owns
   */
  readonly projectId?: string;
  /**
   * The environment to register in.
   * @default - that of the existing record, or the project's only one
   */
  readonly environmentId?: string;
  /**
   * Create the environment if it is missing.
   * @default true
   */
  readonly createEnvironment?: boolean;
  /**
   * The type of an environment that the registrar creates.
   * @default 'NON_PROD'
   */
  readonly environmentType?: 'PROD' | 'NON_PROD';
  /**
   * The infrastructure's name in ChaosCenter. Each cluster needs its own.
   * @default - none: `LitmusChaosCenter` requires it
   */
  readonly name?: string;
  /**
   * Shown in ChaosCenter.
   * @default - none
   */
  readonly description?: string;
  /**
   * Shown in ChaosCenter.
   * @default 'Others'
   */
  readonly platformName?: string;
  /**
   * Tags of a new record, without commas.
   * @default - none
   */
  readonly tags?: readonly string[];
  /**
   * `key=value,...`, stored in the record. It schedules nothing.
   * @default - none
   */
  readonly nodeSelector?: string;
  /**
   * A name for this cluster that outlives it, so that a rebuilt cluster takes its old record back.
   * @default - the `cluster` of the GitOpsApp, if it has one
   */
  readonly clusterId?: string;
  /**
   * Take over this record, whatever its name and whoever registered it.
   * @default - found by name and environment
   */
  readonly infraId?: string;
  /**
   * What to do when this agent's record is deleted in ChaosCenter.
   * @default 'register'
   */
  readonly onRemoved?: 'register' | 'fail';
  /**
   * The version that the agent reports. If ChaosCenter would reject it, the server's own is used.
   * @default - that of the subscriber's image, or the server's if the tag tells none
   */
  readonly version?: string;
  /**
   * PEM certificates to trust besides the public ones.
   * @default - none
   */
  readonly caCertificate?: string;
  /**
   * Do not verify ChaosCenter's certificate.
   * @default false
   */
  readonly skipTlsVerify?: boolean;
  /**
   * The proxy for `http` addresses. One with a password belongs in the Secret.
   * @default - none
   */
  readonly httpProxy?: string;
  /**
   * The proxy for `https` addresses. One with a password belongs in the Secret.
   * @default - none
   */
  readonly httpsProxy?: string;
  /**
   * Hosts, domains and CIDR ranges to reach directly, separated by commas.
   * @default - none
   */
  readonly noProxy?: string;
}

export type SettingName = keyof RegistrarSettings | 'password' | 'token';

/** The Secret's keys for each setting. The first that has a value counts. */
export const SECRET_KEYS = {
  url: ['LITMUS_FRONTEND_URL', 'LITMUS_URL'],
  backendUrl: ['LITMUS_BACKEND_URL'],
  authUrl: ['LITMUS_AUTH_URL'],
  username: ['LITMUS_USERNAME'],
  password: ['LITMUS_PASSWORD'],
  token: ['LITMUS_API_TOKEN'],
  projectId: ['LITMUS_PROJECT_ID'],
  environmentId: ['LITMUS_ENVIRONMENT_ID'],
  createEnvironment: ['LITMUS_CREATE_ENVIRONMENT'],
  environmentType: ['LITMUS_ENVIRONMENT_TYPE'],
  name: ['INFRA_NAME'],
  description: ['INFRA_DESCRIPTION'],
  platformName: ['PLATFORM_NAME'],
  tags: ['INFRA_TAGS'],
  nodeSelector: ['INFRA_NODE_SELECTOR'],
  clusterId: ['CLUSTER_ID'],
  infraId: ['INFRA_ID'],
  onRemoved: ['INFRA_ON_REMOVED'],
  version: ['VERSION', 'APP_VERSION'],
  caCertificate: ['CUSTOM_TLS_CERT', 'ca.crt'],
  skipTlsVerify: ['SKIP_SSL', 'SKIP_SSL_VERIFY'],
  httpProxy: ['HTTP_PROXY', 'http_proxy'],
  httpsProxy: ['HTTPS_PROXY', 'https_proxy'],
  noProxy: ['NO_PROXY', 'no_proxy'],
} as const satisfies Record<SettingName, readonly string[]>;

/** Labels or annotations, by key. */
export type Labels = Readonly<Record<string, string>>;

/** The agent as Git deploys it. The Secret cannot change these, because the other objects depend on them. */
export interface AgentLayout {
  readonly scope: 'cluster' | 'namespace';
  /** The account that experiments run as, for the record. */
  readonly serviceAccount: string;
  /** The version of the subscriber's image, if its tag tells. */
  readonly version?: string;
  /** The selector labels of each enabled component. They give `COMPONENTS`, and the pods to restart. */
  readonly pods: {
    readonly subscriber?: Labels;
    readonly eventTracker?: Labels;
    readonly workflowController?: Labels;
    readonly chaosOperator?: Labels;
    readonly chaosExporter?: Labels;
  };
  /** The workflow-controller's ConfigMap. Left out when there is none to fill. */
  readonly workflowConfig?: WorkflowConfig;
}

export interface WorkflowConfig {
  readonly name: string;
  readonly containerRuntimeExecutor: string;
  /** One line of JSON. */
  readonly workflowDefaults?: string;
}

/** The content of `CONFIG_FILE`. */
export interface RegistrarConfig {
  readonly settings: RegistrarSettings;
  readonly agent: AgentLayout;
  readonly secretName: string;
  readonly leaseName: string;
  readonly intervalSeconds: number;
  readonly timeoutSeconds: number;
}

/** The program's environment. Users' text goes in `CONFIG_FILE`, where the kubelet does not expand `$(NAME)`. */
export type RegistrarEnv = Readonly<Record<
  'CONFIG_FILE' | 'SECRET_DIR' | 'SERVICE_ACCOUNT_DIR' | 'POD_NAME' | 'POD_NAMESPACE' | 'POD_IP' | 'HEALTH_PORT', string
>> & { readonly CA_FILE?: string };

export const READY_PATH = '/readyz';
export const LIVE_PATH = '/healthz';
export const METRICS_PATH = '/metrics';
