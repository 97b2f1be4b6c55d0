import { getOrAdd, groupBy, sortedUnique } from '../../base/collections';
import { HOOKLESS } from '../../manifest/annotations';
import { generatedSecrets } from '../../manifest/generator';
import { isCustomResource, typeDefinedBy } from '../../manifest/kinds';
import { LikelyMakers } from '../../manifest/likely-makers';
import { logicalIdentity } from '../../manifest/logical-name';
import { describe, type Identity, keyOf, parseKey, stringAt, typeOf } from '../../manifest/object';
import { providedKey, usesOf } from '../../manifest/uses';
import type { Entry, Snapshot } from '../../output/read/snapshot';
import type { Difference, Sides } from './difference';
import type { Requirement } from './model';

/** One object's need for something outside the output. */
interface Need extends Omit<Requirement, 'neededBy' | 'likelyMadeBy'> {
  readonly user: Entry;
}

/** The Secrets, keys and CRDs that the new output expects to find, and the old one did not. */
export function newRequirements(differences: readonly Difference[], sides: Sides): Requirement[] {
  const finder = new NeedFinder(sides);
  const needs = differences.flatMap((difference) => finder.needsOf(difference));
  const bySubject = groupBy(needs, ({ kind, namespace, name }) => `${kind}/${namespace}/${name}`);
  return [...bySubject.values()].map((group) => {
    const { kind, name, namespace } = group[0];
    const keys = sortedUnique(group.flatMap((need) => need.keys));
    const users = group.map(({ user }) => describe(logicalIdentity(user.object)));
    const requirement = { kind, name, namespace, keys, neededBy: [...new Set(users)] };
    const likelyMadeBy = kind === 'Secret' ? finder.likelyMakersOf({ group: '', kind, namespace, name }) : [];
    return likelyMadeBy.length > 0 ? { ...requirement, likelyMadeBy } : requirement;
  });
}

class NeedFinder {
  /** The keys of a Secret that the old output needed. Nothing, if it did not need the Secret at all. */
  private readonly keysNeededBefore = memoized((secretKey) => {
    const uses = this.sides.before.usersOf(secretKey).filter(({ use }) => !use.optional);
    return uses.length === 0 ? undefined : new Set(uses.flatMap(({ use }) => use.keys));
  });

  private readonly decryptionSecretsBefore = memoized((namespace) => {
    const kustomizations = [...this.sides.before.ofKind('Kustomization').values()];
    const inNamespace = kustomizations.filter(({ object }) => object.metadata.namespace === namespace);
    return new Set(inNamespace.map(decryptionSecretOf));
  });

  /** Whether the cluster has the CRD of a `Kind.group`, or gets it from the new output. */
  private readonly hasCrd = memoized((type) => {
    return hasObjectOfType(this.sides.before, type) || definesType(this.sides.after, type);
  });

  /** The keys of the Secrets in a namespace that the new output's generators make. */
  private readonly generatedIn = memoized((namespace) => {
    const generators = this.sides.after.mentioning(HOOKLESS.generates, namespace);
    const secrets = generators.flatMap(({ object }) => generatedSecrets(object));
    return new Set(secrets.map((secret) => keyOf({ ...secret, group: '', kind: 'Secret' })));
  });

  private readonly likelyMakersIn = memoized((namespace) => {
    const { after } = this.sides;
    return new LikelyMakers(after.mentioning(namespace), (target) => after.get(keyOf(target))?.object);
  });

  public constructor(private readonly sides: Sides) {}

  /** A guess may be wrong, so such a Secret is still listed. */
  public likelyMakersOf(secret: Identity): string[] {
    const makers = this.likelyMakersIn(secret.namespace).of(secret);
    return sortedUnique(makers.map(({ object }) => describe(logicalIdentity(object))));
  }

  public needsOf({ before, after, change }: Difference): Need[] {
    if (!after) return before && change.action === 'prune' ? this.secretNoLongerMade(before) : [];
    const crd = before ? [] : this.newCrd(after);
    return [...this.newSecrets(after), ...this.newDecryptionSecret(after), ...crd];
  }

  private isGenerated(secretKey: string): boolean {
    return this.generatedIn(parseKey(secretKey).namespace).has(secretKey);
  }

  /** What the output stops making must from now on come from somewhere else. */
  private secretNoLongerMade(pruned: Entry): Need[] {
    const key = providedKey(pruned.object);
    if (key === undefined) return [];
    const { kind, namespace, name } = parseKey(key);
    if (kind !== 'Secret' || this.sides.after.providerOf(key) || this.isGenerated(key)) return [];
    const users = this.sides.after.usersOf(key).filter(({ use }) => !use.optional);
    return users.map(({ user, use }) => ({ kind, namespace, name, keys: use.keys, user }));
  }

  private newSecrets(user: Entry): Need[] {
    const needs: Need[] = [];
    for (const use of usesOf(user.object)) {
      const { kind, namespace, name } = parseKey(use.key);
      if (kind !== 'Secret' || use.optional || this.sides.after.providerOf(use.key)) continue;
      const oldKeys = this.keysNeededBefore(use.key);
      const keys = use.keys.filter((key) => !oldKeys?.has(key));
      const isNew = !oldKeys || keys.length > 0;
      if (isNew && !this.isGenerated(use.key)) needs.push({ kind, namespace, name, keys, user });
    }
    return needs;
  }

  private newDecryptionSecret(user: Entry): Need[] {
    const name = decryptionSecretOf(user);
    const { namespace = '' } = user.object.metadata;
    if (name === undefined || this.decryptionSecretsBefore(namespace).has(name)) return [];
    return [{ kind: 'Secret', namespace, name, keys: [], user }];
  }

  private newCrd(user: Entry): Need[] {
    const { object, position } = user;
    if (position.wiring || !isCustomResource(object)) return [];
    const type = typeOf(object);
    if (this.hasCrd(type)) return [];
    return [{ kind: 'CustomResourceDefinition', namespace: '', name: type, keys: [], user }];
  }
}

/** The Secret with the SOPS keys of one of our Kustomizations. */
function decryptionSecretOf({ object, position }: Entry): string | undefined {
  return position.wiring ? stringAt(object, 'spec', 'decryption', 'secretRef', 'name') : undefined;
}

function hasObjectOfType(snapshot: Snapshot, type: string): boolean {
  const [kind] = type.split('.');
  return [...snapshot.ofKind(kind).values()].some(({ object }) => typeOf(object) === type);
}

function definesType(snapshot: Snapshot, type: string): boolean {
  const crds = [...snapshot.ofKind('CustomResourceDefinition').values()];
  return crds.some(({ object }) => typeDefinedBy(object) === type);
}

function memoized<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => getOrAdd(known, key, () => compute(key));
}
