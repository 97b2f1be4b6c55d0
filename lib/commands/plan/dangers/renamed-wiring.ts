import { listSome } from '../../../base/text';
import { describe, identityOf } from '../../../manifest/object';
import { ENTRY_FILE } from '../../../output/layout';
import { waveOfKustomization } from '../../../output/read/kustomizations';
import { exposedByRename, removalDeletesObjects } from '../pruning';
import type { DangerContext, FoundDanger } from './danger';

/** Synth refuses this, but a revert or a lost lock gets past synth. The objects' own files need not differ at all. */
export function* renamedKustomizations(context: DangerContext): Iterable<FoundDanger> {
  for (const { before, after } of context.differences) {
    if (!before?.position.wiring || after) continue;
    const exposed = exposedByRename(before, context);
    if (exposed.length === 0) continue;
    const objects = listSome(exposed.map(({ object }) => describe(object)));
    yield {
      kind: 'recreated',
      subject: identityOf(before.object),
      message: `${describe(before.object)} gives way to one of another name or namespace, and may delete ${objects} first`,
      fix: 'call handOver(app) and let that commit deploy; rename the wiring in the next',
    };
  }
}

/** Every wave depends on the entry by name, and nothing in the output applies the entry. */
export function* renamedEntry(context: DangerContext): Iterable<FoundDanger> {
  const { differences } = context;
  const oldEntry = differences.find(({ before, after }) => before?.file === ENTRY_FILE && !after)?.before;
  const newEntry = differences.find(({ before, after }) => after?.file === ENTRY_FILE && !before)?.after;
  if (!oldEntry || !newEntry) return;

  const waves = differences.flatMap(({ after }) => (after?.position.wiring && waveOfKustomization(after.object)) || []);
  const releases = listSome(waves.map(({ release }) => release));
  const { name, namespace } = oldEntry.object.metadata;
  const stall = `no wave of ${releases} is applied until ${describe(newEntry.object)} exists, in place of ${name}`;
  const danger = { kind: 'entry-renamed', subject: identityOf(oldEntry.object) } as const;
  if (removalDeletesObjects(oldEntry, context)) {
    yield {
      ...danger,
      message: `${stall}; and to delete that may delete every wave and its objects`,
      fix: "set the old entry's deletionPolicy to Orphan and let that commit deploy first",
    };
    return;
  }
  yield {
    ...danger,
    message: stall,
    fix: `unless a Kustomization of your own applies ${ENTRY_FILE}, apply it as you merge, then run "kubectl delete kustomizations.kustomize.toolkit.fluxcd.io -n ${namespace} ${name}"; accept this once that is arranged`,
  };
}
