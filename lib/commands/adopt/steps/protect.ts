import { annotation, ARGO, FLUX, HELM } from '../../../manifest/annotations';
import { isFilledInCluster } from '../../../manifest/catalog';
import { ARGO_KEEP } from '../../../synth/protection';
import { type Claim, isTemplate } from '../claims';
import { type Fate, holdsData } from '../fate';
import { annotate, forAll, kubectl, labelSelector } from '../kubectl';
import { installedOf, type Move } from '../move';
import type { Step } from '../step';

export const NO_PRUNING = { [FLUX.prune]: 'disabled', [ARGO.options]: ARGO_KEEP.join(',') };

const PRINT_VOLUME_NAMES = '--output=jsonpath={..spec.volumeName}';

export function protectStep({ claims, fates }: Move): Step {
  const protectedObjects = installedOf(fates.filter(mustNeverBePruned));
  return {
    id: 'protect',
    title: 'Protect what holds data',
    notes: claims.length > 0 ? ['A volume with the policy Retain outlives its claim.'] : [],
    commands: [
      ...volumeLookUps(claims).map(retainVolumes),
      ...annotate(protectedObjects, { [HELM.resourcePolicy]: 'keep', ...NO_PRUNING }),
    ],
  };
}

/** What stays outside the output, what only the cluster has the content of, and data that the output protects. */
export function mustNeverBePruned(fate: Fate): boolean {
  if (['use', 'generate', 'leave'].includes(fate.type)) return true;
  if (fate.type !== 'adopt') return false;
  if (isFilledInCluster(fate.ours)) return true;
  return holdsData(fate.ours) && annotation(fate.ours, FLUX.prune) === 'disabled';
}

/** Commands that print the names of the claims' PersistentVolumes. */
function volumeLookUps(claims: readonly Claim[]): string[] {
  const namedClaims = claims.filter((claim) => !isTemplate(claim));
  const lookUps = new Set(forAll('get', namedClaims, '--ignore-not-found', PRINT_VOLUME_NAMES));
  for (const { namespace, selector } of claims) {
    if (!selector) continue;
    lookUps.add(kubectl(namespace, 'get', 'pvc', `--selector=${labelSelector(selector)}`, PRINT_VOLUME_NAMES));
  }
  return [...lookUps];
}

function retainVolumes(lookUp: string): string {
  return [
    // Assigned first, since a shell ignores a failure in a loop's own list.
    `volumes=$(${lookUp})`,
    // Echoed, since zsh does not split a variable.
    'for volume in $(echo "$volumes"); do',
    '  kubectl patch pv "$volume" -p \'{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}\'',
    'done',
  ].join('\n');
}
