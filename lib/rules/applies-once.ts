import { explainImmutable, immutableChanges } from '../manifest/immutable';
import { describe } from '../manifest/object';
import type { Rule } from './rule';

/** The kinds of which the API server may store something else than it was given, in a field that cannot change. */
const KINDS = new Set(['StorageClass', 'Service', 'ConfigMap', 'Secret']);

export const appliesOnce: Rule = {
  id: 'applies-once',
  summary:
    'An object that server-side apply creates and then refuses, though it is unchanged, such as a StorageClass with `parameters: {}`. A warning.',
  perObject: true,
  *check({ subjects }) {
    for (const subject of subjects) {
      const { object } = subject;
      if (!KINDS.has(object.kind)) continue;
      for (const refusal of immutableChanges(object, object)) {
        yield {
          subject,
          path: refusal.path,
          severity: 'warning',
          message: `the API server creates ${describe(object)} and refuses every later server-side apply of it: ${explainImmutable(refusal)}`,
          fix: 'correct the field; an object that is already deployed takes that correction',
        };
      }
    }
  },
};
