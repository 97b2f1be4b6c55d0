import type { Danger } from '../model';
import { lostAddresses } from './addresses';
import { abandonedTemplates } from './claim-templates';
import { abandonedClaims } from './claims';
import { narrowedCrds } from './crds';
import type { DangerContext, DangerFinder, FoundDanger } from './danger';
import { deletedData, leftData } from './data';
import { abandonedKinds, prunedInUse } from './in-use';
import { leftApplications } from './left-application';
import { droppedConfigs } from './mounted-config';
import { changedNamespaces } from './namespaces';
import { oldJobs } from './old-job';
import { prunedBeforeSuccessor } from './pruned-early';
import { recreatedObjects } from './recreated';
import { rejectedChanges } from './rejected';
import { renamedEntry, renamedKustomizations } from './renamed-wiring';

/** Gravest first. */
const FINDERS: readonly DangerFinder[] = [
  deletedData,
  leftData,
  abandonedClaims,
  abandonedTemplates,
  changedNamespaces,
  lostAddresses,
  recreatedObjects,
  leftApplications,
  renamedKustomizations,
  renamedEntry,
  prunedInUse,
  abandonedKinds,
  prunedBeforeSuccessor,
  droppedConfigs,
  rejectedChanges,
  narrowedCrds,
  oldJobs,
];

export function findDangers(context: DangerContext, cluster: string | undefined): Danger[] {
  const byId = new Map<string, Danger>();
  for (const find of FINDERS) {
    for (const found of find(context)) {
      const danger = toDanger(found, cluster);
      byId.set(danger.id, danger);
    }
  }
  return [...byId.values()];
}

export function toDanger({ kind, subject, message, fix }: FoundDanger, cluster: string | undefined): Danger {
  let id: string = kind;
  if (subject) id += `:${[subject.kind, subject.namespace, subject.name].filter(Boolean).join('/')}`;
  if (!cluster) return { id, kind, message, fix, accepted: false };
  return { id: `${id}@${cluster}`, kind, cluster, message, fix, accepted: false };
}
