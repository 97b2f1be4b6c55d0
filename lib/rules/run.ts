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
      [...rule.check(context)]
        .filter(({ subject }) => !ignoresRule(subject.object, rule.id))
        .map((finding) => ({ ...finding, rule: rule.id, severity: finding.severity ?? 'error' })),
    );
}

export function toProblem({ subject, message, fix, rule }: RuleFinding): Problem {
  return { place: subject.place, message, fix, rule };
}
