import { mkdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type LiveObject, ref } from './api';
import type { Cluster } from './cluster';
import { run, type Server, startServer, waitFor } from './processes';
import { tool } from './tools';

const NAMESPACE = 'argocd';
const API_VERSION = 'argoproj.io/v1alpha1';
const REFRESH = 'argocd.argoproj.io/refresh';

const applicationRef = (name?: string) => ({
  apiVersion: API_VERSION,
  kind: 'Application',
  metadata: { namespace: NAMESPACE, name },
});

/**
 * Argo CD's real application controller and repo server, following a git repository in `dir`. They end with the cluster.
 * `flags` go to the controller.
 */
export async function startArgoCd(cluster: Cluster, dir: string, flags: readonly string[] = []): Promise<ArgoCd> {
  const programs = { ARGOCD: tool('argocd'), REDIS: tool('redis-server'), SOCAT: tool('socat') };
  const path = [dirname(tool('kustomize')), dirname(tool('git')), process.env.PATH].join(delimiter);
  const bwrap = tool('bwrap');
  await configure(cluster);
  await run(tool('git'), ['init', '--quiet', '--initial-branch=main', dir]);

  const home = join(cluster.dir, 'argo-cd');
  mkdirSync(home);
  const { port } = new URL(cluster.url);
  const bridge = startServer(programs.SOCAT, ['UNIX-LISTEN:api.sock,fork', `TCP:127.0.0.1:${port}`], { cwd: home });
  cluster.onStop(() => bridge.stop());

  const env = {
    ...programs,
    PATH: path,
    HOME: home,
    TMPDIR: home,
    API_PORT: port,
    KUBECONFIG: cluster.kubeconfig,
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    ARGOCD_GPG_ENABLED: 'false',
  };
  const sandbox = ['--dev-bind', '/', '/', '--unshare-net'];
  const server = startServer(bwrap, [...sandbox, 'sh', join(__dirname, 'argo-cd.sh'), ...flags], { cwd: home, env });
  cluster.onStop(() => server.stop());
  return new ArgoCd(cluster, dir, server);
}

async function configure(cluster: Cluster) {
  const { api } = cluster;
  await cluster.createNamespace(NAMESPACE);
  const labels = { 'app.kubernetes.io/part-of': 'argocd' };
  await api.create({ ...ref('ConfigMap'), metadata: { namespace: NAMESPACE, name: 'argocd-cm', labels } });
  await api.create({
    ...ref('Secret'),
    metadata: { namespace: NAMESPACE, name: 'argocd-secret', labels },
    stringData: { 'server.secretkey': 'unused' },
  });
  await api.create({
    apiVersion: API_VERSION,
    kind: 'AppProject',
    metadata: { namespace: NAMESPACE, name: 'default' },
    spec: {
      sourceRepos: ['*'],
      destinations: [{ server: '*', namespace: '*' }],
      clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    },
  });
}

export class ArgoCd {
  public readonly repoURL: string;
  private revision = '';

  public constructor(
    private readonly cluster: Cluster,
    private readonly dir: string,
    private readonly server: Server,
  ) {
    this.repoURL = pathToFileURL(dir).href;
  }

  /** Commits the folder, and has every Application look at once, as a webhook would. */
  public async push() {
    const git = (...args: string[]) =>
      run(tool('git'), ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: this.dir });
    await git('add', '--all');
    await git('commit', '--quiet', '--allow-empty', '--message=Change');
    this.revision = (await git('rev-parse', 'HEAD')).trim();
    for (const { metadata } of await this.cluster.api.list(applicationRef())) await this.edit(metadata.name, {});
  }

  /** Patches an Application, and waits until the controller has compared it as patched. */
  public async edit(name: string, patch: { readonly spec?: object; readonly status?: object }) {
    const { api } = this.cluster;
    await api.patch(applicationRef(name), { ...patch, metadata: { annotations: { [REFRESH]: 'normal' } } });
    const isRefreshed = async () => {
      this.server.assertRunning();
      return !(await api.get(applicationRef(name))).metadata.annotations?.[REFRESH];
    };
    await waitFor(() => `${name} to be refreshed\n${this.server.log().slice(-3000)}`, isRefreshed);
  }

  /** Waits until an Application passes a check of its status. */
  public async until(name: string, what: string, check: (status: any) => unknown, timeoutMs?: number) {
    let application: LiveObject | undefined;
    const explain = () => {
      const { sync, health, conditions, operationState } = application?.status ?? {};
      const state = [sync?.status, health?.status, conditions, operationState?.phase, operationState?.message];
      return `${name} to be ${what}: ${JSON.stringify(state)}\n${this.server.log().slice(-3000)}`;
    };
    const passes = async () => {
      this.server.assertRunning();
      application = await this.cluster.api.find(applicationRef(name));
      return application?.status && check(application.status);
    };
    await waitFor(explain, passes, timeoutMs);
  }

  /** Waits until these Applications are Synced and Healthy at the last commit, with no sync under way. */
  public async settled(...names: string[]) {
    const isSettled = ({ sync, health, operationState }: any) =>
      sync?.revision === this.revision &&
      sync.status === 'Synced' &&
      health?.status === 'Healthy' &&
      operationState?.phase !== 'Running';
    for (const name of names) await this.until(name, 'settled', isSettled);
  }
}
