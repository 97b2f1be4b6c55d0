import { Construct, type IConstruct } from 'constructs';
import { HooklessError } from '../base/problems';
import { DROPPED_DEPENDENCIES, placeOf } from './marks';

/**
 * Stops synth from inferring that any object in `dependent` needs any object in `targets`. It is the opposite of
 * `addDependency`, for a guess that `hookless graph` shows to be wrong. What the lock remembers stays in its wave.
 */
export function dropDependency(dependent: IConstruct, ...targets: IConstruct[]): void {
  if (targets.length === 0 || ![dependent, ...targets].every((item) => Construct.isConstruct(item))) {
    throw new HooklessError({
      place: Construct.isConstruct(dependent) ? `${placeOf(dependent)} (dropDependency)` : 'dropDependency',
      message: 'it takes the construct that waits, and then one or more that it waits for',
      fix: "give constructs and not names; a HelmChart's come from chart.object(kind, name)",
    });
  }
  const { root } = dependent.node;
  const dropped = DROPPED_DEPENDENCIES.get(root) ?? [];
  for (const target of targets) dropped.push({ source: dependent, target });
  DROPPED_DEPENDENCIES.set(root, dropped);
}
