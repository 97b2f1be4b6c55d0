import { annotation, FLUX, hasFluxSetting, HELM, HOOKLESS } from '../manifest/annotations';
import { isFilledInCluster } from '../manifest/catalog';
import { isClaim, isCrd } from '../manifest/kinds';
import { isRevision } from '../manifest/logical-name';
import { isKind, type KubeObject } from '../manifest/object';
import { destroysData } from '../manifest/projects/table';

/** Argo CD's two sync options: one against pruning, one against deletion with the Application. */
export const ARGO_KEEP = ['Prune=false', 'Delete=false'];

/** Whether neither Flux nor Argo CD may delete the object. */
export function isProtected(object: KubeObject): boolean {
  return holdsClusterState(object) || holdsOtherObjects(object) || isMarkedToKeep(object) || isAppliedOnlyOnce(object);
}

/** What it holds is not in git, so nothing could bring it back. */
function holdsClusterState(object: KubeObject): boolean {
  if (isClaim(object) || isKind(object, 'PersistentVolume') || isFilledInCluster(object)) return true;
  // A revision is kept for as long as its history says, and is then meant to go.
  return destroysData(object) === true && !isRevision(object);
}

/** Deleting a Namespace or a CustomResourceDefinition deletes every object in it or of its kind. */
function holdsOtherObjects(object: KubeObject): boolean {
  return isKind(object, 'Namespace') || isCrd(object);
}

function isMarkedToKeep(object: KubeObject): boolean {
  return (
    annotation(object, HOOKLESS.protect) === 'true' ||
    annotation(object, HELM.resourcePolicy)?.trim().toLowerCase() === 'keep' ||
    hasFluxSetting(object, FLUX.prune, 'disabled')
  );
}

/** Flux never updates the owner labels of such an object, so its first Kustomization would prune it after any move. */
function isAppliedOnlyOnce(object: KubeObject): boolean {
  return hasFluxSetting(object, FLUX.ssa, 'IfNotPresent');
}
