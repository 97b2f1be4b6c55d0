import { listSome } from '../../base/text';
import { type ImmutableChange, immutableChanges } from '../../manifest/immutable';
import { explainImmutable } from '../../manifest/immutable/explain';
import { isClaim } from '../../manifest/kinds';
import {
  describe,
  field,
  type Fields,
  fieldsAt,
  isKind,
  type KubeObject,
  listAt,
  stringAt,
} from '../../manifest/object';
import { podSpecsOf, selects } from '../../manifest/pods';
import { claimsOf, claimTemplatesOf } from './claims';
import { type Fate, holdsData, isWorkload } from './fate';
import { removableFields, workloadFields } from './helm-fields';
import type { Installed } from './installed';
import { lingering } from './lingering';

const REQUIRED_POD_AFFINITY = ['affinity', 'podAffinity', 'requiredDuringSchedulingIgnoredDuringExecution'];
/** What a chart may have set in a claim, for when only the live object is given. */
const USUAL_CLAIM_FIELDS = ['storageClassName', 'selector', 'dataSource'];
const CONTAINER_PATH = /\.(?:initContainers|containers)\[([^\]]*)\]$/;

/** The fate of an installed object that our output has too. */
export function takeOver(installed: Installed, ours: KubeObject, appliedByEngine: boolean): Fate {
  const { object } = installed;
  const applied = isClaim(ours) ? claimAfterApply(installed, ours, appliedByEngine) : ours;
  const reasons = [...immutableChanges(object, applied), ...staysHeadless(object, ours)].map(explainImmutable);
  if (reasons.length > 0 && holdsData(object)) return { installed, type: 'conflict', reasons };

  // Pods would start from a mix of the chart's template and ours, so here a lingering field cannot wait for a patch.
  if (isWorkload(object)) reasons.push(...describeLingering(lingering(workloadFields(installed), ours).paths));
  if (reasons.length > 0) return { installed, type: 'replace', ours, reasons, keepsPods: keepsPods(object, ours) };

  return {
    installed,
    type: 'adopt',
    ours,
    lingering: lingering(removableFields(installed, ours), ours),
    patchFirst: patchForValidMerge(object, ours),
  };
}

/** What ours leaves out of a claim stays as Helm or the cluster set it. An engine removes the fields that it set. */
function claimAfterApply({ object, rendered }: Installed, ours: KubeObject, appliedByEngine: boolean): KubeObject {
  const remaining = { ...fieldsAt(object, 'spec') };
  if (appliedByEngine) {
    const setByEngine = rendered ? Object.keys(fieldsAt(rendered, 'spec')) : USUAL_CLAIM_FIELDS;
    for (const name of Object.keys(remaining)) {
      if (setByEngine.includes(name)) remaining[name] = null;
    }
  }
  return { ...ours, spec: { ...remaining, ...fieldsAt(ours, 'spec') } };
}

/** An apply that leaves `clusterIP` out is accepted, but the Service gets no address. */
function staysHeadless(before: KubeObject, ours: KubeObject): ImmutableChange[] {
  if (!isKind(ours, 'Service')) return [];
  const path = ['spec', 'clusterIP'];
  if (field(before, ...path) !== 'None' || field(ours, ...path)) return [];
  return [{ path, before: 'None', reason: 'cannot be changed' }];
}

function describeLingering(paths: readonly string[]): string[] {
  const containers: string[] = [];
  const fields: string[] = [];
  for (const path of paths) {
    const container = CONTAINER_PATH.exec(path)?.[1];
    if (container !== undefined) containers.push(container);
    else fields.push(path.replace(/^.*\btemplate\.(spec\.)?/, ''));
  }

  const reasons: string[] = [];
  if (containers.length > 0) {
    const noun = containers.length > 1 ? 'containers' : 'container';
    reasons.push(`the old ${noun} ${listSome(containers)} would linger`);
  }
  if (fields.length > 0) reasons.push(`${listSome(fields, 1)} would linger`);
  return reasons;
}

/** Whether the pods can outlive their workload: a new one adopts the orphans that its selector matches. */
function keepsPods(before: KubeObject, ours: KubeObject): boolean {
  if (!isWorkload(before)) return false;
  if (before.kind === 'CronJob') return true;
  if (!['Deployment', 'StatefulSet', 'DaemonSet'].includes(before.kind)) return false;
  const oldLabels = podSpecsOf(before)[0].labels;
  if (!selects(field(ours, 'spec', 'selector'), oldLabels)) return false;
  // A StatefulSet cannot give an adopted pod other claims.
  if (templateNames(before) !== templateNames(ours)) return false;
  if (claimsOf(before).length === 0) return true;
  // If the new pods' affinity does not match the old ones, they may land away from the node that has the volume.
  return affinitiesToItself(ours).every((selector) => selects(selector, oldLabels));
}

function templateNames(workload: KubeObject): string {
  return claimTemplatesOf(workload).map(describe).sort().join();
}

/** The selectors of the required pod affinities that keep a workload's own pods together. */
function affinitiesToItself(workload: KubeObject): unknown[] {
  const { spec, labels } = podSpecsOf(workload)[0];
  const selectors = listAt(spec, ...REQUIRED_POD_AFFINITY).map((term) => field(term, 'labelSelector'));
  return selectors.filter((selector) => selects(selector, labels));
}

/** An apply merges Helm's fields with ours. Where the result would be invalid, this patch goes first. */
function patchForValidMerge(before: KubeObject, ours: KubeObject): Fields | undefined {
  if (isKind(ours, 'PodDisruptionBudget', 'policy')) return budgetPatch(before, ours);
  if (isKind(ours, 'Service')) return portsPatch(before, ours);
  return undefined;
}

/** A PodDisruptionBudget may have only one of its two limits. */
function budgetPatch(before: KubeObject, ours: KubeObject): Fields | undefined {
  const { minAvailable = null, maxUnavailable = null } = fieldsAt(ours, 'spec');
  const spec = { minAvailable, maxUnavailable };
  const dropsLimit = Object.entries(spec).some(
    ([limit, value]) => value === null && field(before, 'spec', limit) !== undefined,
  );
  return dropsLimit ? { spec } : undefined;
}

/** Of a Service's several ports, each needs a name of its own. */
function portsPatch(before: KubeObject, ours: KubeObject): Fields | undefined {
  const ports = listAt(ours, 'spec', 'ports');
  const ourPortIds = new Set(ports.map(portId));
  const oldPorts = listAt(before, 'spec', 'ports').filter((port) => !ourPortIds.has(portId(port)));
  const clashes = oldPorts.some((oldPort) => ports.some((port) => namesClash(oldPort, port)));
  return clashes ? { spec: { ports } } : undefined;
}

function portId(port: unknown): string {
  return `${String(field(port, 'port'))}/${stringAt(port, 'protocol') ?? 'TCP'}`;
}

function namesClash(oldPort: unknown, newPort: unknown): boolean {
  const oldName = field(oldPort, 'name');
  const newName = field(newPort, 'name');
  return !oldName || !newName || oldName === newName;
}
