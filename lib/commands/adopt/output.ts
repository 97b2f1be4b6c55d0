import { isCrd } from '../../manifest/kinds';
import { isKind, type KubeObject } from '../../manifest/object';
import { ENTRY_FILE } from '../../output/layout';
import type { Entry } from '../../output/read/snapshot';
import { DEFAULT_SHARED_RELEASE } from '../../synth/shared';

export type Engine = 'flux' | 'argocd' | 'kubectl';

/** Our side of a move: one cluster's output. */
export interface Output {
  /** The folder or file, as commands should name it. */
  readonly path: string;
  readonly isFile: boolean;
  readonly entries: readonly Entry[];
}

/** The Flux Kustomizations or Argo CD Applications that apply the output. */
export function wiringOf({ entries }: Output, kind: 'Kustomization' | 'Application'): KubeObject[] {
  return entries.filter(({ position, object }) => position.wiring && object.kind === kind).map(({ object }) => object);
}

export function defaultEngine(output: Output): Engine {
  if (wiringOf(output, 'Kustomization').length > 0) return 'flux';
  if (wiringOf(output, 'Application').length > 0) return 'argocd';
  return 'kubectl';
}

/**
 * The release that synth makes for the Namespaces and CRDs that several releases need, if the output has one.
 * It is named after the Flux entry, less its prefix. A user's release may have a name like it, so its content is
 * checked too.
 */
export function sharedReleaseOf({ entries }: Output): string | undefined {
  const entryName = entries.find(({ file }) => file === ENTRY_FILE)?.object.metadata.name;
  const prefixed = entryName === undefined ? DEFAULT_SHARED_RELEASE : `${entryName}-shared`;
  const releases = entries.flatMap(({ position }) => position.release ?? []);
  const candidates = releases.filter(
    (release) => `-${prefixed}`.endsWith(`-${release}`) && release.endsWith('-shared'),
  );
  const name = candidates.sort((a, b) => b.length - a.length).at(0);
  if (name === undefined) return undefined;
  const objects = entries.filter(({ position }) => position.release === name).map(({ object }) => object);
  const isShared = objects.length > 0 && objects.every((object) => isKind(object, 'Namespace') || isCrd(object));
  return isShared ? name : undefined;
}
