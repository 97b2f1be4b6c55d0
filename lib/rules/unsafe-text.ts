import { perConstant } from '../base/constant';
import { remembered } from '../base/remember';
import { describe, field, fieldsAt, formatPath } from '../manifest/object';
import { findScalars } from '../manifest/walk';
import { UNSAFE_CHARACTER } from '../manifest/write-yaml';
import type { Finding, Rule, Subject } from './rule';

/** YAML allows a key 1024 characters, quotes and escapes included. */
const LONGEST_KEY = 1000;

const hasUnsafeCharacter = remembered((text) => UNSAFE_CHARACTER.test(text));

function isUnsafe(value: unknown): boolean {
  return typeof value === 'string' ? hasUnsafeCharacter(value) : typeof value === 'number' && !Number.isFinite(value);
}

function isLostKey(key: unknown, isKey: boolean): boolean {
  if (!isKey || typeof key !== 'string') return false;
  return key === '<<' || (key.length > 100 && JSON.stringify(key).length > LONGEST_KEY);
}

function isFault(value: unknown, isKey: boolean): boolean {
  return isUnsafe(value) || isLostKey(value, isKey);
}

const isClear = perConstant((section: unknown) => findScalars(section, isFault).length === 0);

export const unsafeText: Rule = {
  id: 'unsafe-text',
  summary: 'Text that kubectl, kustomize or Flux would change or reject, or a number that JSON cannot hold.',
  perObject: true,
  *check({ subjects }) {
    for (const subject of subjects) {
      yield* unsafeAnnotations(subject);
      // One walk clears nearly every object.
      if (
        !Object.keys(subject.object).some((key) => isFault(key, true)) &&
        Object.values(subject.object).every(isClear)
      )
        continue;
      yield* unsafeKeys(subject);
      for (const path of findScalars(subject.object, isUnsafe)) {
        const value = field(subject.object, ...path);
        const character = UNSAFE_CHARACTER.exec(`${path.at(-1)} ${value}`)?.[0];
        const where = `${describe(subject.object)}: ${formatPath(path)}`;
        if (character === undefined) {
          yield { subject, path, message: `${where} is ${value}`, fix: 'give it a finite number' };
          continue;
        }
        const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
        const message = `${where} holds U+${code}, which does not survive kustomize`;
        yield { subject, path, message, fix: "remove the character, or put the text in a ConfigMap's binaryData" };
      }
    }
  },
};

function* unsafeKeys<S extends Subject>(subject: S): Iterable<Finding<S>> {
  for (const path of findScalars(subject.object, isLostKey)) {
    const fault =
      path.at(-1) === '<<'
        ? 'the key "<<", which kustomize takes for a merge'
        : `a key of over ${LONGEST_KEY} characters, which kustomize cannot read`;
    yield {
      subject,
      path,
      message: `${describe(subject.object)}: ${formatPath(path.slice(0, -1))} has ${fault}`,
      fix: 'use another key',
    };
  }
}

function* unsafeAnnotations<S extends Subject>(subject: S): Iterable<Finding<S>> {
  for (const [key, text] of Object.entries(fieldsAt(subject.object.metadata, 'annotations'))) {
    if (typeof text !== 'string' || !text.startsWith('\t') || !text.includes('\n')) continue;
    yield {
      subject,
      path: ['metadata', 'annotations', key],
      message: `${describe(subject.object)}: the annotation ${key} has several lines and starts with a tab, which kustomize cannot build`,
      fix: 'remove the tab',
    };
  }
}
