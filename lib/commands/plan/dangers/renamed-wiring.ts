import { listSome } from '../../../base/text';
import { describe, identityOf } from '../../../manifest/object';
import { exposedByRename } from '../pruning';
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
