import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import type { PluginContext } from './context';
import type { PluginEntry } from './model';

const PACKAGE_NAME = /^(?:@\w[\w.-]*\/)?\w[\w.-]*$/;
const EXACT_VERSION = /^\d+\.\d+\.\d+(?:-[\w.-]+)?$/;

export interface Plugin {
  validate(context: PluginContext): unknown;
}

type Exports = Readonly<Record<string, (new (properties: object) => Partial<Plugin>) | undefined>>;

export function loadPlugin(entry: PluginEntry, pluginsDirectory = join(homedir(), '.cdk8s', 'plugins')): Plugin {
  const isLocal = isAbsolute(entry.package) || entry.package.startsWith('.');
  const path = isLocal ? resolve(entry.package) : installed(entry, resolve(pluginsDirectory));
  const PluginClass = (createRequire(path)(path) as Exports)[entry.class];
  if (typeof PluginClass !== 'function') throw new Error(`it exports no class "${entry.class}"`);
  const plugin = new PluginClass(entry.properties ?? {});
  if (typeof plugin.validate !== 'function') throw new Error(`the class "${entry.class}" has no validate method`);
  return plugin as Plugin;
}

/** The folder is the one that the cdk8s CLI uses, so the two share what either has installed. */
function installed({ package: name, version, installEnv = {} }: PluginEntry, pluginsDirectory: string): string {
  if (!PACKAGE_NAME.test(name)) throw new Error("it is neither an npm package's name nor a path that starts with './'");
  if (!EXACT_VERSION.test(version)) throw new Error(`the version "${version}" is not exact, as 1.2.3 is`);
  const prefix = join(pluginsDirectory, name, version);
  const path = join(prefix, 'node_modules', name);
  if (existsSync(join(path, 'package.json'))) return path;

  const env = { ...process.env };
  for (const [key, value] of Object.entries(installEnv)) {
    env[key] = typeof value === 'string' ? value : JSON.stringify(value);
  }
  process.stderr.write(`Installing the validation plugin ${name}@${version}\n`);
  mkdirSync(prefix, { recursive: true });
  const command = `npm install ${name}@${version} --no-save --prefix . --loglevel error`;
  const { status, stderr } = spawnSync(command, { cwd: prefix, env, shell: true, encoding: 'utf8' });
  if (status !== 0) throw new Error(`npm could not install it\n${stderr.trim()}`);
  return path;
}
