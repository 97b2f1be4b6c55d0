import { describe, field, formatPath } from '../manifest/object';
import { findScalars } from '../manifest/walk';
import { UNSAFE_CHARACTER } from '../manifest/write-yaml';
import type { Rule } from './rule';

function isUnsafe(value: unknown): boolean {
  return typeof value === 'string' ? UNSAFE_CHARACTER.test(value) : typeof value === 'number' && !Number.isFinite(value);
}

export const unsafeText: Rule = {
  id: 'unsafe-text',
  summary: 'A character that kubectl, kustomize or Flux would change or reject, or a number that JSON cannot hold.',
  * check({ subjects }) {
    for (const subject of subjects) {
      for (const path of findScalars(subject.object, isUnsafe)) {
        const value = field(subject.object, ...path);
        const character = UNSAFE_CHARACTER.exec(`${path.at(-1)} ${value}`)?.[0];
        const where = `${describe(subject.object)}: ${formatPath(path)}`;
        yield character === undefined
          ? { subject, path, message: `${where} is ${value}`, fix: 'give it a finite number' }
          : {
              subject,
              path,
              message: `${where} holds U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}, which does not survive kustomize`,
              fix: 'remove the character, or put the text in a ConfigMap\'s binaryData',
            };
      }
    }
  },
};
