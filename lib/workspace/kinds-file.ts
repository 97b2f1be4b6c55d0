import { HooklessError, throwIfAny } from '../base/problems';
import { findPropProblems } from '../base/props/check-props';
import { KINDS } from '../manifest/projects/checks';
import type { KindFacts } from '../manifest/projects/model';
import { readYaml } from '../manifest/read/yaml';
import { type InputSource, readNamedText } from './input';

/** A file of entries for other projects' kinds. Each of its documents is a list of them, or one. */
export function readKinds(name: string, source: InputSource): readonly KindFacts[] {
  const kinds = readYaml(readNamedText(name, source), name).flatMap(({ value }) => value ?? []);
  if (kinds.length === 0) {
    throw new HooklessError({ place: name, message: 'has no entry', fix: 'give a list of { group, kind, ... }' });
  }
  throwIfAny(findPropProblems(KINDS, kinds, { place: name }).errors);
  return kinds as KindFacts[];
}
