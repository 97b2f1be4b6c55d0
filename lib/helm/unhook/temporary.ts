import { HOOKLESS, withAnnotations } from '../../manifest/annotations';
import { isAction, runsAt, runsAtOf } from '../../manifest/hooks';
import { isPassive } from '../../manifest/kinds';
import { describe, type KubeObject, stringAt } from '../../manifest/object';
import { podSpecsOf } from '../../manifest/pods';
import type { Context, Item } from './model';
import { warnOfChoice } from './warn-of-choice';

/** These grant or forbid something just by being there. */
const ACTIVE_KINDS = ['RoleBinding', 'ClusterRoleBinding', 'NetworkPolicy', 'ResourceQuota', 'LimitRange'];

/**
 * Helm deletes some hooks once the Jobs beside them have succeeded, such as the binding that gives one its rights.
 * Git has no such moment. Those of a Job that comes and goes follow it, and the user is told of them all.
 */
export function markTemporary(items: readonly Item[], context: Context): readonly Item[] {
  const temporary = items.filter(({ object, hook }) => hook?.deletedOnSuccess && hasEffect(object));
  if (temporary.length === 0) return items;
  const occasions = new Set(items.filter(({ object }) => isAction(object)).map(({ object }) => runsAt(object)));

  const marked = new Map<Item, Item>();
  for (const item of temporary) {
    const occasion = item.hook && runsAtOf(item.hook);
    if (occasion === 'test') continue;
    const followsJob = (occasion === 'install' || occasion === 'upgrade') && occasions.has(occasion);
    if (followsJob)
      marked.set(item, { ...item, object: withAnnotations(item.object, { [HOOKLESS.runsAt]: occasion }) });

    const stay = followsJob ? `as long as the ${occasion} hooks are in the output` : 'for good';
    const message = `Helm deletes ${describe(item.object)} once its hooks succeed, and here it stays ${stay}`;
    warnOfChoice(context, item, message, adviceFor(item.object));
  }
  return items.map((item) => marked.get(item) ?? item);
}

function hasEffect(object: KubeObject): boolean {
  if (ACTIVE_KINDS.includes(object.kind)) return true;
  return !isPassive(object) && !isAction(object) && podSpecsOf(object).length === 0;
}

function adviceFor(object: KubeObject): string {
  const role = stringAt(object, 'roleRef', 'name');
  return role === undefined ? 'see that it does no harm meanwhile' : `see that its subjects may keep the role ${role}`;
}
