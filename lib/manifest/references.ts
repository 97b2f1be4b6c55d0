import { pointerSteps } from '../base/fields';
import { annotationList, HOOKLESS } from './annotations';
import { generatorSources } from './generator';
import { isCustomResource } from './kinds';
import { isKind, type KubeObject } from './object';
import { podSpecsOf } from './pods';
import { addReferencesOfKind } from './references/by-kind';
import { addTableReferences, addVolumeAttributes } from './references/by-table';
import { type Reference, ReferenceCollector } from './references/collector';
import { addGuessedReferences } from './references/custom-resources';
import { addPodSpecReferences } from './references/pod-spec';
import { addDriverSecrets } from './references/storage-drivers';

export type { Reference };

const cache = new WeakMap<KubeObject, readonly Reference[]>();

/** Every reference that an object makes, but for the one to its own Namespace. */
export function referencesOf(object: KubeObject): readonly Reference[] {
  const cached = cache.get(object);
  if (cached) return cached;

  const collector = new ReferenceCollector(object);
  const pods = podSpecsOf(object);
  for (const pod of pods) addPodSpecReferences(collector, pod);
  addReferencesOfKind(collector);
  addAnnotatedReferences(collector, 'ConfigMap', HOOKLESS.configReferences);
  addAnnotatedReferences(collector, 'Secret', HOOKLESS.secretReferences);
  for (const { path, namespace, keys } of generatorSources(object)) collector.add('Secret', path, { namespace, keys });
  addTableReferences(collector);
  addVolumeAttributes(collector, pods);
  if (isCustomResource(object)) addGuessedReferences(collector, object.spec, ['spec']);
  // These two are the weakest, and come last so that an annotation can make one of their fields required.
  addDriverSecrets(collector, pods);
  // A ServiceAccount must not wait for these: Kubernetes deletes a token Secret that comes before its account.
  if (isKind(object, 'ServiceAccount')) collector.addAll('Secret', 'secrets.*.name', { need: 'named' });

  const references = collector.references();
  cache.set(object, references);
  return references;
}

/**
 * The references of a pod spec, or of a part of one such as `{ volumes }` or `{ containers }`.
 * Their paths start at the pod spec, and their namespace is empty unless a volume states one.
 */
export function referencesOfPodSpec(podSpec: object): Reference[] {
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: '' }, spec: podSpec };
  return referencesOf(pod).map((reference) => ({ ...reference, path: reference.path.slice(1) }));
}

/** The fields that the user lists in an annotation, as JSON pointers. */
function addAnnotatedReferences(collector: ReferenceCollector, kind: string, annotationKey: string): void {
  for (const pointer of annotationList(collector.object, annotationKey)) {
    for (const path of collector.pathsMatching(pointerSteps(pointer))) collector.add(kind, path);
  }
}
