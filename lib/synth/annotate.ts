import { sortedUnique } from '../base/collections';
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
export function annotate(object: KubeObject, { wave, protect, reloader, foreignCrd }: Placement): KubeObject {
  const { isLarge, isHarmedBySubstitution } = inspect(object);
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
  if (isHarmedBySubstitution) setUnlessGiven(FLUX.substitute, 'disabled');
  // A refused update would block the whole wave.
  if (cannotBeUpdated(object)) setUnlessGiven(FLUX.force, 'enabled');

  const secrets = reloader ? secretsToReloadOn(object) : [];
  if (secrets.length > 0) changes[RELOADER] = mergedList(object, RELOADER, secrets);
  return withAnnotations(isFilled ? withoutEmptyData(object) : object, changes);
}

const inspectText = remembered((text) => {
  const json = JSON.stringify(text);
  return { bytes: Buffer.byteLength(json), isHarmed: HARMED_BY_SUBSTITUTION.test(json) };
});

/** What the object's JSON would show, without the cost of writing it. */
function inspect(object: KubeObject): { isLarge: boolean; isHarmedBySubstitution: boolean } {
  let mostBytes = 0;
  let isHarmedBySubstitution = false;
  const visit = (value: unknown): void => {
    if (typeof value === 'string') {
      const { bytes, isHarmed } = inspectText(value);
      mostBytes += bytes + 1;
      isHarmedBySubstitution ||= isHarmed;
      return;
    }
    mostBytes += LONGEST_NUMBER_BYTES;
    if (Array.isArray(value)) value.forEach(visit);
    if (!isFields(value)) return;
    for (const key of Object.keys(value)) {
      visit(key);
      visit(value[key]);
    }
  };
  visit(object);
  const isLarge = mostBytes > LARGE_OBJECT_BYTES && Buffer.byteLength(JSON.stringify(object)) > LARGE_OBJECT_BYTES;
  return { isLarge, isHarmedBySubstitution };
}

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
