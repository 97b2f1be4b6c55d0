import { FLUX, hasFluxSetting } from '../../manifest/annotations';
import { canonicalJson, contentHash } from '../../manifest/hash';
import { isEncrypted } from '../../manifest/sops';
import type { Placed, Wave } from '../../synth/model';
import { withDigest } from './digest';
import type { FluxDependency, FluxKustomization } from './model';

/**
 * True once a Kustomization has had a healthy pass with its present spec, whatever commits have come since.
 * Flux also records the generation as observed when it skips a suspended one, and when it gives up on a faulty spec.
 */
const HAS_PASSED = [
  'dep.metadata.generation == dep.status.observedGeneration',
  '!(has(dep.spec.suspend) && dep.spec.suspend)',
  "!dep.status.conditions.exists(c, c.type == 'Stalled')",
].join(' && ');

/** The most dependencies that a wave hands on to those after it. It keeps the wiring of a long chain linear. */
const MOST_HANDED_ON = 12;

/** One dependency of a wave. */
export interface Gate {
  readonly dependency: FluxDependency;
  /** A hash of the awaited spec. Without one, the dependency must pass at every commit. */
  readonly specHash?: string;
}

/** A wave's Kustomization, and the gates that are open only when it and all before it are done. */
export interface Wired {
  readonly kustomization: FluxKustomization;
  readonly gates: readonly Gate[];
}

/** A wave's Kustomization, before it has a digest. */
export interface Unfinished {
  readonly wave: Wave;
  readonly files: readonly (readonly [path: string, text: string])[];
  /** Its own dependencies. */
  readonly gates: readonly Gate[];
  readonly unpatched: FluxKustomization;
  readonly patched: FluxKustomization;
}

/** A pass at the same commit shows that all before the wave is done, since the wave has waited for that itself. */
export function awaitedAtEveryCommit({ unpatched, patched }: Pick<Unfinished, 'unpatched' | 'patched'>): Wired {
  return { kustomization: patched, gates: [{ dependency: { name: unpatched.metadata.name } }] };
}

/**
 * Gives the wave a digest of its files, so that its generation moves when they do, and later waves need no new pass
 * of it otherwise. An old pass says nothing of the waves before it, so later waves take over its dependencies.
 */
export function awaitedWhenChanged(unfinished: Unfinished): Wired {
  const { files, gates, unpatched, patched } = unfinished;
  const wiredWith = (digested: unknown, handedOn: readonly Gate[]): Wired => {
    const kustomization = withDigest(patched, contentHash(digested));
    const dependency = { name: unpatched.metadata.name, readyExpr: HAS_PASSED };
    return { kustomization, gates: [...handedOn, { dependency, specHash: contentHash(kustomization.spec) }] };
  };

  if (mayChangeUnseen(unfinished)) return awaitedAtEveryCommit(unfinished);
  if (gates.length < MOST_HANDED_ON) return wiredWith(files, gates);

  // The wave stands for its dependencies: their specs enter its digest, so it passes again whenever one of them must.
  const atEveryCommit = gates.filter(({ specHash }) => specHash === undefined);
  if (atEveryCommit.length > MOST_HANDED_ON / 2) return awaitedAtEveryCommit(unfinished);
  const specHashes = gates.flatMap(({ specHash }) => specHash ?? []);
  return wiredWith([files, specHashes], atEveryCommit);
}

/** Whether what the wave applies or waits for can change while its files and its spec stay the same. */
function mayChangeUnseen({ wave, unpatched, patched }: Unfinished): boolean {
  if (patched !== unpatched && inputsOf(patched) !== inputsOf(unpatched)) return true;
  const variableSources = patched.spec.postBuild?.substituteFrom ?? [];
  if (variableSources.length === 0) return false;
  return hasVariables(patched.spec) || wave.resources.some(takesVariables);
}

function inputsOf({ metadata, spec }: FluxKustomization): string {
  return canonicalJson([metadata.name, spec.sourceRef, spec.path, spec.components, spec.dependsOn]);
}

function takesVariables({ object }: Placed): boolean {
  if (hasFluxSetting(object, FLUX.substitute, 'disabled')) return false;
  return isEncrypted(object) || hasVariables(object);
}

function hasVariables(value: object): boolean {
  return JSON.stringify(value).includes('${');
}
