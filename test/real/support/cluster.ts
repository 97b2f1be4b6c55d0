import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ICustomResourceDefinitionSpec } from 'kubernetes-models/apiextensions.k8s.io/v1/CustomResourceDefinitionSpec';
import type { KubeObject } from '../../../lib/manifest/object';
import { rejections } from './admission';
import { Api, ignoring, ref } from './api';
import { operatorCrds } from './crds';
import { attempt, freePorts, run, type RunOptions, type Server, startServer, waitFor } from './processes';
import { tool } from './tools';

export interface ClusterOptions {
  /**
   * Run kube-controller-manager. Tests that only store or validate objects start faster without it.
   * @default true
   */
  readonly controllers?: boolean;
  /**
   * The Pod Security level of every namespace that sets none, both enforced and warned about.
   * @default 'restricted'
   */
  readonly podSecurity?: 'restricted' | 'baseline' | 'privileged';
  /**
   * Where a real node reaches the API server: an address in a network namespace of the test's own.
   * With it the scheduler runs too, and the controllers of Services and volumes.
   * @default - loopback, and no real node
   */
  readonly nodeFacingAddress?: string;
}

// No CronJob controller: it would make a test depend on the time of day.
const CONTROLLERS = [
  'clusterrole-aggregation',
  'daemonset',
  'deployment',
  'garbagecollector',
  'job',
  'namespace',
  'pvc-protection',
  'replicaset',
  'root-ca-cert-publisher',
  'serviceaccount',
  'statefulset',
  'ttl-after-finished',
];

const NODE_CONTROLLERS = ['endpointslice', 'ephemeral-volume', 'persistentvolume-binder', 'pv-protection'];

export const SERVICE_RANGE = '10.96.0.0/16';

/** Real etcd, kube-apiserver and kube-controller-manager on loopback, with stand-in CRDs. Call `stop()` in `afterAll`. */
export function startCluster(options: ClusterOptions = {}): Promise<Cluster> {
  return Cluster.start(options);
}

export class Cluster {
  public static async start({ controllers = true, podSecurity = 'restricted', nodeFacingAddress }: ClusterOptions) {
    const cluster = new Cluster();
    try {
      await cluster.startApiServer(podSecurity, nodeFacingAddress);
      await cluster.installCrds(operatorCrds());
      if (nodeFacingAddress) {
        cluster.serve(tool('kube-scheduler'), cluster.componentFlags());
        await cluster.startControllers([...CONTROLLERS, ...NODE_CONTROLLERS]);
      } else if (controllers) {
        await cluster.startControllers(CONTROLLERS);
      }
    } catch (error) {
      await cluster.stop();
      throw error;
    }
    return cluster;
  }

  /** A client of the cluster that another process started, given its kubeconfig. `stop()` leaves the servers running. */
  public static attach(kubeconfig: string) {
    const { clusters, users } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
    const cluster = new Cluster(users[0].user.token);
    copyFileSync(kubeconfig, cluster.kubeconfig);
    copyFileSync(clusters[0].cluster['certificate-authority'], cluster.caFile);
    cluster.url = clusters[0].cluster.server;
    cluster.api = cluster.apiFor(cluster.adminToken);
    return cluster;
  }

  /** Scratch space that goes with the cluster. */
  public readonly dir = mkdtempSync(join(tmpdir(), 'hookless-cluster-'));
  /** The certificate to trust. */
  public readonly caFile = join(this.dir, 'apiserver.crt');
  /** An administrator's kubeconfig. */
  public readonly kubeconfig = join(this.dir, 'kubeconfig');
  /** `https://<address>:<port>` */
  public url!: string;
  /** An administrator's client. */
  public api!: Api;
  private readonly cleanups: (() => unknown)[] = [];

  private constructor(public readonly adminToken: string = randomUUID()) {}

  /** kubectl's output, as an administrator; throws if it fails. */
  public kubectl(args: readonly string[], options?: RunOptions) {
    return run(tool('kubectl'), [...this.kubectlFlags(), ...args], options);
  }

  /** The same, for a command that may fail. */
  public tryKubectl(args: readonly string[], options?: RunOptions) {
    return attempt(tool('kubectl'), [...this.kubectlFlags(), ...args], options);
  }

  /** A token for an existing ServiceAccount, with exactly the rights that RBAC gives it. */
  public async tokenFor(namespace: string, account: string): Promise<string> {
    const path = `${await this.api.pathOf(ref('ServiceAccount', namespace, account))}/token`;
    return (await this.api.request('POST', path, { spec: { expirationSeconds: 7200 } })).status.token;
  }

  /** A client that acts with this token. */
  public apiFor(token: string) {
    const api = new Api(this.url, readFileSync(this.caFile, 'utf8'), token);
    this.onStop(() => api.close());
    return api;
  }

  /** Creates a namespace unless it exists. */
  public async createNamespace(name: string) {
    await this.api.create(ref('Namespace', '', name)).catch(ignoring(409));
  }

  /** Applies CRDs and waits until their kinds are served. */
  public async installCrds(crds: readonly KubeObject[]) {
    await Promise.all(crds.map(async (crd) => this.served(await this.api.apply(crd))));
  }

  /** Waits until an applied CRD's kind is served. */
  public async served(crd: KubeObject) {
    const spec = crd.spec as ICustomResourceDefinitionSpec;
    const kind = {
      apiVersion: `${spec.group}/${spec.versions.find(({ served }) => served)!.name}`,
      kind: spec.names.kind,
      metadata: {},
    };
    await waitFor(`${crd.metadata.name} to be served`, () => this.api.list(kind).catch(ignoring(404, 429, 503)));
  }

  /**
   * What the API server says against these objects under strict validation and Pod Security, warnings included: expect `[]`.
   * A dry run, except that their namespaces and CRDs are created.
   */
  public rejections(objects: readonly KubeObject[]): Promise<string[]> {
    return rejections(this, objects);
  }

  /** Runs at `stop()`, before whatever was registered earlier. */
  public onStop(cleanup: () => unknown) {
    this.cleanups.push(cleanup);
  }

  /** Stops everything, then throws the first error that a stand-in met. */
  public async stop() {
    const errors: unknown[] = [];
    for (const cleanup of this.cleanups.splice(0).reverse()) {
      await (async () => cleanup())().catch((error) => errors.push(error));
    }
    rmSync(this.dir, { recursive: true, force: true });
    if (errors.length > 0) throw errors[0];
  }

  private kubectlFlags() {
    return [`--kubeconfig=${this.kubeconfig}`, `--cache-dir=${join(this.dir, 'kubectl-cache')}`];
  }

  private serve(program: string, flags: Record<string, string | number | boolean>): Server {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    // Memory for processor time: these servers live for a minute or two.
    const server = startServer(program, args, { cwd: this.dir, env: { GOGC: '400' } });
    this.onStop(() => server.stop());
    return server;
  }

  private write(name: string, content: string | object) {
    writeFileSync(join(this.dir, name), typeof content === 'string' ? content : JSON.stringify(content), {
      mode: 0o600,
    });
    return join(this.dir, name);
  }

  private async startApiServer(podSecurity: string, nodeFacingAddress?: string) {
    const address = nodeFacingAddress ?? '127.0.0.1';
    const programs = { etcd: tool('etcd'), apiServer: tool('kube-apiserver') };
    const [client, peer, secure] = await freePorts(3);
    const [clientUrl, peerUrl] = [client, peer].map((port) => `http://127.0.0.1:${port}`);
    this.url = `https://${address}:${secure}`;
    const etcd = this.serve(programs.etcd, {
      'data-dir': join(this.dir, 'etcd'),
      'listen-client-urls': clientUrl,
      'advertise-client-urls': clientUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
      'unsafe-no-fsync': true,
    });
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const accountKey = this.write('accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString());
    const apiServer = this.serve(programs.apiServer, {
      'etcd-servers': clientUrl,
      'bind-address': address,
      'advertise-address': address,
      'secure-port': secure,
      'cert-dir': this.dir,
      // The Service `kubernetes` cannot point at loopback.
      'endpoint-reconciler-type': nodeFacingAddress ? 'lease' : 'none',
      // Beside a real node only the pods' addresses have a route, so webhooks are called at their endpoints.
      'enable-aggregator-routing': Boolean(nodeFacingAddress),
      'kubelet-preferred-address-types': 'InternalIP',
      'service-cluster-ip-range': SERVICE_RANGE,
      'authorization-mode': 'RBAC',
      'token-auth-file': this.write('tokens.csv', `${this.adminToken},admin,admin,system:masters\n`),
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-account-key-file': accountKey,
      'service-account-signing-key-file': accountKey,
      'admission-control-config-file': this.write('admission.json', admissionConfig(podSecurity)),
      'allow-privileged': true,
      'enable-priority-and-fairness': false,
      // The cache needs a newer etcd to tell when it is up to date.
      'watch-cache': false,
      profiling: false,
    });
    const whileRunning = (check: () => unknown) =>
      waitFor(
        () => `the API server:\n${apiServer.log()}`,
        () => {
          etcd.assertRunning();
          apiServer.assertRunning();
          return check();
        },
        180_000,
      );
    // The key is written after the certificate.
    await whileRunning(() => existsSync(join(this.dir, 'apiserver.key')));
    this.api = this.apiFor(this.adminToken);
    await whileRunning(() => this.api.request('GET', '/readyz').catch(() => false));
    this.write('kubeconfig', {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server: this.url, 'certificate-authority': this.caFile } }],
      users: [{ name: 'admin', user: { token: this.adminToken } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
      'current-context': 'test',
    });
  }

  private componentFlags() {
    return {
      kubeconfig: this.kubeconfig,
      'secure-port': 0,
      'leader-elect': false,
      'kube-api-qps': 500,
      'kube-api-burst': 1000,
    };
  }

  private async startControllers(controllers: readonly string[]) {
    const manager = this.serve(tool('kube-controller-manager'), {
      ...this.componentFlags(),
      controllers: controllers.join(','),
      'root-ca-file': this.caFile,
    });
    await waitFor(
      () => `the controllers:\n${manager.log()}`,
      () => {
        manager.assertRunning();
        return this.api.find(ref('ServiceAccount', 'default', 'default'));
      },
      180_000,
    );
  }
}

function admissionConfig(level: string) {
  const configuration = {
    apiVersion: 'pod-security.admission.config.k8s.io/v1',
    kind: 'PodSecurityConfiguration',
    defaults: { enforce: level, warn: level },
  };
  return {
    apiVersion: 'apiserver.config.k8s.io/v1',
    kind: 'AdmissionConfiguration',
    plugins: [{ name: 'PodSecurity', configuration }],
  };
}
