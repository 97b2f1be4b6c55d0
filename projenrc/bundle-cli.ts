import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { digestOfOwnCode } from '../lib/helm/chart/cache';
import { toPosix } from '../lib/workspace/files';

const root = join(__dirname, '..');
const cli = join(root, 'lib', 'cli');
const out = join(root, 'build', 'cli');

/** Modules read files from beside themselves, and those files keep their places under build/. */
const ownFolders: Plugin = {
  name: 'own-folders',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const folder = JSON.stringify(`/${toPosix(relative(cli, dirname(path)))}`);
      return {
        loader: 'ts',
        contents: readFileSync(path, 'utf8').replace(/\b__dirname\b/g, `(__dirname + ${folder})`),
      };
    }),
};

/** A quarter of the bundle would be tables of other encodings, and we decode only UTF-8 and UTF-16. */
const noEncodingTables: Plugin = {
  name: 'no-encoding-tables',
  setup: (bundler) =>
    bundler.onLoad({ filter: /iconv-lite.encodings.(?:tables|sbcs-data-generated)/ }, () => ({
      loader: 'empty',
      contents: '',
    })),
};

/** The `yaml` package reads a debug switch from the environment for each token, which is slow. */
const noTokenLog: Plugin = {
  name: 'no-token-log',
  setup: (bundler) =>
    bundler.onLoad({ filter: /yaml.dist.parse.parser\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace('node_process.env.LOG_TOKENS', 'false'),
    })),
};

/** The generator's text is a tenth of the code, and most runs do not need it. */
const generatorApart: Plugin = {
  name: 'generator-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /program\.bundle\.js$/ }, () => ({
      path: '../synth/generator/program.bundle.js',
      external: true,
    })),
};

/** The program loads only the command that it is asked for, so the others can be left out. */
function onlyCommand(name: string): Plugin {
  const isOther = (path: string): boolean => basename(dirname(path)) !== name;
  return {
    name: 'only-command',
    setup: (bundler) =>
      bundler.onLoad({ filter: /lib.commands.\w+.command\.ts$/ }, ({ path }) =>
        isOther(path) ? { loader: 'empty', contents: '' } : undefined,
      ),
  };
}

/**
 * Joins the CLI and its libraries into one file.
 * Node takes longer to find and load their 400 modules than most commands run.
 */
export async function bundleCli(): Promise<void> {
  const common = {
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    target: 'node20',
    outdir: out,
    logLevel: 'error',
  } as const;
  await build({ ...common, entryPoints: ['lib/cli/main.ts'] });
  await build({
    ...common,
    entryPoints: { 'run-validations': 'lib/commands/shared/validation/runner.ts' },
    plugins: [noEncodingTables, noTokenLog],
    external: ['js-yaml'],
  });
  const plugins = [ownFolders, generatorApart, noEncodingTables, noTokenLog];
  const options: BuildOptions = {
    ...common,
    // Every run reads the whole file. Names and short lines stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    external: ['js-yaml', 'kubernetes-models', 'tar'],
    define: { BUNDLED_CODE_DIGEST: JSON.stringify(digestOfOwnCode()) },
    // cdk8s brings a second copy.
    alias: { yaml: 'yaml' },
  };
  const { metafile } = await build({ ...options, entryPoints: ['lib/cli/start.ts'], plugins, metafile: true });
  await build({
    ...options,
    entryPoints: { 'start-template': 'lib/cli/start.ts' },
    plugins: [onlyCommand('template'), ...plugins],
  });
  // With one such character, V8 holds the whole file at two bytes each, and every start pays for it.
  const wide = /\P{ASCII}.{0,40}/u.exec(readFileSync(join(out, 'start.js'), 'utf8'));
  if (wide) throw new Error(`write the first character here as a \\u escape: ${wide[0]}`);
  writeFileSync(join(out, 'THIRD-PARTY-LICENSES'), licensesOf(Object.keys(metafile.inputs)));
}

export function licensesOf(inputs: readonly string[]): string {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  return [...packages]
    .sort()
    .map((folder) => {
      const files = readdirSync(join(root, folder)).filter((name) => /^(?:licen[cs]e|notice)/i.test(name));
      if (files.length === 0) throw new Error(`${folder} has no licence to ship with its code`);
      return [
        `== ${folder.replace(/.*node_modules\//, '')}`,
        ...files.map((name) => readFileSync(join(root, folder, name), 'utf8')),
      ].join('\n\n');
    })
    .join('\n\n');
}
