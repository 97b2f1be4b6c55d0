// The process that runs cdk8s's validation plugins. It reads a request from stdin and writes the result to a file.
import { writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { HooklessError, type Problem, quoteLines } from '../../../base/problems';
import { PluginContext, type PluginReport, type Violation } from './context';
import { entriesOf } from './entries';
import { loadPlugin } from './load';
import type { PluginEntry, ValidationRequest, ValidationResult } from './model';

async function main(): Promise<void> {
  const request = (await json(process.stdin)) as ValidationRequest;
  const result: ValidationResult = { errors: [], warnings: [] };
  try {
    for (const entry of await entriesOf(request.validations)) await runPlugin(entry, request, result);
  } catch (error) {
    if (!HooklessError.is(error)) throw error;
    result.errors.push(...error.problems);
  }
  writeFileSync(request.resultFile, JSON.stringify(result));
  // A plugin may have left a timer or a socket open.
  process.stdout.write('', () => process.stderr.write('', () => process.exit(0)));
}

async function runPlugin(entry: PluginEntry, request: ValidationRequest, result: ValidationResult): Promise<void> {
  const context = new PluginContext(Object.keys(request.manifests), entry.package, entry.version);
  const { report } = context;
  try {
    await loadPlugin(entry, request.pluginsDirectory).validate(context);
    if (report.status === undefined) throw new Error('it never called report.submit');
    const problems = report.violations.flatMap((violation) => problemsOf(violation, entry, request));
    if (report.success) result.warnings = result.warnings.concat(problems);
    else result.errors = result.errors.concat(problems, failure(entry, report));
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    result.errors.push({
      place: entry.package,
      message: `the validation plugin did not run to its end:${quoteLines(cause.split('\nRequire stack:')[0])}`,
      fix: 'correct the plugin, or its entry in "validations" of cdk8s.yaml',
    });
  }
}

function problemsOf(violation: Violation, entry: PluginEntry, { manifests }: ValidationRequest): Problem[] {
  const { ruleName, recommendation, fix, violatingResources } = violation;
  const problem = { place: entry.package, message: `${ruleName}: ${recommendation}`, fix: String(fix) };
  if (violatingResources.length === 0) return [problem];
  return violatingResources.map(({ manifestPath, resourceName, locations = [] }) => {
    const subject = [resourceName, ...locations].join(', ');
    return { ...problem, place: `${manifests[manifestPath] ?? manifestPath} (${subject})` };
  });
}

function failure(entry: PluginEntry, { metadata }: PluginReport): Problem {
  const details = Object.entries(metadata).map(([key, value]) => quoteLines(`${key}: ${value}`));
  return {
    place: entry.package,
    message: `the output fails this validation, so nothing was written${details.join('')}`,
    fix: 'mend what it reports; `hookless synth --no-validate` skips the plugins',
  };
}

void main();
