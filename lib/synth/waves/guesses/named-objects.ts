import { append, getOrAdd } from '../../../base/collections';
import { annotation, ARGO } from '../../../manifest/annotations';
import { isFilledInCluster } from '../../../manifest/catalog';
import { goesLast, isClaim, isCustomResource, isPassive, isSecret } from '../../../manifest/kinds';
import { isOutputField } from '../../../manifest/likely-makers';
import { formatPath, isKind, type KubeObject, objectKey } from '../../../manifest/object';
import { podSpecsOf } from '../../../manifest/pods';
import { referencesOf } from '../../../manifest/references';
import type { Resource } from '../../model';
import { type Cause, YIELDS } from '../edge';
import type { EdgeList } from '../edge-list';
import { type AppIndex, isAnnotatedLater, isInTable, MAX_NAMESAKES, namespaceOf } from './app-index';
import type { Rights } from './rights';
import { type SpecName, specNamesOf } from './spec-names';
import { isWebhookObject } from './webhooks';

/** An object that a name in a spec may stand for. */
interface Match {
  readonly target: Resource;
  readonly name: SpecName;
  readonly yields: number;
  /** The target is not what is named, but what seems to make that. */
  readonly isMaker?: boolean;
  /** The field is a known reference, which has its own edge. */
  readonly isKnown?: boolean;
}

/** The custom resources that name a Secret which no object of the app is. */
interface SecretUsers {
  /** By their field's name, they only read it. */
  readonly readers: Resource[];
  /** They may read it or make it. */
  readonly unclear: Resource[];
  /** All that may make it. */
  readonly makers: Resource[];
}

const READING_FIELD = /ref\b|refs\b|existing|pull/;
const LABEL_FIELDS = new Set<unknown>(['labels', 'matchLabels', 'matchExpressions', 'selector']);
const HOST_FIELD = /host|server|url|addr|endpoint/;
const CLAIM_FIELD = /claim|pvc|volume/;
const MADE_OBJECT_FIELD = /secret|configmap|service/;
/** A spec that lists more namespaces than this selects them, and does not say where its references are. */
const MAX_STATED_NAMESPACES = 4;

/** Any object of the app whose name stands in a custom resource's spec is taken as needed. */
export class NamedObjects {
  /** By `namespace/name`, and for any namespace by `/name`. */
  private readonly secretUsers = new Map<string, SecretUsers>();
  private readonly fillers = new Map<Resource, Resource[]>();

  public constructor(
    private readonly index: AppIndex,
    private readonly rights: Rights,
    private readonly list: EdgeList,
  ) {}

  public addEdges(custom: readonly Resource[]): void {
    for (const source of custom) {
      for (const match of this.bestMatchesOf(source)) {
        if (!match.isKnown) this.addEdgeTo(source, match);
        this.addEdgesThrough(source, match);
      }
    }
    this.addSharedSecretEdges();
    for (const [secret, fillers] of this.fillers) {
      const why = `reads the Secret ${secret.object.metadata.name}, which seems to be filled by`;
      this.list.add(this.index.readersOf(secret), fillers, { needs: 'ready', why, yields: YIELDS.ready, guess: true });
    }
  }

  /** For each target, the match with the most evidence. */
  private bestMatchesOf(source: Resource): Iterable<Match> {
    const names = specNamesOf(source.object);
    const scopes = scopesOf(source.object, names);
    const references = referencesOf(source.object).filter(({ need }) => need !== 'named');
    const referencesByPath = new Map(references.map((reference) => [reference.path.join('/'), reference]));
    const best = new Map<Resource, Match>();
    for (const name of names) {
      // A monitor selects by labels, which often repeat names.
      if (goesLast(source.object) && isLabel(name)) continue;
      const reference = references.length > 0 ? referencesByPath.get(name.path.join('/')) : undefined;
      const known = reference && this.index.catalog.resolve(reference)?.subject;
      if (known) best.set(known, { target: known, name, yields: YIELDS.likely, isKnown: true });
      if (known || (reference && reference.need !== 'guessed')) continue;
      for (const match of this.matchesOf(name, source, scopes)) {
        const earlier = best.get(match.target);
        if (match.target !== source && (!earlier || match.yields < earlier.yields)) best.set(match.target, match);
      }
    }
    return best.values();
  }

  private *matchesOf(name: SpecName, source: Resource, usualScopes: readonly string[]): Iterable<Match> {
    const scopes = scopesFor(name, usualScopes);
    const candidates = this.candidatesFor(name, source, scopes);
    const ofStatedKind = candidates.filter(({ object }) => object.kind === name.kind);
    for (const target of ofStatedKind.length > 0 ? ofStatedKind : candidates) {
      const yields = firmnessOf(name, source, target);
      if (yields !== undefined) yield { target, name, yields };
    }

    const field = fieldWords(name);
    const isDeclared = candidates.some(({ object }) => isPassive(object) && !isCustomResource(object));
    if (!MADE_OBJECT_FIELD.test(field) && !isHost(name)) return;
    if (name.form === 'whole' && field.includes('secret') && !candidates.some(({ object }) => isSecret(object)))
      this.noteSecret(name, source);
    for (const scope of scopes) {
      const maker = this.index.catalog.resolve({ group: '', kind: 'Secret', namespace: scope, name: name.name });
      const known = maker && !isSecret(maker.subject.object) ? [maker.subject] : undefined;
      const makers = known ?? (isDeclared ? [] : this.index.customResourcesBehind(scope, name.name));
      for (const target of makers) {
        if (!goesLast(target.object)) yield { target, name, yields: YIELDS.likely, isMaker: true };
      }
    }
  }

  private candidatesFor(name: SpecName, source: Resource, scopes: readonly string[]): readonly Resource[] {
    // A cluster-wide resource reads from its operator's namespace, which it does not state.
    const isAnywhere = namespaceOf(source.object) === '' && name.namespace === undefined;
    const namesakes = this.index.namedAnywhere(name.name);
    if (namesakes.length === 0) return namesakes;
    const found =
      isAnywhere && namesakes.length <= MAX_NAMESAKES
        ? namesakes
        : scopes.flatMap((scope) => this.index.named(scope, name.name));
    if (name.path.at(-1) === 'namespace') return found.filter(({ object }) => isKind(object, 'Namespace'));
    // An operator often gives a Service the name of its resource.
    if (name.form === 'host')
      return found.filter(({ object }) => isKind(object, 'Service') || isCustomResource(object));
    return found;
  }

  private addEdgeTo(source: Resource, match: Match): void {
    const { target, name, yields, isMaker } = match;
    const field = fieldThatNames(name);
    const add = (targets: readonly Resource[], cause: Cause): void => this.add(source, match, targets, cause);

    const [consumer] = isClaim(target.object) ? this.index.readersOf(target) : [];
    if (consumer) {
      // A PersistentVolumeClaim may bind only once a pod mounts it, so it moves only with that pod.
      add([consumer], { needs: 'exist', why: `${field} the claim of`, yields: YIELDS.namesake });
    } else if (
      isSecret(target.object) &&
      isFilledInCluster(target.object) &&
      !isLabel(name) &&
      !goesLast(source.object)
    ) {
      // An operator that finds no Secret to write into may not look again for an hour.
      add([target], { needs: 'ready', why: field, yields: YIELDS.ready });
      if (target.release === source.release) append(this.fillers, target, source);
    } else {
      add([target], { needs: 'exist', why: isMaker ? `${field} something made by` : field, yields });
    }
  }

  /** A Service is of no use without its pods, nor a ServiceAccount without its bindings. */
  private addEdgesThrough(source: Resource, match: Match): void {
    const { target, name } = match;
    if (goesLast(source.object)) return;
    if (isKind(target.object, 'Service')) {
      const why = `${fieldThatNames(name)} the Service of`;
      const yields = isHost(name) ? YIELDS.likely : YIELDS.namesake;
      this.add(source, match, this.index.podsBehind(target), { needs: 'exist', why, yields });
    }
    const bindings = this.rights.roles.bindingsByAccount.get(objectKey(target.object));
    if (!bindings) return;
    const why = `${fieldThatNames(name)} a ServiceAccount that gets its rights from`;
    this.list.addWithinRelease(source, bindings, { needs: 'exist', why, yields: YIELDS.mentioned, guess: true });
  }

  private add(source: Resource, match: Match, targets: readonly Resource[], cause: Cause): void {
    // The table would say so if one of its kinds needed a workload.
    if (cause.yields === YIELDS.namesake && isInTable(source.object)) return;
    if (mayLeaveRelease(source, match, cause.yields)) this.list.add([source], targets, { ...cause, guess: true });
    else this.list.addWithinRelease(source, targets, { ...cause, guess: true });
  }

  private noteSecret(name: SpecName, source: Resource): void {
    if (goesLast(source.object)) return;
    const namespace = name.namespace ?? namespaceOf(source.object);
    const secret = { group: '', kind: 'Secret', namespace, name: name.name };
    const isOutput = isOutputField({ ...secret, path: name.path, keys: [], need: 'guessed' });
    const isReader = READING_FIELD.test(fieldWords(name)) && !isOutput;
    // A cluster-wide resource may mean the Secret of any namespace.
    for (const scope of new Set([namespace, ''])) {
      const users = getOrAdd(this.secretUsers, `${scope}/${name.name}`, () => ({
        readers: [],
        makers: [],
        unclear: [],
      }));
      if (!isReader) users.makers.push(source);
      if (scope === namespace) users[isReader ? 'readers' : 'unclear'].push(source);
    }
  }

  /** One of the custom resources that name a Secret may make it for the others. Where it is unclear which, all move. */
  private addSharedSecretEdges(): void {
    for (const [key, { readers, makers, unclear }] of this.secretUsers) {
      const why = `names the Secret ${key.slice(key.indexOf('/') + 1)}, which may be made by`;
      this.list.add(readers, makers, { needs: 'exist', why, yields: YIELDS.likely, guess: true });
      if (makers.length < 2) continue;
      for (const source of unclear) {
        this.list.addWithinRelease(source, makers, { needs: 'exist', why, yields: YIELDS.companion, guess: true });
      }
    }
  }
}

/** Where a bare name is looked up: in the resource's namespace, in those that it states, and cluster-wide. */
function scopesOf(object: KubeObject, names: readonly SpecName[]): string[] {
  const statesNamespace = ({ form, path }: SpecName): boolean =>
    form === 'whole' && /\wnamespace$/i.test(String(path.at(-1)));
  const stated = names.filter(statesNamespace).map(({ name }) => name);
  return [...new Set([namespaceOf(object), '', ...stated.slice(0, MAX_STATED_NAMESPACES)])];
}

function scopesFor({ namespace, form }: SpecName, usualScopes: readonly string[]): readonly string[] {
  if (namespace === undefined) return usualScopes;
  // A `namespace` field may be meant for only one of the fields beside it.
  return form === 'whole' ? [...new Set([namespace, ...usualScopes])] : [namespace];
}

/** Undefined where the name alone is no reason to move the target. */
function firmnessOf(name: SpecName, source: Resource, target: Resource): number | undefined {
  const { object } = target;
  const isTyped = isKindOf(name, object);
  if (isClaim(object)) return isTyped || CLAIM_FIELD.test(fieldWords(name)) ? YIELDS.likely : undefined;
  // In an earlier wave, the health of an Ingress or a webhook would hold up the later ones.
  if (!isTyped && (goesLast(object) || isWebhookObject(object))) return undefined;
  const isWorkload = podSpecsOf(object).length > 0;
  if (isWorkload && !(isTyped && isCustomResource(object))) return YIELDS.namesake;
  const isQualified = name.namespace !== undefined && name.namespace === namespaceOf(object);
  if (isTyped || isQualified) return YIELDS.likely;
  const isLaterHook = !isPassive(object) && isAnnotatedLater(target, source) && source.release === target.release;
  return isLaterHook && isAnnotated(target) ? YIELDS.namesake : YIELDS.mentioned;
}

function isAnnotated({ object }: Resource): boolean {
  return annotation(object, ARGO.wave) !== undefined;
}

/** Whether the name's field, or one beside it, says that it is of this object's kind. */
function isKindOf(name: SpecName, object: KubeObject): boolean {
  if (name.kind !== undefined) return name.kind === object.kind;
  if (isKind(object, 'Service') && isHost(name)) return true;
  const field = fieldWords(name);
  if (object.kind === 'Service' && field.includes('serviceaccount')) return false;
  return field.includes(object.kind.toLowerCase());
}

/** A wait for another release holds up a whole wave, so a label or the resource's own name is not enough for it. */
function mayLeaveRelease({ object }: Resource, { name, yields, isMaker }: Match, edgeYields: number): boolean {
  if (goesLast(object) || edgeYields === YIELDS.namesake || isLabel(name)) return false;
  return (yields === YIELDS.likely && !isMaker) || name.name !== object.metadata.name;
}

function fieldThatNames({ path }: SpecName): string {
  return `has a field ${formatPath(path)} that names`;
}

/** The last two keys of a name's path, such as `secretref name`. */
function fieldWords({ path }: SpecName): string {
  const keys = path.filter((step) => typeof step === 'string');
  return keys.slice(-2).join(' ').toLowerCase();
}

function isHost(name: SpecName): boolean {
  if (name.form !== 'whole') return name.form === 'host';
  return HOST_FIELD.test(String(name.path.findLast((step) => typeof step === 'string')).toLowerCase());
}

function isLabel({ path }: SpecName): boolean {
  return path.some((step) => LABEL_FIELDS.has(step));
}
