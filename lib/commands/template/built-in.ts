import { HooklessError, type Problem } from '../../base/problems';
import type { Io } from '../shared/io';
import { renderChart } from '../shared/render-chart';
import { mapValues, reportWarnings } from '../shared/values-flags';
import { synthesizeTo, type TemplateFlags } from './synthesize-to';

/** Templates a chart that one of our constructs replaces. It needs no Helm. */
export function templateBuiltIn(name: string, chartName: string, flags: TemplateFlags, io: Io): void {
  const { chart, props, warnings } = mapValues(name, chartName, flags, io);
  const { inValuesTerms = (text) => text } = chart;
  const review = (more: readonly Problem[]): void => {
    // The values' own warning names the key and the line, so synth's for the same rule would add nothing.
    const further = more.filter(({ rule }) => rule === undefined || !warnings.some((own) => own.rule === rule));
    const inOwnTerms = further.map((problem) => withOwnOptOut(reworded(problem, inValuesTerms)));
    reportWarnings([...warnings, ...inOwnTerms], flags, io);
  };
  const rendered = withProblems(
    (problem) => reworded(problem, inValuesTerms),
    () => renderChart(chart, name, props),
  );
  const input = { ...rendered, ignoreRules: flags.ignore };
  io.stdout(withProblems(withOwnOptOut, () => synthesizeTo(flags, input, { name, cwd: io.cwd }, review)));
}

/** Runs a step, and changes each problem that it is refused with. */
function withProblems<T>(change: (problem: Problem) => Problem, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw HooklessError.is(error) ? new HooklessError(error.problems.map(change)) : error;
  }
}

function reworded(problem: Problem, reword: (text: string) => string): Problem {
  return { ...problem, place: reword(problem.place), message: reword(problem.message), fix: reword(problem.fix) };
}

/** Here there is no construct to configure. */
function withOwnOptOut(problem: Problem): Problem {
  const optOut = `list "$1" in hookless.notSecret, or pass --ignore ${problem.rule}`;
  return { ...problem, fix: problem.fix.replace(/configure\(it, \{ notSecret: \['(.*)'\] \}\)/, optOut) };
}
