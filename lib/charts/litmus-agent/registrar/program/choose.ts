import type { Infra } from './chaos-center';
import { Failure } from '../../../../programs/kit/failure';
import { type Owner, registeredBy } from './owner';
import type { Settings } from './settings';

export interface Wanted extends Pick<Settings, 'name' | 'infraId' | 'onRemoved'> {
  readonly environment: string;
  readonly namespace: string;
  readonly scope: string;
  readonly owner: Owner;
  /** The ID that the cluster's objects hold. */
  readonly localId?: string;
}

export interface Choice {
  /** Undefined: register one. */
  readonly infra?: Infra;
  /** Nothing shows that the record is this cluster's, so whoever is connected to it may be another. */
  readonly unproven?: boolean;
  readonly warnings: readonly string[];
}

const idsOf = (infras: readonly Infra[]): string => infras.map((infra) => infra.infraID).sort().join(', ');

/** Picks this agent's record from the project's live ones, or refuses. */
export function chooseInfra(infras: readonly Infra[], wanted: Wanted): Choice {
  const { name, environment, infraId, localId } = wanted;
  const namesakes = infras.filter((infra) => infra.name === name && infra.environmentID === environment);
  const local = infras.find((infra) => infra.infraID === localId);
  const warnings: string[] = [];

  let infra = infraId ? infras.find((known) => known.infraID === infraId) : namesakes.find((known) => known === local);
  let unproven = false;
  if (infraId && !infra) throw new Failure(`INFRA_ID names ${infraId}, which is not a live infrastructure of this project; correct or remove it`);
  if (!infra && namesakes.length > 0) {
    infra = adoptable(namesakes, wanted);
    unproven = registeredBy(infra.tags ?? [], wanted.owner) !== 'us';
  }

  if (local && local !== infra) {
    warnings.push(`this agent was infrastructure ${local.infraID} ("${local.name}" in environment "${local.environmentID}"); `
      + 'that record and its experiments stay in ChaosCenter until you delete them');
  }
  if (!infra) {
    if (localId && !local) {
      const gone = `infrastructure ${localId} is no longer in this ChaosCenter project`;
      if (wanted.onRemoved === 'fail') throw new Failure(`${gone}; set INFRA_ON_REMOVED to register to make a new one`);
      warnings.push(`${gone}; its experiments do not carry over to the new one`);
    }
    return { warnings };
  }

  if (infra.infraScope !== wanted.scope || infra.infraNamespace !== wanted.namespace) {
    throw new Failure(`infrastructure ${infra.infraID} ("${infra.name}") has ${infra.infraScope} scope in namespace ${infra.infraNamespace}, `
      + `but this agent has ${wanted.scope} scope in ${wanted.namespace}; choose another INFRA_NAME, or delete that record`);
  }
  const others = namesakes.filter((known) => known !== infra);
  if (others.length > 0) warnings.push(`other infrastructures are also named "${name}" and are left alone: ${idsOf(others)}`);
  return { infra, unproven, warnings };
}

function adoptable(namesakes: readonly Infra[], { name, owner }: Wanted): Infra {
  const candidates = (['us', 'predecessor', 'nobody'] as const)
    .map((claim) => namesakes.filter((infra) => registeredBy(infra.tags ?? [], owner) === claim))
    .find((group) => group.length > 0);
  if (!candidates) {
    throw new Failure(`another cluster registered "${name}" (${idsOf(namesakes)}); give this one its own INFRA_NAME, `
      + 'or, if it replaces that cluster, set INFRA_ID to take the record over');
  }
  const confirmed = candidates.filter((infra) => infra.isInfraConfirmed);
  if (confirmed.length > 1) {
    throw new Failure(`several confirmed infrastructures are named "${name}": ${idsOf(confirmed)}; set INFRA_ID to the right one, or delete the others`);
  }
  return confirmed[0] ?? candidates.toSorted((a, b) => Number(a.createdAt) - Number(b.createdAt) || (a.infraID < b.infraID ? -1 : 1))[0];
}
