import { annotation, HOOKLESS } from '../../manifest/annotations';
import { isGeneratorObject } from '../../manifest/generator';
import { contentHash } from '../../manifest/hash';
import { isAction, runsAt } from '../../manifest/hooks';
import { goesLast, isCustomResource, isJob, isPassive } from '../../manifest/kinds';
import { isRevision, logicalKey } from '../../manifest/logical-name';
import { namesIn, passagesOf } from '../../manifest/mentions';
import { field, fieldsAt, isKind, keyOf, type KubeObject } from '../../manifest/object';
import { podSpecsOf } from '../../manifest/pods';
import { referencesOf } from '../../manifest/references';

/** By object key. */
export type ConfigMaps = ReadonlyMap<string, KubeObject>;

export function configMapKey(user: KubeObject, name: string): string {
  return keyOf({ group: '', kind: 'ConfigMap', namespace: user.metadata.namespace ?? '', name });
}

export function configDigest(config: KubeObject): string {
  return contentHash([fieldsAt(config, 'data'), fieldsAt(config, 'binaryData')]);
}

export function isScheduledHook(object: KubeObject): boolean {
  return isAction(object) && runsAt(object) !== undefined;
}

export function hookDigest(job: KubeObject): string {
  return contentHash([job.spec, annotation(job, HOOKLESS.configHash)]);
}

/**
 * By logical key, what an upgrade of the release changes: its workloads and the ConfigMaps that they use.
 * It leaves out replicas, labels and whatever this library adds, so neither scaling nor a new library is an upgrade.
 */
export function workloadDigests(objects: readonly KubeObject[], configMaps: ConfigMaps): Map<string, string> {
  const digests = new Map<string, string>();
  for (const workload of objects.filter(isWorkload)) {
    digests.set(logicalKey(workload), contentHash(contentOf(workload)));
    for (const key of configKeysOf(workload)) {
      const config = configMaps.get(key);
      // A revision's name is in the pod template already.
      if (config && !isRevision(config) && !digests.has(key)) digests.set(key, configDigest(config));
    }
  }
  return digests;
}

/** An operator makes pods of a custom resource, so any may be a workload. */
function isWorkload(object: KubeObject): boolean {
  if (runsAt(object) !== undefined || isGeneratorObject(object) || isRevision(object)) return false;
  if (!isCustomResource(object)) return podSpecsOf(object).length > 0;
  return !goesLast(object) && !isPassive(object) && !object.apiVersion.startsWith('hookless.dev/');
}

function contentOf(workload: KubeObject): unknown {
  if (isJob(workload)) return [workload.spec, annotation(workload, HOOKLESS.rerunToken)];
  if (isCustomResource(workload) || isKind(workload, 'Pod')) return workload.spec;
  return podSpecsOf(workload).map(({ path }) => field(workload, ...path.slice(0, -1)));
}

function configKeysOf(workload: KubeObject): string[] {
  const referenced = referencesOf(workload).filter(({ kind }) => kind === 'ConfigMap');
  const words = passagesOf(workload).flatMap(({ text }) => namesIn(text));
  return [...referenced.map(keyOf), ...words.map((word) => configMapKey(workload, word))];
}
