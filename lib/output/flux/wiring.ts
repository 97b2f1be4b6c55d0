import { groupBy, sortedUnique } from '../../base/collections';
import type { Problem } from '../../base/problems';
import { listSome } from '../../base/text';
import type { KubeObject } from '../../manifest/object';
import type { Synthesis } from '../../synth/synthesize';
import { waveFolder, waveOfPath } from '../layout';
import type { FluxSettings } from '../settings';
import { Kustomizations } from './kustomizations';
import type { FluxKustomization } from './model';
import { awaitedAtEveryCommit, awaitedWhenChanged, type Gate, type Wired } from './pass-over';
import { type Step, stepsInOrder } from './steps';
import { hasReadyExpr } from './version';

export interface FluxWiring {
  readonly entry: KubeObject;
  readonly waves: readonly KubeObject[];
  readonly warnings: readonly Problem[];
}

type File = readonly [path: string, text: string];

/** `files` are those of the releases. `patch` applies the app's patches, or returns its argument if none matches. */
export function fluxWiring(
  { releases, removed, lock }: Synthesis,
  flux: FluxSettings,
  files: readonly File[],
  patch: (object: object) => KubeObject,
): FluxWiring {
  const make = new Kustomizations(flux, lock);
  const withPatches = (kustomization: FluxKustomization): FluxKustomization =>
    withLabelsOf(kustomization, patch(kustomization) as object as FluxKustomization);
  const finish = hasReadyExpr(flux.version) ? awaitedWhenChanged : awaitedAtEveryCommit;
  const filesByWave = groupBy(files, ([path]) => waveFolderOf(path));
  const steps = stepsInOrder(releases);
  const awaited = new Set(steps.flatMap(({ after }) => after));

  const wired = new Map<Step, Wired>();
  for (const step of steps) {
    const { release, wave } = step;
    const gates = gatesOf(step, wired);
    const dependencies = gates.map(({ dependency }) => dependency);
    const unpatched = make.ofWave(step, dependencies, flux.waitForLastWaves || awaited.has(step));
    const ownFiles = filesByWave.get(waveFolder(release.name, wave.number)) ?? [];
    wired.set(step, finish({ wave, files: ownFiles, gates, unpatched, patched: withPatches(unpatched) }));
  }

  const byWave = new Map([...wired].map(([{ wave }, { kustomization }]) => [wave, kustomization]));
  const live = releases.flatMap(({ waves }) => waves.map((wave) => byWave.get(wave)!));
  const orphaned = removed
    .filter(({ removal }) => removal === 'orphan')
    .flatMap(({ name, waves }) => waves.map((wave) => withPatches(make.orphaning(name, wave))));
  return {
    entry: withPatches(make.entry()) as object as KubeObject,
    waves: [...live, ...orphaned] as object[] as KubeObject[],
    warnings: heldUpBySuspension(steps),
  };
}

/** Whatever reads the output relies on our labels, and a patch may well replace the whole map. */
function withLabelsOf(unpatched: FluxKustomization, patched: FluxKustomization): FluxKustomization {
  if (patched === unpatched) return patched;
  const labels = { ...patched.metadata.labels, ...unpatched.metadata.labels };
  return { ...patched, metadata: { ...patched.metadata, labels } };
}

function waveFolderOf(path: string): string | undefined {
  const found = waveOfPath(path);
  return found && waveFolder(found.release, found.wave);
}

/** One for each Kustomization, however many ways lead to it. */
function gatesOf({ after, afterOutside }: Step, wired: ReadonlyMap<Step, Wired>): Gate[] {
  const ofWaves = after.flatMap((step) => wired.get(step)!.gates);
  const outside = afterOutside.map((dependency) => ({ dependency }));
  const byName = new Map<string, Gate>();
  for (const gate of [...ofWaves, ...outside]) {
    byName.set(`${gate.dependency.namespace ?? ''}/${gate.dependency.name}`, gate);
  }
  return [...byName.values()];
}

function heldUpBySuspension(steps: readonly Step[]): Problem[] {
  const waits = steps
    .filter(({ release }) => !release.flux?.suspend)
    .flatMap(({ release, after }) => after.map((earlier) => ({ waiting: release.name, awaited: earlier.release })))
    .filter(({ awaited }) => awaited.flux?.suspend);
  return [...groupBy(waits, ({ awaited }) => awaited.name)].map(([name, ofRelease]) => ({
    place: name,
    message: `the release is suspended, and so holds up ${listSome(sortedUnique(ofRelease.map(({ waiting }) => waiting)))}`,
    fix: 'resume it when those must deploy, or suspend them too',
  }));
}
