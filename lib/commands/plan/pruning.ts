import { annotation, annotationList, ARGO, FLUX, hasFluxSetting, HELM } from '../../manifest/annotations';
import { isCrd } from '../../manifest/kinds';
import { field, type KubeObject, listAt, stringAt } from '../../manifest/object';
import { applicationIn } from '../../output/read/applications';
import { kustomizationOf, waveOfKustomization } from '../../output/read/kustomizations';
import type { Entry, Snapshot } from '../../output/read/snapshot';
import type { Position } from '../../output/read/tree';
import { describeOwner } from '../../synth/moves';
import type { Sides } from './difference';

const ARGO_FINALIZER = 'resources-finalizer.argocd.argoproj.io';

/**
 * Whether the engine deletes an object that is gone from where the old output had it. Both ask the live object, so the
 * old version's annotations decide. With the wiring of both, either may be the one in use.
 */
export function isPruned(entry: Entry, sides: Sides): boolean {
  const application = applicationOf(entry.position, sides.before);
  if (application && isPrunedByArgoCd(entry.object, application, sides)) return true;
  if (application && !sides.before.usesFlux) return false;
  if (isProtected(entry.object, sides.before)) return false;

  const kustomization = kustomizationOf(sides.after, entry.position);
  if (kustomization) return prunes(kustomization.object);
  const removedKustomization = kustomizationOf(sides.before, entry.position);
  if (removedKustomization) return removalDeletesObjects(removedKustomization, sides);
  // It is applied by the user's own Kustomization or Application, which we must expect to prune.
  return true;
}

/** A removed Application deletes nothing without Argo CD's finalizer, and a new one never sees the object. */
function isPrunedByArgoCd(object: KubeObject, application: Entry, { after }: Sides): boolean {
  if (after.get(application.key)) return !isSwitchedOff('Prune', object, application);
  const finalizers = listAt(application.object, 'metadata', 'finalizers');
  if (!finalizers.some((finalizer) => String(finalizer).startsWith(ARGO_FINALIZER))) return false;
  if (isCrd(object) || annotation(object, HELM.resourcePolicy) === 'keep') return false;
  return !isSwitchedOff('Delete', object, application);
}

/** The object's own sync option overrules its Application's. */
function isSwitchedOff(option: 'Prune' | 'Delete', object: KubeObject, application: Entry): boolean {
  const ofApplication = listAt(application.object, 'spec', 'syncPolicy', 'syncOptions').map(String);
  const options = [...annotationList(object, ARGO.options), ...ofApplication];
  return options.find((each) => each.startsWith(`${option}=`)) === `${option}=false`;
}

/** The Application of ours that applies what is at this position. */
export function applicationOf({ release }: Position, output: Snapshot): Entry | undefined {
  return release === undefined ? undefined : applicationIn(output, release);
}

/** Whether one Application has an object of the old output and another of either output. */
export function sharesApplication(old: Entry, other: Entry, { before, after }: Sides): boolean {
  const application = applicationOf(old.position, before);
  const ofOther = applicationOf(other.position, after) ?? applicationOf(other.position, before);
  return application !== undefined && application.key === ofOther?.key;
}

function isProtected(object: KubeObject, output: Snapshot): boolean {
  if (hasFluxSetting(object, FLUX.prune, 'disabled')) return true;
  if (hasFluxSetting(object, FLUX.reconcile, 'disabled')) return true;
  if (hasFluxSetting(object, FLUX.ssa, 'Ignore')) return true;
  // Without our Flux wiring, nothing tells which engine applies the output, so either one's annotation counts.
  return !output.usesFlux && annotationList(object, ARGO.options).includes('Prune=false');
}

function prunes(kustomization: KubeObject): boolean {
  return field(kustomization, 'spec', 'prune') === true;
}

/** Whether a wave's objects are deleted when its Kustomization leaves the output. */
export function removalDeletesObjects(kustomization: Entry, sides: Sides): boolean {
  // Removing the entry Kustomization leaves those of the waves in the cluster.
  if (!sides.after.usesFlux) return false;
  if (!isPruned(kustomization, sides)) return false;
  if (field(kustomization.object, 'spec', 'suspend') === true) return false;
  const policy = stringAt(kustomization.object, 'spec', 'deletionPolicy') ?? 'MirrorPrune';
  if (policy === 'MirrorPrune') return prunes(kustomization.object);
  return policy !== 'Orphan';
}

/** The objects that a removed Kustomization may delete, though the new output has another one for their wave. */
export function exposedByRename(kustomization: Entry, sides: Sides): Entry[] {
  const { before, after } = sides;
  const position = waveOfKustomization(kustomization.object);
  if (!position || !kustomizationOf(after, position) || !removalDeletesObjects(kustomization, sides)) return [];
  const inWave = before.inRelease(position.release).filter((entry) => entry.position.wave === position.wave);
  return inWave.filter(({ object }) => !isProtected(object, before));
}

/** Why an object that is in both outputs gets deleted on its way from one owner to the other, if it does. */
export function whyMoveDeletes(from: Entry, to: Entry, sides: Sides): string | undefined {
  const changesRelease = from.position.release !== to.position.release;
  // To Argo CD, all of a release's waves are one Application.
  const changesKustomization = sides.before.usesFlux && from.position.wave !== to.position.wave;
  if (!changesRelease && !changesKustomization) return undefined;
  if (!sides.before.usesFlux && sharesApplication(from, to, sides)) return undefined;
  if (!isPruned(from, sides)) return undefined;
  if (!changesRelease) return whyWaveMoveDeletes(from, to, sides.after);

  const move = `it moves from ${describeOwner(from.position)} to ${describeOwner(to.position)}`;
  return `${move}, and the old owner may prune it before the new one takes it`;
}

function whyWaveMoveDeletes(from: Entry, to: Entry, newOutput: Snapshot): string | undefined {
  const oldWave = from.position.wave!;
  const newWave = to.position.wave!;
  const move = `it moves from wave ${oldWave} to wave ${newWave}`;
  if (newWave > oldWave) return `${move}, and the earlier wave prunes it before the later one applies it`;
  if (hasFluxSetting(to.object, FLUX.ssa, 'IfNotPresent')) {
    return `${move}, and with "ssa: IfNotPresent" the new wave never takes it over`;
  }
  if (!kustomizationOf(newOutput, from.position)) {
    return `${move} while the old wave's Kustomization is removed, which deletes what has not moved yet`;
  }
  // The earlier wave labels it as its own, and Flux then spares it in the later one.
  return undefined;
}
