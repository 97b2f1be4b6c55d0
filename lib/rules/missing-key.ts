import { didYouMean } from '../base/problems';
import { listSome } from '../base/text';
import { providedKeys } from '../manifest/catalog';
import { isJob } from '../manifest/kinds';
import { describe, type Identity, keyOf, type KubeObject } from '../manifest/object';
import { writtenInCluster } from '../manifest/placeholders';
import { referencesOf } from '../manifest/references';
import type { Rule } from './rule';

const MOST_KEYS_SHOWN = 20;

interface Keys {
  readonly all: ReadonlySet<string>;
  /** The candidates for a suggestion. Comparing with every key of a large object would be slow. */
  readonly first: readonly string[];
  readonly listed: string;
}

function indexKeys(keys: readonly string[]): Keys {
  const listed = listSome(keys, MOST_KEYS_SHOWN) || 'no keys';
  return { all: new Set(keys), first: keys.slice(0, MOST_KEYS_SHOWN), listed };
}

export const missingKey: Rule = {
  id: 'missing-key',
  summary: 'A reference to a key that its ConfigMap, Secret or ExternalSecret does not have.',
  *check({ subjects, catalog, closed }) {
    // An app says what is filled in the cluster; in other manifests it has to be inferred.
    const isWritten = closed ? () => false : writtenInCluster(subjects.map(({ object }) => object));
    const known = new Map<string, Keys | undefined>();
    const keysOf = (object: KubeObject, target: Identity): Keys | undefined => {
      const key = keyOf(target);
      if (!known.has(key)) {
        // A Secret that was there before the generator keeps its other keys.
        const hasMore =
          isWritten(object) || catalog.mergersOf(target).length > 0 || (isJob(object) && catalog.exists(target));
        const keys = hasMore ? undefined : providedKeys(object, target);
        known.set(key, keys && indexKeys(keys));
      }
      return known.get(key);
    };

    for (const subject of subjects) {
      for (const reference of referencesOf(subject.object)) {
        if (reference.need !== 'required' || reference.keys.length === 0) continue;
        const provider = catalog.resolve(reference);
        const keys = provider && keysOf(provider.subject.object, reference);
        if (!keys) continue;
        for (const key of reference.keys.filter((wanted) => !keys.all.has(wanted))) {
          yield {
            subject,
            path: reference.path,
            message: `${describe(subject.object)} reads the key "${key}" of ${describe(reference)}, which has ${keys.listed}`,
            fix: `${didYouMean(key, keys.first)}add the key at ${provider.subject.place}, or mark the reference optional`,
          };
        }
      }
    }
  },
};
