import { describe, fieldsAt, formatPath, isKind } from '../manifest/object';
import type { Rule } from './rule';

export const notText: Rule = {
  id: 'not-text',
  summary: 'An annotation or a ConfigMap value that is a number, a boolean or a structure.',
  perObject: true,
  *check({ subjects }) {
    for (const subject of subjects) {
      const sections = isKind(subject.object, 'ConfigMap') ? [['data'], ['binaryData']] : [];
      for (const section of [['metadata', 'annotations'], ...sections]) {
        for (const [key, value] of Object.entries(fieldsAt(subject.object, ...section))) {
          if (typeof value === 'string' || value === null || value === undefined) continue;
          const path = [...section, key];
          yield {
            subject,
            path,
            message: `${describe(subject.object)}: ${formatPath(path)} is of type ${typeof value}, and the API server takes only text there`,
            fix: 'put the value in quotes',
          };
        }
      }
    }
  },
};
