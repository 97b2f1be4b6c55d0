import { type Command, Option } from 'commander';
import type { Io } from '../shared/io';
import { DANGER_KINDS } from './model';
import type { PlanFlags } from './run';

// eslint-disable-next-line @typescript-eslint/no-require-imports -- help needs none of it
const load = (): typeof import('./run') => require('./run');

export function register(program: Command, io: Io): void {
  const width = Math.max(...Object.keys(DANGER_KINDS).map((kind) => kind.length)) + 2;
  const dangerLines = Object.entries(DANGER_KINDS).map(([kind, meaning]) => `  ${kind.padEnd(width)}${meaning}`);
  program
    .command('plan')
    .description('show what a merge will do to the cluster; exit 1 on a danger that is not accepted')
    .option('--base <ref>', "the deployed git ref (default: the remote's default branch, main, master or HEAD)")
    .addOption(
      new Option('--from <dir>', 'compare this output folder with --to, without git').conflicts(['base', 'outdir']),
    )
    .addOption(new Option('--to <dir>', 'the new output folder').conflicts(['base', 'outdir']))
    .option('--no-synth', 'take the output as it is on disk, and do not run the app')
    .option('--outdir <dir>', 'the same, for output in another folder than cdk8s.yaml names')
    .option('--cluster <name>', 'only this cluster')
    .option('--accept <id>', 'go ahead with a danger, or with all of a kind', (id, ids: readonly string[] = []) => [
      ...ids,
      ...id.split(','),
    ])
    .option('--accept-from <file>', 'accept the ids on the "hookless-accept:" lines of a file, or - for stdin')
    .addOption(
      new Option('--format <format>', 'how to print the plan').choices(['text', 'markdown', 'json']).default('text'),
    )
    .option('--verbose', 'show every field, with nothing folded or cut')
    .option('--color', 'colour the text (default: on a terminal)')
    .option('--no-color', 'do not')
    .addHelpText(
      'after',
      `
Dangers:
${dangerLines.join('\n')}

Examples:
  hookless plan --base origin/main
  hookless plan --base origin/main --accept old-job:Job/shop/shop-migrate
  hookless plan --from old/dist --to dist --format json`,
    )
    .action((flags: PlanFlags, command: Command) => {
      if ((flags.from === undefined) !== (flags.to === undefined)) command.error('error: --from and --to go together');
      load().plan(flags, io);
    });
}
