import { field, type KubeObject, listAt, stringAt, withoutField } from '../../manifest/object';
import type { FluxKustomization } from './model';

/**
 * A digest must be in the spec to move `metadata.generation`. A health check for a kind that does not exist is the one
 * place there that takes any text and has no effect.
 */
const CARRIER = { apiVersion: 'hookless.dev/v1', kind: 'WaveDigest' };

export function withDigest(kustomization: FluxKustomization, digest: string): FluxKustomization {
  const { spec } = kustomization;
  const carrier = { ...CARRIER, current: `metadata.name == '${digest}'` };
  return { ...kustomization, spec: { ...spec, healthCheckExprs: [...(spec.healthCheckExprs ?? []), carrier] } };
}

/** The Kustomization as it would be without its digest, which only repeats that the wave's files changed. */
export function withoutDigest(kustomization: KubeObject): KubeObject {
  const checks = listAt(kustomization, 'spec', 'healthCheckExprs');
  const others = checks.filter((check) => stringAt(check, 'kind') !== CARRIER.kind);
  if (others.length === 0) return withoutField(kustomization, ['spec', 'healthCheckExprs']);
  return { ...kustomization, spec: { ...(field(kustomization, 'spec') as object), healthCheckExprs: others } };
}
