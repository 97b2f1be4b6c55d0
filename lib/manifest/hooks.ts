import { annotation, annotationList, ARGO, HELM, HOOKLESS } from './annotations';
import { isCustomResource, isJob } from './kinds';
import type { KubeObject } from './object';

/** Before the ordinary objects, among them, and after them. */
export const PHASES = ['pre', 'main', 'post'] as const;
/** When an object is applied: before the chart's ordinary objects, with them, or after them. */
export type Phase = (typeof PHASES)[number];

/** When an event happens. The last four are no part of an install or an upgrade. */
type Occasion = Phase | 'test' | 'delete' | 'rollback' | 'never';

const HELM_EVENTS = new Map<string, Occasion>([
  ['pre-install', 'pre'],
  ['pre-upgrade', 'pre'],
  ['post-install', 'post'],
  ['post-upgrade', 'post'],
  ['pre-delete', 'delete'],
  ['post-delete', 'delete'],
  ['pre-rollback', 'rollback'],
  ['post-rollback', 'rollback'],
  ['test', 'test'],
  ['test-success', 'test'],
  ['test-failure', 'test'],
  // Helm 2's way to install a CRD, which waves order without help.
  ['crd-install', 'main'],
]);
const ARGO_EVENTS = new Map<string, Occasion>([
  ['PreSync', 'pre'],
  ['Sync', 'main'],
  ['PostSync', 'post'],
  ['PreDelete', 'delete'],
  ['PostDelete', 'delete'],
  ['SyncFail', 'rollback'],
  ['Skip', 'never'],
]);

export interface Hook {
  /** The annotation that makes it a hook. */
  readonly key: string;
  readonly events: readonly string[];
  /** The phases of an install or upgrade in which it runs, earliest first. None for a test, delete or rollback hook. */
  readonly phases: readonly Phase[];
  /** Events that its engine does not have. */
  readonly unknown: readonly string[];
  /** Helm does not run it at the first install. */
  readonly upgradeOnly: boolean;
  readonly weight: number;
  /** Its engine deletes it once the hooks of its event have succeeded. */
  readonly deletedOnSuccess: boolean;
}

/**
 * Argo CD's annotation wins over Helm's, as it does in Argo CD.
 * A chart with both wrote the former for engines that cannot tell an install from an upgrade.
 */
export function hookOf(object: KubeObject): Hook | undefined {
  const key = [ARGO.hook, HELM.hook].find((name) => annotationList(object, name).length > 0);
  if (key === undefined) return undefined;
  const known = key === ARGO.hook ? ARGO_EVENTS : HELM_EVENTS;
  const events = annotationList(object, key).map((event) => (key === HELM.hook ? event.toLowerCase() : event));
  const phases = PHASES.filter((phase) => events.some((event) => known.get(event) === phase));
  return {
    key,
    events,
    phases,
    unknown: events.filter((event) => !known.has(event)),
    upgradeOnly: key === HELM.hook && phases.length > 0 && !events.some((event) => event.endsWith('-install')),
    weight: parseWeight(object, weightKeysOf(key)) ?? 0,
    deletedOnSuccess: annotationList(object, `${key}-delete-policy`).some((policy) =>
      /^hook-?succeeded$/i.test(policy),
    ),
  };
}

const RUNS_AT = ['install', 'upgrade', 'install,upgrade', 'test'] as const;
/** When a former hook runs. */
export type RunsAt = (typeof RUNS_AT)[number];

/** Undefined for a delete, rollback or failure hook. Argo CD's hooks run at every sync. */
export function runsAtOf({ events, phases, upgradeOnly }: Hook): RunsAt | undefined {
  if (phases.length === 0) return events.some((event) => HELM_EVENTS.get(event) === 'test') ? 'test' : undefined;
  if (upgradeOnly) return 'upgrade';
  const isAtInstall = events.some((event) => event.endsWith('-install'));
  const isAtUpgrade = events.some((event) => event.endsWith('-upgrade'));
  return isAtInstall && !isAtUpgrade ? 'install' : 'install,upgrade';
}

/** What an object's annotation says, once it is off its hook. */
export function runsAt(object: KubeObject): RunsAt | undefined {
  const text = annotation(object, HOOKLESS.runsAt);
  return RUNS_AT.find((known) => known === text);
}

/** Velero's Restore, CloudNativePG's Backup, Argo's Workflow, Tekton's PipelineRun and the like. */
const ACTION_KIND = /(?<!Scheduled|Cron|Scaled)(?:Restore|Backup|Workflow|Run|Job|Migration)$/;

/** Whether creating the object does something once. Any other hook is state, and stays as long as the chart has it. */
export function isAction(object: KubeObject): boolean {
  return isJob(object) || (isCustomResource(object) && ACTION_KIND.test(object.kind));
}

/** Whether the object was a test hook: the test's Job, or something that only the test needs. */
export function isTest(object: KubeObject): boolean {
  return runsAt(object) === 'test';
}

/** The events that a hook annotation may name. */
export function knownEvents(key: string): string[] {
  return [...(key === ARGO.hook ? ARGO_EVENTS : HELM_EVENTS).keys()];
}

/** The annotation that orders an object within its phase, if it has one. */
export function weightKey(object: KubeObject): string | undefined {
  return weightKeysOf(hookOf(object)?.key).find((key) => annotation(object, key) !== undefined);
}

/** A hook's own engine comes first. */
function weightKeysOf(hookKey: string | undefined): string[] {
  if (hookKey === undefined) return [ARGO.wave];
  return hookKey === ARGO.hook ? [ARGO.wave, HELM.weight] : [HELM.weight, ARGO.wave];
}

/** Undefined for a weight that is no whole number, which both engines take for 0. */
export function weightOf(object: KubeObject): number | undefined {
  return parseWeight(object, weightKeysOf(hookOf(object)?.key));
}

function parseWeight(object: KubeObject, keys: readonly string[]): number | undefined {
  const text = keys.map((key) => annotation(object, key)).find((found) => found !== undefined) ?? '0';
  return /^\s*[-+]?\d{1,15}\s*$/.test(text) ? Number(text) : undefined;
}

/** When an object is applied. */
export interface Stage {
  readonly phase: Phase;
  readonly weight: number;
}

/** When an install first applies the object. Undefined for a hook that it never applies. */
export function stageOf(object: KubeObject): Stage | undefined {
  const phase = (hookOf(object)?.phases ?? ['main' as const]).at(0);
  return phase && { phase, weight: weightOf(object) ?? 0 };
}

export function compareStages(a: Stage, b: Stage): number {
  return PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) || a.weight - b.weight;
}

/** `wave 2`, or `a pre-install hook of weight 5`. */
export function describeStage(object: KubeObject): string {
  const hook = hookOf(object);
  const weight = weightOf(object) ?? 0;
  return hook ? `a ${hook.events.join(',')} hook of weight ${weight}` : `in wave ${weight}`;
}
