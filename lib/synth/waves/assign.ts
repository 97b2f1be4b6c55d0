import { append, groupBy, sortedUnique } from '../../base/collections';
import type { Report } from '../../base/report';
import type { Lock } from '../../lock/lock';
import type { Catalog } from '../../manifest/catalog';
import { compareText, isClaim } from '../../manifest/kinds';
import { logicalKey } from '../../manifest/logical-name';
import { keyOf } from '../../manifest/object';
import { startsPods } from '../../manifest/pods';
import { referencesOf } from '../../manifest/references';
import { hookEdges } from '../hooks/edges';
import type { Dependency, OutsideReason, ReleaseInput, Resource } from '../model';
import { annotatedOrder } from './annotated-order';
import { arrangeRelease } from './arrange';
import { adaptToReleases, splitByRelease } from './between';
import { declaredEdges } from './declared-edges';
import { doubtEdges } from './doubts';
import { withoutDropped } from './dropped-edges';
import { type Edge, yieldsToSyncWaves } from './edge';
import { inferredEdges } from './inferred-edges';
import { checkDepth, type Numbering } from './number';
import { numberApp } from './number-app';
import { explicitOrder } from './release-order';
import { type AppGraph, type ResourcesByKey, settle } from './settle';

export interface WaveInput {
  readonly releases: readonly ReleaseInput[];
  readonly resources: readonly Resource[];
  readonly dependencies: readonly Dependency[];
  readonly droppedDependencies?: readonly Dependency[];
  readonly catalog: Catalog<Resource>;
  readonly sharedRelease: string;
}

export interface ReleaseOrder extends Numbering {
  readonly dependsOn: readonly string[];
  readonly outsideReasons: readonly OutsideReason[];
  /** Keys of the PersistentVolumeClaims that no running pod of this release mounts. */
  readonly idleClaims: ReadonlySet<string>;
}

/**
 * Orders the objects within each release, and the waves of different releases among themselves.
 *
 * needs -> sync-waves -> arrangement for other releases -> numbers -> cycles of waves
 */
export function assignWaves(input: WaveInput, lock: Lock, report: Report): Map<string, ReleaseOrder> {
  const { releases, dependencies, droppedDependencies = [], catalog, sharedRelease } = input;
  const resources = sortedByLogicalKey(input.resources);
  const members = membersByRelease(resources, releases);
  const claimConsumers = consumersByClaim(resources);
  const app: AppGraph = { releases, resources, members, explicitOrder: explicitOrder(releases, members, report) };

  const fromHooks = [...members.values()].flatMap((ofRelease) => hookEdges([...ofRelease.values()]));
  const allInferred = [...inferredEdges([...resources.values()], catalog, sharedRelease), ...fromHooks];
  const inferred = withoutDropped(allInferred, droppedDependencies, report);
  const declared = declaredEdges(dependencies, { resources, claimConsumers, sharedRelease });
  const adapted = adaptToReleases([...inferred, ...declared], app, claimConsumers);
  const firmer = adapted.filter((edge) => !yieldsToSyncWaves(edge));
  const needs = settle(firmer, app, report);
  const weakGuesses = [...adapted.filter(yieldsToSyncWaves), ...doubtEdges(firmer, needs ?? firmer, app)];
  const ordered = needs && withSyncWaves(needs, weakGuesses, app, report);
  // After a cycle the objects stay unnumbered, so that the later steps can report their problems too.
  const edges = withArrangement(ordered ?? [], app, sharedRelease, report);
  const { numberings, reasonsByRelease } = numberApp(edges, app, lock);

  const orders = new Map<string, ReleaseOrder>();
  for (const release of releases) {
    const { name } = release;
    const numbering = numberings.get(name) as Numbering;
    checkDepth(release, numbering, report);
    const claims = [...(members.get(name) as ResourcesByKey)].filter(([, { object }]) => isClaim(object));
    orders.set(name, {
      ...numbering,
      dependsOn: sortedUnique(release.dependsOn ?? []),
      outsideReasons: reasonsByRelease.get(name) ?? [],
      idleClaims: new Set(claims.map(([key]) => key).filter((key) => !claimConsumers.has(key))),
    });
  }
  return orders;
}

/** `weakGuesses` have no say in the order of the sync-waves, and give way to it. */
function withSyncWaves(
  edges: readonly Edge[],
  weakGuesses: readonly Edge[],
  app: AppGraph,
  report: Report,
): readonly Edge[] | undefined {
  const added = [...splitByRelease(edges, app)].flatMap(([name, { inside }]) => {
    const members = app.members.get(name) as ResourcesByKey;
    return annotatedOrder(members, inside, report);
  });
  if (added.length === 0 && weakGuesses.length === 0) return edges;
  return settle([...edges, ...added, ...weakGuesses], app, report);
}

function withArrangement(
  edges: readonly Edge[],
  app: AppGraph,
  sharedRelease: string,
  report: Report,
): readonly Edge[] {
  const added = [...splitByRelease(edges, app)].flatMap(([name, own]) => arrangeRelease(name, own, app, sharedRelease));
  if (added.length === 0) return edges;
  // What is added gives way before anything else, so there is no cycle to report.
  return settle([...edges, ...added], app, report) as readonly Edge[];
}

/** Sorted, so that the order of the source does not decide which edge of a cycle gives way. */
function sortedByLogicalKey(resources: readonly Resource[]): ResourcesByKey {
  const entries = resources.map((resource) => [logicalKey(resource.object), resource] as const);
  return new Map(entries.sort(([a], [b]) => compareText(a, b)));
}

function membersByRelease(resources: ResourcesByKey, releases: readonly ReleaseInput[]): Map<string, ResourcesByKey> {
  const groups = groupBy(resources, ([, { release }]) => release);
  return new Map(releases.map(({ name }) => [name, new Map(groups.get(name))]));
}

/** For each PersistentVolumeClaim, the workloads of its release that start a pod with it. */
function consumersByClaim(resources: ResourcesByKey): Map<string, string[]> {
  const consumers = new Map<string, string[]>();
  for (const [key, { object, release }] of resources) {
    for (const reference of referencesOf(object)) {
      if (reference.kind !== 'PersistentVolumeClaim') continue;
      const claim = keyOf(reference);
      if (resources.get(claim)?.release === release && startsPods(object)) append(consumers, claim, key);
    }
  }
  return consumers;
}
