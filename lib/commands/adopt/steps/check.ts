import { groupBy } from '../../../base/collections';
import { providedKeys } from '../../../manifest/catalog';
import { parseQuantity } from '../../../manifest/defaults';
import { isClaim } from '../../../manifest/kinds';
import { describe, field, type KubeObject, parseKey } from '../../../manifest/object';
import { providedKey, type Use, usesOf } from '../../../manifest/uses';
import { generatedKeysOf } from '../generated/output';
import { forAll } from '../kubectl';
import { fatesOfType, identitiesOf, installedOf, type Move } from '../move';
import type { Step } from '../step';

const NO_OWNER =
  'No HelmRelease, Kustomization or Application was found to apply the chart. If one does, name it with --owner.';

export function checkStep(move: Move): Step {
  const secrets = requiredSecrets(move);
  const notes: string[] = [];
  if (!move.owner) notes.push(NO_OWNER);
  if (move.claims.length > 0) notes.push('Back up the data in the claims.');
  notes.push(...secretNotes(secrets, move));
  for (const secret of identitiesOf(fatesOfType(move, 'overwrite'))) {
    notes.push(`${describe(secret)} will be overwritten: put its present values at the provider.`);
  }
  for (const { installed, ours } of fatesOfType(move, 'adopt')) {
    const grows = isClaim(ours) && requestedStorage(ours) > requestedStorage(installed.object);
    if (grows) notes.push(`${describe(installed.identity)} grows, which its storage class must allow.`);
  }
  const commands = ['kubectl config current-context', ...forAll('get', [...secrets.keys()].map(parseKey))];
  return { id: 'check', title: 'Check before you start', notes, commands };
}

/** The Secrets that the deployed objects need and the output does not make, each with its uses. */
function requiredSecrets({ deployed, ours }: Move): Map<string, Use[]> {
  const provided = new Set([...ours.map(providedKey), ...generatedKeysOf(ours)]);
  const secretUses = deployed.flatMap(usesOf).filter(({ key }) => parseKey(key).kind === 'Secret');
  const required = secretUses.filter(({ key, optional }) => !optional && !provided.has(key));
  return groupBy(required, ({ key }) => key);
}

function secretNotes(secrets: ReadonlyMap<string, readonly Use[]>, { fates }: Move): string[] {
  // Helm deletes most hooks once they have run.
  const present = installedOf(fates).filter(({ mayBeAbsent }) => !mayBeAbsent);
  const presentByKey = new Map(present.map(({ key, object }) => [key, object]));
  return [...secrets].flatMap(([key, uses]) => {
    const neededKeys = [...new Set(uses.flatMap(({ keys }) => keys))];
    return secretNote(describe(parseKey(key)), neededKeys, presentByKey.get(key)) ?? [];
  });
}

function secretNote(name: string, neededKeys: readonly string[], secret: KubeObject | undefined): string | undefined {
  if (!secret)
    return neededKeys.length > 0 ? `${name} must exist, with ${neededKeys.join(', ')}.` : `${name} must exist.`;
  const presentKeys = providedKeys(secret);
  // The input does not show which keys it has.
  if (presentKeys === undefined) return undefined;
  const missingKeys = neededKeys.filter((key) => !presentKeys.includes(key));
  return missingKeys.length > 0 ? `Add ${missingKeys.join(', ')} to ${name}.` : undefined;
}

function requestedStorage(claim: KubeObject): number {
  return parseQuantity(field(claim, 'spec', 'resources', 'requests', 'storage')) ?? 0;
}
