import type { Command, Option } from 'commander';
import { createProgram } from '../lib/cli/program';
import { processIo } from '../lib/commands/shared/io';
import { markdownTable } from '../lib/helm/values/values-table';

/** These commands share dozens of flags with `template`, so their sections only name those. */
const LIKE_TEMPLATE = ['import', 'unhook'];

/** A section for each command, with its arguments and flags as `--help` describes them. */
export function commandReference(): string {
  const { commands } = createProgram(processIo());
  const template = commands.find((command) => command.name() === 'template') as Command;
  return commands
    .flatMap((command) => sections(command, '', LIKE_TEMPLATE.includes(command.name()) ? template.options : []))
    .join('\n\n');
}

function sections(command: Command, parent: string, templateOptions: readonly Option[]): string[] {
  const path = parent + command.name();
  if (command.commands.length > 0) return command.commands.flatMap((child) => sections(child, `${path} `, []));
  const isShared = ({ flags, description }: Option): boolean =>
    templateOptions.some((other) => other.flags === flags && other.description === description);
  const ownOptions = command.options.filter((option) => !isShared(option));
  const sharedOptions = command.options.filter((option) => isShared(option) && !option.hidden);
  const helmOptions = command.options.filter(({ hidden }) => hidden);

  const summary = command.description().replace(/^./, (letter) => letter.toUpperCase());
  const parts = [`## ${path}`, `${summary}.`, table(command, ownOptions)];
  if (sharedOptions.length > 0)
    parts.push(`It also takes these flags of [template](#template): ${names(sharedOptions)}.`);
  if (helmOptions.some(isShared)) parts.push("It takes Helm's own flags, as `template` does.");
  else if (helmOptions.length > 0) parts.push(`It also takes these flags of Helm's: ${names(helmOptions)}.`);
  return [parts.join('\n\n')];
}

function table(command: Command, options: readonly Option[]): string {
  const help = command.createHelp();
  const rows: string[][] = [];
  for (const argument of command.registeredArguments) {
    const name = argument.required ? `<${argument.name()}>` : `[${argument.name()}]`;
    rows.push(row(name, help.argumentDescription(argument)));
  }
  for (const option of options) {
    if (!option.hidden) rows.push(row(option.flags, help.optionDescription(option)));
  }
  return markdownTable(['Argument or flag', 'Meaning'], rows);
}

function names(options: readonly Option[]): string {
  return options.map(({ long }) => `\`${long}\``).join(', ');
}

function row(name: string, meaning: string): string[] {
  return [`\`${name}\``, meaning.replaceAll('<', '&lt;')];
}
