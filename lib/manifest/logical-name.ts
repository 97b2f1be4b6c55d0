import { annotation, HOOKLESS } from './annotations';
import { identityOf, keyOf, type KubeObject } from './object';

/** The name that the user gave: a Job's or a revision's without its hash. */
export function logicalName(object: KubeObject): string {
  return annotation(object, HOOKLESS.logicalName) ?? object.metadata.name;
}

/** The key under which the lock and the wave graph know an object. All revisions of one config share it. */
export function logicalKey(object: KubeObject): string {
  return keyOf({ ...identityOf(object), name: logicalName(object) });
}
