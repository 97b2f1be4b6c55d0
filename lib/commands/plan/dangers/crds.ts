import { listSome } from '../../../base/text';
import { schemaOf, undeclaredFields, versionNames, versionOf } from '../../../manifest/crd-schema';
import { isCrd } from '../../../manifest/kinds';
import { describe, formatPath, identityOf, type KubeObject } from '../../../manifest/object';
import type { Entry } from '../../../output/read/snapshot';
import { listEntries } from './commit';
import type { DangerContext, FoundDanger } from './danger';
import { objectsDefinedBy } from './users';

/** A new version of a CRD that no longer takes the objects of its kind, in whichever release they are. */
export function* narrowedCrds(context: DangerContext): Iterable<FoundDanger> {
  for (const { before, after } of context.differences) {
    if (!before || !after || !isCrd(after.object)) continue;
    const objects = objectsDefinedBy(after.object, context.after);
    const ofVersions = unservedObjects(after.object, objects) ?? perhapsStored(before.object, after.object);
    if (ofVersions) yield ofVersions;
    const ofFields = droppedFields(before.object, after.object, objects);
    if (ofFields) yield ofFields;
  }
}

function unservedObjects(crd: KubeObject, objects: readonly Entry[]): FoundDanger | undefined {
  const served = versionNames(crd, 'served');
  const unserved = objects.filter(({ object }) => !served.includes(versionOf(object)));
  if (unserved.length === 0) return undefined;
  const versions = listSome(unserved.map(({ object }) => versionOf(object)));
  return {
    kind: 'version-dropped',
    subject: identityOf(crd),
    message: `${describe(crd)} no longer serves ${versions}, which blocks the waves of ${listEntries(unserved)}`,
    fix: `move those objects to a version that it serves (${served.join(', ')}), or keep the old CRD`,
  };
}

/** The API server remembers every version that was ever the storage version, and git does not say which those are. */
function perhapsStored(before: KubeObject, after: KubeObject): FoundDanger | undefined {
  // The loss of the present storage version is sure to be refused, and is reported as that.
  const accountedFor = [...versionNames(after), ...versionNames(before, 'storage')];
  const dropped = versionNames(before).filter((version) => !accountedFor.includes(version));
  if (dropped.length === 0) return undefined;
  const versions = dropped.join(', ');
  const lookUp = `kubectl get crd ${after.metadata.name} -o jsonpath={.status.storedVersions}`;
  return {
    kind: 'version-dropped',
    subject: identityOf(after),
    message: `${describe(after)} loses ${versions}; if the cluster ever stored objects so, the API server rejects it, which blocks its wave and every later one`,
    fix: `accept this if "${lookUp}" does not list ${versions}; otherwise migrate the stored objects and correct that list first`,
  };
}

function droppedFields(before: KubeObject, after: KubeObject, objects: readonly Entry[]): FoundDanger | undefined {
  const fields: string[] = [];
  const affected: Entry[] = [];
  for (const entry of objects) {
    const { object } = entry;
    const undeclaredIn = (crd: KubeObject): string[] =>
      undeclaredFields(object, schemaOf(crd, versionOf(object))).map(formatPath);
    const undeclaredBefore = undeclaredIn(before);
    const dropped = undeclaredIn(after).filter((path) => !undeclaredBefore.includes(path));
    fields.push(...dropped);
    if (dropped.length > 0) affected.push(entry);
  }
  if (affected.length === 0) return undefined;
  return {
    kind: 'field-dropped',
    subject: identityOf(after),
    message: `${describe(after)} drops or retypes ${listSome(fields, 3)}, so the API server rejects ${listEntries(affected)}, which blocks their waves`,
    fix: 'change those objects to fit the new schema, or keep the old CRD',
  };
}
