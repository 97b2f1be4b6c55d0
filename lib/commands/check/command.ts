/* eslint-disable @typescript-eslint/no-require-imports -- help needs none of the code that reads and checks */
import { type Command, Option } from 'commander';
import type { Io } from '../shared/io';
import { kindsOf, kindsOption } from '../shared/kinds-flag';
import { ignoreOption } from '../shared/rule-flag';
import { FORMATS } from './formats';
import type { LintOptions } from './lint';

interface CheckFlags extends Omit<LintOptions, 'kinds'> {
  readonly kinds?: string;
  readonly format: keyof typeof FORMATS;
  readonly strict?: boolean;
}

export function register(program: Command, io: Io): void {
  program
    .command('check')
    .description('find what breaks under Flux or Argo CD in any manifests')
    .argument('<path...>', 'files or folders; - is stdin')
    .option(
      '-n, --namespace <namespace>',
      'the namespace of objects that name none (default: the one that the others name most)',
    )
    .addOption(
      new Option('--format <format>', 'how to print the findings').choices(Object.keys(FORMATS)).default('text'),
    )
    .addOption(kindsOption())
    .addOption(ignoreOption())
    .option('--strict', 'fail on warnings too')
    .addHelpText(
      'after',
      `
To switch rules off for one object, annotate it hookless.dev/ignore: job-ttl,hook.

Examples:
  helm template shop ./chart -n shop | hookless check -
  hookless check clusters/production --format github --ignore flux-substitution`,
    )
    .action((paths: string[], flags: CheckFlags) => check(paths, flags, io));
}

function check(paths: readonly string[], flags: CheckFlags, io: Io): void {
  const { readPaths } = require('../../workspace/manifest-paths') as typeof import('../../workspace/manifest-paths');
  const { lint } = require('./lint') as typeof import('./lint');
  const { fluxApplicationsIn } = require('./flux-repository') as typeof import('./flux-repository');
  const { withCopiesExempt } = require('./copies') as typeof import('./copies');
  const reading = readPaths(paths, io, fluxApplicationsIn);
  const applications = reading.applications.map((application) => withCopiesExempt(application, io.cwd));
  const results = lint({ ...reading, applications }, { ...flags, kinds: kindsOf(flags, io) });
  // An object that several applications take in counts once.
  const all = reading.applications.flatMap(({ manifests }) => manifests);
  const objects = new Set(all.map(({ lineOf }) => lineOf)).size;
  io.stdout(FORMATS[flags.format](results, objects));
  const failing = flags.strict ? ['error', 'warning'] : ['error'];
  if (results.some(({ severity }) => failing.includes(severity))) io.exitCode = 1;
}
