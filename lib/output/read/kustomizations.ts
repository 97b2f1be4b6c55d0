import { WIRING_LABEL } from '../../manifest/annotations';
import { type KubeObject, stringAt } from '../../manifest/object';
import { waveKustomizationName } from '../layout';

/** The name that a wave's Kustomization has without the output's prefix. One with no release label has no prefix. */
export function nameWithoutPrefix({ metadata }: KubeObject): string {
  const release = stringAt(metadata.labels, WIRING_LABEL.release);
  const wave = /-wave-(\d+)$/.exec(metadata.name)?.[1];
  return release === undefined || wave === undefined ? metadata.name : waveKustomizationName(release, Number(wave));
}
