import { isCrd, isCustomResource, isJob, isPassive } from '../../../manifest/kinds';
import { isRevision } from '../../../manifest/logical-name';
import { describe, type Identity, identityOf, keyOf, type KubeObject } from '../../../manifest/object';
import { type Made, madeBy } from '../../../manifest/projects/made';
import { referencesOf } from '../../../manifest/references';
import type { Entry, Snapshot } from '../../../output/read/snapshot';
import { RECORD_KIND } from '../../../synth/revisions/records';
import { isPruned } from '../pruning';
import { isLongRunning, leftEntries, listEntries, prunedEntries, rollsBeforePruning } from './commit';
import type { DangerContext, FoundDanger } from './danger';
import { podsLosingConfig } from './mounted-config';
import { needs, objectsDefinedBy, pointsAt, usersIn, usersOfDefault } from './users';

type Harm = Pick<FoundDanger, 'message' | 'fix'>;

/** Other dangers say what their loss does to running pods. */
const MOUNTED_KINDS = ['ConfigMap', 'Secret', 'PersistentVolumeClaim'];
const KEEP_OR_MOVE =
  'keep it, or move what needs it to another first; accept this if something outside the app replaces it';

/** Objects that are deleted while others need them, or need what their controller makes from them. */
export function* prunedInUse(context: DangerContext): Iterable<FoundDanger> {
  const left = leftEntries(context).filter(({ object }) => keepsWorking(object));
  for (const pruned of prunedEntries(context)) {
    const { object } = pruned;
    // These come and go with ordinary edits, and synth renames what refers to them.
    if (isJob(object) || isRevision(object) || object.kind === RECORD_KIND) continue;
    const harm = harmToUsers(pruned, left, context) ?? harmToOldPods(pruned, context);
    if (harm) yield { kind: 'in-use', subject: identityOf(object), ...harm };
  }
}

/** Of what is left behind, a Job has run, a claim is bound, and a config or the like does nothing by itself. */
function keepsWorking(object: KubeObject): boolean {
  return isCustomResource(object) || !(isPassive(object) || isJob(object));
}

function harmToUsers(pruned: Entry, left: readonly Entry[], context: DangerContext): Harm | undefined {
  const { object } = pruned;
  const itself: Made = { ...identityOf(object), how: 'ready', stays: false };
  for (const target of [itself, ...madeBy(object)]) {
    const candidates = [...usersIn(context.after, target), ...left.filter((entry) => needs(entry.object, target))];
    if (target === itself) candidates.push(...usersOfDefault(object, context.after));
    if (candidates.length === 0) continue;
    const successor = providerOf(target, context);
    if (successor && target.stays) continue;
    const reportedElsewhere = new Set(podsLosingConfig(pruned, context).map(({ key }) => key));
    const users = candidates.filter(({ key }) => key !== successor?.key && !reportedElsewhere.has(key));
    if (users.length === 0) continue;

    const needed = `needed by ${listEntries(users)}`;
    if (target.stays) {
      const message = `${describe(object)} is deleted, so nothing keeps ${describe(target)} up to date, which is ${needed}`;
      return { message, fix: KEEP_OR_MOVE };
    }
    const deletion = `${describe(object)} is deleted${target === itself ? '' : `, and with it ${describe(target)}`}`;
    if (!successor) return { message: `${deletion}, though ${needed}`, fix: KEEP_OR_MOVE };
    return {
      message: `${deletion}, though ${needed}; it is missing until ${describe(successor.object)} brings it back`,
      fix: `undo this, or give the new ${target.kind} another name, move what needs it there, and remove the old one in a later commit`,
    };
  }
  return undefined;
}

/** The object of the new output that is the target, or makes it. */
function providerOf(target: Identity, { after, differences }: DangerContext): Entry | undefined {
  const key = keyOf(target);
  const provides = (entry: Entry): boolean =>
    entry.key === key || madeBy(entry.object).some((made) => made.how !== 'merged' && keyOf(made) === key);
  const candidates = [after.get(key), after.providerOf(key), ...differences.map((difference) => difference.after)];
  return candidates.find((entry) => entry !== undefined && provides(entry));
}

/** The new pods do without it, but the old ones run until the rollout ends. */
function harmToOldPods(pruned: Entry, context: DangerContext): Harm | undefined {
  const target = identityOf(pruned.object);
  if (MOUNTED_KINDS.includes(target.kind) || target.kind === 'Service') return undefined;
  const startsWithIt = (object: KubeObject): boolean =>
    isLongRunning(object) &&
    referencesOf(object).some((reference) => pointsAt(reference, target) && reference.path.includes('template'));
  const users = usersIn(context.before, target)
    .filter((user) => startsWithIt(user.object) && (context.after.get(user.key) || !isPruned(user, context)))
    .filter((user) => !rollsBeforePruning(user, pruned, context));
  if (users.length === 0) return undefined;

  const loss = target.kind === 'ServiceAccount' ? 'their tokens stop working, and ' : '';
  return {
    message: `${describe(target)} is deleted while running pods of ${listEntries(users)} use it; until the rollout ends, ${loss}none of them can be replaced`,
    fix: 'keep it beside its successor for this commit, and remove it in the next',
  };
}

/** Custom resources that stay while the release that brought their CRD loses its workloads. */
export function* abandonedKinds(context: DangerContext): Iterable<FoundDanger> {
  const workloads = prunedEntries(context).filter(({ object }) => isLongRunning(object));
  for (const { object, position } of leftEntries(context)) {
    if (!isCrd(object)) continue;
    const controllers = workloads.filter((workload) => workload.position.release === position.release);
    if (controllers.length === 0 || hasWorkloads(context.after, position.release)) continue;
    const users = objectsDefinedBy(object, context.after);
    if (users.length === 0) continue;
    yield {
      kind: 'in-use',
      subject: identityOf(object),
      message: `${describe(object)} leaves the output and ${listEntries(controllers)} with it, so nothing may be left to serve ${listEntries(users)}`,
      fix: 'remove those objects first, while their controller runs; accept this if another one serves them',
    };
  }
}

function hasWorkloads(output: Snapshot, release: string | undefined): boolean {
  return release !== undefined && output.inRelease(release).some(({ object }) => isLongRunning(object));
}
