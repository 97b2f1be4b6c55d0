import { groupOf } from '../../../lib/manifest/object';
import { evaluate } from '../../support/flux-rules';
import type { LiveObject } from './api';

export interface HealthExpression {
  readonly apiVersion: string;
  readonly kind: string;
  readonly current: string;
  readonly inProgress?: string;
  readonly failed?: string;
}

export type Health = 'healthy' | 'waiting' | 'failed';

export function conditionOf(
  object: LiveObject,
  type: string,
): { status: string; reason?: string; message?: string } | undefined {
  return object.status?.conditions?.find((condition: { type: string }) => condition.type === type);
}

/** An object's health as Flux judges it. */
export function healthOf(object: LiveObject, expressions: readonly HealthExpression[] = []): Health {
  const { kind, metadata, spec = {}, status = {} } = object;
  const is = (type: string) => conditionOf(object, type)?.status === 'True';
  const when = (healthy: boolean) => (healthy ? 'healthy' : 'waiting');
  if (kind === 'Job') return is('Failed') ? 'failed' : when(is('Complete') || spec.suspend === true);

  if ((status.observedGeneration ?? metadata.generation) !== metadata.generation) return 'waiting';
  const custom = expressions.find(
    (entry) => entry.kind === kind && groupOf(entry.apiVersion) === groupOf(object.apiVersion),
  );
  if (custom) return customHealthOf(object, custom);

  if (metadata.deletionTimestamp) return 'waiting';
  const all = (wanted: number, ...fields: string[]) => when(fields.every((name) => (status[name] ?? 0) === wanted));
  switch (kind) {
    case 'Deployment':
      return status.observedGeneration
        ? all(spec.replicas, 'replicas', 'updatedReplicas', 'availableReplicas')
        : 'waiting';
    case 'StatefulSet':
      if (spec.updateStrategy.type === 'OnDelete') return 'healthy';
      return status.observedGeneration ? all(spec.replicas, 'replicas', 'updatedReplicas', 'readyReplicas') : 'waiting';
    case 'DaemonSet':
      return status.observedGeneration
        ? all(status.desiredNumberScheduled, 'updatedNumberScheduled', 'numberAvailable')
        : 'waiting';
    case 'Pod':
      return when(is('Ready') || status.phase === 'Succeeded');
    case 'PersistentVolumeClaim':
      return when(status.phase === 'Bound');
    case 'CustomResourceDefinition':
      return when(is('Established'));
    default:
      return is('Stalled') ? 'failed' : when(!is('Reconciling') && (is('Ready') || !conditionOf(object, 'Ready')));
  }
}

/** The first expression that holds decides. One that fails to evaluate leaves the object waiting. */
function customHealthOf(object: LiveObject, { inProgress, failed, current }: HealthExpression): Health {
  const verdicts: [string | undefined, Health][] = [
    [inProgress, 'waiting'],
    [failed, 'failed'],
    [current, 'healthy'],
  ];
  for (const [expression, health] of verdicts) {
    const holds = expression === undefined ? false : evaluate(expression, object);
    if (holds === undefined) return 'waiting';
    if (holds) return health;
  }
  return 'waiting';
}
