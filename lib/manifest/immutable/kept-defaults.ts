// Server-side apply removes only what was applied. What the server filled in stays, and may clash with the new version.
import { field, fieldsAt, listAt, stringAt } from '../object';
import { podSpecsOf } from '../pods';
import { change, type Check, type ImmutableChange } from './check';

/** A Deployment gets a `rollingUpdate` unless its type is Recreate. */
export const toRecreate: Check = (before, after) => {
  const was = fieldsAt(before, 'spec', 'strategy');
  const wanted = fieldsAt(after, 'spec', 'strategy');
  if (wanted.type !== 'Recreate' || was.type === 'Recreate') return [];
  if (was.rollingUpdate && wanted.rollingUpdate !== null) return [];
  // To apply null removes only the keys that were applied.
  if (['maxSurge', 'maxUnavailable'].every((key) => key in fieldsAt(was, 'rollingUpdate'))) return [];
  const cure = 'declare that in one commit, and Recreate without it in the next';
  return change(
    before,
    after,
    ['spec', 'strategy', 'type'],
    `cannot be applied over the default rollingUpdate; ${cure}`,
  );
};

/** A StatefulSet gets a `rollingUpdate` only if it states no type. */
export const toOnDelete: Check = (before, after) => {
  const path = ['spec', 'updateStrategy', 'type'];
  const was = fieldsAt(before, 'spec', 'updateStrategy');
  if (stringAt(after, ...path) !== 'OnDelete' || was.type || was.rollingUpdate) return [];
  const cure = 'declare rollingUpdate with partition 0 in one commit, and OnDelete without it in the next';
  return change(before, after, path, `cannot be applied over the default rollingUpdate; ${cure}`);
};

/** A volume without a source is an `emptyDir`. */
export const volumeGetsSource: Check = (before, after) => {
  const [oldPod] = podSpecsOf(before);
  const [newPod] = podSpecsOf(after);
  const withoutSource = listAt(oldPod?.spec, 'volumes').filter((volume) => sourceOf(volume) === undefined);
  const names = withoutSource.map((volume) => field(volume, 'name'));

  const changes: ImmutableChange[] = [];
  for (const [index, volume] of listAt(newPod?.spec, 'volumes').entries()) {
    const source = sourceOf(volume) ?? 'emptyDir';
    if (source === 'emptyDir' || !names.includes(field(volume, 'name'))) continue;
    const reason = 'cannot be applied over the default emptyDir; give the volume another name';
    changes.push({ path: [...newPod.path, 'volumes', index, source], reason });
  }
  return changes;
};

function sourceOf(volume: unknown): string | undefined {
  return Object.entries(fieldsAt(volume)).find(([key, value]) => key !== 'name' && value !== null)?.[0];
}
