import { isConstant, perConstant } from '../base/constant';
import type { Problem } from '../base/problems';
import { ignoresRule } from '../manifest/annotations';
import type { CheckContext, Finding, Rule, Subject } from './rule';

export interface RuleFinding<S extends Subject = Subject> extends Finding<S> {
  readonly rule: string;
  readonly severity: 'error' | 'warning' | 'note';
}

/** What the rules find, less what is switched off for the run or for one object. */
export function runRules<S extends Subject>(
  rules: readonly Rule[],
  context: CheckContext<S>,
  ignored: readonly string[] = [],
): RuleFinding<S>[] {
  return rules
    .filter(({ id }) => !ignored.includes(id))
    .flatMap((rule) =>
      findingsOf(rule, context)
        .filter(({ subject }) => !ignoresRule(subject.object, rule.id))
        .map((finding) => ({ ...finding, rule: rule.id, severity: finding.severity ?? 'error' })),
    );
}

const rulesPassedBy = perConstant(() => new Set<Rule>());

function findingsOf<S extends Subject>(rule: Rule, context: CheckContext<S>): Finding<S>[] {
  if (!rule.perObject || !context.closed) return [...rule.check(context)];
  const subjects = context.subjects.filter(({ object }) => !isConstant(object) || !rulesPassedBy(object).has(rule));
  const findings = [...rule.check({ ...context, subjects })];
  const atFault = new Set(findings.map(({ subject }) => subject.object));
  for (const { object } of subjects) {
    if (isConstant(object) && !atFault.has(object)) rulesPassedBy(object).add(rule);
  }
  return findings;
}

export function toProblem({ subject, message, fix, rule }: RuleFinding): Problem {
  return { place: subject.place, message, fix, rule };
}
