/* eslint-disable @typescript-eslint/no-require-imports -- commands load on demand */
import type { Command } from 'commander';
import type { Io } from '../commands/shared/io';

export interface CommandModule {
  register(program: Command, io: Io): void;
}

export const COMMANDS: Readonly<Record<string, () => CommandModule>> = {
  init: () => require('../commands/init/command'),
  synth: () => require('../commands/synth/command'),
  plan: () => require('../commands/plan/command'),
  status: () => require('../commands/status/command'),
  revisions: () => require('../commands/revisions/command'),
  graph: () => require('../commands/graph/command'),
  adopt: () => require('../commands/adopt/command'),
  template: () => require('../commands/template/command'),
  check: () => require('../commands/check/command'),
  import: () => require('../commands/import/command'),
  unhook: () => require('../commands/unhook/command'),
};
