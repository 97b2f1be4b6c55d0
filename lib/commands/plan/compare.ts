import { compareText } from '../../manifest/kinds';
import { isEarlierRevision, isRevision, logicalKey } from '../../manifest/logical-name';
import { keyOf, parseKey, withoutField } from '../../manifest/object';
import type { Entry, Snapshot } from '../../output/read/snapshot';
import { created, removed, replaced, updated } from './changes';
import type { Difference, Sides } from './difference';
import type { Change } from './model';

/** Entries by their object's key. */
type Entries = ReadonlyMap<string, Entry>;

/** Everything that differs, by release and wave. Only files that differ are parsed for this. */
export function compare(sides: Sides): Difference[] {
  const newEntries = differingEntries(sides.after, sides.before);
  const oldEntries = withoutIgnoredNamespaces(differingEntries(sides.before, sides.after), newEntries);
  const inUse = versionsInUse(oldEntries);
  const nowInUse = new Set(versionsInUse(newEntries).values());
  const replacedKeys = new Set<string>();
  const differences: Difference[] = [];

  for (const entry of newEntries.values()) {
    const oldVersion = oldEntries.get(entry.key);
    const update = oldVersion && updated(oldVersion, entry, sides);
    const predecessor = nowInUse.has(entry) ? predecessorOf(entry, inUse, newEntries) : undefined;
    // That an object is deleted and created again matters more than which one it follows.
    if (predecessor && !replacedKeys.has(predecessor.key) && !update?.whyRecreated) {
      const circumstances = { predecessorStays: newEntries.has(predecessor.key), isRollback: oldVersion !== undefined };
      differences.push(replaced(predecessor, entry, circumstances, sides));
      replacedKeys.add(predecessor.key);
    } else if (!oldVersion) {
      differences.push(created(entry));
    } else if (update) {
      differences.push(update);
    }
  }
  for (const entry of oldEntries.values()) {
    if (!newEntries.has(entry.key) && !replacedKeys.has(entry.key)) differences.push(removed(entry, sides));
  }
  return differences.sort((a, b) => inReportOrder(a.change, b.change));
}

function differingEntries(snapshot: Snapshot, other: Snapshot): Entries {
  const entries = snapshot.filesNotIn(other).flatMap((path) => snapshot.entriesIn(path));
  return new Map(entries.map((entry) => [entry.key, entry]));
}

/** A cluster-wide object that had a namespace in the output is the same one without: the cluster ignored it. */
function withoutIgnoredNamespaces(oldEntries: Entries, newEntries: Entries): Entries {
  const entries = new Map<string, Entry>();
  for (const entry of oldEntries.values()) {
    const key = keyOf({ ...parseKey(entry.key), namespace: '' });
    const isCorrected = newEntries.has(key) && !oldEntries.has(key) && entry.position.release !== undefined;
    if (isCorrected) entries.set(key, { ...entry, key, object: withoutField(entry.object, ['metadata', 'namespace']) });
    else entries.set(entry.key, entry);
  }
  return entries;
}

/** For each name without its hash, the object that is in use. */
function versionsInUse(entries: Entries): Map<string, Entry> {
  const inUse = new Map<string, Entry>();
  for (const entry of entries.values()) {
    if (isEarlierRevision(entry.object)) continue;
    const key = logicalKey(entry.object);
    // A plain copy shares its logical name with the current revision, which is the one that pods use.
    if (isRevision(entry.object) || !inUse.has(key)) inUse.set(key, entry);
  }
  return inUse;
}

/** The Job or revision of another name whose place this entry takes. */
function predecessorOf(entry: Entry, inUse: ReadonlyMap<string, Entry>, newEntries: Entries): Entry | undefined {
  const previous = inUse.get(logicalKey(entry.object));
  if (!previous || previous.key === entry.key) return undefined;
  // Only a revision takes the place of something that stays in the output.
  if (newEntries.has(previous.key) && !isRevision(entry.object)) return undefined;
  return previous;
}

function inReportOrder(a: Change, b: Change): number {
  return (
    sectionOf(a) - sectionOf(b) ||
    compareText(a.release ?? '', b.release ?? '') ||
    (a.wave ?? 0) - (b.wave ?? 0) ||
    compareText(a.kind, b.kind) ||
    compareText(a.namespace, b.namespace) ||
    compareText(a.logicalName ?? a.name, b.logicalName ?? b.name) ||
    compareText(a.name, b.name)
  );
}

/** Releases, then plain charts, then the wiring. */
function sectionOf({ release, wiring }: Change): number {
  if (release !== undefined) return 0;
  return wiring ? 2 : 1;
}
