import { describe, fieldsAt, isKind } from '../manifest/object';
import type { Rule } from './rule';

export const secretValues: Rule = {
  id: 'secret-values',
  summary: 'A Secret that holds values in the clear.',
  * check({ subjects }) {
    for (const subject of subjects) {
      const { object } = subject;
      if (!isKind(object, 'Secret')) continue;
      const encrypted = (value: unknown): boolean => object.sops !== undefined && String(value).startsWith('ENC[');
      const paths = ['data', 'stringData'].flatMap((section) => Object.entries(fieldsAt(object, section))
        .filter(([, value]) => value !== '' && value !== null && !encrypted(value))
        .map(([key]) => [section, key]));
      if (paths.length === 0) continue;
      yield {
        subject,
        path: paths[0],
        message: `${describe(object)} has values for ${paths.map(([, key]) => key).join(', ')}, and the output is committed`,
        fix: 'use SecretRef.existing(name) or an ExternalSecret; if the values are no secret, configure(it, { allowSecretValues: true })',
      };
    }
  },
};
