import { append, groupBy } from '../../../base/collections';
import { listSome } from '../../../base/text';
import { isClaim } from '../../../manifest/kinds';
import { logicalName } from '../../../manifest/logical-name';
import { isKind, type KubeObject, typeOf } from '../../../manifest/object';
import { podSpecsOf } from '../../../manifest/pods';
import { destroysData } from '../../../manifest/projects/table';
import type { Entry } from '../../../output/read/snapshot';
import { createdEntries, listEntries } from './commit';
import type { DangerContext, FoundDanger } from './danger';

interface Move {
  readonly from: Entry;
  readonly namespace: string;
  readonly isPruned: boolean;
}

/** Nothing moves between namespaces: the old objects go, and new ones start from nothing under other DNS names. */
export function* changedNamespaces(context: DangerContext): Iterable<FoundDanger> {
  for (const [namespace, moves] of movesByNamespace(context)) {
    const pruned = moves.filter(({ isPruned }) => isPruned).map(({ from }) => from);
    const left = moves.filter(({ isPruned }) => !isPruned).map(({ from }) => from);
    const services = pruned.filter(({ object }) => isKind(object, 'Service'));
    const hosts = services.map(({ object }) => `${object.metadata.name}.${namespace}.svc`);

    const effects: string[] = [];
    if (pruned.length > 0) effects.push(`the merge deletes ${listEntries(pruned)}`);
    if (hosts.length > 0) effects.push(`clients no longer reach ${listSome(hosts, 3)}`);
    if (left.length > 0) effects.push(`it leaves behind ${listEntries(left)}`);
    const destinations = listSome(moves.map((move) => move.namespace));
    yield {
      kind: 'namespace-changed',
      subject: { group: '', kind: 'Namespace', namespace: '', name: namespace },
      message: `objects of namespace ${namespace} start anew in ${destinations}: ${effects.join('; ')}`,
      fix: 'keep the namespace, or add a second release in the new one, move the data and the clients, and then remove the old one',
    };
  }
}

function movesByNamespace(context: DangerContext): Map<string, Move[]> {
  const createdByName = groupBy(createdEntries(context), withoutNamespace);
  const moves = new Map<string, Move[]>();
  for (const { change, before, after } of context.differences) {
    if (!before || after || !change.namespace || !isMissed(before.object)) continue;
    const namespace = createdByName.get(withoutNamespace(before))?.[0].object.metadata.namespace;
    if (namespace) append(moves, change.namespace, { from: before, namespace, isPruned: change.action === 'prune' });
  }
  return moves;
}

function withoutNamespace({ object, position }: Entry): string {
  return `${position.release}/${typeOf(object)}/${logicalName(object)}`;
}

/** A monitor, a binding or a dashboard works as well from its new namespace. */
function isMissed(object: KubeObject): boolean {
  return podSpecsOf(object).length > 0 || isKind(object, 'Service') || isClaim(object) || destroysData(object) === true;
}
