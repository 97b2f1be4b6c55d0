import { Command, CommanderError } from 'commander';
import { ownPackage } from '../own-package';
import { formatProblem, HooklessError } from '../problems';
import { COMMANDS } from './commands';
import type { Io } from './io';

/** Runs one command line. Returns 0 on success, 1 on findings or a refused input, 2 on wrong usage. */
export async function run(args: readonly string[], io: Io): Promise<number> {
  const program = new Command('hookless')
    .description('Hook-free GitOps output from cdk8s, for Flux and Argo CD.')
    .version(ownPackage().version)
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError('(add --help for usage)')
    .configureOutput({ writeOut: (text) => io.stdout(text), writeErr: (text) => io.stderr(text) });

  // Loading every command would cost more than running most of them.
  const needed = Object.hasOwn(COMMANDS, args[0] ?? '') ? [COMMANDS[args[0]]] : Object.values(COMMANDS);
  for (const load of needed) load().register(program, io);

  try {
    await program.parseAsync(args, { from: 'user' });
    return io.exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    if (!HooklessError.is(error)) throw error;
    for (const problem of error.problems) io.stderr(`error: ${formatProblem(problem)}\n`);
    return 1;
  }
}
