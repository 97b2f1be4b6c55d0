import { type Command, Option } from 'commander';
import type { Io } from '../shared/io';
import type { AdoptFlags } from './run';

// eslint-disable-next-line @typescript-eslint/no-require-imports -- help needs none of it
const load = (): typeof import('./run') => require('./run');

export function register(program: Command, io: Io): void {
  program
    .command('adopt')
    .description('show how an installed Helm release differs from our output, and print the commands that move it')
    .argument('<release>', "the Helm release's name")
    .argument('<file...>', 'what "helm get manifest", "helm get hooks" or "kubectl get -o yaml" printed; - for stdin')
    .requiredOption('-n, --namespace <name>', "the Helm release's namespace")
    .option('--to <path>', "our output: a folder, or a file of manifests (default: the app's output folder)")
    .option('--cluster <name>', "this cluster's output")
    .addOption(
      new Option('--engine <engine>', 'what applies the output (default: what it is wired for)').choices([
        'flux',
        'argocd',
        'kubectl',
      ]),
    )
    .option(
      '--owner <kind/namespace/name>',
      'the HelmRelease, Kustomization or Application that applies the chart (default: from labels)',
    )
    .option(
      '--storage-namespace <name>',
      "where Helm keeps its record (default: the HelmRelease's namespace, or the release's)",
    )
    .option(
      '--abandon <claim>',
      'go on although the output does not use this PersistentVolumeClaim',
      (name, all: readonly string[] = []) => [...all, ...name.split(',')],
    )
    .option(
      '--new-value <secret[/key]>',
      'go on although this generated Secret, or this key of it, will not keep its present value',
      (name, all: readonly string[] = []) => [...all, ...name.split(',')],
    )
    .addOption(
      new Option('--format <format>', 'a shell script, or the steps as data').choices(['text', 'json']).default('text'),
    )
    .addHelpText(
      'after',
      `
Examples:
  { helm get manifest shop -n shop; helm get hooks shop -n shop; } | hookless adopt shop - -n shop
  hookless adopt shop manifest.yaml hooks.yaml live.yaml -n shop --to dist --engine argocd`,
    )
    .action((name: string, files: string[], flags: AdoptFlags) => load().adopt(name, files, flags, io));
}
