/* eslint-disable @typescript-eslint/no-require-imports -- commands load on demand */
import type { Command } from 'commander';
import type { Io } from '../io';

export interface CommandModule {
  register(program: Command, io: Io): void;
}

export const COMMANDS: Readonly<Record<string, () => CommandModule>> = {
  init: () => require('./init'),
  synth: () => require('./synth'),
  plan: () => require('./plan'),
  revisions: () => require('./revisions'),
  graph: () => require('./graph'),
  adopt: () => require('./adopt'),
  template: () => require('./template'),
  check: () => require('./check'),
  import: () => require('./import'),
  unhook: () => require('./unhook'),
};
