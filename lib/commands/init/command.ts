import { existsSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { printable } from '../../base/text';
import { displayPath, toPosix } from '../../workspace/files';
import { applyChanges, type Write } from '../../workspace/write';
import { type Io, printWarnings } from '../shared/io';
import { packSelf } from './pack';
import { starterFor } from './starter';
import { upgradeWrites } from './upgrade';

interface InitFlags {
  readonly from?: string;
  readonly upgrade?: boolean;
}

export function register(program: Command, io: Io): void {
  program
    .command('init')
    .description('start a repository with a small app, its test, a policy, a workflow and Renovate settings')
    .argument('[dir]', 'the folder', '.')
    .option(
      '--from <source>',
      'where npm gets this library, such as a git URL (default: a copy of this installation, in vendor/)',
    )
    .option('--upgrade', 'only replace the library of an existing repository, with this installation or --from')
    .addHelpText(
      'after',
      `
Examples:
  hookless init infra
  hookless init infra --upgrade
  hookless init --from git+https://git.example.com/platform/cdk8s-hookless.git#main`,
    )
    .action((dir: string, flags: InitFlags) => {
      const folder = resolve(io.cwd, dir);
      const from = flags.from && seenFrom(folder, flags.from, io.cwd);
      if (flags.upgrade) upgrade(folder, from, io);
      else init(folder, from, io);
    });
}

/** A path is typed from the working directory, and npm reads it from the folder of package.json. */
function seenFrom(folder: string, source: string, cwd: string): string {
  const path = source.replace(/^file:/, '');
  if (isAbsolute(path) || !existsSync(resolve(cwd, path))) return source;
  return `file:${toPosix(relative(folder, resolve(cwd, path)))}`;
}

function init(folder: string, from: string | undefined, io: Io): void {
  const writes: Write[] = [];
  const vendored = (): string => {
    const { name, bytes } = packSelf(io.env);
    writes.push({ folder, path: `vendor/${name}`, text: bytes });
    return `file:vendor/${name}`;
  };
  const { files, warnings } = starterFor(folder, () => from ?? vendored());
  writes.push(...[...files].map(([path, text]) => ({ folder, path, text })));
  applyChanges(writes);

  printWarnings(io, warnings);
  printWrites(folder, writes, ['npm install', 'npm run synth'], io);
}

function upgrade(folder: string, from: string | undefined, io: Io): void {
  const writes = upgradeWrites(folder, from, io.env);
  applyChanges(writes);
  printWrites(folder, writes, ['npm install', 'npm run synth', 'npm run plan'], io);
}

function printWrites(folder: string, writes: readonly Write[], next: readonly string[], io: Io): void {
  const shown = (path: string): string => printable(displayPath(path, io.cwd));
  for (const { path, text } of writes) {
    io.stdout(`${text === undefined ? 'removed' : 'wrote'} ${shown(join(folder, path))}\n`);
  }
  const where = folder === io.cwd ? '' : `, in ${shown(folder)}`;
  io.stdout(`\nNext${where}:\n  ${next.join('\n  ')}\n`);
}
