import type { ReleaseLock } from '../../lock/lock';
import { annotationList, HOOKLESS } from '../../manifest/annotations';
import { contentHash } from '../../manifest/hash';
import { logicalKey } from '../../manifest/logical-name';
import { type KubeObject, withField } from '../../manifest/object';
import { podSpecsOf } from '../../manifest/pods';
import { configDigest, configMapKey, type ConfigMaps } from './digests';

/**
 * Puts a hash of the ConfigMaps that a workload rolls with on its pods. One that a format 1 lock has must not restart
 * for that alone, so it gets none until they change; `unrolled` is then the hash to remember.
 */
export function withConfigHash(
  workload: KubeObject,
  configMaps: ConfigMaps,
  before: ReleaseLock | undefined,
): { object: KubeObject; unrolled?: string } {
  const names = annotationList(workload, HOOKLESS.rollsWith);
  const configs = names.flatMap((name) => configMaps.get(configMapKey(workload, name)) ?? []);
  if (configs.length === 0) return { object: workload };

  const hash = contentHash(configs.map(configDigest));
  const key = logicalKey(workload);
  const isFromFormat1 = before?.fromFormat1 === true && before.objects.has(key);
  if (isFromFormat1 || before?.hooks?.tracked[key]?.unrolled === hash) return { object: workload, unrolled: hash };

  let object = workload;
  for (const { path } of podSpecsOf(workload)) {
    object = withField(object, [...path.slice(0, -1), 'metadata', 'annotations', HOOKLESS.configHash], hash);
  }
  return { object };
}
