import { isCrd, isCustomResource } from '../../../manifest/kinds';
import { isEarlierRevision, logicalIdentity } from '../../../manifest/logical-name';
import { describe, identityOf, type KubeObject, typeOf } from '../../../manifest/object';
import { addedFacts, factsAnnotator } from '../../../manifest/projects/added';
import { madeBy } from '../../../manifest/projects/made';
import { destroysData } from '../../../manifest/projects/table';
import type { Entry, Snapshot } from '../../../output/read/snapshot';
import { createdEntries, leftEntries, listEntries, prunedIn } from './commit';
import type { DangerContext, FoundDanger } from './danger';
import { objectsDefinedBy, usersIn } from './users';

const DELETED_WITH = new Map([
  ['PersistentVolumeClaim', 'its volume and data, unless the volume is retained'],
  ['PersistentVolume', "the cluster's link to its storage"],
  ['Namespace', 'everything in it'],
  ['CustomResourceDefinition.apiextensions.k8s.io', 'every object of its kind'],
]);

const PROTECT_FIRST = 'protect it with configure(construct, { protect: true }) and let that commit deploy first';

export function* deletedData(context: DangerContext): Iterable<FoundDanger> {
  for (const difference of context.differences) {
    const deleted = difference.whyRecreated ? difference.before : prunedIn(difference);
    if (!deleted || deleted.position.wiring || isEarlierRevision(deleted.object)) continue;
    const { object } = deleted;
    const loss = isCustomResource(object) ? lossOfCustom(deleted, context.after) : lossOfBuiltIn(object, context.after);
    if (loss) yield { kind: 'data-deleted', subject: logicalIdentity(object), ...loss };
  }
}

type Loss = Pick<FoundDanger, 'message' | 'fix'>;

function lossOfBuiltIn(object: KubeObject, output: Snapshot): Loss | undefined {
  const loss = DELETED_WITH.get(typeOf(object));
  if (loss === undefined) return undefined;
  const contents = contentsOf(object, output);
  const examples = contents.length > 0 ? `, such as ${listEntries(contents)}` : '';
  return { message: `${describe(object)} is deleted, and with it ${loss}${examples}`, fix: PROTECT_FIRST };
}

function contentsOf(object: KubeObject, output: Snapshot): Entry[] {
  if (isCrd(object)) return objectsDefinedBy(object, output);
  return object.kind === 'Namespace' ? output.inNamespace(object.metadata.name) : [];
}

function lossOfCustom({ object, position }: Entry, output: Snapshot): Loss | undefined {
  const holdsData = destroysData(object) ?? destroysData(withLatestEntry(object, output));
  if (holdsData === false) return undefined;
  if (holdsData) return { message: `${describe(object)} is deleted, and with it its data`, fix: PROTECT_FIRST };

  const message = `${describe(object)} is deleted, and its kind is not known to hold no data`;
  const fix = `if it holds some, ${PROTECT_FIRST}; if not, accept this`;
  // The app's entries do not reach a plain chart.
  if (position.release === undefined) return { message, fix };
  const { group, kind } = identityOf(object);
  const entry = `{ group: '${group}', kind: '${kind}', holdsData: false }`;
  return { message, fix: `${fix}, and for the next time add ${entry} to the app's kinds` };
}

/** An entry that the app gains in this very commit is only on the objects of its kind in the new output. */
function withLatestEntry(object: KubeObject, output: Snapshot): KubeObject {
  const sibling = [...output.ofKind(object.kind).values()].find((entry) => typeOf(entry.object) === typeOf(object));
  const facts = sibling && addedFacts(sibling.object);
  return facts ? factsAnnotator([facts])(object) : object;
}

/** Protection saves the data of a renamed database, but not its clients from an empty one. */
export function* leftData(context: DangerContext): Iterable<FoundDanger> {
  const created = createdEntries(context);
  for (const left of leftEntries(context)) {
    const { object } = left;
    // Of an unknown kind, it is protected because the user thinks so.
    if (!isCustomResource(object) || destroysData(object) === false) continue;
    const successors = created.filter((entry) => takesPlaceOf(left, entry));
    if (successors.length === 0) continue;

    const offered = successors.flatMap((entry) => [identityOf(entry.object), ...madeBy(entry.object)]);
    const clients = offered.flatMap((target) => usersIn(context.after, target));
    const forWhom = clients.length > 0 ? `, for ${listEntries(clients)}` : '';
    yield {
      kind: 'data-left',
      subject: identityOf(object),
      message: `${describe(object)} is left behind with its data, and ${listEntries(successors)} starts without it${forWhom}`,
      fix: 'keep the old name and namespace, or copy the data; accept this if the new one is meant to start empty',
    };
  }
}

/** A release that is renamed usually keeps its namespace, and one that moves keeps its objects' names. */
function takesPlaceOf(old: Entry, { object, position }: Entry): boolean {
  if (typeOf(object) !== typeOf(old.object)) return false;
  const { name, namespace } = old.object.metadata;
  const isNeighbour = namespace !== undefined && object.metadata.namespace === namespace;
  return position.release === old.position.release || isNeighbour || object.metadata.name === name;
}
