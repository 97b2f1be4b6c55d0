import { describe, keyOf } from '../../../manifest/object';
import { describeClaim } from '../claims';
import { fatesOfType, identitiesOf, type Move } from '../move';
import type { Step } from '../step';

export function reviewStep(move: Move): Step {
  const used = identitiesOf(fatesOfType(move, 'use')).map(describe);
  const generated = identitiesOf(fatesOfType(move, 'generate')).map(describe);
  const unusedClaimKeys = new Set(move.unusedClaims.map(keyOf));
  const othersLeft = identitiesOf(fatesOfType(move, 'leave')).filter((object) => !unusedClaimKeys.has(keyOf(object)));
  const unused = [...move.unusedClaims.map(describeClaim), ...othersLeft.map(describe)];
  return {
    id: 'review',
    title: 'What stays outside the output',
    notes: [
      ...used.map((name) => `${name} is used by the output, which does not create it. Back it up.`),
      ...generated.map((name) => `${name} is now kept by the generator, and its values are not in git. Back it up.`),
      ...unused.map((name) => `${name} is not in the output. Delete it once you are sure.`),
    ],
    commands: [],
  };
}
