import { HooklessError, throwIfAny } from '../../base/problems';
import { annotation, HOOKLESS, withAnnotations } from '../annotations';
import { describe, groupOf, type KubeObject, typeOf } from '../object';
import type { KindFacts } from './model';

// An app's entry travels on each object of its kind, as other options do. So whatever reads the output knows it too.

const cache = new WeakMap<KubeObject, KindFacts>();

/** A function that puts on an object the entry for its kind, if there is one. */
export function factsAnnotator(kinds: readonly KindFacts[] = []): (object: KubeObject) => KubeObject {
  const textByType = new Map(kinds.map(({ group, kind, ...facts }) => [`${kind}.${group}`, toJson(facts)]));
  return (object) => {
    const text = textByType.get(typeOf(object));
    return text === undefined ? object : withAnnotations(object, { [HOOKLESS.kindFacts]: text });
  };
}

/** The entry that an object carries. */
export function addedFacts(object: KubeObject): KindFacts | undefined {
  const text = annotation(object, HOOKLESS.kindFacts);
  if (text === undefined) return undefined;
  const cached = cache.get(object);
  if (cached) return cached;

  const place = `${describe(object)} (${HOOKLESS.kindFacts})`;
  const given = parse(text, place);
  check(given, place);
  const facts = { ...(given as object), group: groupOf(object.apiVersion), kind: object.kind };
  cache.set(object, facts);
  return facts;
}

/* eslint-disable @typescript-eslint/no-require-imports -- few inputs have an entry, and the checks are slow to load */
function check(given: unknown, place: string): void {
  const { findPropProblems } = require('../../base/props/check-props') as typeof import('../../base/props/check-props');
  const { ANNOTATED_FACTS } = require('./checks') as typeof import('./checks');
  throwIfAny(findPropProblems(ANNOTATED_FACTS, given, { place }).errors);
}
/* eslint-enable @typescript-eslint/no-require-imports */

/** A prop that is null counts as absent. */
function toJson(facts: object): string {
  return JSON.stringify(facts, (_, value) => value ?? undefined);
}

function parse(text: string, place: string): unknown {
  try {
    return JSON.parse(text, (_, value) => value ?? undefined);
  } catch {
    throw new HooklessError({ place, message: 'is not JSON', fix: 'remove it, and give the entry in "kinds"' });
  }
}
