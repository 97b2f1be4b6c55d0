import { annotation, ARGO, withAnnotations } from '../../manifest/annotations';
import { contentHash } from '../../manifest/hash';
import { isKind, type KubeObject, objectKey, withField } from '../../manifest/object';
import { podSpecsOf } from '../../manifest/pods';
import type { Dependency, ReleaseInput, Resource } from '../model';
import { accessObjects, egressPolicy } from './access';
import type { JoinedRecipes } from './config';
import { type GeneratorConfig, type ObjectRef, refId } from './contract';
import { generatorLabels, stemOf } from './names';
import type { RecipeHolder } from './read-recipes';
import { Readers } from './readers';
import { Workloads } from './workloads';

/** These come after the pods that they point at, so the Job that makes the Secrets cannot wait for them. */
const AFTER_PODS = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration', 'APIService'];

export interface ReleaseRecipes {
  readonly release: ReleaseInput;
  readonly namespace: string;
  readonly holders: readonly RecipeHolder[];
  readonly joined: JoinedRecipes;
}

export interface Generator {
  readonly resources: readonly Resource[];
  readonly dependencies: readonly Dependency[];
  /** The key of the Job that makes the Secrets. */
  readonly jobKey: string;
}

/** The objects that carry out one release's recipes, and their order. */
export function generatorOf(
  { release, namespace, holders, joined }: ReleaseRecipes,
  app: readonly KubeObject[],
): Generator {
  const stem = stemOf(release.name);
  const readers = new Readers([joined]);
  const names = { namespace, stateName: `${stem}-values`, cronJobName: `${stem}-secrets` };
  const config: GeneratorConfig = { ...names, ...joined, restarts: readers.restarts(app) };
  const workloads = new Workloads(release.name, config, release.generator ?? {});

  const objects = holders.map(({ object }) => object);
  const secrets = objects.filter((object) => isKind(object, 'Secret'));
  const lateTargets = objects.filter(({ kind }) => AFTER_PODS.includes(kind));
  const earlyTargets = objects.filter((object) => !secrets.includes(object) && !lateTargets.includes(object));

  const job = withAnnotations(workloads.job(`${stem}-secrets`, earlyTargets.map(idOf).sort()), {
    ...workloads.generatesAnnotation(),
    [ARGO.wave]: earliestSyncWave(secrets),
  });
  const bundleJobs = lateTargets.map((target) => {
    const name = `${stem}-secrets-${contentHash(idOf(target)).slice(0, 4)}`;
    return withAnnotations(workloads.job(name, [idOf(target)]), { [ARGO.wave]: annotation(target, ARGO.wave) });
  });
  const jobNames = [job, ...bundleJobs].map(({ metadata }) => metadata.name).sort();
  const cronJob = workloads.cronJob(jobNames);

  const [{ place }] = holders;
  const needsToExist = (from: KubeObject, to: KubeObject, why: string): Dependency => ({
    from: [objectKey(from)],
    to: [objectKey(to)],
    reason: { needs: 'exist', why },
    place,
  });
  const dependencies = [
    needsToExist(job, cronJob, 'is retried by'),
    ...earlyTargets.map((target) => needsToExist(job, target, 'fills the CA bundle of')),
    // In one wave, so whatever waits for the target also waits for its bundle.
    ...lateTargets.flatMap((target, index) => [
      needsToExist(bundleJobs[index], target, 'fills the CA bundle of'),
      needsToExist(target, bundleJobs[index], 'gets its CA bundle from'),
    ]),
  ];
  const readsBundle = (object: KubeObject): boolean =>
    podSpecsOf(object).length > 0 && [...readers.readBy(object).keys()].some((id) => id.startsWith('ConfigMap/'));
  if (earlyTargets.length > 0) {
    dependencies.push({ from: app.filter(readsBundle).map(objectKey), to: [objectKey(job)], place });
  }

  const others = [
    ...accessObjects(config, stem, jobNames, generatorLabels(release.name)),
    ...egressPolicy(app, workloads.metadata(stem), workloads.podLabels),
    job,
    ...bundleJobs,
    cronJob,
  ];
  const resourceOf = (object: KubeObject): Resource => {
    const labels = { ...release.generator?.labels, ...object.metadata.labels };
    return { object: withField(object, ['metadata', 'labels'], labels), release: release.name, place };
  };
  const resources: Resource[] = [
    ...workloads.configMaps().map((object) => ({ ...resourceOf(object), revisioned: { history: 1 } })),
    ...others.map(resourceOf),
  ];
  return { resources, dependencies, jobKey: objectKey(job) };
}

function idOf({ kind, metadata }: KubeObject): string {
  return refId({ kind: kind as ObjectRef['kind'], namespace: metadata.namespace, name: metadata.name });
}

/** A Secret that was an early hook keeps its place, for a Job that reads it through the API. */
function earliestSyncWave(secrets: readonly KubeObject[]): string | undefined {
  const earliest = Math.min(0, ...secrets.map((secret) => Number(annotation(secret, ARGO.wave)) || 0));
  return earliest < 0 ? String(earliest) : undefined;
}
