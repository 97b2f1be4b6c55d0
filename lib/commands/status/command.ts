import { type Command, InvalidArgumentError, Option } from 'commander';
import { durationFault } from '../../manifest/duration';
import type { Io } from '../shared/io';
import type { StatusFlags } from './run';

// eslint-disable-next-line @typescript-eslint/no-require-imports -- help needs none of it
const load = (): typeof import('./run') => require('./run');

const SECONDS: Readonly<Record<string, number>> = { ms: 0.001, s: 1, m: 60, h: 3600 };
const LONGEST_SECONDS = 24 * 3600;

export function register(program: Command, io: Io): void {
  program
    .command('status')
    .description('say whether the output is live in a cluster, and if not, why; it only reads, through kubectl')
    .argument('[release]', 'only this release, and what it waits for')
    .option('--cluster <name>', "this cluster's output")
    .option('--output <dir>', 'an output folder, or an app folder (default: that of cdk8s.yaml)')
    .option('--context <name>', "the kubeconfig's context (default: the current one)")
    .option('--kubeconfig <file>', 'the kubeconfig (default: as for kubectl)')
    .option('--argo-cd-context <name>', 'the context of the cluster that Argo CD runs in, if that is another')
    .addOption(
      new Option('--engine <name>', 'what applies the output (default: the one that has its wiring)').choices([
        'flux',
        'argocd',
        'none',
      ]),
    )
    .option('--wait', 'look again until all is live, and show progress on stderr')
    .addOption(duration('--timeout <duration>', 'how long to wait; implies --wait', '10m').implies({ wait: true }))
    .addOption(duration('--request-timeout <duration>', 'how long one run of kubectl may take', '30s'))
    .option('--no-app', 'do not run the app, which only tells the constructs and the causes of waits')
    .addOption(new Option('--format <format>', 'how to print it').choices(['text', 'json']).default('text'))
    .addHelpText(
      'after',
      `
Exits with 0 when all is live, and with 1 otherwise.

Examples:
  hookless status
  hookless status shop --cluster prod --context prod
  hookless status --wait --timeout 15m`,
    )
    .action((release: string | undefined, flags: StatusFlags) => load().status(release, flags, io));
}

function duration(flags: string, description: string, initial: string): Option {
  return new Option(flags, description).argParser(secondsOf).default(secondsOf(initial), initial);
}

function secondsOf(text: string): number {
  const fault = durationFault('it', text);
  if (fault) throw new InvalidArgumentError(`It is no duration: ${fault.fix}.`);
  const parts = [...text.matchAll(/([\d.]+)(ms|s|m|h)/g)];
  const seconds = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * SECONDS[unit], 0);
  if (seconds < 1 || seconds > LONGEST_SECONDS) throw new InvalidArgumentError('It must be from 1s to 24h.');
  return Math.round(seconds);
}
