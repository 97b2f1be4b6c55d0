import { isEarlierRevision } from '../../manifest/logical-name';
import { isKind } from '../../manifest/object';
import type { Wave } from '../../synth/model';
import type { HealthCheckExpr } from './model';

/** Flux takes these for healthy while they have no status yet, which is just when their Secret is still missing. */
const READY_BY_CONDITION = [
  { kind: 'ExternalSecret', group: 'external-secrets.io' },
  { kind: 'Certificate', group: 'cert-manager.io' },
];
const IS_READY = "has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')";
const IS_BOUND = "has(status.phase) && status.phase == 'Bound'";

export function healthChecks({ resources, idleClaims }: Wave): HealthCheckExpr[] {
  const checks: HealthCheckExpr[] = [];
  for (const { kind, group } of READY_BY_CONDITION) {
    const objects = resources.map(({ object }) => object).filter((object) => isKind(object, kind, group));
    if (objects.length === 0) continue;
    // The provider may have destroyed the version behind an earlier revision, which no new pod needs.
    const earlierRevisions = objects.filter(isEarlierRevision).map(({ metadata }) => metadata.name);
    checks.push({ apiVersion: objects[0].apiVersion, kind, current: exempting(earlierRevisions, IS_READY) });
  }
  // A PersistentVolumeClaim that no pod mounts may stay Pending for ever.
  if (idleClaims.length > 0) {
    checks.push({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', current: exempting(idleClaims, IS_BOUND) });
  }
  return checks;
}

/** A CEL condition that the objects of these names always meet. */
function exempting(names: readonly string[], condition: string): string {
  if (names.length === 0) return condition;
  const quoted = names.map((name) => JSON.stringify(name));
  return `metadata.name in [${quoted.join(', ')}] || (${condition})`;
}
