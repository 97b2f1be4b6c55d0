import { WIRING_LABEL } from '../../manifest/annotations';
import { type KubeObject, stringAt } from '../../manifest/object';
import { waveKustomizationName } from '../layout';
import type { Entry, Snapshot } from './snapshot';
import type { Position } from './tree';

/** The wave that a Kustomization of the wiring is for. One without the release's label has no prefix in its name. */
export function waveOfKustomization({ kind, metadata }: KubeObject): { release: string; wave: number } | undefined {
  const [, stem, wave] = /^(.+)-wave-(\d+)$/.exec(metadata.name) ?? [];
  if (kind !== 'Kustomization' || wave === undefined) return undefined;
  return { release: stringAt(metadata.labels, WIRING_LABEL.release) ?? stem, wave: Number(wave) };
}

export function nameWithoutPrefix(kustomization: KubeObject): string {
  const found = waveOfKustomization(kustomization);
  return found ? waveKustomizationName(found.release, found.wave) : kustomization.metadata.name;
}

/** The Flux Kustomization that applies a wave. */
export function kustomizationOf(snapshot: Snapshot, { release, wave }: Position): Entry | undefined {
  if (release === undefined || wave === undefined) return undefined;
  const name = waveKustomizationName(release, wave);
  const kustomizations = snapshot.wiringMentioning(release).filter(({ object }) => object.kind === 'Kustomization');
  return kustomizations.filter(({ object }) => nameWithoutPrefix(object) === name).at(-1);
}
