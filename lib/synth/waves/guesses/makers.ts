import { getOrAdd, groupBy } from '../../../base/collections';
import { goesLast } from '../../../manifest/kinds';
import { logicalKey } from '../../../manifest/logical-name';
import { isKind, objectKey, typeOf } from '../../../manifest/object';
import type { Resource } from '../../model';
import { type Cause, YIELDS } from '../edge';
import type { EdgeList } from '../edge-list';
import { type AppIndex, isAnnotatedLater, isInTable, namespaceOf, syncWaveOf } from './app-index';
import type { Rights } from './rights';
import { specNamesOf, vendorOf } from './spec-names';

const COMPANION = { needs: 'exist', yields: YIELDS.companion, guess: true } as const;
const SIBLING: Cause = { ...COMPANION, why: 'seems to make a Secret, and its operator may need' };
const ACCOUNT: Cause = { ...COMPANION, why: 'seems to make a Secret, and its pods may need' };

/**
 * An operator also finds things by a default name, a selector or a reference that points the other way. In one wave
 * they are there. So a custom resource that goes earlier, since it seems to make a Secret, brings them along.
 */
export function addMakerEdges(custom: readonly Resource[], index: AppIndex, rights: Rights, list: EdgeList): void {
  const awaitedGroups = list.edges.filter(({ guess, needs }) => guess && needs === 'ready').map(({ to }) => to);
  const awaited = new Set([...new Set(awaitedGroups)].flat());
  const unknown = custom.filter(({ object }) => !isInTable(object) && !goesLast(object));
  const makers = unknown.filter(({ object }) => awaited.has(logicalKey(object)));
  if (makers.length === 0) return;

  const movable = unknown.filter((resource) => !namesService(resource, index));
  const families = groupBy(movable, familyOf);
  const spareAccounts = groupBy(
    index.resources.filter((other) => isKind(other.object, 'ServiceAccount') && index.readersOf(other).length === 0),
    placeOf,
  );
  // Makers that are alike share their lists, which keeps the graph linear.
  const shared = new Map<string, readonly Resource[]>();
  for (const maker of makers) {
    const type = typeOf(maker.object);
    const siblings = getOrAdd(shared, `siblings ${maker.release} ${type} ${syncWaveOf(maker)}`, () => {
      const family = families.get(familyOf(maker)) ?? [];
      return family.filter((other) => typeOf(other.object) !== type && !isAnnotatedLater(other, maker));
    });
    list.addWithinRelease(maker, siblings, SIBLING);

    const accounts = getOrAdd(shared, `accounts ${placeOf(maker)}`, () => {
      const spare = spareAccounts.get(placeOf(maker)) ?? [];
      return [...spare, ...spare.flatMap(({ object }) => rights.roles.bindingsByAccount.get(objectKey(object)) ?? [])];
    });
    list.addWithinRelease(maker, accounts, ACCOUNT);
  }
}

/** Such a resource would take the pods behind the Service with it, perhaps ahead of their migration. */
function namesService({ object }: Resource, index: AppIndex): boolean {
  return specNamesOf(object).some(
    ({ name, namespace, path }) => path[0] !== 'metadata' && index.service(namespace ?? namespaceOf(object), name),
  );
}

function familyOf({ release, object }: Resource): string {
  return `${release} ${vendorOf(object.apiVersion)}`;
}

function placeOf({ release, object }: Resource): string {
  return `${release} ${namespaceOf(object)}`;
}
