import { didYouMean } from '../base/problems';
import { isJob } from '../manifest/kinds';
import { misspeltFor } from '../manifest/misspelling';
import { describe, formatPath, keyOf } from '../manifest/object';
import { type Reference, referencesOf } from '../manifest/references';
import { findScalars } from '../manifest/walk';
import type { CheckContext, Finding, Rule, Subject } from './rule';

/** Each suggestion reads every name of its kind, so only the first findings get one. */
const MOST_SUGGESTIONS = 50;
/** The same holds for the search for a misspelling. */
const MOST_COMPARED = 1000;
const CHECKED_NEEDS = ['required', 'subject', 'expected'];

type Severity = NonNullable<Finding['severity']>;

export const missingReference: Rule = {
  id: 'missing-reference',
  summary:
    'A reference to an object that is not in the app, not made by something in it, and not declared as existing. ' +
    'In `check` it is a note.',
  *check(context) {
    const { subjects, catalog, closed } = context;
    const isMisspelt = misspellingTest(context);
    let suggestions = 0;
    for (const subject of subjects) {
      const seen = new Set<string>();
      for (const reference of referencesOf(subject.object)) {
        const { kind, name, namespace, need, path } = reference;
        if (!CHECKED_NEEDS.includes(need) || catalog.exists(reference)) continue;
        const target = describe(reference);
        if (seen.has(target)) continue;
        seen.add(target);

        if (catalog.resolve(reference) || context.whole?.catalog.resolve(reference)) {
          if (closed && catalog.mountersFor(reference)?.length === 0) yield neverMounted(subject, reference);
          continue;
        }
        const severity = severityOf(reference, subject, context, isMisspelt(reference));
        if (!severity) continue;

        const refers = `${describe(subject.object)} refers to ${target} at ${formatPath(path)}`;
        if (!closed) {
          const message = `${refers}, which is not in the input`;
          yield { subject, path, severity: 'note', message, fix: 'make sure that it exists in the cluster' };
          continue;
        }
        suggestions++;
        const suggestion = suggestions <= MOST_SUGGESTIONS ? didYouMean(name, catalog.names(kind, namespace)) : '';
        const elsewhere = namespace && namespace !== subject.object.metadata.namespace ? `, '${namespace}'` : '';
        const fix = `${suggestion}add the object, or declare it with release.addExisting('${kind}', '${name}'${elsewhere})`;
        yield { subject, path, severity, message: `${refers}, which is not in the app`, fix };
      }
    }
  },
};

/** For a target that nothing is known to provide. Undefined if there is no reason to doubt it. */
function severityOf<S extends Subject>(
  reference: Reference,
  { object }: S,
  { catalog }: CheckContext<S>,
  isMisspelt: boolean,
): Severity | undefined {
  const mergers = catalog.mergersOf(reference);
  // The merge answers for the Secret, and its readers need not.
  if (mergers.length > 0 && !mergers.some((merger) => merger.object === object)) return undefined;
  const guesses = catalog.guessProviders(reference, object);
  // A name that is spelt out is no slip, however near another. One that is only derived from a resource's may be.
  if (guesses.some((guess) => !isMisspelt || spellsOut(guess.subject, reference))) return undefined;
  if (isMisspelt || reference.need !== 'expected') return 'error';
  // Stores, issuers, Gateways and their credentials are often the platform's. A route's Service seldom is.
  return reference.kind === 'Service' ? 'warning' : undefined;
}

function spellsOut({ object }: Subject, { name }: Reference): boolean {
  return isJob(object) || findScalars(object, (value) => value === name).length > 0;
}

/** Many objects may refer to one store, so each target is compared once. */
function misspellingTest<S extends Subject>({ catalog }: CheckContext<S>): (reference: Reference) => boolean {
  const known = new Map<string, boolean>();
  return (reference) => {
    const key = keyOf(reference);
    if (!known.has(key) && known.size < MOST_COMPARED) {
      known.set(key, misspeltFor(reference.name, catalog.names(reference.kind, reference.namespace)) !== undefined);
    }
    return known.get(key) ?? false;
  };
}

function neverMounted<S extends Subject>(subject: S, reference: Reference): Finding<S> {
  return {
    subject,
    path: reference.path,
    severity: 'warning',
    message: `${describe(subject.object)} reads ${describe(reference)}, which exists only while a pod mounts its volume, and none in the app does`,
    fix: 'mount the CSI volume in this pod',
  };
}
