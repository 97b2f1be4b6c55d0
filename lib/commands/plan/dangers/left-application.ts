import { listSome } from '../../../base/text';
import { annotationList, HOOKLESS } from '../../../manifest/annotations';
import { describe, identityOf } from '../../../manifest/object';
import { appliesRelease } from '../../../output/read/applications';
import { isPruned } from '../pruning';
import type { DangerContext, FoundDanger } from './danger';

/** A release that leaves a shared Application which stays. Synth refuses that, but a revert does not ask synth. */
export function* leftApplications(context: DangerContext): Iterable<FoundDanger> {
  const { before, after } = context;
  for (const { before: application, after: next } of context.differences) {
    if (!application?.position.wiring || !next) continue;
    const { object } = application;
    const leaving = annotationList(object, HOOKLESS.releases).filter(
      (release) => !appliesRelease(next.object, release),
    );
    if (leaving.length === 0) continue;

    const entries = leaving.flatMap((release) => before.inRelease(release));
    const exposed = entries.filter((entry) => after.get(entry.key) && isPruned(entry, context));
    if (exposed.length === 0) continue;
    const objects = listSome(exposed.map((entry) => describe(entry.object)));
    yield {
      kind: 'recreated',
      subject: identityOf(object),
      message: `${describe(object)} no longer applies ${leaving.join(', ')}, and may prune before another takes over: ${objects}`,
      fix: 'give the Application a new name in the same commit, or call handOver() on the release and let that deploy first',
    };
  }
}
