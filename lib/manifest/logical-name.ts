import { annotation, HOOKLESS, REVISION_LABEL } from './annotations';
import { type Identity, identityOf, keyOf, type KubeObject, stringAt } from './object';

/** Each step asks again, and a string that is kept is hashed only once. */
const keys = new WeakMap<KubeObject, string>();

/** The name that the user gave: a Job's or a revision's without its hash. */
export function logicalName(object: KubeObject): string {
  return annotation(object, HOOKLESS.logicalName) ?? object.metadata.name;
}

/** The identity that a Job or a revision keeps across edits. */
export function logicalIdentity(object: KubeObject): Identity {
  return { ...identityOf(object), name: logicalName(object) };
}

/** The key under which the lock and the wave graph know an object. All revisions of one config share it. */
export function logicalKey(object: KubeObject): string {
  const key = keys.get(object) ?? keyOf(logicalIdentity(object));
  keys.set(object, key);
  return key;
}

export function isRevision(object: KubeObject): boolean {
  return stringAt(object.metadata.labels, REVISION_LABEL.revision) !== undefined;
}

export function isEarlierRevision(object: KubeObject): boolean {
  return isRevision(object) && stringAt(object.metadata.labels, REVISION_LABEL.current) !== 'true';
}
