import { javascript, JsonFile, typescript } from 'projen';
import { addTasks } from './projenrc/tasks';

const project = new typescript.TypeScriptProject({
  name: 'cdk8s-hookless',
  description:
    'Hook-free GitOps output from cdk8s: waves for Flux and Argo CD, config revisions, and typed replacements for Helm charts',
  keywords: ['cdk8s', 'gitops', 'flux', 'argocd', 'helm', 'kubernetes', 'litmus', 'puppet'],
  license: 'Apache-2.0',
  copyrightOwner: 'The cdk8s-hookless authors',
  copyrightPeriod: '2026',
  defaultReleaseBranch: 'main',
  packageManager: javascript.NodePackageManager.NPM,
  minNodeVersion: '20.19.0',
  projenVersion: '0.104.9',
  projenrcTs: true,
  projenrcTsOptions: { runner: typescript.TypeScriptRunner.tsx() },
  typescriptVersion: '~6.0.3',
  github: false,
  release: false,
  depsUpgrade: false,
  sampleCode: false,

  // dist/ holds committed manifests, so compiled code and tarballs go elsewhere.
  srcdir: 'lib',
  libdir: 'build',
  entrypoint: 'build/index.js',
  artifactsDirectory: 'artifacts',
  npmignoreEnabled: false,
  bin: { hookless: 'build/cli/main.js' },

  // Both are set up below: projen's own would rewrite files on every build.
  eslint: false,
  jest: false,

  peerDeps: ['cdk8s@^2.70.106', 'constructs@^10.8.1'],
  peerDependencyOptions: { pinnedDevDependency: false },
  deps: [
    '@kubernetes-models/apimachinery@^2.2.0',
    '@kubernetes-models/argo-cd@^2.7.2',
    '@kubernetes-models/external-secrets@^0.5.2',
    '@kubernetes-models/flux-cd@^2.3.4',
    '@kubernetes-models/prometheus-operator@^4.4.4',
    'bcryptjs@^3',
    'commander@^14.0.3',
    'diff@^8',
    'fastest-levenshtein@^1.0.16',
    // Exact, since manifest/read/large-crd.ts lists where this version reads otherwise than `yaml`.
    'js-yaml@5.6.1',
    'kubernetes-models@^4.5.1',
    'minimatch@^9.0.9',
    'picocolors@^1.1.1',
    'tar@^7.5.24',
    'whatwg-encoding@^3.1.1',
    // Exact, since manifest/read/ overrides private methods of its lexer and composer.
    'yaml@2.9.1',
    'zod@^4.6.7',
  ],
  devDeps: [
    '@bufbuild/cel@^0.6.2',
    '@bufbuild/protobuf@^2.6.2',
    '@eslint/js@^9',
    '@microsoft/api-extractor@^7',
    // These two are bundled into the generator's program.
    '@peculiar/asn1-schema@^3',
    '@peculiar/asn1-x509@^3',
    '@swc/core@^1',
    '@swc/jest@^0.2.39',
    '@types/jest@^30',
    '@types/node@^20',
    '@types/whatwg-encoding@^2',
    'cdk8s@^2.70.106',
    'cdk8s-cli@^2.207.60',
    'cdk8s-plus-28@^2.5.6',
    'cdk8s-plus-34@^2.0.54',
    'constructs@^10.8.1',
    'dependency-cruiser@^17',
    'esbuild@0.28.2',
    'eslint@^9.39.5',
    'fast-check@^4.11.1',
    'graphql@^16',
    'jest@^30.5.2',
    'prettier@^3.10.3',
    'ts-jest@^29.4.15',
    'tsx@^4.23.16',
    'typescript-eslint@^8.77.0',
  ],

  tsconfig: {
    compilerOptions: {
      module: 'node20',
      target: 'ES2022',
      lib: ['ES2023'],
      types: ['node'],
      isolatedModules: true,
      skipLibCheck: true,
      stripInternal: true,
      inlineSourceMap: false,
      inlineSources: false,
    },
  },
});

project.npmrc.addConfig('omit-lockfile-registry-resolved', 'true');
project.gitignore.removePatterns('/dist/');
project.gitignore.addPatterns('/artifacts/', '*.bundle.js');
project.gitattributes.addAttributes('*', 'text=auto', 'eol=lf');
project.package.addVersion('0.1.0');
project.package.addField('files', ['build', 'docs', 'CHANGELOG.md']);
project.package.addField('exports', {
  '.': { types: './build/index.d.ts', default: './build/index.js' },
  './chart': { types: './build/chart-kit/index.d.ts', default: './build/chart-kit/index.js' },
  './package.json': './package.json',
});
// For compilers that do not read `exports`, as in the projects that `cdk8s init` makes.
project.package.addField('typesVersions', { '*': { chart: ['build/chart-kit/index.d.ts'] } });

new javascript.TypescriptConfig(project, {
  fileName: 'apps/tsconfig.json',
  extends: javascript.TypescriptConfigExtends.fromPaths(['../tsconfig.json']),
  compilerOptions: {
    noEmit: true,
    rootDir: '..',
    paths: { 'cdk8s-hookless': ['../lib/index.ts'], 'cdk8s-hookless/chart': ['../lib/chart-kit/index.ts'] },
  },
  include: ['**/*.ts'],
});

// The library is what its two entry points reach; the CLI is bundled apart.
new JsonFile(project, 'tsconfig.build.json', {
  obj: {
    extends: './tsconfig.json',
    compilerOptions: { noCheck: true },
    include: ['lib/index.ts', 'lib/chart-kit/index.ts'],
  },
});

addTasks(project);
project.synth();
