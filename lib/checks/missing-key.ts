import { providedKeys } from '../manifest/catalog';
import { describe } from '../manifest/object';
import { referencesOf } from '../manifest/references';
import { didYouMean } from '../problems';
import type { Rule } from './rule';

export const missingKey: Rule = {
  id: 'missing-key',
  summary: 'A reference to a key that its ConfigMap, Secret or ExternalSecret does not have.',
  * check({ subjects, catalog }) {
    for (const subject of subjects) {
      for (const reference of referencesOf(subject.object)) {
        const provider = reference.need === 'required' && reference.keys.length > 0 ? catalog.resolve(reference) : undefined;
        const keys = provider && providedKeys(provider.subject.object);
        if (!keys) continue;
        for (const key of reference.keys.filter((wanted) => !keys.includes(wanted))) {
          yield {
            subject,
            path: reference.path,
            message: `${describe(subject.object)} reads the key "${key}" of ${describe(reference)}, which has ${keys.join(', ') || 'no keys'}`,
            fix: `${didYouMean(key, keys)}add the key at ${provider.subject.place}, or mark the reference optional`,
          };
        }
      }
    }
  },
};
