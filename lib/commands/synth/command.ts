import type { Command } from 'commander';
import { type Io } from '../shared/io';
import { synth, type SynthFlags } from '../shared/synth-app';

export function register(program: Command, io: Io): void {
  program
    .command('synth')
    .description('run the app in cdk8s.yaml; if it fails, the output and the lock stay as they are')
    .option('--check', 'write nothing, and fail if the output or the lock is stale')
    .option('--base <ref>', 'start from the lock of the deployed git ref')
    .option('--cluster <name>', "only this cluster's app")
    .option('--no-validate', 'skip the validation plugins of cdk8s.yaml')
    .addHelpText(
      'after',
      `
Examples:
  hookless synth
  hookless synth --base origin/main           drop local drafts; cure a revert or a merge conflict
  hookless synth --check --base origin/main   in CI`,
    )
    .action((flags: SynthFlags) => synth(flags, io));
}
