// Who needs an object: by a known reference, by a field or an annotation that is named after its kind, or by its host.
import { annotation } from '../../../manifest/annotations';
import { isCustomResource, typeDefinedBy } from '../../../manifest/kinds';
import { isEarlierRevision } from '../../../manifest/logical-name';
import { passagesOf } from '../../../manifest/mentions';
import {
  field,
  fieldsAt,
  groupOf,
  type Identity,
  isKind,
  type KubeObject,
  stringAt,
  typeOf,
} from '../../../manifest/object';
import { ANY_NAMESPACE } from '../../../manifest/projects/made';
import { type Reference, referencesOf } from '../../../manifest/references';
import type { Entry, Snapshot } from '../../../output/read/snapshot';
import { type SpecName, specNamesOf } from '../../../synth/waves/guesses/spec-names';

/** What may follow the kind in the name of a field that refers to one, as in `issuerRef` or `secretName`. */
const REFERENCE_SUFFIX = /(?:refs?)?(?:names?)?s?$/;
/** What stands before a bare host name: a URL's scheme or login, or the name of a setting. */
const BEFORE_HOST = /(?:\/\/|@|(?:host|hostname|server|addr|address|endpoint)s?["']?\s*[=: ]\s*["']?)$/i;
/** And not the start of an image's tag, as in `mariadb:11.8`. */
const PORT = /^:\d{2,5}(?![.-]?\w)/;

export function usersIn(output: Snapshot, target: Identity): Entry[] {
  return output.mentioning(target.name).filter(({ object }) => needs(object, target));
}

export function objectsDefinedBy(crd: KubeObject, output: Snapshot): Entry[] {
  const ofKind = output.ofKind(stringAt(crd, 'spec', 'names', 'kind') ?? '');
  return [...ofKind.values()].filter(({ object }) => typeOf(object) === typeDefinedBy(crd));
}

export function needs(object: KubeObject, target: Identity): boolean {
  if (isEarlierRevision(object)) return false;
  const references = referencesOf(object);
  if (references.some((reference) => pointsAt(reference, target) && isNeeded(reference, object))) return true;
  if (annotatesWith(object, target)) return true;
  if (target.kind === 'Service' && passagesOf(object).some(({ text }) => hasHost(text, object, target))) return true;
  if (!isCustomResource(object)) return false;

  const knownPaths = new Set(references.map(({ path }) => path.join('/')));
  return specNamesOf(object).some((name) => !knownPaths.has(name.path.join('/')) && standsFor(name, object, target));
}

export function pointsAt(reference: Reference, target: Identity): boolean {
  const isOfType = reference.kind === target.kind && reference.group === target.group;
  return isOfType && reference.name === target.name && reaches(reference.namespace, target);
}

/** A cluster-wide object states no namespace, and may mean any. */
function reaches(namespace: string | undefined, target: Identity): boolean {
  return !namespace || ['', ANY_NAMESPACE, namespace].includes(target.namespace);
}

/** A class or an Ingress's certificate is optional to synth only in that it may come from outside the app. */
function isNeeded({ need, path }: Reference, object: KubeObject): boolean {
  if (need === 'named' || need === 'subject') return false;
  if (field(object, ...path.slice(0, -1), 'optional') === true) return false;
  return need !== 'optional' || !isCustomResource(object) || path.at(-1) !== 'name';
}

/** As with `cert-manager.io/cluster-issuer`, `kubernetes.io/ingress.class` or `.../auth-secret`. */
function annotatesWith(object: KubeObject, target: Identity): boolean {
  // The second is Traefik's form.
  const qualified = [`${target.namespace}/${target.name}`, `${target.namespace}-${target.name}@kubernetescrd`];
  return Object.entries(fieldsAt(object.metadata.annotations)).some(([key, value]) => {
    if (!isNamedAfter(key, target.kind)) return false;
    const names = String(value).split(/\s*,\s*/);
    if (names.some((name) => qualified.includes(name))) return true;
    return names.includes(target.name) && reaches(object.metadata.namespace, target);
  });
}

function standsFor(name: SpecName, object: KubeObject, target: Identity): boolean {
  const namespace = name.namespace ?? object.metadata.namespace;
  if (name.name !== target.name || !reaches(namespace, target)) return false;
  if (name.form === 'host') return target.kind === 'Service' && namespace === target.namespace;
  if (name.kind !== undefined) return name.kind === target.kind;
  if (name.form === 'part' && name.namespace !== target.namespace) return false;

  // Two fields may spell the kind between them, as `volumeSnapshot.className` does.
  const keys = name.path.filter((step) => typeof step === 'string' && step !== 'name').slice(-2);
  if (isNamedAfter(keys.join('.'), target.kind)) return true;
  // Within a project a reference may have only the last word, as `templateName` has for an AnalysisTemplate.
  const key = String(keys.at(-1));
  const lastWord = /[A-Z][a-z]+$/.exec(target.kind)?.[0] ?? target.kind;
  return groupOf(object.apiVersion) === target.group && /(?:Ref|Name)$/.test(key) && isNamedAfter(key, lastWord);
}

function isNamedAfter(key: string, kind: string): boolean {
  const letters = key.toLowerCase().replace(/[^a-z]/g, '');
  return [letters, letters.replace(REFERENCE_SUFFIX, '')].some((text) => text.endsWith(kind.toLowerCase()));
}

/** `name.namespace` counts anywhere. The bare name counts in its own namespace, where it stands as an address. */
function hasHost(text: string, object: KubeObject, { name, namespace }: Identity): boolean {
  if (!text.includes(name)) return false;
  for (const { 0: word, index } of text.matchAll(/\w[\w.-]*/g)) {
    if (word === `${name}.${namespace}` || `.${word}`.includes(`.${name}.${namespace}.svc`)) return true;
    if (word !== name || object.metadata.namespace !== namespace) continue;
    const start = text.slice(Math.max(0, index - 32), index);
    if (BEFORE_HOST.test(start) || PORT.test(text.slice(index + word.length))) return true;
  }
  return false;
}

/** The Ingresses that name no class, if this is the one that they were given. */
export function usersOfDefault(object: KubeObject, output: Snapshot): Entry[] {
  if (!isDefaultIngressClass(object)) return [];
  if ([...output.ofKind('IngressClass').values()].some((other) => isDefaultIngressClass(other.object))) return [];
  const hasClass = (ingress: KubeObject): boolean =>
    (stringAt(ingress, 'spec', 'ingressClassName') ?? annotation(ingress, 'kubernetes.io/ingress.class')) !== undefined;
  return [...output.ofKind('Ingress').values()].filter((ingress) => !hasClass(ingress.object));
}

function isDefaultIngressClass(object: KubeObject): boolean {
  const isDefault = annotation(object, 'ingressclass.kubernetes.io/is-default-class') === 'true';
  return isDefault && isKind(object, 'IngressClass', 'networking.k8s.io');
}
