import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { HooklessError, type Problem, throwIfAny } from '../../base/problems';
import { type Fields, isFields, stringAt } from '../../manifest/object';
import { displayPath, realPath } from '../../workspace/files';
import { Repository } from '../../workspace/git';
import { readTextIfPresent } from '../../workspace/input';
import { ownPackage } from '../../workspace/own-package';
import { ignoreWarnings } from './ignored';
import { renovateSettings } from './renovate';

/**
 * Without these two there is no app, so a folder that has either is refused.
 * The user's own copy of any other file stays.
 */
const APP_FILES = ['main.ts', 'cdk8s.yaml'];
const WORKFLOW = '.github/workflows/plan.yaml';
const OTHER_FILES = [
  'main.test.ts',
  'policy.cjs',
  'tsconfig.json',
  'README.md',
  '.gitignore',
  '.gitattributes',
  WORKFLOW,
];
/** Renovate reads only the first that it finds, so ours would hide the user's. */
const RENOVATE_FILES = [
  ...['', '.github/', '.gitlab/'].flatMap((folder) => [`${folder}renovate.json`, `${folder}renovate.json5`]),
  ...['.renovaterc', '.renovaterc.json', '.renovaterc.json5'],
];
/** The newest that we test. The library itself needs none. */
const CDK8S_PLUS = 'cdk8s-plus-34';
const TOOLS = ['@types/node', 'tsx', 'typescript'];
const SCRIPTS = {
  synth: 'hookless synth',
  plan: 'hookless plan',
  test: 'tsx --test *.test.ts',
  check: 'tsc --noEmit && hookless synth --check',
};

/** What `npm init` writes for `test`. It always fails, and the workflow would with it. */
const NPM_INIT_TEST = 'echo "Error: no test specified" && exit 1';

export interface Starter {
  /** By path below the folder. */
  readonly files: ReadonlyMap<string, string>;
  readonly warnings: readonly Problem[];
}

/**
 * The files that a folder lacks to be a working repository.
 * `source` is asked for only if package.json does not have the library.
 */
export function starterFor(folder: string, source: () => string): Starter {
  const has = (path: string): boolean => existsSync(join(folder, path));
  throwIfAny(
    APP_FILES.filter(has).map((path) => ({
      place: displayPath(join(folder, path)),
      message: 'this file is already there',
      fix: 'name an empty folder; to use an existing cdk8s app, make its App a GitOpsApp',
    })),
  );
  const manifest = withOurs(readManifest(folder), source);
  // npm leaves files such as .gitignore out of a package, so the templates have other names.
  const template = (path: string): string =>
    readFileSync(join(__dirname, 'template', `${basename(path).replace(/^\./, '')}.txt`), 'utf8');
  const files = new Map(
    [...APP_FILES, ...OTHER_FILES].filter((path) => !has(path)).map((path) => [path, template(path)]),
  );
  if (manifest.type === 'module') {
    files.set(
      'main.ts',
      template('main.ts').replace('require.main === module', 'process.argv[1] === import.meta.filename'),
    );
  }
  if (!RENOVATE_FILES.some(has) && manifest.renovate === undefined) files.set('renovate.json', renovateSettings());
  files.set('package.json', `${JSON.stringify(manifest, undefined, 2)}\n`);

  const repository = repositoryAround(folder);
  const isVendored = stringAt(manifest, 'dependencies', ownPackage().name)?.startsWith('file:vendor/') ?? false;
  const warnings = ignoreWarnings(folder, repository, isVendored);
  if (files.has(WORKFLOW) && repository && repository.root !== realPath(folder)) {
    warnings.push({
      place: WORKFLOW,
      message: "GitHub and Renovate read their files only at the repository's root, and this folder is below it",
      fix: 'move .github and renovate.json there, and set defaults.run.working-directory in the workflow',
    });
  }
  return { files, warnings };
}

/** The folder need not exist yet. */
function repositoryAround(folder: string): Repository | undefined {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  return Repository.around(existing);
}

export function readManifest(folder: string): Fields {
  const file = join(folder, 'package.json');
  const text = readTextIfPresent(file, displayPath(file));
  if (text === undefined) {
    const words = basename(folder)
      .toLowerCase()
      .match(/[a-z0-9]+/g);
    return { name: words?.join('-') ?? 'infra', private: true };
  }
  let cause = 'it holds no JSON object';
  try {
    const value: unknown = JSON.parse(text);
    if (isFields(value)) return value;
  } catch (error) {
    cause = `it is not JSON: ${(error as Error).message}`;
  }
  throw new HooklessError({ place: displayPath(file), message: cause, fix: 'correct it or delete it' });
}

function withOurs(manifest: Fields, source: () => string): Fields {
  const { name, peerDependencies, devDependencies } = ownPackage();
  const section = (key: string): Fields => (isFields(manifest[key]) ? manifest[key] : {});
  const installed = { ...section('dependencies'), ...section('devDependencies') };
  const extended = (key: string, wanted: [string, string][]): Fields => {
    const entries = [
      ...Object.entries(section(key)),
      ...wanted.filter(([dependency]) => !Object.hasOwn(installed, dependency)),
    ];
    return Object.fromEntries(entries.sort(([a], [b]) => a.localeCompare(b, 'en')));
  };
  const ownScripts = Object.entries(section('scripts')).filter(([, command]) => command !== NPM_INIT_TEST);
  return {
    ...manifest,
    scripts: { ...SCRIPTS, ...Object.fromEntries(ownScripts) },
    dependencies: extended('dependencies', [
      ...Object.entries(peerDependencies),
      [CDK8S_PLUS, devDependencies[CDK8S_PLUS]],
      [name, Object.hasOwn(installed, name) ? '' : source()],
    ]),
    devDependencies: extended(
      'devDependencies',
      TOOLS.map((tool) => [tool, devDependencies[tool]]),
    ),
  };
}
