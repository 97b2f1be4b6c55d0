import { append } from '../../collections';
import type { Lock, RevisionEntry } from '../../lock/lock';
import { isFilledInCluster } from '../../manifest/catalog';
import { logicalKey } from '../../manifest/logical-name';
import { describe, identityOf, keyOf, type KubeObject, objectKey } from '../../manifest/object';
import { referencesOf } from '../../manifest/references';
import { didYouMean } from '../../problems';
import type { Resource } from '../model';
import type { Deployed } from '../moves';
import { type Renamed, referenceRewriter } from '../rename';
import type { Report } from '../report';
import { contentOf } from './content';
import { plainCopy, revisionObject } from './objects';
import { recordOf } from './records';
import { retain } from './retention';

export interface RevisionContext {
  readonly ledger: Lock['revisions'];
  readonly deployed: ReadonlyMap<string, Deployed>;
  readonly releases: ReadonlySet<string>;
  readonly records: boolean;
}

/** Turns each revisioned ConfigMap into its retained revisions, and points every reference at the current one. */
export function applyRevisions(
  resources: readonly Resource[], context: RevisionContext, report: Report,
): { resources: Resource[]; ledger: Lock['revisions'] } {
  const byKey = new Map(resources.map((resource) => [logicalKey(resource.object), resource]));
  const consumers = consumersByConfig(resources);
  const ledger = new Map<string, RevisionEntry[]>();
  const emitted: Resource[] = [];
  const renames: Renamed[] = [];

  const emit = (id: string, config: Resource, entries: RevisionEntry[], declared: boolean): string[] => {
    ledger.set(id, entries);
    const objects = entries.flatMap((entry, index) => {
      const current = declared && index === 0;
      const revision = revisionObject(config.object, entry, current);
      return context.records ? [revision, recordOf(revision, config.object.metadata.name, entry, current)] : [revision];
    });
    const underPlainName = config.revisioned?.keepPlainName ? entries[0] : entries.find(({ adopted }) => adopted);
    if (underPlainName && (declared || !byKey.has(objectKey(config.object)))) objects.push(plainCopy(config.object, underPlainName));
    emitted.push(...objects.map((object) => ({ object, release: config.release, place: config.place })));
    return objects.filter(({ kind }) => kind === 'ConfigMap').map(({ metadata }) => metadata.name);
  };

  for (const config of resources) {
    if (!config.revisioned) continue;
    const { namespace, name } = config.object.metadata;
    const [id, key] = [`${namespace}/${name}`, objectKey(config.object)];
    const before = context.deployed.get(key);
    const entries = retain(context.ledger.get(id) ?? [], {
      content: contentOf(config.object),
      options: config.revisioned,
      consumers: consumers.get(key) ?? [],
      adopting: before !== undefined && !before.hashed,
    }, (workload) => byKey.has(workload));
    checkConfig(config, entries, report);
    const all = emit(id, config, entries, true);
    renames.push({ identity: identityOf(config.object), current: all[0], all });
  }

  // Configs that left the source, or turned back into plain ConfigMaps, while pods may still mount them.
  for (const [id, known] of context.ledger) {
    if (ledger.has(id)) continue;
    const entries = retain(known, undefined, (workload) => byKey.has(workload));
    if (entries.length === 0) continue;
    const [namespace, name] = id.split('/');
    const object: KubeObject = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace } };
    const users = entries.flatMap((entry) => entry.consumers).map((workload) => byKey.get(workload)?.release);
    const release = [byKey.get(objectKey(object))?.release, context.deployed.get(objectKey(object))?.release, ...users]
      .find((candidate) => candidate !== undefined && context.releases.has(candidate)) as string;
    emit(id, { object, release, place: `${release} (retained revisions of ${id})` }, entries, false);
  }

  const rewrite = referenceRewriter(renames);
  const others = resources.filter(({ revisioned }) => !revisioned).map((resource) => ({ ...resource, object: rewrite(resource.object) }));
  return { resources: [...others, ...emitted], ledger };
}

function consumersByConfig(resources: readonly Resource[]): Map<string, string[]> {
  const consumers = new Map<string, string[]>();
  for (const { object } of resources) {
    for (const reference of referencesOf(object)) {
      if (reference.kind === 'ConfigMap' && reference.need !== 'named') append(consumers, keyOf(reference), logicalKey(object));
    }
  }
  return consumers;
}

function checkConfig({ object, place, revisioned }: Resource, entries: readonly RevisionEntry[], { errors }: Report): void {
  const { length } = object.metadata.name;
  if (length > 63) {
    const message = `${describe(object)}: the name has ${length} characters, and as a label on its revisions the limit is 63`;
    errors.push({ place, message, fix: `shorten it by ${length - 63}`, rule: 'invalid-name' });
  }
  if (isFilledInCluster(object)) {
    errors.push({ place, message: `${describe(object)} is filled in the cluster, but revisions are immutable`, fix: 'use a plain ConfigMap' });
  }
  const hashes = entries.map(({ hash }) => hash);
  for (const pin of revisioned?.pins?.filter((hash) => !hashes.includes(hash)) ?? []) {
    errors.push({
      place,
      message: `${describe(object)} pins the revision "${pin}", which the lock does not have`,
      fix: `${didYouMean(pin, hashes)}pin one of ${hashes.join(', ')}, or restore the revision's file from git history`,
    });
  }
}
