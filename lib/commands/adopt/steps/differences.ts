import { listSome } from '../../../base/text';
import type { FieldChange } from '../../../manifest/field-changes';
import { isGeneratorObject } from '../../../manifest/generator';
import { isJob } from '../../../manifest/kinds';
import { isEarlierRevision, logicalIdentity, logicalKey } from '../../../manifest/logical-name';
import { describe, isKind, type KubeObject } from '../../../manifest/object';
import { differencesFrom } from '../differences';
import { maskFor } from '../mask';
import { fatesOfType, installedOf, type Move } from '../move';
import type { Step } from '../step';

/** `secretNotes` say what becomes of the generated Secrets. */
export function differencesStep(move: Move, input: readonly KubeObject[], secretNotes: readonly string[]): Step {
  const current = move.deployed.filter((object) => !isEarlierRevision(object) && !isGeneratorObject(object));
  // A config revision stands for the ConfigMap or Secret whose name it has, less its hash.
  const oursByKey = new Map(current.map((object) => [logicalKey(object), object]));
  const mask = maskFor([...input, ...move.ours]);
  const listing: string[] = [];
  for (const fate of move.fates) {
    const { installed } = fate;
    const ours = 'ours' in fate ? fate.ours : oursByKey.get(installed.key);
    const changes = ours && !isJob(ours) ? differencesFrom(installed, ours, mask) : [];
    if (changes.length > 0) listing.push(describe(installed.identity), ...changes.flatMap(changeLines));
  }

  const installedKeys = new Set(installedOf(move.fates).map(({ key }) => key));
  const added = current.filter((object) => !installedKeys.has(logicalKey(object)) && !isKind(object, 'Namespace'));
  const removed = installedOf(fatesOfType(move, 'remove', 'stop')).filter(
    ({ key, mayBeAbsent }) => !oursByKey.has(key) && !mayBeAbsent,
  );
  const notes: string[] = [];
  if (!move.fates.some(({ installed }) => installed.live)) {
    notes.push("This is by Helm's manifest. Add the live objects to see what has been changed in the cluster.");
  }
  if (added.length > 0)
    notes.push(
      `New, or not in the input: ${listSome(
        added.map((each) => describe(logicalIdentity(each))),
        Infinity,
      )}.`,
    );
  if (removed.length > 0)
    notes.push(
      `Deleted: ${listSome(
        removed.map(({ identity }) => describe(identity)),
        Infinity,
      )}.`,
    );
  notes.push(...secretNotes);
  notes.push(
    listing.length > 0
      ? 'These fields change, from what runs to the output:'
      : 'No field changes in the objects that both have.',
  );
  return { id: 'differences', title: 'See what will differ from what runs', notes, listing, commands: [] };
}

function changeLines({ path, before = 'unset', after = 'unset', diff }: FieldChange): string[] {
  if (!diff) return [`  ${path}: ${before} -> ${after}`];
  return [`  ${path}:`, ...diff.map((line) => `    ${line}`)];
}
