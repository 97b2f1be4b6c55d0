import { findSecrets } from '../base/secrets';
import { HOOKLESS } from '../manifest/annotations';
import { describe, fieldsAt, isKind } from '../manifest/object';
import type { Rule } from './rule';

/** In other people's repositories, a tool fills these in: Flux, `op inject`, vals, or a plugin or webhook for Vault. */
const WHOLE_STAND_IN = /^(?:\$\{\w+\}|op:\/\/[^\n]+|ref\+\w+:\/\/\S+|<path:[^>]+>|(?:vault|bao):\S+#\S+)\s*$/;
/** Text around a variable may be a config file, or hold a secret of its own. */
const HAS_VARIABLE = /\$\{\w+[:=}-]|\bop:\/\/|<path:/;

export const secretValues: Rule = {
  id: 'secret-values',
  summary: 'A Secret that holds values in the clear.',
  *check({ subjects, closed }) {
    for (const subject of subjects) {
      const { object } = subject;
      if (!isKind(object, 'Secret')) continue;
      const encrypted = (value: unknown): boolean => object.sops !== undefined && String(value).startsWith('ENC[');
      const paths: [string, string][] = [];
      let hasPlainValue = false;
      for (const section of ['data', 'stringData']) {
        for (const [key, value] of Object.entries(fieldsAt(object, section))) {
          if (value === '' || value === null || encrypted(value)) continue;
          if (!closed && WHOLE_STAND_IN.test(String(value))) continue;
          paths.push([section, key]);
          hasPlainValue ||= closed || !HAS_VARIABLE.test(String(value)) || findSecrets(String(value)).length > 0;
        }
      }
      if (paths.length === 0) continue;
      yield {
        subject,
        path: paths[0],
        severity: hasPlainValue ? 'error' : 'warning',
        message: `${describe(object)} has values for ${paths.map(([, key]) => key).join(', ')}, and the output is committed`,
        fix: closed
          ? 'use SecretRef.existing(name) or an ExternalSecret; if the values are no secret, configure(it, { allowSecretValues: true })'
          : `create it outside git, use an ExternalSecret or SOPS; if the values are no secret, annotate it ${HOOKLESS.ignore}: secret-values`,
      };
    }
  },
};
