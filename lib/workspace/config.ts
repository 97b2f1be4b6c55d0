import { join } from 'node:path';
import { HooklessError } from '../base/problems';
import { field, stringAt } from '../manifest/object';
import { readYaml } from '../manifest/read/yaml';
import { isFile } from './files';
import { readInput } from './input';

export const CONFIG_FILE = 'cdk8s.yaml';

/** What we read of cdk8s.yaml. */
export interface Config {
  /** The command that runs the app. */
  readonly app: string;
  readonly output: string;
  /** The validation plugins, unchecked: a list, or the path or URL of one. */
  readonly validations?: unknown;
  readonly pluginsDirectory?: string;
}

export function hasApp(cwd: string): boolean {
  return isFile(join(cwd, CONFIG_FILE));
}

export function readConfig(cwd: string): Config {
  if (!hasApp(cwd)) {
    throw new HooklessError({
      place: cwd,
      message: `there is no ${CONFIG_FILE} here`,
      fix: "run this in your app's folder, or start one with `hookless init`",
    });
  }
  const documents = readYaml(readInput(join(cwd, CONFIG_FILE), CONFIG_FILE), CONFIG_FILE);
  const config = documents[0]?.value;
  const app = stringAt(config, 'app');
  if (!app) {
    throw new HooklessError({
      place: CONFIG_FILE,
      message: 'it names no app',
      fix: 'add a line such as "app: npx tsx main.ts"',
    });
  }
  const output = field(config, 'output') ?? 'dist';
  const validations = field(config, 'validations') ?? undefined;
  const pluginsDirectory = stringAt(config, 'pluginsDirectory');
  if (typeof output === 'string' && output !== '') return { app, output, validations, pluginsDirectory };
  throw new HooklessError({
    place: CONFIG_FILE,
    message: `output is ${JSON.stringify(output)}, which is no folder's name`,
    fix: 'give a name in quotes, or drop the line to write to dist',
  });
}
