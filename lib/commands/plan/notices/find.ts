import type { Difference, Sides } from '../difference';
import type { Notice } from '../model';
import { majorSteps } from './major-versions';
import { looserPolicies } from './network-policies';
import { privilegedPods } from './privileged-pods';
import { widerRights } from './wider-rights';

export function findNotices(differences: readonly Difference[], sides: Sides): Notice[] {
  return [
    ...majorSteps(differences),
    ...privilegedPods(differences),
    ...looserPolicies(differences, sides),
    ...widerRights(differences, sides),
  ];
}
