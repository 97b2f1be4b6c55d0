import { getOrAdd, sortedUnique } from '../base/collections';
import { frozenCopy, isConstant, perConstant } from '../base/constant';
import { remembered } from '../base/remember';
import { annotation, ARGO, FLUX, HOOKLESS, mergedList, withAnnotations } from '../manifest/annotations';
import { isFilledInCluster } from '../manifest/catalog';
import { isJob } from '../manifest/kinds';
import { fieldsAt, isFields, isKind, type KubeObject } from '../manifest/object';
import { referencesOf } from '../manifest/references';
import { ARGO_KEEP, isProtected } from './protection';

/** Client-side apply copies an object into an annotation, and annotations may total 256 KiB. */
const LARGE_OBJECT_BYTES = 200 * 1024;
/**
 * What Flux's variable substitution would damage in an object's JSON: `${`, `$$`, and text that starts with a tab,
 * which Flux writes as YAML that it cannot read.
 */
const HARMED_BY_SUBSTITUTION = /\$[{$]|"\\t/;
const LONGEST_NUMBER_BYTES = 26;
const RELOADER = 'secret.reloader.stakater.com/reload';
const RELOADABLE = ['Deployment', 'StatefulSet', 'DaemonSet'];
const DATA_SECTIONS = ['data', 'stringData', 'binaryData'];

export interface Placement {
  readonly wave: number;
  readonly protect: boolean;
  readonly reloader: boolean;
  /** Another release brings its CRD, which Argo CD's dry run may not find yet. */
  readonly foreignCrd: boolean;
}

/** Adds what each engine needs to know. All of it goes on the object itself, never into a pod template. */
export function annotate(object: KubeObject, placement: Placement): KubeObject {
  if (!isConstant(object)) return withEngineAnnotations(object, placement);
  const byPlacement = annotatedConstants(object);
  return getOrAdd(byPlacement, JSON.stringify(placement), () => frozenCopy(withEngineAnnotations(object, placement)));
}

const annotatedConstants = perConstant(() => new Map<string, KubeObject>());

function withEngineAnnotations(object: KubeObject, { wave, protect, reloader, foreignCrd }: Placement): KubeObject {
  const { mostBytes, isHarmed } = traitsOf(object);
  const isLarge = mostBytes > LARGE_OBJECT_BYTES && Buffer.byteLength(JSON.stringify(object)) > LARGE_OBJECT_BYTES;
  const mustKeep = protect || isProtected(object);
  const isFilled = isFilledInCluster(object);

  const syncOptions: string[] = [];
  if (mustKeep) syncOptions.push(...ARGO_KEEP);
  if (isLarge) syncOptions.push('ServerSideApply=true');
  if (foreignCrd) syncOptions.push('SkipDryRunOnMissingResource=true');

  const changes: Record<string, string> = { [ARGO.wave]: String(wave) };
  const setUnlessGiven = (key: string, value: string): void => {
    changes[key] = annotation(object, key) ?? value;
  };
  if (syncOptions.length > 0) changes[ARGO.options] = mergedList(object, ARGO.options, syncOptions);
  if (mustKeep) changes[FLUX.prune] = 'disabled';
  if (isFilled) setUnlessGiven(FLUX.ssa, 'Merge');
  if (isHarmed) setUnlessGiven(FLUX.substitute, 'disabled');
  // A refused update would block the whole wave.
  if (cannotBeUpdated(object)) setUnlessGiven(FLUX.force, 'enabled');

  const secrets = reloader ? secretsToReloadOn(object) : [];
  if (secrets.length > 0) changes[RELOADER] = mergedList(object, RELOADER, secrets);
  return withAnnotations(isFilled ? withoutEmptyData(object) : object, changes);
}

/** What some data's JSON would show, without the cost of writing it. */
interface JsonTraits {
  readonly mostBytes: number;
  readonly isHarmed: boolean;
}

const traitsOfText = remembered((text): JsonTraits => {
  const json = JSON.stringify(text);
  return { mostBytes: Buffer.byteLength(json) + 1, isHarmed: HARMED_BY_SUBSTITUTION.test(json) };
});

const traitsOf = perConstant((value: unknown): JsonTraits => {
  if (typeof value === 'string') return traitsOfText(value);
  let mostBytes = LONGEST_NUMBER_BYTES;
  let isHarmed = false;
  const add = (part: JsonTraits): void => {
    mostBytes += part.mostBytes;
    isHarmed ||= part.isHarmed;
  };
  if (isFields(value)) for (const key of Object.keys(value)) add(traitsOfText(key));
  if (typeof value === 'object' && value !== null) for (const child of Object.values(value)) add(traitsOf(child));
  return { mostBytes, isHarmed };
});

function cannotBeUpdated(object: KubeObject): boolean {
  if (isKind(object, 'Pod')) return true;
  return isJob(object) && annotation(object, HOOKLESS.fixedName) === 'true';
}

function secretsToReloadOn(object: KubeObject): string[] {
  if (!RELOADABLE.includes(object.kind)) return [];
  const secrets = referencesOf(object).filter(({ kind }) => kind === 'Secret');
  return sortedUnique(secrets.map(({ name }) => name));
}

function withoutEmptyData(object: KubeObject): KubeObject {
  const result = { ...object };
  for (const section of DATA_SECTIONS) {
    if (Object.keys(fieldsAt(object, section)).length === 0) delete result[section];
  }
  return result;
}
