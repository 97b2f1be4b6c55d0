import type { Command } from 'commander';

/** What `addWiringFlags` declares. */
export interface WiringFlags {
  readonly outputDir?: string;
  readonly fluxVersion?: string;
  readonly wiringPrefix?: string;
  readonly handOver?: boolean;
}

const NEED_A_FOLDER = { fluxVersion: '--flux-version', wiringPrefix: '--wiring-prefix', handOver: '--hand-over' };

/** Declares `--output-dir`, and the flags that shape the wiring in that folder. */
export function addWiringFlags(command: Command): Command {
  return command
    .option('--output-dir <dir>', 'write waves, Flux wiring and a lock to this folder, not a stream to stdout')
    .option('--flux-version <version>', "the cluster's Flux; from 2.7, a change waits only for waves that changed")
    .option('--wiring-prefix <prefix>', "put this before each Kustomization's name (default: the one in the lock)")
    .option('--hand-over', 'protect every object from pruning, in the commit before a new --wiring-prefix')
    .hook('preAction', () => {
      const flags = command.opts();
      if (flags.outputDir !== undefined) return;
      for (const [key, flag] of Object.entries(NEED_A_FOLDER)) {
        if (flags[key] !== undefined) command.error(`error: ${flag} needs --output-dir`);
      }
    });
}
