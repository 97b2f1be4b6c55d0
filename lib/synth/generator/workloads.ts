import type { IPodTemplateSpec } from 'kubernetes-models/v1';
import { sortedUnique } from '../../base/collections';
import { HOOKLESS } from '../../manifest/annotations';
import type { GeneratedKeys, GeneratorSource } from '../../manifest/generator';
import { contentHash } from '../../manifest/hash';
import { NODE_IMAGE } from '../../manifest/node-image';
import type { KubeObject } from '../../manifest/object';
import { UNSAFE_CHARACTER } from '../../manifest/write-yaml';
import { secretText } from '../../rules/secret-text';
import { sourceParts } from './config';
import { CONFIG_KEY, GENERATOR_ANNOTATION, type GeneratorConfig } from './contract';
import { generatorLabels, stemOf } from './names';
import type { GeneratorOptions } from './options';
import { MAIN_FILE, programFiles } from './program';
import { unicodeEscape } from '../../base/text';

const ROOT = '/generator';
const SERVICE_ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';
/** A pod gives up before its Job's deadline, which would delete it with its log. */
const JOB = { waitSeconds: 480, deadlineSeconds: 600 };
const SCHEDULED = { waitSeconds: 30, deadlineSeconds: 300 };
const RESOURCES = { requests: { cpu: '20m', memory: '64Mi' }, limits: { cpu: '1', memory: '192Mi' } };
/** A sidecar would keep a Job from completing. */
const NO_SIDECAR = {
  labels: { 'sidecar.istio.io/inject': 'false' },
  annotations: { 'linkerd.io/inject': 'disabled' },
};

/** The ConfigMaps, Jobs and CronJob of one release's generator. */
export class Workloads {
  public readonly podLabels: Readonly<Record<string, string>>;
  private readonly stem: string;
  private readonly configHash: string;

  public constructor(
    private readonly release: string,
    private readonly config: GeneratorConfig,
    private readonly options: GeneratorOptions,
  ) {
    this.stem = stemOf(release);
    this.configHash = contentHash(config);
    this.podLabels = { ...NO_SIDECAR.labels, ...options.podLabels, ...generatorLabels(release) };
  }

  public metadata(name: string, annotations?: Record<string, string>): KubeObject['metadata'] {
    const metadata = { name, namespace: this.config.namespace, labels: generatorLabels(this.release) };
    return annotations ? { ...metadata, annotations } : metadata;
  }

  /** Two, so that a new recipe does not put another copy of the program in git. */
  public configMaps(): KubeObject[] {
    const json = JSON.stringify(this.config, undefined, 2).replace(new RegExp(UNSAFE_CHARACTER, 'gu'), unicodeEscape);
    const contents = { program: programFiles(this.config), recipe: { [CONFIG_KEY]: `${json}\n` } };
    // Synth has searched the templates as text. As JSON they would only give false alarms.
    const annotations = { [HOOKLESS.ignore]: secretText.id };
    return Object.entries(contents).map(([part, data]) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: this.metadata(`${this.stem}-${part}`, annotations),
      data,
    }));
  }

  /** It completes once the Secrets are there, and the bundles of the `required` objects are filled. */
  public job(name: string, required: readonly string[]): KubeObject {
    const args = [`--wait=${JOB.waitSeconds}`, ...required.map((id) => `--require=${id}`)];
    return {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: this.metadata(name, this.sourcesAnnotation(['spec'])),
      spec: { activeDeadlineSeconds: JOB.deadlineSeconds, backoffLimit: 6, template: this.pod(args) },
    };
  }

  /** What tells `check`, `plan` and the waves that a Job makes the Secrets. */
  public generatesAnnotation(): Record<string, string> {
    const made = this.config.secrets.map(({ namespace, name, keys }): GeneratedKeys => ({
      namespace,
      name,
      keys: Object.keys(keys),
    }));
    return { [HOOKLESS.generates]: JSON.stringify(made) };
  }

  public cronJob(jobNames: readonly string[]): KubeObject {
    const args = [`--wait=${SCHEDULED.waitSeconds}`, ...jobNames.map((name) => `--job=${name}`)];
    // Each release has its own minute, so that a cluster's generators do not all start at once.
    const minute = parseInt(contentHash([this.config.namespace, this.release]), 16) % 15;
    const annotations = {
      ...this.sourcesAnnotation(['spec', 'jobTemplate', 'spec']),
      [GENERATOR_ANNOTATION.config]: this.configHash,
      [HOOKLESS.namesJobs]: jobNames.join(','),
    };
    const jobSpec = { activeDeadlineSeconds: SCHEDULED.deadlineSeconds, backoffLimit: 0, template: this.pod(args) };
    return {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: this.metadata(this.config.cronJobName, annotations),
      spec: {
        schedule: this.options.schedule ?? `${minute}-59/15 * * * *`,
        concurrencyPolicy: 'Forbid',
        successfulJobsHistoryLimit: 1,
        failedJobsHistoryLimit: 1,
        jobTemplate: { metadata: { labels: generatorLabels(this.release) }, spec: jobSpec },
      },
    };
  }

  /** It makes references of the `SOURCE_<index>` variables, which come first among the container's. */
  private sourcesAnnotation(jobSpecPath: readonly string[]): Record<string, string> | undefined {
    const parts = sourceParts(this.config);
    const sources = this.config.sources.flatMap(({ namespace, name }, index): GeneratorSource[] => {
      // A Secret that it also writes would have the Job wait for itself.
      if (this.config.secrets.some((secret) => secret.namespace === namespace && secret.name === name)) return [];
      const used = parts.filter((part) => part.namespace === namespace && part.secret === name);
      const path = [...jobSpecPath, 'template', 'spec', 'containers', 0, 'env', index, 'value'];
      return [{ namespace, path, keys: sortedUnique(used.map(({ key }) => key)) }];
    });
    return sources.length > 0 ? { [HOOKLESS.generatesFrom]: JSON.stringify(sources) } : undefined;
  }

  private pod(args: string[]): IPodTemplateSpec {
    const { image, imagePullSecrets, runAsUser, resources, nodeSelector, tolerations } = this.options;
    const variables = {
      ...Object.fromEntries(this.config.sources.map(({ name }, index) => [`SOURCE_${index}`, name])),
      CONFIG_FILE: `${ROOT}/recipe/${CONFIG_KEY}`,
      CONFIG_HASH: this.configHash,
      SERVICE_ACCOUNT_DIR,
    };
    const user = runAsUser === 'platform' ? {} : { runAsUser: runAsUser ?? 1000, runAsGroup: runAsUser ?? 1000 };
    const volumes = ['program', 'recipe'];
    const container = {
      name: 'generator',
      image: image ?? NODE_IMAGE,
      imagePullPolicy: 'IfNotPresent' as const,
      command: ['node', `${ROOT}/program/${MAIN_FILE}`],
      args,
      env: Object.entries(variables).map(([name, value]) => ({ name, value })),
      resources: resources ?? RESOURCES,
      securityContext: {
        allowPrivilegeEscalation: false,
        readOnlyRootFilesystem: true,
        capabilities: { drop: ['ALL'] },
      },
      terminationMessagePolicy: 'FallbackToLogsOnError' as const,
      volumeMounts: volumes.map((name) => ({ name, mountPath: `${ROOT}/${name}`, readOnly: true })),
    };
    const spec: IPodTemplateSpec['spec'] = {
      serviceAccountName: this.stem,
      restartPolicy: 'Never',
      enableServiceLinks: false,
      nodeSelector: { 'kubernetes.io/os': 'linux', ...nodeSelector },
      securityContext: { runAsNonRoot: true, ...user, seccompProfile: { type: 'RuntimeDefault' } },
      containers: [container],
      volumes: volumes.map((name) => ({ name, configMap: { name: `${this.stem}-${name}` } })),
    };
    if (imagePullSecrets?.length) spec.imagePullSecrets = imagePullSecrets.map((name) => ({ name }));
    if (tolerations?.length) spec.tolerations = [...tolerations];
    return { metadata: { labels: this.podLabels, annotations: NO_SIDECAR.annotations }, spec };
  }
}
