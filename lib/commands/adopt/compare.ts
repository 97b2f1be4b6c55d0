import { isClaim } from '../../manifest/kinds';
import { keyOf, type KubeObject, objectKey } from '../../manifest/object';
import { referencesOf } from '../../manifest/references';
import { providedKey } from '../../manifest/uses';
import { backendsOf } from './backends';
import { type Claim, ClaimSet, claimsOf } from './claims';
import { type Fate, holdsData, isWorkload, type NotInOutput } from './fate';
import { generatedKeysOf, withInstalledBundles } from './generated/output';
import type { Installed } from './installed';
import { takeOver } from './take-over';

export interface Comparison {
  readonly fates: readonly Fate[];
  /** Every PersistentVolumeClaim that the release has or mounts. */
  readonly claims: readonly Claim[];
  /** Those that nothing mounts after the move. */
  readonly unusedClaims: readonly Claim[];
}

/** What our output needs of the installed objects that it does not have itself. */
interface Needs {
  readonly referencedKeys: ReadonlySet<string>;
  readonly generatedKeys: ReadonlySet<string>;
  /** The Secrets and ConfigMaps that the output has, or has a controller write. */
  readonly providedKeys: ReadonlySet<string | undefined>;
  readonly backends: ReadonlySet<KubeObject>;
  readonly ourClaims: ClaimSet;
  /** Ours, and those of the backends. */
  readonly usedClaims: ClaimSet;
}

/** `appliedByEngine` says that Flux or Argo CD applied the rendered chart, and not Helm. */
export function compareInstalled(
  installed: readonly Installed[],
  ours: readonly KubeObject[],
  appliedByEngine: boolean,
): Comparison {
  const oursByKey = new Map(withInstalledBundles(ours, installed).map((object) => [objectKey(object), object]));
  const onlyInChart = installed.filter(({ key, isOwn }) => isOwn && !oursByKey.has(key)).map(({ object }) => object);
  const needs = needsOf(ours, onlyInChart);

  const fates: Fate[] = [];
  for (const item of installed) {
    const ourVersion = oursByKey.get(item.key);
    if (ourVersion) fates.push(takeOver(item, ourVersion, appliedByEngine));
    else if (item.isOwn) fates.push({ installed: item, type: fateOutsideOutput(item, needs) });
  }

  const objects = fates.map((fate) => fate.installed.object);
  const claims = withoutRepeats(objects.flatMap(claimsOf));
  const installedClaims = new ClaimSet(objects);
  // A StatefulSet's claims are reported once, as their template.
  const reported = claims.filter((claim) => !installedClaims.hasTemplateOf(claim));
  return { fates, claims, unusedClaims: reported.filter((claim) => !needs.usedClaims.has(claim)) };
}

function needsOf(ours: readonly KubeObject[], onlyInChart: readonly KubeObject[]): Needs {
  const ourClaims = new ClaimSet(ours);
  // A workload whose claim we take over must stop, so it cannot go on serving us.
  const mayStay = onlyInChart.filter((object) => !(isWorkload(object) && ourClaims.sharesClaimWith(object)));
  const backends = backendsOf(ours, mayStay);
  return {
    referencedKeys: new Set(ours.flatMap((object) => referencesOf(object).map(keyOf))),
    generatedKeys: generatedKeysOf(ours),
    providedKeys: new Set(ours.map(providedKey)),
    backends,
    ourClaims,
    usedClaims: new ClaimSet([...ours, ...[...backends].filter(isWorkload)]),
  };
}

function fateOutsideOutput({ key, identity, object }: Installed, needs: Needs): NotInOutput['type'] {
  if (needs.generatedKeys.has(key)) return 'generate';
  if (needs.providedKeys.has(key)) return 'overwrite';
  if (needs.referencedKeys.has(key) || needs.backends.has(object)) return 'use';
  if (isClaim(object) && needs.usedClaims.has(identity)) return 'use';
  if (holdsData(object)) return 'leave';
  if (needs.ourClaims.sharesClaimWith(object)) return 'stop';
  return 'remove';
}

function withoutRepeats(claims: readonly Claim[]): Claim[] {
  const byKey = new Map(claims.map((claim) => [keyOf(claim), claim]));
  return [...byKey.values()];
}
