import { groupBy } from '../../base/collections';
import { isEarlierRevision } from '../../manifest/logical-name';
import { type KubeObject, typeOf } from '../../manifest/object';
import { factsOf, readyConditionOf } from '../../manifest/projects/table';
import type { Wave } from '../../synth/model';
import type { HealthCheckExpr } from './model';

const IS_BOUND = "has(status.phase) && status.phase == 'Bound'";

/** Flux alone takes a custom resource for healthy while it has no status, and so has made nothing yet. */
export function healthChecks({ resources, idleClaims }: Wave): HealthCheckExpr[] {
  const known = resources.map(({ object }) => object).filter((object) => factsOf(object)?.ready);
  const byKind = groupBy(known, typeOf);
  const checks = [...byKind.values()].map(conditionCheck);
  // A PersistentVolumeClaim that no pod mounts may stay Pending for ever.
  if (idleClaims.length > 0) {
    const current = `${isAmong('metadata.name', idleClaims)} || (${IS_BOUND})`;
    checks.push({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', current });
  }
  return checks;
}

/** The objects are all of one kind. */
function conditionCheck(objects: readonly KubeObject[]): HealthCheckExpr {
  const { apiVersion, kind } = objects[0];
  const awaited = objects.filter(isAwaited);
  if (awaited.length === 0) return { apiVersion, kind, current: 'true' };

  const type = readyConditionOf(awaited[0]);
  const isReady = `has(status.conditions) && status.conditions.exists(c, c.type == '${type}' && c.status == 'True')`;
  const exempt = objects.filter((object) => !isAwaited(object));
  const current = exempt.length === 0 ? isReady : `${isOneOf(exempt, awaited)} || (${isReady})`;
  return { apiVersion, kind, current };
}

/** The provider may have destroyed the version behind an earlier revision, which no new pod needs. */
function isAwaited(object: KubeObject): boolean {
  return readyConditionOf(object) !== undefined && !isEarlierRevision(object);
}

/** A CEL condition that these objects meet, and none of the others. */
function isOneOf(objects: readonly KubeObject[], others: readonly KubeObject[]): string {
  const names = objects.map(({ metadata }) => metadata.name);
  const otherNames = new Set(others.map(({ metadata }) => metadata.name));
  if (!names.some((name) => otherNames.has(name))) return isAmong('metadata.name', names);
  const qualified = objects.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
  return isAmong("(metadata.namespace + '/' + metadata.name)", qualified);
}

function isAmong(expression: string, texts: readonly string[]): string {
  return `${expression} in [${texts.map((text) => JSON.stringify(text)).join(', ')}]`;
}
