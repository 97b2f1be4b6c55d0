import type { Problem } from '../base/problems';
import type { Lock } from '../lock/lock';
import type { Catalog } from '../manifest/catalog';
import { isGeneratorObject } from '../manifest/generator';
import { describe, keyOf, parseKey } from '../manifest/object';
import { referencesOf } from '../manifest/references';
import type { Resource } from './model';
import { deployedObjects } from './moves';

/** Refuses to prune a Secret whose values are still needed, by a reader or by the generator that takes it over. */
export function prunedSecretsInUse(
  before: Lock,
  after: Lock,
  resources: readonly Resource[],
  catalog: Catalog<Resource>,
): Problem[] {
  const staying = deployedObjects(after);
  return [...deployedObjects(before)].flatMap(([key, deployed]): Problem[] => {
    const isDraft = deployed.release !== undefined && before.releases.get(deployed.release)?.draft;
    if (!key.startsWith('Secret/') || staying.has(key) || deployed.protected || deployed.hashed || isDraft) return [];
    const secret = parseKey(key);
    const maker = catalog.resolve(secret)?.subject;
    // An operator fills the Secret again from its store.
    if (maker && !isGeneratorObject(maker.object)) return [];
    const user = maker ?? readerOf(key, resources);
    if (!user) return [];
    return [
      {
        place: user.place,
        message: `${describe(secret)} would be pruned, and ${describe(user.object)} needs its values`,
        fix: "first deploy one commit that keeps the Secret and protects it: --keep-secret and 'keep' do, and so does handOver(construct)",
      },
    ];
  });
}

/** Whether a key is that of a Secret which the app reads, or which its generator has taken over. */
export function isSecretInUse(key: string, resources: readonly Resource[], catalog: Catalog<Resource>): boolean {
  if (!key.startsWith('Secret/')) return false;
  return catalog.resolve(parseKey(key)) !== undefined || readerOf(key, resources) !== undefined;
}

function readerOf(key: string, resources: readonly Resource[]): Resource | undefined {
  return resources.find(({ object }) => referencesOf(object).some((target) => keyOf(target) === key));
}
