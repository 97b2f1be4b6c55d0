import { immutableChanges } from '../manifest/immutable';
import { describe, formatPath } from '../manifest/object';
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
      for (const { path, reason } of immutableChanges(object, object)) {
        yield {
          subject,
          path,
          severity: 'warning',
          message: `the API server creates ${describe(object)} and refuses every later server-side apply of it: ${formatPath(path)} ${reason}`,
          fix: 'correct that field; the object need not be created again',
        };
      }
    }
  },
};
