import { getOrAdd, groupBy } from '../../base/collections';
import { goesLast, isClaim, isPassive } from '../../manifest/kinds';
import { isKind } from '../../manifest/object';
import type { Dependency, Resource } from '../model';
import { type Edge, YIELDS } from './edge';
import { objectAt } from './settle';

export interface AppObjects {
  /** By logical key. */
  readonly resources: ReadonlyMap<string, Resource>;
  /** For each PersistentVolumeClaim, the workloads of its release that start a pod with it. */
  readonly claimConsumers: ReadonlyMap<string, readonly string[]>;
  readonly sharedRelease: string;
}

/** What there is to wait for in the construct that something depends on. */
interface Targets {
  /** Its objects, one list for each release. */
  readonly groups: readonly string[][];
  /** A PersistentVolumeClaim may bind only once a pod mounts it, so its first consumer is awaited in its place. */
  readonly claimConsumers: readonly string[];
}

/** The edges that users asked for with `addDependency`. Each end of an edge lies within one release. */
export function declaredEdges(dependencies: readonly Dependency[], app: AppObjects): Edge[] {
  // Dependencies on one construct share their targets, so that the graph can share one node for them.
  const targetsByConstruct = new Map<readonly string[], Targets>();
  return dependencies.flatMap((dependency): Edge[] => {
    const { from, to, reason } = dependency;
    if (reason) return [{ from, to, ...reason, yields: YIELDS.never }];

    const targets = getOrAdd(targetsByConstruct, to, () => targetsAmong(to, app));

    // The shared release waits for nothing, since the others wait for it.
    const sources = dependency.from.filter((key) => app.resources.get(key)?.release !== app.sharedRelease);
    return splitByRelease(sources, app).flatMap((group) => edgesFrom(group, targets, dependency, app));
  });
}

function targetsAmong(keys: readonly string[], app: AppObjects): Targets {
  const inApp = keys.filter((key) => app.resources.has(key));
  // An Ingress, a CronJob and the like are awaited only if the construct has nothing else.
  const essential = inApp.filter((key) => !goesLast(objectAt(key, app.resources)));
  const awaited = essential.length > 0 ? essential : inApp;

  const awaitedKeys = new Set(awaited);
  const claimConsumers: string[] = [];
  for (const key of awaited) {
    const consumers = app.claimConsumers.get(key);
    if (consumers && !consumers.some((consumer) => awaitedKeys.has(consumer))) claimConsumers.push(consumers[0]);
  }

  const withoutClaims = awaited.filter((key) => !isClaim(objectAt(key, app.resources)));
  return { groups: splitByRelease(withoutClaims, app), claimConsumers };
}

/** The edges of one dependency that start in one release. */
function edgesFrom(sources: readonly string[], targets: Targets, dependency: Dependency, app: AppObjects): Edge[] {
  // Workloads must wait. The configs, Services and RBAC beside them wait only where that makes no cycle.
  const active = sources.filter((key) => !isPassive(objectAt(key, app.resources)));
  const mustWait = active.length > 0 ? active : sources;
  const mayWait = active.length > 0 ? sources.filter((key) => isPassive(objectAt(key, app.resources))) : [];

  const edges: Edge[] = [];
  for (const key of targets.claimConsumers) {
    edges.push({ from: mustWait, to: [key], needs: 'ready', why: 'waits for the claim of', yields: YIELDS.passive });
  }
  for (const to of targets.groups) {
    const needs = isStatefulSetOnItsService(sources, to, app) ? 'exist' : 'ready';
    const why = 'depends on';
    edges.push({ from: mustWait, to, needs, why, yields: dependency.soft ? YIELDS.parent : YIELDS.never });
    if (mayWait.length > 0) edges.push({ from: mayWait, to, needs, why, yields: YIELDS.passive });
  }
  return edges;
}

/** cdk8s-plus adds this dependency itself, and a headless Service has no readiness to wait for. */
function isStatefulSetOnItsService(sources: readonly string[], targets: readonly string[], app: AppObjects): boolean {
  if (sources.length !== 1 || !isKind(objectAt(sources[0], app.resources), 'StatefulSet', 'apps')) return false;
  return targets.every((key) => isKind(objectAt(key, app.resources), 'Service'));
}

function splitByRelease(keys: readonly string[], { resources }: AppObjects): string[][] {
  const inApp = keys.filter((key) => resources.has(key));
  return [...groupBy(inApp, (key) => resources.get(key)?.release).values()];
}
