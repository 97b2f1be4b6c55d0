import { join } from 'node:path';
import { Release } from '../../../lib';
import { isGeneratorObject } from '../../../lib/manifest/generator';
import { tempDir } from '../../support/files';
import { find, newApp, objectsOf } from '../../support/synth';
import { ref } from '../support/api';
import type { Cluster } from '../support/cluster';
import { type GeneratorRun, runGenerator } from '../support/generator';
import { attempt, waitFor } from '../support/processes';
import { tool } from '../support/tools';

/** The release `app`, in a namespace of its own. */
export class Installation {
  public objects: any[] = [];

  public constructor(
    private readonly cluster: Cluster,
    public readonly namespace: string,
  ) {}

  public get job() {
    return find(this.objects, 'Job', 'hookless-app-secrets');
  }

  public get cronJob() {
    return find(this.objects, 'CronJob', 'hookless-app-secrets');
  }

  public get bundleJobs() {
    return this.objects.filter((object) => object.kind === 'Job' && isGeneratorObject(object) && object !== this.job);
  }

  /** Applies a commit as Flux does, without waiting between waves. */
  public async deploy(build: (release: Release) => unknown) {
    const app = newApp();
    build(new Release(app, 'app', { namespace: this.namespace }));
    this.objects = objectsOf(app);
    await this.sync();
    return this;
  }

  public async sync() {
    for (const object of this.objects) await this.cluster.api.apply(object, { manager: 'kustomize-controller' });
    // The authorizer learns of Roles through a watch.
    for (const { kind, metadata, rules } of this.objects.filter(({ kind }) => /Role$/.test(kind))) {
      const user = `system:serviceaccount:${this.namespace}:hookless-app`;
      for (const { apiGroups, resources, resourceNames } of rules) {
        for (const name of resourceNames) {
          const resourceAttributes = {
            namespace: metadata.namespace,
            verb: 'get',
            group: apiGroups[0],
            resource: resources[0],
            name,
          };
          const review = {
            apiVersion: 'authorization.k8s.io/v1',
            kind: 'SubjectAccessReview',
            metadata: {},
            spec: { user, resourceAttributes },
          };
          await waitFor(`the ${kind}`, async () => (await this.cluster.api.create(review)).status.allowed);
        }
      }
    }
  }

  /** By default a run of the CronJob. */
  public attempt(run: GeneratorRun = {}, workload = this.cronJob) {
    return runGenerator(this.cluster, workload, run);
  }

  /** The log of a run that must succeed. */
  public async run(run: GeneratorRun = {}, workload = this.cronJob) {
    const { code, stdout, stderr } = await this.attempt(run, workload);
    if (code !== 0) throw new Error(stdout + stderr);
    return stdout;
  }

  public async secret(name: string, namespace = this.namespace): Promise<Record<string, string>> {
    const { data } = await this.cluster.api.get(ref('Secret', namespace, name));
    return Object.fromEntries(Object.entries<string>(data).map(([key, value]) => [key, atob(value)]));
  }

  /** Writes keys as another program would. */
  public async write(name: string, stringData: Record<string, string>, type?: string) {
    const secret = { ...ref('Secret', this.namespace, name), stringData, type };
    if (await this.cluster.api.find(secret)) await this.cluster.api.patch(secret, { stringData }, { manager: 'helm' });
    else await this.cluster.api.create(secret, { manager: 'helm' });
  }

  public delete(name: string) {
    return this.cluster.api.delete(ref('Secret', this.namespace, name));
  }

  /** As the docs give it. */
  public rotate(what: string) {
    return this.cluster.kubectl([
      'annotate',
      'secret',
      '-n',
      this.namespace,
      'hookless-app-values',
      `hookless.dev/rotate=${what}`,
    ]);
  }
}

/** What OpenSSL says of a certificate with its chain: `OK`, or the reason. */
export async function verify(chain: string, bundle: string, { daysLater = 0, flags = [] as string[] } = {}) {
  const dir = tempDir({ chain, bundle });
  const time = String(Math.floor(Date.now() / 1000 + daysLater * 86_400));
  const args = ['verify', '-x509_strict', '-attime', time, '-no-CApath', '-no-CAstore', ...flags];
  const files = ['-CAfile', join(dir, 'bundle'), '-untrusted', join(dir, 'chain'), join(dir, 'chain')];
  const { code, stderr } = await attempt(tool('openssl'), [...args, ...files]);
  return code === 0 ? 'OK' : stderr;
}
