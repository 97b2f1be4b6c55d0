import type { Difference, Sides } from '../difference';
import type { Notice } from '../model';
import { withRenames } from '../renamed';
import { escapedPods } from './escaped-pods';
import { majorSteps } from './major-versions';
import { looserPolicies } from './network-policies';
import { privilegedPods } from './privileged-pods';
import { widerRights } from './wider-rights';

export function findNotices(differences: readonly Difference[], sides: Sides): Notice[] {
  const renamed = withRenames(differences);
  return [
    ...majorSteps(renamed),
    ...privilegedPods(differences),
    ...looserPolicies(differences, sides),
    ...escapedPods(renamed, sides),
    ...widerRights(renamed, sides),
  ];
}
