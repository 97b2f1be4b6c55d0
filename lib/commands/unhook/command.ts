import type { Command } from 'commander';
import type { Io } from '../shared/io';
import { addOrderFlags } from '../shared/order-flags';
import { ignoreOption } from '../shared/rule-flag';
import { addUnhookFlags, checkUnhookFlags } from '../shared/unhook-flags';
import { addWiringFlags } from '../shared/wiring-flags';
import type { StreamFlags } from './run';

export function register(program: Command, io: Io): void {
  const unhook = program
    .command('unhook')
    .description("turn the hooks in any chart's rendered output into waves")
    .argument('<path...>', 'the output of helm template: files, a folder, or - for stdin')
    .option('-n, --namespace <namespace>', 'the namespace for objects that name none');
  addWiringFlags(unhook)
    .option('--name <name>', "the release's name in that folder (default: the one in the objects' labels)")
    .option('--create-namespace', 'add the Namespace (default with --output-dir)')
    .option('--no-create-namespace', 'leave the Namespace out');
  addOrderFlags(addUnhookFlags(unhook))
    .option('--compare <path>', 'a second render of the chart; fields that differ are refused')
    .addOption(ignoreOption(['unstable-render']))
    .option('--strict', 'make warnings errors')
    .addHelpText(
      'after',
      `
A name is NAME or NAMESPACE/NAME, and may end in *. Repeat a flag, or separate names with commas.

Examples:
  helm template shop ./chart -n shop --include-crds | hookless unhook - --existing-secret '*'
  hookless unhook first.yaml --compare second.yaml -n shop --revision shop-settings \\
    --output-dir shop --flux-version 2.7`,
    )
    .action((paths: string[], flags: StreamFlags, command: Command) => {
      checkUnhookFlags(flags, command);
      if (flags.compare === '-' && paths.includes('-'))
        command.error('error: only one of the two renders can come from stdin');
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- help needs none of that code
      (require('./run') as typeof import('./run')).runUnhook(paths, flags, io);
    });
}
