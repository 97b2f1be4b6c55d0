import { Command, CommanderError } from 'commander';
import { formatProblem, HooklessError } from '../base/problems';
import { printable } from '../base/text';
import type { Io } from '../commands/shared/io';
import { ownPackage } from '../workspace/own-package';
import { COMMANDS } from './commands';

/** The command line's grammar. Given a command's name it loads only that one, since loading takes most of the time. */
export function createProgram(io: Io, only = ''): Command {
  const program = new Command('hookless')
    .description('Hook-free GitOps output from cdk8s, for Flux and Argo CD.')
    .addHelpText('after', '\nNew here? node_modules/cdk8s-hookless/docs/concepts.md says what waves and the lock are.')
    .version(ownPackage().version)
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError('(add --help for usage)')
    .configureOutput({
      writeOut: (text) => io.stdout(text),
      writeErr: (text) => io.stderr(text),
      outputError: (text, write) => write(printableUsageError(text)),
    });
  const loaders = Object.hasOwn(COMMANDS, only) ? [COMMANDS[only]] : Object.values(COMMANDS);
  for (const load of loaders) load().register(program, io);
  return program;
}

/** Commander quotes the user's arguments. The only line break of its own comes before a suggestion. */
function printableUsageError(text: string): string {
  // A misspelt flag may have a password for its value.
  const withoutValue = text.replace(/(?<=^error: unknown option '--[\w-]+)=.*?(?='\n(?:\(Did you mean .*)?$)/s, '');
  const lines = withoutValue.replace(/\n$/, '').split(/\n(?=\(Did you mean )/);
  return lines.map((line) => `${printable(line)}\n`).join('');
}

/** Runs one command line. Returns 0 on success, 1 on findings or a refused input, 2 on wrong usage. */
export async function run(args: readonly string[], io: Io): Promise<number> {
  try {
    await createProgram(io, args[0]).parseAsync(args, { from: 'user' });
    return io.exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    if (!HooklessError.is(error)) throw error;
    for (const problem of error.problems) io.stderr(`error: ${formatProblem(problem)}\n`);
    return 1;
  }
}
