import { ARGO, HELM } from '../../../manifest/annotations';
import { describe, field, stringAt } from '../../../manifest/object';
import type { Replaced } from '../fate';
import { isHook } from '../installed';
import { annotate, patchEach } from '../kubectl';
import { fatesOfType, installedOf, type Move } from '../move';
import { deleteButKeepPods, deleteWithPods } from './delete';
import type { Step } from '../step';

const NO_HOOK = { [HELM.hook]: null, [HELM.weight]: null, [`${HELM.hook}-delete-policy`]: null, [ARGO.hook]: null };

export function replaceStep(move: Move): Step {
  const replaced = fatesOfType(move, 'replace');
  const replacedUnderPods = installedOf(replaced.filter(({ keepsPods }) => keepsPods));
  const replacedWithPods = installedOf(replaced.filter(({ keepsPods }) => !keepsPods));
  const stopped = installedOf(fatesOfType(move, 'stop'));
  const patches = fatesOfType(move, 'adopt').flatMap(({ installed, patchFirst }) =>
    patchFirst ? { target: installed, body: patchFirst } : [],
  );
  const staying = installedOf(fatesOfType(move, 'adopt', 'use', 'generate', 'overwrite', 'leave'));
  const hooks = staying.filter(({ object }) => isHook(object));

  const notes = replaced.map(replacementNote);
  for (const { identity } of stopped) {
    notes.push(`${describe(identity)} is not in the output, and must let go of a claim that is.`);
  }
  for (const { target } of patches) {
    notes.push(`${describe(target.identity)} gets its new spec now: merged with the old one, it would be invalid.`);
  }
  if (hooks.length > 0) {
    notes.push('Argo CD deletes and recreates an object that is marked as a hook, so those marks go.');
  }
  return {
    id: 'replace',
    title: 'Clear what cannot be taken over in place',
    notes,
    commands: [
      ...deleteButKeepPods(replacedUnderPods),
      ...deleteWithPods([...replacedWithPods, ...stopped], '--cascade=foreground'),
      ...patchEach(patches),
      ...annotate(hooks, NO_HOOK),
    ],
  };
}

function replacementNote(fate: Replaced): string {
  return `${describe(fate.installed.identity)}: ${fate.reasons.join('; ')}. ${outcomeOf(fate)}`;
}

function outcomeOf({ keepsPods, ours }: Replaced): string {
  if (!keepsPods) return 'It is gone until its wave is applied.';
  if (stringAt(ours, 'spec', 'updateStrategy', 'type') === 'OnDelete') return 'Its pods run on until you delete them.';
  const hasReplicas = ['Deployment', 'StatefulSet'].includes(ours.kind);
  if (hasReplicas && field(ours, 'spec', 'replicas') === undefined) {
    return 'Its pods run on until the new one rolls them, starting from one replica.';
  }
  return 'Its pods run on until the new one rolls them.';
}
