import { append, groupBy } from '../../base/collections';
import { isTest } from '../../manifest/hooks';
import { goesLast, isClaim, isCrd, isCustomResource, isPassive } from '../../manifest/kinds';
import { isKind, type KubeObject } from '../../manifest/object';
import { type ReleaseEdges, releaseOf } from './between';
import { type Edge, YIELDS } from './edge';
import { type AppGraph, graphOf, objectAt, type ResourcesByKey } from './settle';

/** An arrangement only saves time, so it gives way before any need, even a guessed one. */
export const YIELDS_FIRST = Math.max(...Object.values(YIELDS)) + 1;

/**
 * Edges that keep a wait between releases short, since a wave waits as a whole and later waves follow it.
 *
 * They never put one workload or custom resource behind another. Either may need the other in a way that no manifest
 * shows, and then only a shared wave lets both turn ready.
 */
export function arrangeRelease(name: string, edges: ReleaseEdges, app: AppGraph, sharedRelease: string): Edge[] {
  const members = app.members.get(name) as ResourcesByKey;
  // The shared release has no workloads, so it is never long to wait for.
  const outward = edges.outward.filter(({ to }) => releaseOf(to, app) !== sharedRelease);
  const relevant = { ...edges, outward };
  return [...definitionsFirst(members, relevant), ...waitingLast(members, relevant)];
}

/** Puts the CRDs, classes and Namespaces that other releases wait for ahead of all that takes time. */
function definitionsFirst(members: ResourcesByKey, { inside, outward, awaited }: ReleaseEdges): Edge[] {
  const waiting = new Set(outward.flatMap(({ from }) => from));
  const definitions = [...awaited].filter((key) => isDefinition(objectAt(key, members)));
  if (definitions.length === 0) return [];
  const slow = new Set([...members.keys()].filter((key) => waiting.has(key) || takesTime(objectAt(key, members))));

  // A definition may itself need something slow, such as a pre-install Job. It then goes right behind that.
  const waves = graphOf(members.keys(), inside).latestNumbers(() => 0, 1);
  const waveOf = (key: string): number => waves.get(key) as number;
  const negatedWaves = graphOf(members.keys(), reversed(inside)).latestNumbers(
    (key) => (slow.has(key) ? -waveOf(key) : Infinity),
    0,
  );
  const latestSlowNeed = (key: string): number => -(negatedWaves.get(key) as number);

  const edges: Edge[] = [];
  for (const [wave, to] of groupBy(definitions, latestSlowNeed)) {
    const from = [...slow].filter((key) => waveOf(key) > wave);
    const why = 'would delay other releases, and so follows';
    if (from.length > 0) edges.push({ from, to, needs: 'ready', why, yields: YIELDS_FIRST });
  }
  return edges;
}

/** Puts an Ingress, a monitor or the like behind the rest of its release, if it waits for more than the rest does. */
function waitingLast(members: ResourcesByKey, { inside, outward, awaited }: ReleaseEdges): Edge[] {
  if (outward.length === 0) return [];
  const rest = essentialKeys(members, inside);
  const isWorthAWave = [...rest].some((key) => awaited.has(key) || takesTime(objectAt(key, members)));
  if (!isWorthAWave) return [];

  const groupsForRest = new Set(outward.filter(({ from }) => from.some((key) => rest.has(key))).map(({ to }) => to));
  const awaitedByRest = new Set([...groupsForRest].flat());
  const groups = [...new Set(outward.map(({ to }) => to))];
  const furtherGroups = new Set(groups.filter((to) => to.some((key) => !awaitedByRest.has(key))));
  const waiting = new Set(outward.filter(({ to }) => furtherGroups.has(to)).flatMap(({ from }) => from));

  const from = [...waiting].filter((key) => !isTest(objectAt(key, members)));
  // A PersistentVolumeClaim follows its pods by itself.
  const to = [...rest].filter((key) => !isClaim(objectAt(key, members)));
  if (from.length === 0 || to.length === 0) return [];
  return [{ from, to, needs: 'ready', why: 'waits for another release, and so follows', yields: YIELDS_FIRST }];
}

/** All but the objects that are known to hold nothing up: those that go last, and a Certificate only they use. */
function essentialKeys(members: ResourcesByKey, inside: readonly Edge[]): Set<string> {
  const ofLast = inside.filter(({ from }) => from.some((key) => goesLast(objectAt(key, members))));
  const neededByLast = new Set([...new Set(ofLast.map(({ to }) => to))].flat());
  const canWait = (key: string): boolean => {
    const object = objectAt(key, members);
    if (goesLast(object) || isTest(object)) return true;
    return isKind(object, 'Certificate', 'cert-manager.io') && neededByLast.has(key);
  };

  // What an essential object needs is essential too, and the lower number spreads along the edges.
  const marks = graphOf(members.keys(), inside).latestNumbers((key) => (canWait(key) ? 1 : 0), 0);
  return new Set([...members.keys()].filter((key) => marks.get(key) === 0));
}

/** Edges that share their targets become one, so that the result is no larger. */
function reversed(edges: readonly Edge[]): Edge[] {
  const dependents = new Map<readonly string[], string[]>();
  for (const { from, to } of edges) {
    for (const key of from) append(dependents, to, key);
  }
  return [...dependents].map(([from, to]) => ({ from, to, needs: 'exist', why: 'is needed by', yields: YIELDS.never }));
}

/** A custom class, such as a GatewayClass, is not one: it turns ready only under its controller. */
function isDefinition(object: KubeObject): boolean {
  if (isCrd(object) || isKind(object, 'Namespace')) return true;
  return object.kind.endsWith('Class') && !isCustomResource(object);
}

function takesTime(object: KubeObject): boolean {
  if (isCustomResource(object) || isClaim(object)) return true;
  return !isPassive(object) && !isDefinition(object);
}
