import type { Fault } from '../../base/props/shape';
import * as is from '../../base/props/shapes';
import type { Conditional, FieldTest, KindFacts, MadeObject, Readiness, ReferenceField } from './model';

/** A misspelt key would drop a fact in silence. */
const STRICT = { refusesUnknown: true };
const STEP = /^(?:[\w-]+|\*\*?)$/;

function matching(pattern: RegExp, fix: string): typeof is.text {
  return is.where(is.text, (text) => !pattern.test(text) && { message: `cannot be ${JSON.stringify(text)}`, fix });
}

function pathFault(text: string): Fault | undefined {
  const steps = text.split('.');
  const message = `cannot be ${JSON.stringify(text)}`;
  if (!steps.every((step) => STEP.test(step))) {
    return { message, fix: 'join field names with dots, and write * for an item of a list, as in spec.users.*.name' };
  }
  const isBounded = steps.filter((step) => step === '**').length <= 1 && steps.at(-1) !== '**';
  return isBounded ? undefined : { message, fix: 'use ** at most once, and not at the end' };
}

const path = is.where(is.text, pathFault);
const kind = matching(/^[A-Z][A-Za-z\d]*$/, 'give the kind as objects spell it, such as Secret');
/** A CRD may spell its kind in lower case, as Zalando's `postgresql` does. */
const customKind = matching(/^[A-Za-z][A-Za-z\d]*$/, 'give the kind as objects spell it, such as Certificate');
const group = matching(/^[a-z\d.-]*$/, 'give the API group without its version, such as cert-manager.io');

const tests = is.listOf(
  is.where(
    is.object<FieldTest>({ path, annotation: is.text, values: is.listOf(is.either(is.text, is.flag)) }, STRICT),
    (test) =>
      Boolean(test.path) === Boolean(test.annotation) && {
        message: 'must have either "path" or "annotation"',
        fix: 'give one of the two',
      },
  ),
);
const CONDITIONAL = { when: tests, unless: tests };
const flagOrConditional = is.either(is.flag, is.object<Conditional>(CONDITIONAL, STRICT));

const reference = is.object<ReferenceField>(
  {
    path: is.required(path),
    kind: is.required(kind),
    group,
    kindField: is.text,
    need: is.oneOf(['required', 'expected', 'optional']),
    waits: is.oneOf(['exist', 'ready']),
    ...CONDITIONAL,
  },
  STRICT,
);

const made = is.object<MadeObject>(
  {
    kind: is.required(kind),
    group,
    nameAt: is.listOf(path),
    prefix: is.text,
    suffix: is.text,
    namespaceAt: path,
    how: is.oneOf(['ready', 'eventually', 'if-missing', 'on-mount', 'merged']),
    stays: flagOrConditional,
    ...CONDITIONAL,
  },
  STRICT,
);

const condition = matching(/^[A-Za-z][\w./-]*$/, "give a condition's type, such as Ready");

const FACTS = {
  clusterScoped: is.flag,
  references: is.listOf(reference),
  makes: is.listOf(made),
  ready: is.object<Readiness>({ condition: is.required(condition), ...CONDITIONAL }, STRICT),
  holdsData: flagOrConditional,
  order: is.oneOf(['last', 'passive']),
};

function* repeatedKinds(kinds: readonly KindFacts[]): Iterable<Fault> {
  const seen = new Set<string>();
  for (const entry of kinds) {
    const type = `${entry.kind}.${entry.group}`;
    if (seen.has(type)) yield { message: `has ${type} twice`, fix: 'join the two entries' };
    seen.add(type);
  }
}

/** An app's own entries. */
export const KINDS = is.where(
  is.listOf(is.object<KindFacts>({ group: is.required(group), kind: is.required(customKind), ...FACTS }, STRICT)),
  repeatedKinds,
);

/** An entry on an object, which has the group and the kind itself. */
export const ANNOTATED_FACTS = is.object<Omit<KindFacts, 'group' | 'kind'>>(FACTS, STRICT);
