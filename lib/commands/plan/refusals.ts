import { FLUX, hasFluxSetting } from '../../manifest/annotations';
import { frozenFieldChanges, schemaAmong } from '../../manifest/crd-schema';
import { type ImmutableChange, immutableChanges } from '../../manifest/immutable';
import { claimOutgrowsClass } from '../../manifest/immutable/storage';
import { isClaim, isCrd, isCustomResource, isFluxKustomization } from '../../manifest/kinds';
import type { KubeObject } from '../../manifest/object';
import type { Entry, Snapshot } from '../../output/read/snapshot';
import { oncePer } from './once';
import { applicationOf } from './pruning';

const crdsThatCompareVersions = oncePer((output: Snapshot) => {
  const objects = output.mentioning('oldSelf').map(({ object }) => object);
  return objects.filter(isCrd);
});

/** What the API server refuses of an update: by its own rules, or by a StorageClass or a CRD in the output. */
export function refusedChanges(before: KubeObject, after: KubeObject, newOutput: Snapshot): ImmutableChange[] {
  if (isClaim(after)) {
    const classOf = (name: string): KubeObject | undefined =>
      newOutput.get(`StorageClass.storage.k8s.io//${name}`)?.object;
    return [...immutableChanges(before, after), ...claimOutgrowsClass(classOf)(before, after)];
  }
  if (!isCustomResource(after)) return immutableChanges(before, after);
  // A Kustomization changes with every edit, and has no such rule.
  if (isFluxKustomization(after) || before.apiVersion !== after.apiVersion) return [];
  const schema = schemaAmong(crdsThatCompareVersions(newOutput), after);
  return schema ? frozenFieldChanges(before, after, schema) : [];
}

/** Whether the engine answers a refusal by deleting the object and creating it again. Argo CD ignores Flux's mark. */
export function isForced({ object, position }: Entry, newOutput: Snapshot): boolean {
  if (!hasFluxSetting(object, FLUX.force, 'enabled')) return false;
  return newOutput.usesFlux || applicationOf(position, newOutput) === undefined;
}
